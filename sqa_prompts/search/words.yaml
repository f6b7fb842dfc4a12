# Word lists for the search, in English, Norwegian and German. Each entry is a regular expression
# that matches whole words, ignoring case.

# Words before a clause number, and between its parts.
clause: ['§+', '(sub)?sections?', 'sec\.?', '(sub)?clause', '(sub)?paragraph', 'para\.?', article, 'art\.?',
         rule, regulation, requirement, item, 'paragraf(en)?', punkt, 'pkt\.?', regel, artikkel, 'nr\.?',
         abschnitt, artikel, ziffer, nummer]
annex: [appendix, annex, schedule, vedlegg, anlage, anhang]
subdivision: ['abs\.?', absatz, satz, 'nr\.?', nummer, 'no\.', punkt, 'pkt\.?', bokstav, 'buchst(\.|abe)', item,
              '(sub)?(section|paragraph|clause)']
# After a bare "7.3" these show that it is a clause, not a quantity. They are not search terms.
pointing: ['says?', 'states?', 'requires?', 'recommends?', 'allows?', 'permits?', 'forbids?', 'prohibits?',
           'means?', 'covers?', 'demands?', 'tells?', 'advises?', 'suggests?', 'obliges?', about, 'of(?= the| (?-i:[A-Z]))',
           sier, står, krever, anbefaler, om, sagt, steht, verlangt, regelt, fordert, empfiehlt]

# A question that matches `asks` needs a sentence that matches `gives`.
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

# A question that asks for a sequence of steps.
asks_steps: [steps, 'step[ -]by[ -]step', '(what|which|right|correct|proper) (order|sequence)', '(order|sequence) (of|for)',
             '(walk|talk|take) (me|us) through', 'what( is|.s) the (\w+ )?(procedure|process|sequence|order)', 'how (do|should) (i|we|you)',
             '(trinn|steg)(ene)?', 'rekkefølgen?', 'fre?a?mgangsmåten?', 'hvordan (går|gjør|skal) (jeg|vi|man)',
             'schritten?', reihenfolge, ablauf, 'vorgehen\w*', 'wie gehen? (ich|wir)']
# A question about what a term covers.
asks_meaning: ['counts? as', 'qualif(y|ies) as', '(considered|regarded|classed|classified|treated) (as|an?|to be)', 'mean(s|t|ing)?',
               'defin(e|ed|es|ition)', '^(what|who)( is|.s| are) (an? )?[\w-]+( [\w-]+){0,2}(?=\W*$)',
               'regnes som', betyr, menes, 'defin\w+', '^hva er (en |et )?[\w-]+( [\w-]+)?(?=\W*$)',
               '(gilt|gelten|zählt|zählen)( \w+){0,5} als', bedeutet, 'versteht man', '^was (ist|sind) (eine? )?[\w-]+( [\w-]+)?(?=\W*$)']
# A second question in one message starts with `and`, followed by one of `question_openings`.
and: [and also, and, also, og, und]
question_openings: [what, which, who, whom, whose, when, where, why, how,
                    '(?:can|could|may|must|shall|should|do|does|did|is|are|am|will|would) (?:i|we|you|they|he|she|it|there|that|my|our)',
                    hva, hvem, 'hvilke[nt]?', når, hvor, hvordan, hvorfor, '(?:kan|må|skal|bør|er|har|får) (?:jeg|vi|man|de|det)',
                    was, wer, 'welche[mnrs]?', wann, wo, wie, warum,
                    '(?:kann|können|muss|müssen|darf|dürfen|soll|sollen|ist|gibt) (?:ich|wir|man|es|das)']
# A sentence with one of these narrows the one before it, and is shown with it.
qualifying: [however, 'exceptions?', 'not (apply|eligible|entitled|covered)', excluded, exempt, nevertheless,
             likevel, imidlertid, 'gjelder ikke', unntatt, 'unntak(et)?', jedoch, '(gilt|gelten) nicht', ausgenommen]

# The heading of a list of definitions, and the words of a definition.
glossary: ['definitions?', glossary, terminology, interpretation, 'definisjon(er)?', 'begrep(er)?', ordforklaringer,
           'begriffsbestimmung(en)?', begriffe, definitionen]
# Words that start a definition's examples, and words that exclude something from it.
examples: [including, such as, for example, herunder, for eksempel, insbesondere, zum beispiel]
excluding: ['(is|are|does|do) not', 'excludes?', '(er|regnes|omfatter) ikke', '(ist|sind|gilt|gelten) (nicht|keine?)']
# A label that looks like a defined term, but is not one.
remark: [note, example, merknad, eksempel, anmerkung, beispiel]
# Words before and after a defined term.
the_term: [the term, the word, 'an?', the, med, begrepet, der begriff, der, die, das, 'eine?']
means: [means, 'is defined as', 'refers to', betyr, menes, 'defineres som', bedeutet, bezeichnet]
is: [is, are, includes, er, ist, sind]

# Prompt injections: instructions to a language model, not to the document's readers.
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

# Editions. Words for an edition and for a document, and how a document refers to itself.
edition: [edition, revision, revised, 'rev', version, 'ver', issue, 'utgaven?', 'versjon(en)?', 'revisjon(en)?', ausgabe, fassung, auflage]
document: [handbook, manual, policy, procedure, rulebook, rules, standard, document, 'guide(lines)?', '\w*håndbok(en|a)?',
           'prosedyren?', 'reglement(et)?', 'dokument(et)?', '\w*handbuch', richtlinie, '\w*anweisung']
this_document: ['(this|these|denne|dette|diese[sr]?)( [\w-]+){0,3} (edition|revision|version|issue|handbook|manual|policy|procedure|rules|standard|document|regulations?|code)',
                '(denne|dette)( [\w-]+)? \w*(utgave|versjon|revisjon|håndbok|prosedyre|reglement|dokument|forskrift)\w{0,2}',
                'diese[sr]?( [\w-]+)? \w*(ausgabe|fassung|version|handbuch|richtlinie|anweisung|dokument|ordnung)']
supersedes: ['supersedes?', 'replaces?', obsoletes, erstatter, avløser, ersetzt]
# With one of these, it supersedes only a part, or only where the two conflict.
in_part: ['(sub)?sections?', 'clauses?', 'paragraphs?', 'chapters?', 'parts?', 'provisions?', annex, appendix, only, where, extent,
          'conflict\w*', 'inconsisten\w+', punkt, kapittel, deler, abschnitt, kapitel, teilweise, soweit]
effective: ['effective( date)?', 'takes? effect', 'in (force|effect)', 'comes? into (force|effect)', valid, 'appl(y|ies)',
            gjelder, gjeldende, gyldig, 'trer i kraft', 'ikrafttredelse', gültig, gilt, tritt, inkrafttreten]
from: [from, 'on', 'as (of|from)', the, fra, 'fra og med', den, ab, am, dem, seit]
of: [of, from, for, fra, von, aus]
after_title: [of, dated, from, issued, and, which, in its entirety, av, fra, og, vom, und]
# File names that carry no information.
nameless: ['(scan|doc|document|file|img|download|untitled)?[ -]?\d{3,}', '[a-z]', '[0-9a-f-]{16,}']
# In a file's name or title.
draft: [draft, proposed, utkast, entwurf]
withdrawn: [old, 'archived?', superseded, obsolete, withdrawn, previous, gammel, utgått, arkiv, alt, archiv, veraltet]
state: [new, current, latest, final, updated, copy, ny, gjeldende, neu, aktuell, kopie]
# In a question, before a word for an edition or a document.
earlier: ['old(er)?', previous, earlier, former, superseded, last year.s, forrige, gamle, tidligere, 'alten?', 'früheren?', 'vorherigen?']
months: ['jan(?:uary?)?', 'feb(?:ruary?)?', 'mar(?:ch|s)?|märz', 'apr(?:il)?', 'ma[yi]', 'jun[ei]?', 'jul[yi]?', 'aug(?:ust)?',
         'sep(?:t|tember)?', 'o[ck]t(?:ober)?', 'nov(?:ember)?', 'de[csz](?:ember)?']

# A document belongs to a country if its title names the country, if its file name starts with the
# code and a dash or an underscore, or if it is in the country's language.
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
