# Words that identify the parts of a document, in English, Norwegian and German.
# List entries are regular expressions, matched as whole words in either case.

# Keys for the title in a Markdown file's front matter.
title_keys: [title, tittel, titel]

# Words before a number, from the largest part to the smallest.
annexes: [annex, appendix, schedule, attachment, exhibit, enclosure, vedlegg, tillegg, bilag, anlage, anhang]
divisions:
  - [title, book, tittel, titel, buch]
  - [part, del, teil]
  - [chapter, kapittel, 'kap\.', kapitel]
  - [subpart, subchapter, division, avsnitt, abschnitt]
  - [subdivision, unterabschnitt]
clauses:
  - [section, 'sec\.', seksjon]
  - [article, 'art\.?', artikkel, artikel, rule, regel, regulation, clause, requirement, krav, punkt, paragraf, ziffer]
# After a clause's number, these show a cross-reference, not the start of a clause.
parts_cited: ['abs\.(?= ?\d)', 'abs\.\d+', '(absatz|satz|nummer|nr\.)(?= \d)', '(første|annet|andre|tredje|fjerde|femte|siste) (ledd|punktum)']

# How each language cites the items of a clause. Keys are the first marker of each style.
citing:
  en: {within: "{part}, {number}"}
  "no":
    within: "{part} nr. {number}"
    "(1)": " ({})"
    "1": " nr. {}"
    a: " bokstav {}"
  de:
    within: "{part} Nr. {number}"
    "(1)": " Abs. {}"
    "1": " Nr. {}"
    a: " Buchst. {}"
    aa: " Doppelbuchst. {}"

# A line that ends in one of these is followed by another list item.
conjunctions: [and, or, and/or, nor, og, eller, samt, und, oder, sowie, 'bzw\.', beziehungsweise]
# A sentence cannot end in one of these, so a number that starts the next line is part of it.
mid_phrase: [a, an, the, of, to, than, at, by, with, from, within, between, every, each, per, least, most, about,
             approximately, under, over, above, below, 'exceeds?', exceeding, is, are, be, shall, must, should, not, 'no',
             enn, minst, høyst, maksimalt, til, av, mellom, innen, hver, skal, må, bør, ikke, en, et,
             als, mindestens, höchstens, bis, von, zwischen, alle, der, die, das, den, dem, des, 'eine[mnrs]?']
# Nor does an item start after one of these: "as in paragraph / (2) above".
references_to: ['(sub)?(section|paragraph|clause)s?', 'rules?', 'articles?', 'items?', 'steps?', table, figure, see,
                version, punkt, paragraf, ledd, absatz, 'abs\.', abschnitt, nummer, 'nr\.', ziffer, '§']
# After a number, these show a quantity. Unlike the other lists, this one is matched in its own case.
units: ['[kcmµμn]?m[23²³]?', '[kmµμ]?g', '[mcd]?l', 'm?L', 't', 'k?Hz', '[kM]?Pa', 'k?Nm?', '[kM]Wh?', '[km]V', 'mA', 'dB\w?',
        '[KMGT]B', 'm?bar', psi, ppm, mph, rpm, lux, 'lbs?', ft, '%', '° ?[CF]?', '[VWA](?=[.,;)]|$| (?:AC|DC|or|and|at|to)\b)',
        '(kilo|centi|milli|micro)?(met(re|er)|gram|lit(re|er))s?', 'tonn?e?s?', feet, inches, 'miles?', seconds, minutes, 'hours?',
        days, weeks, months, years, degrees, 'per ?cent', times, knots, 'volts?', sekunder, minutter, timer, dager, uker, måneder,
        år, grader, prosent, 'Metern?(?= [a-zäöü]|[.,])', '(Tonnen|Liter|Sekunden|Minuten|Stunden|Prozent)(?= [a-zäöü]|[.,])']
# After a hyphen at the end of a line, these show that the hyphen stays: "Öl- und Gas".
after_open_hyphen: [and, or, og, eller, und, oder, sowie, 'bzw', beziehungsweise]
months: [january, february, march, april, june, july, august, september, october, november, december,
         januar, februar, märz, mars, mai, juni, juli, oktober, desember, dezember, 'may \d{4}']

# As in "Page 3 of 9".
page_words: [page, of, side, av, seite, von]
# Headings of tables of contents and indexes, which are left out.
contents: ['(table of )?contents', 'list of (tables|figures|appendices)', index, innhold, innholdsfortegnelse,
           inhalt, inhaltsverzeichnis, inhaltsübersicht, 'table of provisions', 'arrangement of \w+']
# These headings may also introduce the contents of a box or a kit.
contents_of_anything: [contents, innhold, inhalt]
# Headings of lists of references, which are left out.
references: ['((non-)?normative |informative |other )?references', bibliography, 'authors?.{0,2} address(es)?',
             '(normative |informative )?referanser', litteratur, bibliografi, '(normative )?verweisungen',
             'literatur(hinweise|verzeichnis)?']
# The text that replaces a repealed clause, and the first words of amendment notes.
repealed: [repealed, repeal, revoked, reserved, deleted, omitted, 'amendments?', opphevet, oppheva, utgått,
           weggefallen, aufgehoben, gestrichen]
history: ['(endret|tilføyd|tilføyet|opphevet) ved', '\d+ FR \d+', 'fundstelle', 'zu (den )?§+(?= .{1,60}\)$)', 'link to an amendment',
          'compare(?=: )', '(section|schedule|(sub)?part|regulation|clause) [^:]{1,80}: (replaced|inserted|amended|repealed|revoked), on',
          'continued (on|from) (the )?(next|previous) page', 'this page (is )?(intentionally )?(left )?blank']

# A heading with a word of force is a topic, not a rule, if it starts with one of `topic_openings`
# or has one of `relatives` just before that word.
topic_openings: [what, who, whom, which, when, where, why, how, whether, hva, hvem, 'hvilke[nt]?', når, hvor, hvordan,
                 hvorfor, was, wer, 'welche[nmrs]?', wann, wo, wie, warum]
relatives: [that, which, who, som]
# A heading that forbids the items of the list below it, and so is their lead-in.
bare_bans: [do not, "don['’]?ts?", never]
# Beside such a heading, these head the list of what to do.
bare_orders: ["do['’]?s?", always]
# A stamp or watermark that is only one of these says that the rules under it no longer hold.
voiding: ['super[sc]eded', withdrawn, void, 'cancell?ed', obsolete, revoked, rescinded, expired, 'not valid', utgått,
          ugyldig, opphevet, trukket tilbake, ungültig, zurückgezogen, aufgehoben, veraltet]

# Labels at the start of informative text.
notes: ['notes?', 'examples?', discussion, implementation, rationale, commentary, 'comments?', 'remarks?',
        guidance, 'guidance notes?', 'informative note', 'explanatory note', tip, 'merknad(er)?', 'merk',
        'eksempel', eksempler, veiledning, kommentar, 'anmerkung(en)?', 'hinweise?', 'beispiele?', 'erläuterung(en)?',
        'fußnoten?', whereas, 'in erwägung nachstehender gründe', 'ut fra følgende betraktninger']
note_to: [to, til, zu, zum]  # "Note 1 to entry:"
# Headers of a table column that explains the rule beside it.
explaining_columns: [guidance, rationale, discussion, commentary, explanation, 'examples?', veiledning, begrunnelse,
                     'eksemp(el|ler)', 'erläuterung(en)?', begründung, 'beispiele?']
# These mark a part as informative or normative, anywhere in its heading.
informative: ['informativ[et]?', 'non-?normative', 'non-?mandatory', 'not mandatory', 'non-?binding', veiledende,
              'ikke bindende', 'nicht verbindlich', unverbindlich]
normative: ['normativ[et]?', mandatory, 'obligatorisk(e)?', verbindlich]
# These mark an annex as informative, in its title.
guidance: [guidance, 'guidelines?', 'examples?', 'veiledning(er)?', 'eksemp(el|ler)', leitfaden, 'hinweise',
           'beispiele?', 'erläuterungen']
# These mark a part as informative if they are its whole heading.
informative_headings: [foreword, preface, abstract, 'acknowledge?ments?', 'revision history', 'change log',
                       'document history( log)?', 'status of this (memo|document)', 'copyright notice', forord, vorwort]
# "This section is informative", "The following appendix is non-mandatory".
this_part: ['this (section|clause|chapter|annex|appendix)', 'dette (vedlegget|kapitlet|kapittelet|avsnittet)',
            'diese[rs]? (anhang|anlage|abschnitt|kapitel)']
next_annex: ['the following (annex|appendix)', 'følgende vedlegg', 'folgende (anhang|anlage)']

# The first words of an exception to the previous paragraph.
exception_openings: ['exceptions?', except, however, despite, notwithstanding, nevertheless, provided that,
                     'by way of derogation', 'unntak(et)?', unntatt, likevel, 'uten hensyn til', 'ausnahmen?',
                     ausgenommen, abweichend, 'hiervon', 'dies gilt nicht']
# An exception may also be one of `backward_references` followed by one of `setting_aside`:
# "Subsection (1) does not apply".
backward_references: ['(sub)?(section|paragraph|clause|regulation|rule)s?', 'th(is|at|ese|e) (requirement|prohibition|provision)s?',
                      'this(?= $)', 'ledd', 'krav(et|ene)', 'bestemmelsene?', 'forbudet', 'dette', 'abs(atz|ätze)', 's(atz|ätze)', 'dies']
setting_aside: ['(does|do|shall) not apply', 'is not (necessary|required)', 'need not', 'gjelder (likevel )?ikke',
                'fravike?s?', 'unntak', '(gilt|gelten) (\w+ )?nicht', 'nicht anzuwenden', 'keine anwendung', 'ausnahmen?']
# "Subject to subsection (2)" points ahead to an exception.
subject_to: ['subject to', 'except as provided (in|by)', 'med forbehold om', 'med unntak som nevnt i', 'vorbehaltlich']
# A paragraph that starts with one of these cannot be understood alone.
carrying_on: [otherwise, 'that is', 'th(is|ese|at)(?= (is|are|does|do|shall|must|should|may|includes?)\b)', they, such, 'in (that|this|such) cases?',
              'for example', 'det samme', 'dette', disse, 'slike?', 'ellers', er, sie, 'dies(e[rs]?)?', hierzu, hierbei, dabei, 'andernfalls']
# A lead-in with one of these has a list of steps.
sequence: [steps, sequence, 'in (this|that|the following) order', 'in order(?! (to|for|that))', 'rekkefølgen?', '(trinn|steg)(ene)?',
           reihenfolge, 'schritten?']
# With one of these, a sentence is a lead-in even if it ends in a full stop.
announcing: ['following', 'as follows', below, 'følgende', nedenfor, 'folgende[nmrs]?', 'nachstehend\w*', 'wie folgt']
# Near the end of a lead-in, these introduce a list of conditions.
conditions: [unless, if, when, provided, except, dersom, hvis, med mindre, wenn, sofern, soweit, es sei denn]
exception_labels: ['exceptions?', 'unntak', 'ausnahmen?']

# Headers of a table column that numbers the rules.
number_columns: ['id', 'no', 'nr', 'number', 'nummer', 'ref', 'req', 'item', 'clause', 'section', 'paragraph', 'rule',
                 'punkt', 'pkt', 'krav', 'abschnitt', 'ziffer']
captions: [table, figure, tabell, figur, tabelle, abbildung, bild]

# The words of force that a document may define, and the phrases that define them.
modals: ['shall not', 'should not', 'must not', 'may not', 'need not', shall, should, must, may, can, will,
         'skal ikke', 'bør ikke', skal, bør, må, kan, vil,
         'darf nicht', 'sollte nicht', muss, müssen, sollte, sollten, soll, sollen, darf, dürfen, kann, können]
defining: ['means?', 'denotes?', 'indicates?', 'marks?', 'express(es)?', 'signif(y|ies)', 'identif(y|ies)', 'states?',
           'describes?', 'implies', 'designates?', '(is|are) used', 'used (to|for)', 'refers? to', 'is (an?|to be)',
           '(has|have) the same', 'verbal form', '(treated|read|construed|regarded|understood|interpreted) as',
           betyr, angir, uttrykker, brukes, benyttes, innebærer, markerer,
           'bedeute[nt]', 'bezeichne[nt]', 'kennzeichne[nt]', 'drück(t|en)', 'gibt', 'beschreibt', 'steht für']
# Defining phrases that come before the word: 'Requirements are denoted by "shall".'
defined_by: ['(denoted|indicated|expressed|identified|marked|signified|stated) (by|with|using)', 'uses? the (word|term|verb)',
             '(angis|uttrykkes|markeres) (med|ved)', 'werden (durch|mit)']
# A definition's force is given by the first of these words that is not negated by one of `denials`.
glosses:
  prohibition: ['prohibit\w*', forbidden, 'forbud\w*', 'verbot\w*']
  discouragement: ['discouraged', 'not recommended', 'frarå\w+', 'abgeraten']
  obligation: ['requirements?', required, mandatory, 'obligat\w+', binding, compulsory, '(minste)?krav', 'påbud\w*',
               'plikt\w*', 'anforderung(en)?', 'verpflicht\w+', 'verbindlich\w*', 'zwingend\w*', 'pflicht']
  recommendation: ['recommend\w+', 'advi[cs]\w+', 'good practice', 'preferred', 'valid reasons', 'anbefal\w+', 'empf[eo]hl\w+']
  permission: ['permi(ssion|ssible|tted)', 'optional', 'allowed', 'discretion\w*', 'tillat\w+', 'erlaub\w+', 'zulässig\w*']
  possibility: ['possib\w+', 'capabilit\w+', 'ability', 'mulighet\w*', 'möglichkeit\w*', 'fähigkeit\w*']
  none: ['expected', 'expectations?', 'facts?', 'future', 'inten(t|tions?)', 'descriptive', 'forvent\w+', 'absicht\w*']
denials: ['not', 'no', 'neither', 'nor', 'without', 'ikke', 'ingen', 'uten', 'nicht', 'keine?', 'ohne']
# Standards that give key words in capitals their meanings.
key_word_standards: ['RFC ?2119', 'RFC ?8174', 'BCP ?14']
# A document says that only capitals bind if a sentence about its `key_words` has `capitals` and `only`,
# or `lower_case` and `no_force`, or one of `capitals_standards`. `any_case` says the opposite.
letter_cases: ['capital\w*', '(upper|lower)[- ]?case', 'caps', 'RFC ?8174', 'bokstaver', 'versaler',
               '(groß|klein) ?(buchstaben|geschrieben\w*|schreibung)']
key_words: ['(key|requirement|normative) ?(words|terms)', 'modal verbs', 'nøkkelord(ene)?', 'schlüsselw[öo]rte?r?',
            '(words|terms|requirements|statements) (\w+ )?in (all )?(capitals|capital letters|upper[- ]?case)(?= (are|have|carry|bind))',
            '(capitali[sz]ed|upper[- ]?case) (words|forms|requirements)(?= (are binding|are normative|bind))']
words: ['words?', 'terms?', 'they', 'them', 'forms?', 'uses?', 'ord(ene)?', 'wörter', 'begriffe']
capitals: ['capitals', 'capitali[sz]ed', 'upper[- ]?case', 'capital letters', 'caps', 'store bokstaver', 'versaler',
           'groß ?(buchstaben|geschrieben\w*|schreibung)']
only: [only, solely, exclusively, bare, kun, nur, ausschließlich]
lower_case: ['lower[- ]?case', 'not (in )?(capitali[sz]ed|capitals|upper[- ]?case)', 'små bokstaver',
             'klein ?(buchstaben|geschrieben\w*|schreibung)']
no_force: ['(normal|ordinary|natural|plain|everyday|usual)[- ](\w+ ){0,2}(meanings?|senses?|english|words)',
           'no (special|normative|binding)', 'non-?(normative|binding)', informative, 'ikke bindende',
           'not (\w+ ){0,2}(normative|bind(ing)?|requirements?|interpreted)', 'nicht (verbindlich|normativ)']
capitals_standards: ['RFC ?8174']
capitalised_requirements: ['words (\w+ ){1,12}requirements? are (capitali[sz]ed|(written )?in (capitals|upper[- ]?case))']
any_case: [whether, regardless, irrespective, 'not only', 'the same', equally, 'either case', emphasis, readability,
           uansett, unabhängig, 'nicht nur']
abbreviation_headings: ['abbreviat\w+', 'acronyms?', 'forkortelser', 'abkürzung\w+']
# A line with one of these is a rule, although it may look like a running header.
binding: [shall, must, should, skal, må, bør, muss, müssen, sollte]
