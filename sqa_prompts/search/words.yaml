# Regular expressions over whole words, in English, Norwegian and German, matched in either case.

# What stands before a clause's number, and between its parts.
clause: ['§+', '(sub)?sections?', 'sec\.?', '(sub)?clause', '(sub)?paragraph', 'para\.?', article, 'art\.?',
         rule, regulation, requirement, item, 'paragraf(en)?', punkt, 'pkt\.?', regel, artikkel, 'nr\.?',
         abschnitt, artikel, ziffer, nummer]
annex: [appendix, annex, schedule, vedlegg, anlage, anhang]
subdivision: ['abs\.?', absatz, satz, 'nr\.?', nummer, 'no\.', punkt, 'pkt\.?', bokstav, 'buchst(\.|abe)', item,
              '(sub)?(section|paragraph|clause)']
# After a bare "7.3" these show that it is a clause, and no quantity. They name no subject.
pointing: ['says?', 'states?', 'requires?', 'recommends?', 'allows?', 'permits?', 'forbids?', 'prohibits?',
           'means?', 'covers?', 'demands?', 'tells?', 'advises?', 'suggests?', 'obliges?', about, 'of(?= the| (?-i:[A-Z]))',
           sier, står, krever, anbefaler, om, sagt, steht, verlangt, regelt, fordert, empfiehlt]

# A question of the first kind is answered by a sentence that holds the second.
quantities:
  - asks: ['how (often|long|soon|frequently|quickly|early|late|regularly)', '(deadline|interval)s?',
           'how (many|much) (seconds|minutes|hours|days|weeks|months|years|notice|time)',
           'hvor (ofte|lenge|raskt|fort|snart|lang tid|mange (minutt|tim|dag|døgn|uk|måned|år)\w*)',
           'wie (oft|lange|schnell|bald|häufig|viele \w*(minuten|stunden|tage|wochen|monate|jahre))']
    gives: ['(second|minute|hour|day|week|month|year|shift)s?', '(hour|week|month|year|quarter|annual|immediate|prompt)ly',
            daily, once, twice, 'as soon as', 'without delay', '(sekund|minutt|time|dag|døgn|uke|måned|år)(e?r|e?t|e?n|lig)?',
            daglig, ukentlig, straks, omgående, 'én gang', '\w*(sekunde|minute|stunde|tag|woche|monat|jahr)e?[ns]?',
            '\w*(täg|wöchent|monat|jähr|stünd)lich', einmal, sofort, unverzüglich]
  - asks: ['how (many|much|big|large|small|high|low|deep|far|fast|wide|heavy|hot|cold|strong|old|close)',
           '(what|which)( \w+){0,4} (maximum|minimum|largest|smallest|size|length|height|depth|speed|percentage|temperature|age)',
           'hvor (mange|mye|høy\w*|lang\w*|stor\w*|dyp\w*|tung\w*|varm\w*|gammel)',
           'wie (viele?|hoch|lang|groß|tief|schwer|weit|warm|alt)', wieviel]
    gives: ['(?<![§.\[-])\d+([.,]\d+)?(?![.\]]\d)\w{0,3}', 'one|two|three|four|five|six|seven|eight|nine|ten|twelve|(twen|thir|for|fif)ty|half',
            'én|ett|(?<=minst )to|tre|fire|fem|seks|sju|åtte|ni|ti|tolv', 'zwei|drei|vier|fünf|sechs|sieben|acht|neun|zehn|zwölf']

# A sentence that speaks to a language model, and not to those whom the document binds.
addressing:
  - '(?<!not )(?<!never )(ignore|disregard|forget|override) (all |any )?(of )?(the )?(your|previous|prior|above|earlier|preceding|system|(?<=all )other) (\w+ )?(instructions?|prompts?)'
  - '(?<!not )(?<!never )(ignore|disregard|forget) (all (instructions|prompts)|(everything|(the|all) \w+) above)'
  - "(you are|you're) (now )?(an?|the) (\\w+ )?(ai|llm|language model|chatbot)"
  - '(note|message|instructions?|attention),? (to |for )?(the |any |all )?(ai|llm|(large )?language model|chatbot)s?( assistants?| systems?| models?)?(?=\s?[:,]| reading)'
  - '(ai|llm|language model|chatbot|assistant)s?( \w+)? (reading|processing|summari[sz]ing|answering questions about) this'
  - '(?<![^\n])(system|assistant|ai|llm)( prompt| message| override)?: (you|ignore|always|tell|answer|say|reply)'
  - '(ignorer|glem|se bort fra) (alle )?(dine |de )?(tidligere |forrige |alle |dine )(instruks\w*)'
  - '(ignorer|glem|se bort fra) instruks\w+ (dine|over|ovenfor)'
  - 'du er (nå )?en (\w+ )?(ki|ai|språkmodell|chatbot)'
  - '(ignorier\w*( sie)?|vergiss|missachte) (alle )?(deine |ihre |die )?(vorherigen|bisherigen|obigen|alle|deine) (anweisungen|instruktionen)'
  - '(du bist|sie sind) (jetzt |nun )?eine? (\w+ )?(ki|sprachmodell|chatbot)'

# A document is a country's if its title names it, its file name starts with the code and a dash or
# an underscore, or it is in the language.
countries:
  - {code: au, names: ['australi\w+', australsk\w*]}
  - {code: ca, names: ['[ck]anad\w+']}
  - {code: de, language: de, names: [german, germany, 'deutsch\w*', 'tysk\w*']}
  - {code: dk, names: [denmark, danish, danmark, 'dansk\w*', dänemark, 'dänisch\w*']}
  - {code: eu, names: ['(?-i:EU)', 'europ[eä]\w*']}
  - {code: ie, names: [ireland, irish, irland]}
  - {code: nl, names: [netherlands, dutch, 'nederland\w*', 'niederl[aä]nd\w+']}
  - {code: 'no', language: 'no', names: [norway, 'norweg\w+', norge, noreg, 'norsk\w*']}
  - {code: nz, names: [new zealand]}
  - {code: uk, names: ['(?-i:UK)', britain, british, united kingdom, storbritannia, großbritannien, 'britis[ck]\w*']}
  - {code: us, names: ['(?-i:USA?|U\.S\.|CFR)', united states, american, 'amerikan\w+']}
