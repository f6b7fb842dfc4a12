# How amounts are written. Phrases are in the lexicon's notation, with commas between them; a single
# word that ends in * takes any ending.

decimal: "."
minus: minus, negative
below_zero: below zero|freezing
# Words for values above or below a number.
above: "*er than, more than, over, above, exceed*, beyond, at least, minimum, after, in excess of"
below: >-
  less|fewer|lower|shorter|younger|smaller|closer|nearer|colder|cooler|lighter|slower than,
  earlier|sooner|narrower|thinner|shallower than, under, below, within, up to, at most, maximum, max
or_above: or more|above|over|greater|higher|longer|older, and above|over
or_below: or less|fewer|below|under|lower|shorter|younger, and below|under
# With one of these, an amount is neither above nor below: "at least every 6 months".
frequencies: every, each, once
# Numbers. A compound such as "vierundzwanzig" is read from its parts.
numbers: {
  zero: 0, one: 1, two: 2, three: 3, four: 4, five: 5, six: 6, seven: 7, eight: 8, nine: 9, ten: 10,
  eleven: 11, twelve: 12, thirteen: 13, fourteen: 14, fifteen: 15, sixteen: 16, seventeen: 17,
  eighteen: 18, nineteen: 19, twenty: 20, thirty: 30, forty: 40, fifty: 50, sixty: 60, seventy: 70,
  eighty: 80, ninety: 90, hundred: 100, thousand: 1000, million: 1000000, billion: 1000000000,
  dozen: 12, and: 0,
}
# "A week" is one week.
singles: a, an, each, every, per
halves: and a half
# What may stand between a number and its unit.
measures: >-
  working, business, calendar, full, whole, consecutive, clear, more, further, degrees, degree
# A number after one of these is a reference, and not an amount.
references: >-
  section, clause, paragraph, rule, article, step, item, table, annex, appendix, chapter, page,
  passage, part, point, figure, §
amounts:
  30 min: half an|a hour, half hour|hourly
  15 min: quarter of an hour
  90 min: hour and a half
  1 h: hourly
  1 day: daily, nightly, every|each morning|evening|night
  2 day: every other|second day
  1 week: weekly
  2 week: fortnight, fortnightly, every other|second week
  1 month: monthly
  3 month: quarterly, every|each|per|a quarter
  6 month: half a year, half yearly, semi annually, semiannually
  1 year: yearly, annually, annual
  2 year: every other|second year, biennially
  1 times: once (a|an|per|every|each|daily|weekly|monthly)
  2 times: twice
  50 %: half of
  45 min: three quarters of an hour
units:
  s: second, seconds, sec, secs
  min: minute, minutes, mins
  h: hour, hours, hr, hrs
  day: day, days
  week: week, weeks
  month: month, months
  year: year, years
  mm: millimet*
  cm: centimet*
  m: metre, metres, meter, meters
  km: kilomet*
  ft: foot, feet
  inch: inches
  mcg: microgram*, μg, ug
  mg: milligram*
  g: gram, grams
  lb: lbs
  kg: kilo, kilos, kilogram*
  t: tonne, tonnes, ton, tons
  ml: millilit*
  l: litre, litres, liter, liters
  "%": percent, per cent
  °: degree, degrees, celsius, centigrade, fahrenheit
  kt: kts, kn, knot, knots
  km/h: kph, kmh, kilometres|kilometers per|an hour
  mph: miles per|an hour
  money: dollar*, euro, euros, usd, eur, gbp, nok, kroner
  times: times
# Two amounts of the same unit are different if their scales differ.
scales:
  working: working, business
  calendar: calendar
  celsius: (°|degree|degrees) c, celsius, centigrade
  fahrenheit: (°|degree|degrees) f, fahrenheit
  $: dollar*, usd
  €: euro, euros, eur
  £: gbp
  kr: kroner, nok
