# Norwegian. en.yaml explains the keys.

decimal: ","
minus: minus
below_zero: under null
above: "*re enn, mer enn, over, overstig*, minst, minimum, etter"
below: >-
  mindre|færre|lavere|kortere|yngre|nærmere|smalere|tidligere|lettere|kaldere enn, under, innen,
  inntil, opptil, høyst, maksimalt, maks, maksimum
or_above: eller mer|flere|over|høyere
or_below: eller mindre|færre|under|lavere
frequencies: hver, hvert, kvar, kvart
numbers: {
  "null": 0, én: 1, ett: 1, to: 2, tre: 3, fire: 4, fem: 5, seks: 6, sju: 7, syv: 7, åtte: 8, ni: 9,
  ti: 10, elleve: 11, tolv: 12, tretten: 13, fjorten: 14, femten: 15, seksten: 16, sytten: 17,
  atten: 18, nitten: 19, tjue: 20, tyve: 20, tretti: 30, tredve: 30, førti: 40, femti: 50,
  seksti: 60, sytti: 70, åtti: 80, nitti: 90, hundre: 100, tusen: 1000, million: 1000000,
  millioner: 1000000, og: 0, tredje: 3, fjerde: 4, femte: 5, sjette: 6, sjuende: 7, åttende: 8,
  tiende: 10, tolvte: 12, fjortende: 14,
}
singles: en, et, ei, ein, eit, hver, hvert, kvar, kvart, per, pr, om, i
halves: og en|et halv|halvt
measures: hele, fulle, sammenhengende
references: punkt, pkt, paragraf, kapittel, avsnitt, ledd, tabell, vedlegg, side, trinn, regel, §
amounts:
  30 min: halvtime, halv time
  15 min: kvarter
  90 min: halvannen time
  1 day: daglig, hver morgen|kveld|natt
  2 day: annenhver dag, hver andre dag
  1 week: ukentlig
  2 week: annenhver uke, hver andre uke
  1 month: månedlig
  3 month: kvartalsvis, hvert kvartal
  6 month: halvår, halvårlig, halvt år
  1 year: årlig
  2 year: annethvert år, hvert andre|annet år
  45 min: tre kvarter
units:
  s: sekund*
  min: minutt*
  h: time, timer, timen, timar, timers
  day: dag, dager, dagen, dagar, dagers, døgn, døgnet, virkedag*, arbeidsdag*, kalenderdag*
  week: uke, uker, uken, uka, ukers, veke, veker
  month: måned, måneder, måneden, måneders, månad*
  year: år, året, års
  mm: millimeter
  cm: centimeter
  m: meter, meters
  km: kilometer
  mcg: mikrogram, μg
  mg: milligram
  g: gram
  kg: kilo, kilogram
  t: tonn
  l: liter
  "%": prosent
  °: grad, grader
  kt: knop, kn
  money: kroner, krone, kr, euro, dollar
  times: gang, ganger, gong, gonger
scales:
  working: virkedag*, arbeidsdag*
  calendar: kalenderdag*
  celsius: (°|grader) c, celsius
  fahrenheit: (°|grader) f, fahrenheit
  $: dollar
  €: euro
  kr: kroner, krone, kr
