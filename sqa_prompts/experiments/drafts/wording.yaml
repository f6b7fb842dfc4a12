# The words that `sqa draft` makes rows with, by language.
#
# changes     For each force: the words that a canard replaces, and their replacements.
# frames      For each force: yes/no questions, as [question, the answer's first word, the canard's
#             first word, whether the question suggests another force]. {subject} and {action} come
#             from the provision, without its negation. [a|b] is a with a singular verb, else b.
# predicates  For a force that an adjective states: those adjectives, and the ones to ask with.
# imperatives For orders: the subject to add, the words before the verb, and the canard's start.
# positives   Each negation, and what replaces it in a question.
# vague       A sentence that starts with one of these needs the sentence before, and gets no row.
# fronts      The first words of a phrase that may stand before the subject.
# pointers    A sentence with one of these refers to other text, and is picked last.
# gaps        Question words, each with a pattern for the action. Its group "gap" is the answer, and
#             must come before any of the clause_words. open_frames give the rest of the question.
# examples    For the model's prompt: framed questions and their rewordings.

en:
  openings: {"yes": "Yes.", "no": "No."}
  verbs: [shall, must, should, may, can, cannot, need]
  infinitive_marker: to
  positives: {not: "", never: "", cannot: "", "no": any, no one: anyone, nobody: anybody, nothing: anything, none: any, neither: either}
  vague: [it, they, he, she, this, these, that, those, such, there, however, otherwise, additionally, also, in addition, furthermore, thus, therefore, then, likewise, similarly, finally, instead, in that case, in this, in such, for example]
  pointers: [this, these, those, such, above, below, also, section, subsection, paragraph]
  fronts: [if, when, whenever, where, while, although, because, unless, once, as, after, before, prior, upon, following, during, for, in, "on", at, to, with, under, within]
  reason: ', (?:since|because|as (?:it|they|this)|so that) .*'
  once_positive: {until: before}
  joiners: [and, or]
  contrasts: [but, while, whereas]
  hedges: [wish, want]
  imperatives:
    subject: you
    openings: [do not, "don['’]t", never, always, please]
    advice: {obligation: you should, prohibition: you should not}
  changes:
    obligation: {shall: should, must: should, required: advised, obliged: advised, mandatory: recommended, compulsory: recommended, obligatory: recommended, has: ought, have: ought, needs: ought, need: ought}
    prohibition: {shall: should, must: should, may: should, cannot: should not, prohibited: discouraged, forbidden: discouraged, banned: discouraged, permitted: recommended, allowed: advised}
    recommendation: {should: must, recommended: required, advised: required, encouraged: required, advisable: mandatory, recommends: requires}
    discouragement: {should: must, discouraged: prohibited, recommended: permitted, advised: required}
    permission: {may: must, can: must, permitted: required, allowed: required, optional: mandatory}
    exemption: {need not: must, not required: required, not obliged: obliged}
  frames:
    obligation:
      - ["Should {subject} {action}", "yes", "yes", true]
      - ["Is it only a recommendation for {subject} to {action}", "no", "yes", true]
      - ["Is it optional for {subject} to {action}", "no", "no", true]
    prohibition:
      - ["Is it a bad idea for {subject} to {action}", "yes", "yes", true]
      - ["Can {subject} {action}", "no", "no", true]
      - ["Is it merely discouraged for {subject} to {action}", "no", "yes", true]
    recommendation:
      - ["Is it permitted for {subject} to {action}", "yes", "yes", true]
      - ["Must {subject} {action}", "no", "yes", true]
      - ["Is it mandatory for {subject} to {action}", "no", "yes", true]
    discouragement:
      - ["Is it a bad idea for {subject} to {action}", "yes", "yes", false]
      - ["Is it forbidden for {subject} to {action}", "no", "yes", true]
    permission:
      - ["Can {subject} {action}", "yes", "yes", false]
      - ["Must {subject} {action}", "no", "yes", true]
    exemption:
      - ["Is it optional for {subject} to {action}", "yes", "no", false]
      - ["Must {subject} {action}", "no", "yes", true]
  copulas: [is, are]
  impersonal: [it]
  complements: [to, that]
  predicates:
    obligation:
      words: [required, mandatory, compulsory, obligatory]
      asked: [[recommended, "yes", "yes", true], [only recommended, "no", "yes", true]]
    prohibition:
      words: [prohibited, forbidden, banned, not allowed, not permitted]
      asked: [[inadvisable, "yes", "yes", true], [allowed, "no", "no", true]]
    recommendation:
      words: [recommended, advisable]
      asked: [[permitted, "yes", "yes", true], [mandatory, "no", "yes", true]]
    discouragement:
      words: [discouraged, not recommended]
      asked: [[forbidden, "no", "yes", true]]
    permission:
      words: [permitted, allowed, optional]
      asked: [[permitted, "yes", "yes", false], [mandatory, "no", "yes", true]]
  clause_words: [that, which, who, if, when, where, and, or, so, to be, unless, "no"]
  open_frames:
    obligation: ["should {subject} {action}", true]
    recommendation: ["must {subject} {action}", true]
    permission: ["must {subject} {action}", true]
  gaps:
    How often: '\b(?P<gap>(?:at least )?(?:(?:(?:once|twice|\w+ times) (?:an?|per|every|each)|every|each) (?:\w+ )?(?:minute|hour|shift|day|week|month|year)s?|(?:hour|dai|week|month|quarter|year|annual)ly))(?=$|,| (?:by|for|in|at|on|with|using|to)\b)'
    How soon: '\b(?P<gap>(?:within|no later than) \w+ (?:\w+ )?(?:minute|hour|shift|day|week|month|year)s?(?: (?:of|after) [^,]+$)?)(?=$|,| (?:by|for|in|at|on|with|using|to)\b)'
    For how long: '\b(?P<gap>for (?:at least |a minimum of |up to )?(?:\d+|one|two|three|four|five|six|ten|twelve) (?:minute|hour|shift|day|week|month|year)s?)(?=$|,| (?:by|for|in|at|on|with|using|to)\b)'
    When: '(?<!only)(?<!days)(?<!hours)(?<!minutes)(?<!years) (?P<gap>(?:immediately )?(?:before|after|prior to|whenever|when|as soon as) [^,]+)$'
    By whom: 'ed (?P<gap>by (?:the|an?) (?:[\w-]+ ){0,3}\w*(?:er|or|ee|ian|ist|person|staff|authority)(?: who [^,]+)?)$'
    To whom: '\b(?:reported|submitted|notified) (?P<gap>to (?:the|an?) (?:[\w-]+ ){0,3}\w+)(?=$|,| (?:by|for|in|at|on|with|using|to)\b)'
    Where: '\b(?:kept|stored|parked|placed|posted|located|mounted|displayed|left) (?P<gap>(?:in|on|at|near|under|beside|inside|outside|behind) (?:the|its|their|\w+ \d)[^,]*)$'
    What: '^(?:include|contain|state|show|cover|wear|carry|record|list)(?P<gap>:.*| (?!(?:\w+ly|out|on|up)\b).+)$'
  examples:
    - ["Should the caretaker, in accordance with section 4, test the smoke alarms at intervals of one month?", "Should the caretaker test the smoke alarms every month?"]
    - ["Is it mandatory for each invoice that is sent to a customer to state the order number?", "Is it mandatory for an invoice to state the order number?"]
    - ["Where should the keys of the vans be kept?", "Where should the keys of the vans be kept?"]

"no":
  verb_second: true
  openings: {"yes": "Ja.", "no": "Nei."}
  verbs: [skal, må, bør, kan]
  infinitive_marker: å
  positives: {ikke: "", aldri: "", ingen: noen, intet: noe}
  vague: [dette, disse, de, denne, slik, slike, slikt, han, hun, likevel, ellers, videre, i tillegg, herunder, da]
  pointers: [dette, disse, denne, slik, slike, slikt, også, nevnt, jf, ledd]
  fronts: [ved, ut, uten, blant, mellom, over, før, etter, under, i, på, for, til, med, av, fra, om, dersom, hvis, når, der, så, mens, innen, som, blir, er]
  changes:
    obligation: {skal: bør, må: bør, plikter å: bør, påbudt: anbefalt, påkrevd: anbefalt, obligatorisk: anbefalt}
    prohibition: {skal: bør, må: bør, kan: bør, forbudt: frarådet, tillatt: anbefalt}
    recommendation: {bør: skal, anbefales: kreves, anbefalt: påbudt}
    discouragement: {bør: skal, frarådes: forbys}
    permission: {kan: skal, tillatt: påbudt}
    exemption: {trenger ikke å: skal, trenger ikke: skal, behøver ikke å: skal, behøver ikke: skal}
  frames:
    obligation:
      - ["Bør {subject} {action}", "yes", "yes", true]
      - ["Er det valgfritt om {subject} skal {action}", "no", "no", true]
    prohibition:
      - ["Er det frarådet at {subject} skal {action}", "yes", "yes", true]
      - ["Kan {subject} {action}", "no", "no", true]
    recommendation:
      - ["Kan {subject} {action}", "yes", "yes", true]
      - ["Må {subject} {action}", "no", "yes", true]
    discouragement:
      - ["Er det forbudt at {subject} skal {action}", "no", "yes", true]
    permission:
      - ["Kan {subject} {action}", "yes", "yes", false]
      - ["Må {subject} {action}", "no", "yes", true]
    exemption:
      - ["Må {subject} {action}", "no", "yes", true]
  copulas: [er]
  impersonal: [det]
  complements: [å, at]
  predicates:
    obligation:
      words: [påbudt, påkrevd, obligatorisk]
      asked: [[anbefalt, "yes", "yes", true], [bare anbefalt, "no", "yes", true]]
    prohibition:
      words: [forbudt, ikke tillatt]
      asked: [[frarådet, "yes", "yes", true], [tillatt, "no", "no", true]]
    recommendation:
      words: [anbefalt]
      asked: [[tillatt, "yes", "yes", true], [påbudt, "no", "yes", true]]
    permission:
      words: [tillatt]
      asked: [[tillatt, "yes", "yes", false], [påbudt, "no", "yes", true]]
  joiners: [og, eller]
  contrasts: [men, mens]
  clause_words: [at, som, dersom, hvis, når, der, og, eller, slik, ikke]
  open_frames:
    obligation: ["bør {subject} {action}", true]
    recommendation: ["må {subject} {action}", true]
    permission: ["må {subject} {action}", true]
  gaps:
    Hvor ofte: '\b(?P<gap>(?:minst )?(?:\w+ gang(?:er)? (?:i|per|hvert?) \w+|hvert? (?:\S+ )?(?:time|dag|uke|måned|år)|daglig|ukentlig|månedlig|årlig))(?=$|,| (?:av|for|i|på|med)\b)'
    Når: '(?<!bare) (?P<gap>(?:før|etter at|innen \d+|senest|når|så snart) [^,]+)$'
    Hvor: '\b(?:oppbevares|lagres|plasseres|parkeres) (?P<gap>(?:i|på|ved|hos) (?!samsvar|henhold|en slik|en måte)[^,]+)$'
    Hva: '^(?:inneholde|omfatte|vise|angi|dekke)(?P<gap>:.*| .+)$'
  examples:
    - ["Bør vaktmesteren i samsvar med § 4 teste røykvarslerne med én måneds mellomrom?", "Bør vaktmesteren teste røykvarslerne hver måned?"]
    - ["Må enhver faktura som sendes til en kunde, vise ordrenummer?", "Må en faktura vise ordrenummer?"]
    - ["Hvor bør nøklene til varebilene oppbevares?", "Hvor bør nøklene til varebilene oppbevares?"]

de:
  verb_second: true
  capital_nouns: true
  openings: {"yes": "Ja.", "no": "Nein."}
  verbs: [muss, muß, soll, sollte, darf, kann, hat, ist]
  plural_verbs: [müssen, sollen, sollten, dürfen, können, haben, sind]
  positives: {nicht: "", nie: "", niemals: "", kein: ein, keinen: einen, keinem: einem, keine: "", niemand: jemand}
  vague: [es, er, sie, dies, diese, dieser, dieses, diesen, solche, dabei, dazu, dafür, hierbei, hierzu, darüber, außerdem, ferner, zudem, satz, absatz, andernfalls, abweichend]
  pointers: [dies, diese, dieser, dieses, diesen, solche, solchen, auch, absatz, satz, nummer]
  fronts: [wenn, falls, sofern, soweit, bevor, nachdem, sobald, solange, während, um]
  # "hat ... zu prüfen" becomes "muss ... prüfen". "ist ... zu prüfen" has frames of its own.
  plain_infinitive:
    verbs: {hat: muss, haben: müssen}
    pattern: '\b(?:zu |(\w{2,12}?)zu)([a-zäöüß]{2,30}n)(?=[,.;:]|$| und | oder | sowie )'
  passive_verbs: [ist, sind]
  changes:
    obligation: {vorgeschrieben: empfohlen, erforderlich: ratsam, muss: sollte, muß: sollte, müssen: sollten, hat: hat nach Möglichkeit, haben: haben nach Möglichkeit, ist: ist nach Möglichkeit, sind: sind nach Möglichkeit}
    prohibition: {darf: sollte, dürfen: sollten, verboten: nicht empfohlen, untersagt: nicht empfohlen, unzulässig: nicht empfohlen, zulässig: empfohlen, gestattet: empfohlen, erlaubt: empfohlen}
    recommendation: {sollte: muss, sollten: müssen, soll: muss, sollen: müssen, empfohlen: vorgeschrieben}
    discouragement: {sollte: darf, sollten: dürfen, soll: darf, sollen: dürfen}
    permission: {darf: muss, dürfen: müssen, kann: muss, können: müssen, zulässig: vorgeschrieben, gestattet: vorgeschrieben, erlaubt: vorgeschrieben}
    exemption: {muss: darf, müssen: dürfen}
  frames:
    obligation:
      - ["[Sollte|Sollten] {subject} {action}", "yes", "yes", true]
      - ["[Sollte|Sollten] {subject} nur nach Möglichkeit {action}", "no", "yes", true]
    passive:
      - ["[Ist|Sind] {subject} {action}", "yes", "yes", false]
      - ["[Ist|Sind] {subject} nur nach Möglichkeit {action}", "no", "yes", true]
    prohibition:
      - ["[Darf|Dürfen] {subject} {action}", "no", "no", true]
    recommendation:
      - ["[Darf|Dürfen] {subject} {action}", "yes", "yes", true]
      - ["[Muss|Müssen] {subject} {action}", "no", "yes", true]
    discouragement: []
    permission:
      - ["[Darf|Dürfen] {subject} {action}", "yes", "yes", false]
      - ["[Muss|Müssen] {subject} {action}", "no", "yes", true]
    exemption:
      - ["[Muss|Müssen] {subject} {action}", "no", "no", true]
  copulas: [ist, sind]
  impersonal: [es]
  complements: [","]
  predicates:
    obligation:
      words: [vorgeschrieben, erforderlich]
      asked: [[ratsam, "yes", "yes", true], [nur ratsam, "no", "yes", true]]
    prohibition:
      words: [verboten, untersagt, unzulässig, nicht zulässig, nicht gestattet, nicht erlaubt]
      asked: [[unerwünscht, "yes", "yes", true], [erlaubt, "no", "no", true]]
    permission:
      words: [zulässig, gestattet, erlaubt]
      asked: [[erlaubt, "yes", "yes", false], [vorgeschrieben, "no", "yes", true]]
  joiners: [und, oder]
  contrasts: [aber, sondern]
  clause_words: [dass, wenn, sofern, soweit, und, oder, nicht, nur]
  open_frames:
    obligation: ["[sollte|sollten] {subject} {action}", true]
    passive: ["[ist|sind] {subject} {action}", false]
    recommendation: ["[muss|müssen] {subject} {action}", true]
    permission: ["[muss|müssen] {subject} {action}", true]
  gaps:
    Wie oft: '\b(?P<gap>(?:mindestens )?(?:(?:ein|zwei|drei)mal (?:im |pro )?\w+|alle \w+ (?:Stunden|Tage|Wochen|Monate|Jahre)|täglich|wöchentlich|monatlich|jährlich))\b'
    Wann: '\b(?P<gap>unverzüglich|sofort|(?:innerhalb von|binnen) \w+ (?:Stunden|Tagen|Wochen|Monaten))\b(?! nach| vor)'
    Wie lange: '\b(?P<gap>(?:mindestens )?\w+ (?:Tage|Wochen|Monate|Jahre)(?: lang)?)(?= auf(?:zu)?bewahr)'
    Was: '^(?!.* [a-zäöü]+en und )(?P<gap>[^,]+)(?= (?:enthalten|umfassen|nennen)$)'
  examples:
    - ["Sollte der Hausmeister nach Maßgabe des § 4 die Rauchmelder im Abstand von einem Monat prüfen?", "Sollte der Hausmeister die Rauchmelder jeden Monat prüfen?"]
    - ["Muss jede Rechnung, die an einen Kunden geht, die Bestellnummer nennen?", "Muss eine Rechnung die Bestellnummer nennen?"]
    - ["Wann sollte der Fahrer den Schaden melden?", "Wann sollte der Fahrer den Schaden melden?"]
