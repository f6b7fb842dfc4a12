# How questions are worded: regular expressions over whole words, matched without regard to case.
#
# A question's stance is the first of these lists that matches it:
#   merely       Is it only advice?           optional    Is it up to me?
#   forbidden    Is it banned?                discouraged Is it a bad idea?
#   required     Do I have to?                advised     Is it recommended?
#   allowed      Can I?                       should      Should I?

en:
  wh: [what, "what's", when, where, "where's", which, who, "who's", whom, whose, why, how]
  auxiliaries: [am, is, are, was, were, do, does, did, have, has, had, can, could, may, might, must,
                shall, should, will, would, need, ought, cannot, "(?:is|are|was|were|do|does|did|have|has|ca|could|must|should|wo|would|need)n't",
                "ok(?:ay)? (?:to|if)", "any (?:need|problem|objection)"]
  fillers: [and, but, so, or, then, also, well, please, surely, really, "ok(?:ay)?(?! (?:to|if)\\b)"]
  # These start like a yes/no question, but ask for more than a Yes or No.
  polite: ["(?:can|could|would|will|do) you (?:please )?(?:tell|explain|list|describe|say|remind|know|summari[sz]e|show)(?! (?:me |us )?(?:if|whether))"]
  alternatives: ["or (?:is|are|do|does|can|could|may|must|should|shall|will|would|has|have)"]
  either: [or]
  second_question: ["and,? (?:if so,? )?(?:(?:can|could|may|must|should|do|does|am|is|are|will) (?:i|we|you|they|it|there)|how|what|who|when|where|why)"]
  inverted: ["(?:can|could|may|must|should|do|am|are|will) (?:i|we)|is it"]
  tails: ["or not(?=\\W*$)", "yes or no", "no matter \\w+"]
  merely:
    - "(?:just|only|merely|simply|purely|no more than|nothing more than) (?:an? |the )?(?:\\w+ )?(?:recommend\\w*|advi[sc]\\w*|suggest\\w*|guid\\w*|practice|preference|preferred|preferable|tip|courtesy|nice.to.have|good idea|encouraged|discouraged|desirable|ideal|target|aspiration\\w*|frowned \\w+|etiquette|manners|custom\\w*|convention|formality|habit|rule of thumb|request)"
    - "(?:recommendation|advice|guidance|suggestion) (?:only|rather than)"
    - advisory
    - nice.to.have
  optional:
    - "optional|voluntary|discretionary|negotiable|elective|an option"
    - "up to (?:me|us|you|them|him|her|(?:the|each) \\w+)"
    - "(?:my|our|your|their|his|her|personal|\\w+'s) (?:own )?(?:choice|call|decision|discretion|judge?ment)"
    - "(?:matter|question) of (?:\\w+ )?(?:choice|preference|taste)"
    - "(?:choose|decide) (?:\\w+ ){0,2}whether"
    - "exempt\\w*|excused|unnecessary|not (?:required|needed|necessary|mandatory|compulsory|obliged)"
  forbidden:
    - "forbid\\w*|prohibit\\w*|bann?(?:ed|s)?|barred|illegal|unlawful|outlawed|disallow\\w*|off.limits|out of bounds|ruled? out|no.no|an offen[cs]e"
    - "against (?:the |any |a |our |\\w+ )?(?:\\w+ )?(?:rules?|law|polic(?:y|ies)|regulations?|code|procedures?|lease|contract|terms)"
    - "(?:break\\w*|breach\\w*|violat\\w*|contraven\\w*|infring\\w*) (?:of )?(?:\\w+ ){0,3}(?:rules?|law|polic(?:y|ies)|regulations?|code|procedures?|lease|contract|terms|standard)"
    - "a (?:breach|violation|foul)|(?:get|be) in(?:to)? trouble|(?:be|get) (?:penali[sz]ed|fined|disciplined|disqualified)"
    - "(?:rule|law|anything) (?:against|stopping|preventing)"
    - "not (?:allowed|permitted)"
  discouraged:
    - "discourag\\w*|inadvisable|ill.advised|unwise|frowned (?:on|upon)|best avoided|not (?:recommended|advis\\w+)|a mistake|wrong (?:to|of|if|for)"
    - "(?:bad|poor) (?:idea|practice|form|manners)"
    - "(?:advi[sc]\\w*|recommend\\w*|warn\\w*) (?:\\w+ )?against"
  required:
    - "(?:have|has|had|got|having) to|must|shall (?!(?:i|we)\\b)\\w+|need(?:s|ed)?|requir\\w+|oblig\\w+|mandat\\w+|compulsory|compel\\w*|necessary|essential|binding|bound to|forced? to|imperative|insist\\w*|demand\\w*|(?:a|my|our|their|the) (?:\\w+ )?duty|(?:a|the|hard|strict|firm) rule"
  advised:
    - "recommend\\w*|advis\\w+|advice|suggest\\w*|encouraged|prefer\\w+|desirable|ideal\\w*|sensible|wise|prudent|worth\\w*|smart|helpful|useful|polite|make sense"
    - "(?:good|best|better|sound) (?:idea|practice|plan|thing|move|habit|to|if|for)|best|better"
  allowed:
    - "can|could|may|might|allow\\w*|permitted|permissible|entitled|ok(?:ay)?|all ?right|fine|acceptable|legal|lawful|free to|possible|get away with|enough|sufficient|suffice|within the rules"
  should: [should, shall, ought, supposed to, meant to, expected to]

  # The question is about leaving something undone.
  omitting:
    - "skip\\w*|omit\\w*|forgo\\w*|forego\\w*|avoid\\w*|refrain\\w*|abstain\\w*|ignor\\w+|neglect\\w*|waiv\\w+|bypass\\w*|declin\\w+|refus\\w+|withhold\\w*"
    - "leav\\w+ (?:\\w+ ){0,3}(?:out|off|blank|behind|undone)|miss out|opt\\w* out|dispens\\w+ with|do(?:ing)? without|(?:steer\\w*|stay\\w*|keep\\w*) (?:well )?(?:clear|away|out|off)|hold\\w* off|do away with"
  negations: [not, never, "\\w+n't", "no"]
  # A negation that certainly belongs to the action.
  undoing: ["not to|to not", "if (?:i|we) (?:don't|do not|never)", "(?:must|should) (?:\\w+ ){0,2}(?:not|never)"]
  # The thing named after one of these is left out.
  lacking: [without, instead of, rather than, in place of]
  # The asker says who they are, so a rule for others may not apply.
  identities: ["(?:i'm|i am|we're|we are|as) an?", "(?:i|we) work", "i'm (?:in|with|from|not)", "my \\w+ is"]
  prepositions: [in, "on", at, for, from, of, during, before, after, near, into, under, over, between, every, by]
  passives: [be, been]
  determiners: [the, any, my, our, their, its, his, her, all]
  conditions: [if, when, whenever, while, because, since, as long as, even though, although, that, who, which]

  # An open question that matches `asks` favours a provision that matches `gives`.
  wants:
    time:
      asks: ["how (?:often|long|soon|frequently|quickly|fast|early|late|regularly|far (?:ahead|in advance))|deadline|interval|frequency|(?:what|which) (?:time|day|month|date)|how (?:many|much) (?:days|hours|minutes|weeks|months|years|notice|warning|time)"]
      gives: [&times "(?:second|minute|hour|day|night|week|month|year|morning|evening|term|shift|season)s?|(?:hour|week|month|year|quarter|annual|immediate|prompt)ly|daily|noon|midnight|every|once|twice|\\d+:\\d+|\\w+day"]
    occasion:
      asks: [when]
      gives: [*times, "before|after|at|on|upon|during|until|when|whenever|if|as soon as"]
    amount:
      asks: ["how (?!(?:should|must|do|does|can|could|may|might|is|are|would|shall|ought|will|to|best)\\b)\\w+|(?:what|which|what's)(?: \\w+){0,3} (?:temperature|speed|height|weight|size|limit|distance|pressure|level|length|depth|age|maximum|minimum|percentage|share|ratio|number|amount|dose)"]
      gives: ["\\d+|one|two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|half|once|twice"]
    place:
      asks: [where, "where's"]
      gives: ["(?:in|on|at|to|into|inside|under|behind|beside|near|outside) (?:the|a|an|its|their)"]
    person:
      asks: [who, "who's", whom]
      gives: ["by (?:the|a|an)"]

  references: ["(?:clause|section|paragraph|article|rule|§) ?(?:[A-Z]\\.?)?\\d+(?:\\.\\d+)*(?:\\(\\w+\\))*"]
  # An amount that begins with one of these is seldom meant as a number.
  articles: [one, a, an, each, per]
  # Groups of plain words that may stand for each other, irregular forms included.
  synonyms: [
    strike struck, hold held, speak spoken talk discuss, choose chosen, draw drawn,
    fly flown flew, grind ground, dig dug, light lit, teach taught, catch caught, bind bound,
    hide hidden, grow grown, sweep swept, lend lent, spend spent, meet met, sit sat seated,
    drink drunk, sleep slept, shoot shot, lay laid, find found, seek sought,
    record log note write written wrote document register enter,
    keep kept retain store hold held preserve archive,
    report notify inform tell told alert contact warn, check inspect examine test verify review,
    telephone phone call ring, wear wore worn, leave left, take took taken,
    give gave given provide supply hand issue, send sent submit forward,
    remove withdraw withdrawn discard dispose scrap, clean wash wipe rinse,
    start begin began begun commence, finish end complete, stop halt cease,
    change alter modify replace swap, buy bought purchase, sell sold sale, pay paid payment,
    drive driven drove, ride ridden rode, bring brought carry, show shown display present,
    approve authorise authorize consent agree agreement permission approval, fix repair mend,
    close shut, fit install attach mount, secure fasten tie, eat eaten ate food, feed fed,
    build built, make made, run ran, hang hung, stand stood, throw thrown threw, see seen saw,
    freeze frozen, break broken damaged, lose lost missing, child children kid minor,
    staff employee worker personnel, customer client, doctor physician, manager supervisor boss,
    vehicle car, money funds cash, photo photograph picture, rain wet,
    before beforehand prior advance, immediately promptly straight,
  ]

"no":
  wh: [hva, hvem, hvor, hvordan, hvorfor, når, hvilken, hvilket, hvilke, kva, kven, kvar, korleis, kor, kvifor]
  auxiliaries: [er, var, har, kan, kunne, må, skal, skulle, bør, burde, vil, ville, får, trenger, treng, behøver,
                plikter, kreves, krever, anbefales, anbefaler, frarådes, går, holder, lønner, finnes, gjelder, blir, bryter, slipper]
  fillers: [og, men, så, eller, altså]
  polite: ["kan (?:du|dere) (?:fortelle|forklare|si|liste)(?! (?:meg |oss )?om)"]
  alternatives: ["eller (?:er|kan|må|skal|bør|har|holder)"]
  either: [eller]
  second_question: ["og (?:(?:kan|må|skal|bør|er) (?:jeg|vi|det)|hva|hvem|hvor|hvordan)"]
  tails: ["eller (?:ikke|ei)(?=\\W*$)"]
  synonyms: [
    registrere notere loggføre dokumentere føre skrive skrevet,
    oppbevare lagre beholde arkivere, melde varsle rapportere informere kontakte,
    kontrollere sjekke inspisere undersøke teste, bruke benytte anvende bære,
    rengjøre vaske renhold, levere sende, godkjenne samtykke tillatelse,
    bytte skifte erstatte endre, starte begynne, stanse stoppe, fjerne kaste kassere,
    lukke stenge, ta tatt tas tar, gi gitt gis gir, selge solgt salg, straks umiddelbart,
    ansatt medarbeider arbeidstaker personale, leder sjef, kjøretøy bil, bilde foto,
    jobbe arbeide,
  ]
  merely: ["(?:bare|kun|berre) (?:en |et |ei |ein |eit )?(?:\\w+ )?(?:anbefal\\w*|tilråd\\w*|råd|forslag|tips|praksis|skikk|veiled\\w*|oppfordring|frarådet|ønske\\w*)", veiledende]
  optional: ["valgfri\\w*|valfri\\w*|frivillig\\w*|opp til (?:meg|oss|deg)|fritatt|unntatt|unødvendig|(?:velge|bestemme) (?:selv )?om"]
  forbidden: ["forb[uy]d\\w*|forbyr|forbode|ulovlig|ikke (?:lov|tillatt)|(?:mot|i strid med|brudd på|bryter \\w+) (?:\\w+ )?(?:regl\\w+|loven|forskrift\\w*)|regelbrudd"]
  discouraged: ["fraråd\\w*|uheldig|uklokt|dumt|galt|feil å|dårlig (?:idé|ide|praksis)"]
  required: ["må|skal|treng\\w*|behøver|plikt\\w*|forplikte\\w+|pålagt|påb[uy]d\\w*|påkrev\\w+|krav|krev\\w+|nødt|nødvendig|obligatorisk"]
  advised: ["anbefal\\w+|tilråd\\w+|lurt|smart|fornuftig|klokt|lønner|ønskelig|god (?:idé|ide|praksis|skikk)|best å|verdt"]
  allowed: ["kan|kunne|får|lov|lovlig|tillatt|greit|ok|i orden|går det (?:an|bra)|holder det|nok|adgang|anledning"]
  should: [bør, burde, skulle]
  omitting: ["hoppe over|dropp\\w+|sløyf\\w+|unnlat\\w+|utelat\\w+|unngå\\w*|la være|slipp\\w+|avstå|se bort fra|holde (?:meg|oss|seg) unna|nekte"]
  negations: [ikke, ikkje, aldri]
  prepositions: [i, på, ved, fra, under, før, etter, hver, hvert]
  identities: ["(?:jeg|vi) (?:er|jobber)"]
  lacking: [uten, utan, i stedet for, istedenfor]
  conditions: [hvis, om, dersom, når, mens, fordi, siden, som]
  wants:
    time:
      asks: ["hvor (?:ofte|lenge|raskt|fort|snart|tidlig|lang tid)|når|frist\\w*"]
      gives: ["(?:sekund|minutt|time|dag|døgn|uke|måned|år)\\w*|hver|hvert|straks"]
    amount:
      asks: ["hvor (?:mange|mye|høy\\w*|lang\\w*|stor\\w*|varm\\w*|kald\\w*|tung\\w*|nær\\w*)"]
      gives: ["\\d+|to|tre|fire|fem|seks|sju|åtte|ni|ti"]
  references: ["(?:punkt|paragraf|nr\\.|§) ?\\d+(?:[.-]\\d+)*"]
  articles: [en, et, ei, ett, per, pr, om, i]

de:
  wh: [was, wer, wen, wem, wessen, "wo\\w*", wie, wann, warum, weshalb, "welche\\w?", wieviel]
  auxiliaries: [bin, ist, sind, war, wäre, "ha(?:t|be|ben)", "kann|können|könnten?", "muss|müssen|müssten?", "soll\\w*", "darf|dürfen|dürften?",
                "brauch\\w+", "wird|werden|würden?", gibt, gilt, reicht, genügt, besteht, empfiehlt, empfehlen, lohnt, "verst[oö]ß\\w+", steht, geht]
  fillers: [und, aber, also, oder, dann]
  polite: ["(?:können sie|kannst du) (?:mir |uns )?(?:sagen|erklären|nennen)(?!,? ob)"]
  alternatives: ["oder (?:ist|sind|kann|können|muss|müssen|darf|dürfen|soll\\w*|reicht|genügt)"]
  either: [oder]
  second_question: ["und (?:(?:kann|muss|darf|soll|können|müssen|dürfen) (?:ich|wir|man)|was|wer|wie|wann|wo)"]
  tails: ["oder nicht(?=\\W*$)"]
  synonyms: [
    dokumentieren protokollieren notieren eintragen eingetragen aufzeichnen erfassen,
    aufbewahren aufbewahrt lagern gelagert speichern,
    melden gemeldet informieren benachrichtigen mitteilen anzeigen,
    prüfen geprüft kontrollieren überprüfen testen untersuchen,
    benutzen nutzen genutzt verwenden einsetzen, reinigen gereinigt säubern putzen waschen,
    tragen getragen trägt, genehmigen zustimmen zustimmung erlaubnis freigabe einwilligung,
    wechseln tauschen austauschen ersetzen, beginnen anfangen starten beginn,
    entfernen entsorgen wegwerfen, schließen geschlossen, nehmen genommen,
    sofort unverzüglich umgehend, mitarbeiter beschäftigte personal, fahrzeug auto wagen,
    arzt ärztlich, foto bild,
  ]
  merely: ["(?:nur|bloß|lediglich) (?:eine? )?(?:\\w+ )?(?:empf[eo]hl\\w*|rat\\w*|vorschlag|tipp|hinweis|richtwert|praxis|anregung|erwünscht|unerwünscht)", unverbindlich]
  optional: ["optional|freiwillig|freigestellt|fakultativ|(?:mir|uns) (?:selbst )?überlassen|befreit|entbehrlich|unnötig|ermessen\\w*"]
  forbidden: ["verbot\\w*|untersagt|unzulässig|illegal|nicht (?:erlaubt|gestattet|zulässig)|verst[oö]ß\\w*|regelwidrig|gegen die (?:regel|vorschrift)\\w*"]
  discouraged: ["abgeraten|abzuraten|unerwünscht|unklug|falsch|schlechte (?:idee|praxis)|nicht (?:empfohlen|ratsam)"]
  required: ["muss|müssen|müssten?|brauch\\w+|\\w*pflicht\\w*|vorgeschrieben|vorschrift|erforderlich|notwendig|nötig|zwingend|obligatorisch|verlangt|verbindlich"]
  advised: ["empf(?:eh|oh|ieh)l\\w*|ratsam|sinnvoll|klug|lohnt|wünschenswert|gute (?:idee|praxis)|besser|raten"]
  allowed: ["darf|dürfen|dürften?|kann|können|könnten?|erlaubt|gestattet|zulässig|in ordnung|ok(?:ay)?|reicht|genügt|berechtigt"]
  should: ["soll\\w*"]
  omitting: ["verzicht\\w+|weg(?:zu)?lassen|aus(?:zu)?lassen|überspring\\w+|unterlass\\w+|(?:ver)?meiden|sparen|ausfallen|entfallen|ignorier\\w+|verweiger\\w+"]
  negations: [nicht, nie, niemals, "kein\\w*"]
  prepositions: [in, im, auf, am, bei, beim, vor, nach, alle]
  identities: [ich bin, wir sind, ich arbeite]
  lacking: [ohne, statt, anstatt, anstelle]
  conditions: [wenn, falls, sofern, weil, obwohl, während, da]
  wants:
    time:
      asks: ["wie (?:oft|lange|schnell|bald|früh|häufig)|wann|frist"]
      gives: ["\\w*(?:sekunde|minute|stunde|tag|woche|monat|jahr)\\w*|\\w*(?:täg|wöchent|jähr|stünd)lich|alle|sofort|unverzüglich"]
    amount:
      asks: ["wie (?:viele?|hoch|lang|groß|warm|kalt|schwer|weit|nah)|wieviel"]
      gives: ["\\d+|zwei|drei|vier|fünf|sechs|sieben|acht|neun|zehn"]
  references: ["(?:abschnitt|absatz|abs\\.|nr\\.|§) ?\\d+(?:\\.\\d+)*"]
  articles: ["ein(?:e[mnrs]?)?", pro, je, im, am]
