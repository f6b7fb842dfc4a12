# The words by which the parts of a document are known, in English, Norwegian and German.
# List entries are regular expressions, matched as whole words in either case.

# What a Markdown file's front matter calls the title.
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
# After a clause's number, these show that the clause is cited and does not begin.
parts_cited: ['abs\.(?= ?\d)', 'abs\.\d+', '(absatz|satz|nummer|nr\.)(?= \d)', '(første|annet|andre|tredje|fjerde|femte|siste) (ledd|punktum)']

# How a language cites what lies below a clause. Keys are the first marker of each style.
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

# A line that ends in one of these goes on in the next list item.
conjunctions: [and, or, and/or, nor, og, eller, samt, und, oder, sowie, 'bzw\.', beziehungsweise]
# After a hyphen at the end of a line, these show that it stands for a word left out.
after_open_hyphen: [and, or, og, eller, und, oder, sowie, 'bzw', beziehungsweise]
months: [january, february, march, april, june, july, august, september, october, november, december,
         januar, februar, märz, mars, mai, juni, juli, oktober, desember, dezember, 'may \d{4}']

# As in "Page 3 of 9".
page_words: [page, of, side, av, seite, von]
# Headings of what is left out.
contents: ['(table of )?contents', 'list of (tables|figures|appendices)', index, innhold, innholdsfortegnelse,
           inhalt, inhaltsverzeichnis, inhaltsübersicht, 'table of provisions', 'arrangement of \w+']
# These may as well head what a box holds.
contents_of_anything: [contents, innhold, inhalt]
references: ['((non-)?normative |informative |other )?references', bibliography, 'authors?.{0,2} address(es)?',
             '(normative |informative )?referanser', litteratur, bibliografi, '(normative )?verweisungen',
             'literatur(hinweise|verzeichnis)?']
# All that is left of a repealed clause, and notes on a clause's history.
repealed: [repealed, repeal, revoked, reserved, deleted, omitted, 'amendments?', opphevet, oppheva, utgått,
           weggefallen, aufgehoben, gestrichen]
history: ['(endret|tilføyd|tilføyet|opphevet) ved', '\d+ FR \d+', 'fundstelle', 'zu (den )?§+(?= .{1,60}\)$)', 'link to an amendment',
          'compare(?=: )', '(section|schedule|(sub)?part|regulation|clause) [^:]{1,80}: (replaced|inserted|amended|repealed|revoked), on',
          'continued (on|from) (the )?(next|previous) page', 'this page (is )?(intentionally )?(left )?blank']

# A heading with a word of force names a topic if it opens so, or has a relative just before that word.
topic_openings: [what, who, whom, which, when, where, why, how, whether, hva, hvem, 'hvilke[nt]?', når, hvor, hvordan,
                 hvorfor, was, wer, 'welche[nmrs]?', wann, wo, wie, warum]
relatives: [that, which, who, som]

# Labels that open informative text.
notes: ['notes?', 'examples?', discussion, implementation, rationale, commentary, 'comments?', 'remarks?',
        guidance, 'guidance notes?', 'informative note', 'explanatory note', tip, 'merknad(er)?', 'merk',
        'eksempel', eksempler, veiledning, kommentar, 'anmerkung(en)?', 'hinweise?', 'beispiele?', 'erläuterung(en)?',
        'fußnoten?', whereas, 'in erwägung nachstehender gründe', 'ut fra følgende betraktninger']
note_to: [to, til, zu, zum]  # "Note 1 to entry:"
# Headers of a table's column that explains the rule beside it.
explaining_columns: [guidance, rationale, discussion, commentary, explanation, 'examples?', veiledning, begrunnelse,
                     'eksemp(el|ler)', 'erläuterung(en)?', begründung, 'beispiele?']
# Anywhere in a heading.
informative: ['informativ[et]?', 'non-?normative', 'non-?mandatory', 'not mandatory', 'non-?binding', veiledende,
              'ikke bindende', 'nicht verbindlich', unverbindlich]
normative: ['normativ[et]?', mandatory, 'obligatorisk(e)?', verbindlich]
# In the title of an annex.
guidance: [guidance, 'guidelines?', 'examples?', 'veiledning(er)?', 'eksemp(el|ler)', leitfaden, 'hinweise',
           'beispiele?', 'erläuterungen']
# A whole heading.
informative_headings: [foreword, preface, abstract, 'acknowledge?ments?', 'revision history', 'change log',
                       'document history( log)?', 'status of this (memo|document)', 'copyright notice', forord, vorwort]
# "This section is informative", "The following appendix is non-mandatory".
this_part: ['this (section|clause|chapter|annex|appendix)', 'dette (vedlegget|kapitlet|kapittelet|avsnittet)',
            'diese[rs]? (anhang|anlage|abschnitt|kapitel)']
next_annex: ['the following (annex|appendix)', 'følgende vedlegg', 'folgende (anhang|anlage)']

# How a paragraph that makes an exception to the one before begins.
exception_openings: ['exceptions?', except, however, despite, notwithstanding, nevertheless, provided that,
                     'by way of derogation', 'unntak(et)?', unntatt, likevel, 'uten hensyn til', 'ausnahmen?',
                     ausgenommen, abweichend, 'hiervon', 'dies gilt nicht']
# It names what went before, and then sets it aside.
backward_references: ['(sub)?(section|paragraph|clause|regulation|rule)s?', 'th(is|at|ese|e) (requirement|prohibition|provision)s?',
                      'this(?= $)', 'ledd', 'krav(et|ene)', 'bestemmelsene?', 'forbudet', 'dette', 'abs(atz|ätze)', 's(atz|ätze)', 'dies']
setting_aside: ['(does|do|shall) not apply', 'is not (necessary|required)', 'need not', 'gjelder (likevel )?ikke',
                'fravike?s?', 'unntak', '(gilt|gelten) (\w+ )?nicht', 'nicht anzuwenden', 'keine anwendung', 'ausnahmen?']
# "Subject to subsection (2)" points ahead to an exception.
subject_to: ['subject to', 'except as provided (in|by)', 'med forbehold om', 'med unntak som nevnt i', 'vorbehaltlich']
# A paragraph that begins so cannot be understood alone.
carrying_on: [otherwise, 'that is', 'th(is|ese|at)(?= (is|are|does|do|shall|must|should|may|includes?)\b)', they, such, 'in (that|this|such) cases?',
              'for example', 'det samme', 'dette', disse, 'slike?', 'ellers', er, sie, 'dies(e[rs]?)?', hierzu, hierbei, dabei, 'andernfalls']
# A lead-in with one of these has a list of steps.
sequence: [steps, sequence, 'in (this|that|the following) order', 'in order(?! (to|for|that))', 'rekkefølgen?', '(trinn|steg)(ene)?',
           reihenfolge, 'schritten?']
# A sentence that ends in a full stop and still leads a list in.
announcing: ['following', 'as follows', below, 'følgende', nedenfor, 'folgende[nmrs]?', 'nachstehend\w*', 'wie folgt']
conditions: [unless, if, when, provided, except, dersom, hvis, med mindre, wenn, sofern, soweit, es sei denn]
exception_labels: ['exceptions?', 'unntak', 'ausnahmen?']

# Headers of a table's column of numbers.
number_columns: ['id', 'no', 'nr', 'number', 'nummer', 'ref', 'req', 'item', 'clause', 'section', 'paragraph', 'rule',
                 'punkt', 'pkt', 'krav', 'abschnitt', 'ziffer']
captions: [table, figure, tabell, figur, tabelle, abbildung, bild]

# The words of force that a document may define, and how it does so.
modals: ['shall not', 'should not', 'must not', 'may not', 'need not', shall, should, must, may, can, will,
         'skal ikke', 'bør ikke', skal, bør, må, kan, vil,
         'darf nicht', 'sollte nicht', muss, müssen, sollte, sollten, soll, sollen, darf, dürfen, kann, können]
defining: ['means?', 'denotes?', 'indicates?', 'marks?', 'express(es)?', 'signif(y|ies)', 'identif(y|ies)', 'states?',
           'describes?', 'implies', 'designates?', '(is|are) used', 'used (to|for)', 'refers? to', 'is (an?|to be)',
           '(has|have) the same', 'verbal form', '(treated|read|construed|regarded|understood|interpreted) as', 
           betyr, angir, uttrykker, brukes, benyttes, innebærer, markerer,
           'bedeute[nt]', 'bezeichne[nt]', 'kennzeichne[nt]', 'drück(t|en)', 'gibt', 'beschreibt', 'steht für']
# The same, before the word: 'Requirements are denoted by "shall".'
defined_by: ['(denoted|indicated|expressed|identified|marked|signified|stated) (by|with|using)', 'uses? the (word|term|verb)',
             '(angis|uttrykkes|markeres) (med|ved)', 'werden (durch|mit)']
# What a definition says, by the first of these words in it that is not denied.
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
# A document that cites one of these gives its capitalised key words their meanings.
key_word_standards: ['RFC ?2119', 'RFC ?8174', 'BCP ?14']
capitals: ['(all )?capitals', 'capitali[sz]ed', 'upper-? ?case', 'capital letters', 'store bokstaver', 'großbuchstaben']
abbreviation_headings: ['abbreviat\w+', 'acronyms?', 'forkortelser', 'abkürzung\w+']
# Where these are seldom in lower case, capitals are what binds.
binding: [shall, must, should, skal, må, bør, muss, müssen, sollte]
