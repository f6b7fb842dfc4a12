# German. en.yaml explains the keys.

decimal: ","
minus: minus
below_zero: unter null
above: "*er als, mehr als, über, mindestens, wenigstens, ab, nach"
below: >-
  weniger|kürzer|jünger|niedriger|näher|kleiner|schmaler|früher|langsamer|leichter|kälter|geringer als,
  unter, innerhalb, binnen, bis zu, höchstens, maximal
or_above: oder mehr|darüber
or_below: oder weniger|darunter
frequencies: alle, jede, jeden, jedes, einmal
numbers: {
  "null": 0, eins: 1, ein: 1, zwei: 2, drei: 3, vier: 4, fünf: 5, sechs: 6, sieben: 7, acht: 8,
  neun: 9, zehn: 10, elf: 11, zwölf: 12, sechzehn: 16, siebzehn: 17, zwanzig: 20, dreißig: 30,
  vierzig: 40, fünfzig: 50, sechzig: 60, siebzig: 70, achtzig: 80, neunzig: 90, hundert: 100,
  tausend: 1000, million: 1000000, millionen: 1000000, und: 0, einhalb: 0.5,
}
singles: ein, eine, einen, einem, einer, eines, jede, jeden, jedes, jedem, jeder, pro, je, im, am
measures: volle, vollen, ganze, ganzen, weitere
references: >-
  abschnitt, absatz, abs, ziffer, punkt, nr, nummer, artikel, art, kapitel, tabelle, anhang, anlage,
  seite, schritt, regel, satz, §
amounts:
  30 min: halbe|halben stunde, halbstündlich
  15 min: viertelstunde
  90 min: anderthalb|eineinhalb stunden
  1 h: stündlich*
  1 day: täglich*, arbeitstäglich*, jeden morgen|abend
  2 day: jeden zweiten tag
  1 week: wöchentlich*
  2 week: zweiwöchentlich*, vierzehntägig*, jede zweite woche
  1 month: monatlich*
  3 month: vierteljährlich*, quartalsweise, quartal
  6 month: halbjährlich*, halbes|halben jahr|jahres, halbjahr
  1 year: jährlich*
  1 times: einmal
  2 times: zweimal
  3 times: dreimal
  4 times: viermal
  45 min: dreiviertelstunde
units:
  s: sekunde*
  min: minute*
  h: stunde, stunden, std
  day: tag, tage, tagen, tages, werktag*, arbeitstag*, kalendertag*
  week: woche, wochen
  month: monat, monate, monaten, monats
  year: jahr, jahre, jahren, jahres
  mm: millimeter*
  cm: zentimeter*
  m: meter, metern
  km: kilometer*
  mcg: mikrogramm, μg
  mg: milligramm
  g: gramm
  kg: kilo, kilogramm
  t: tonne, tonnen
  l: liter, litern
  "%": prozent
  °: grad
  kt: knoten, kn
  money: euro, eur, dollar, usd, franken, chf
  times: mal
scales:
  working: werktag*, arbeitstag*
  calendar: kalendertag*
  celsius: (°|grad) c, celsius
  fahrenheit: (°|grad) f, fahrenheit
  $: dollar, usd
  €: euro, eur
  chf: franken, chf
