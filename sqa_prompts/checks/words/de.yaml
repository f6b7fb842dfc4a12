# See en.yaml.

adjectives:
  obligation: >-
    erforderlich, vorgeschrieben, verpflichtend, verpflichtet, obligatorisch, zwingend, notwendig,
    nötig, verbindlich, unerlässlich, gefordert, verlangt
  prohibition: >-
    verboten, untersagt, unzulässig, tabu, ausgeschlossen, gegen die regeln|vorschrift|vorschriften
  recommendation: >-
    empfohlen, empfohlene*, empfehlenswert, ratsam, sinnvoll, wünschenswert, erwünscht, angeraten,
    bevorzugt, zweckmäßig
  discouragement: unerwünscht, abgeraten, abzuraten
  permission: erlaubt, gestattet, zulässig, in ordnung, ok, okay
  exemption: >-
    freiwillig, optional, freigestellt, fakultativ, unnötig, entbehrlich, befreit, unverbindlich
nouns:
  obligation: >-
    pflicht, verpflichtung, (ein|kein|absolutes) muss, zwang,
    (eine|keine|feste|zwingende|strikte|verbindliche|klare|ist) vorschrift|vorgabe|anforderung,
    voraussetzung, feste|strikte regel, pflicht*
  prohibition: verbot, verstoß
  recommendation: >-
    empfehlung, (ein|kein|guter) rat|tipp|vorschlag, ratschlag, gute|bewährte praxis|idee,
    von vorteil, ein richtwert
  discouragement: schlechte idee|praxis
  permission: eine option|möglichkeit
verbs:
  obligation: >-
    kein weg ... vorbei, kein weg vorbei, keine andere? wahl, verlangen, fordert, erfordert,
    schreibt ... vor
  prohibition: >-
    verstößt|verstoßen gegen, können|kannst sie|du nicht (<stop>), geht nicht (<stop>), verbietet,
    auf keinen fall, keinesfalls, unter keinen umständen
  recommendation: >-
    wäre|ist es? gut|besser|hilfreich|klug|ideal (<stop>), bietet es? sich ... an, schadet nicht,
    nicht schaden, legt ... nahe, nahegelegt, empfiehlt, empfehle, empfehlen, rät, rate, raten,
    lohnt es? sich, es ist besser, besser|gut|ideal wäre
  discouragement: >-
    nicht gern|gerne gesehen, nicht ideal, ich würde ... nicht (<word>), lieber lassen,
    rät|rate|raten ... ab, abraten, besser|lieber nicht|kein|keine|keinen|keinem
  permission: steht ... frei, kein problem, spricht nichts dagegen, nichts spricht dagegen
  exemption: >-
    ihnen|dir selbst? überlassen, ihre|deine eigene? entscheidung|wahl|sache, liegt bei ihnen|dir,
    in ihrem|deinem ermessen,
    brauche|brauchst|braucht|brauchen sie|du|ihr|man|es|das? nicht|kein|keine|keinen|keinem
hedges:
  recommendation: >-
    idealerweise, im idealfall, am besten, vorzugsweise, möglichst, nach möglichkeit,
    wenn|falls|soweit|wo möglich, versuchen sie
  discouragement: möglichst nicht|kein|keine|keinen|keinem, am besten nicht|kein|keine|keinen|keinem
  permission: >-
    wenn|falls sie|du|ihr das|es? möchten|möchtest|möchtet|wollen|willst|wollt|mögen|magst,
    auf wunsch
hints:
  prohibition: nicht möglich, (<edge>) niemals|nie, (<quote>) darf|dürfen nicht (<quote>)
  obligation: brauchen, brauchst, benötigen, benötigst, (<quote>) muss|müssen (<quote>)
  recommendation: ich würde (<word>!nicht), (<quote>) sollte|sollten (<quote>)
  discouragement: >-
    (<stop>) vermeiden sie, (<stop>) vermeide, (<quote>) sollte|sollten nicht (<quote>)
idioms: >-
  wenn|falls|soweit|sofern nötig|erforderlich|notwendig, ich kann|muss, kann ich,
  unter der voraussetzung
casual: kann, kannst, können, unerlässlich, ok, okay
vague: soll, sollen, sollst, erwartet, angehalten
matter_of_fact: erstattet, vergütet, fällig, anspruchsberechtigt, erstattungsfähig
assignments: von|vom|durch <determiner>? <word>? <agent>
praise: gute, bewährte, vorteil

affirmations: >-
  ja, doch, jawohl, natürlich, selbstverständlich, klar, richtig, genau, auf jeden fall, unbedingt
refusals: nein, leider nicht|nein, natürlich nicht, nicht unbedingt|zwingend, keineswegs
plain_affirmations: ja
assents: natürlich, klar, selbstverständlich
conditional_openings: nur|erst wenn|nach|mit|bei|falls, nicht ohne|bevor
qualifiers: >-
  aber nur|erst, nur|erst wenn|nach|mit, es sei denn, sofern, sobald, solange, wenn, außer,
  aber ... muss|müssen|musst|brauchen
dependings: es|das kommt darauf an, es|das hängt
preambles: >-
  kurze? antwort, die antwort lautet|ist, kurz gesagt, gute frage, leider, laut dem|der? <word>
labels: antwort, regel, zitat
abstentions: >-
  weiß|finde ... nicht|nichts|keine, kann ich ... nicht, ich kann ... nicht, sagt|steht ... nichts,
  keine angabe|angaben|information|informationen|aussage, geht ... nicht hervor, ist unklar, ob
referrals: fragen, nachfragen, wenden, erkundigen, rücksprache, kontaktieren

negators: >-
  nicht, kein, keine, keinen, keiner, keinem, nie, niemals, weder, niemand, nichts, keineswegs
denials: >-
  als (ein|eine), nicht nur|bloß|lediglich|einfach, mehr|stärker|strenger als, statt, anstatt,
  keine|kein bloße|bloßer|reine|reiner
links: >-
  ein, eine, einen, die, der, das, es, ist, als, unbedingt, zwingend, streng, strikt, strikte,
  striktes, ausdrücklich, direkt, grundsätzlich, immer, mehr, nur, feste, absolut, absolutes,
  generell, generelles, gesetzlich, gesetzliche, zu
trailing_links: >-
  gibt, gilt, davon, ist, sind, wird, werden, besteht, es, das, dies, sie, er, du, ihr, man, wir,
  aber, jedoch, also, zwar, dazu, dafür, hier, leider, allerdings

breaks: >-
  sondern, obwohl, weil, denn, deshalb, daher, wohingegen, sonst, das heißt, mit anderen worten,
  (<stop>) aber|doch|jedoch|allerdings|also|da|während
joins: und, oder, sowie, aber
conjunctions: und, sowie
alternatives: oder, entweder, bzw
comparisons: im gegensatz zu|zum|zur, anders als, so wie
reasons: weil, da, damit
inferences: das heißt|bedeutet, also, daher, deshalb
suppositions: außer, es sei denn, wenn, falls, damit, sofern, soweit, sobald
definites: die, der, den, dem, diese, dieser, alle
pointers: es, das, dies, sie, er, diese, dieser, dieses, davon, dazu
complements: zu, dass
pronouns: er, sie, es, ihn, diese, dieser
addressees: sie, du, man
regardings: als
additions: auch, außerdem, zudem, zusätzlich, darüber hinaus, ferner
sources: regel*, vorschrift*, richtlinie*, text, dokument, norm, anweisung, ordnung

contraries: >-
  ohne, verzicht*, auslass*, ausgelassen, weglass*, weggelassen, überspring*, übersprungen,
  unterlass*, vermeid*, vermieden, vergess*, versäum*, ignorier*, fernhalt*, fernbleib*, fern,
  verhinder*, verweiger*, entfall*, ausfall*, andere*, außerhalb, es|das lieber|besser? lassen
omissions: vermeiden, unterlassen, auslassen, weglassen
negative_prefixes: un, ent
only: nur, ausschließlich, lediglich, erst, niemand außer
anyone: jeder, jede, alle, jedermann
gates: bevor, vor, vorher, zuvor, zuerst, erst, bis, ohne, außer, es sei denn, nur, warten, solange
releases: sobald, nachdem, nach, wenn, falls, sofern, vorausgesetzt, solange, mit
concessions: auch wenn, selbst wenn, egal, bevor, vor, jederzeit
limits: >-
  überschreit*, überschritten, unterschreit*, unterschritten, übersteig*,
  mehr|weniger|länger|kürzer|höher|niedriger|später|früher|schneller|näher|schwerer ... als, über,
  unter, innerhalb, mindestens, höchstens, maximal, bis zu, spätestens
bounds: bis zu, höchstens, maximal, mindestens, innerhalb
uppers: >-
  überschreit*, überschritten, übersteig*, mehr|länger|höher|später|schneller|schwerer ... als,
  über, mindestens

conditions: >-
  wenn, falls, sofern, soweit, sobald, solange, vorausgesetzt, unter der voraussetzung|bedingung,
  im fall|falle, sollte, nur, erst
terms: sofern, soweit, solange, vorausgesetzt, unter der voraussetzung|bedingung, nur, erst
approvals: >-
  mit|nach ... zustimmung|genehmigung|erlaubnis|einwilligung|absprache,
  ohne ... zustimmung|genehmigung|erlaubnis|einwilligung
provisos: >-
  wenn, falls, sofern, soweit, sobald, nachdem, nach, solange, vorausgesetzt,
  unter der voraussetzung|bedingung, bei, beim, im fall|falle, während, bis, sollte, mit, dann, ab
exceptions: >-
  außer, es sei denn, ausgenommen, ausnahme*, abgesehen, sofern ... nicht, gilt nicht, befreit, ohne
examples: zum beispiel, beispielsweise, unter anderem, z.b, u.a, usw

sequences: zuerst, zunächst, dann, danach, anschließend, zuletzt, schritt*, reihenfolge
turns: nach, nachdem, bevor, vor, zuvor, vorher, bis

list_questions: was, welche, welcher, welches, welchen, nenne*, woraus, worauf, womit
broad_questions: was
narrow_questions: wann, wo, wohin, wer, wem, warum, wie oft|lange|lang|viel|viele|schnell|hoch
open_questions: etwas, irgendetwas
whole_questions: genug, genügt, genügen, reicht, reichen, ausreichend, nur, allein
manner_questions: wie (muss|müssen|soll|sollen|sollte|sollten|ist|sind|wird|werden)
situations: wenn, falls, bei, beim, nach, während, (<word>) . (<word>)

remarks: >-
  auf keinen|jeden fall, in keinem|jedem fall, unter keinen umständen, laut dem|der? <word>,
  beachten sie, in der praxis, abschnitt|absatz|ziffer|punkt|artikel|§ <number>
fillers: >-
  darauf, davon, damit, dazu, dafür, daran, dabei, dort, sogar, streng, strikt, ausdrücklich,
  dringend, unbedingt, eigentlich, grundsätzlich, lediglich, nur, bloß, ja, nein, jedoch,
  allerdings, trotzdem, dennoch, zwar, auch, tun, machen, gern, gerne, immer, nie, eher, völlig,
  ganz, leider, gibt, selbst, dagegen, hingegen, außerdem, zudem
asides: >-
  regel, regelung, vorschrift, vorgabe, richtlinie, text, dokument, norm, anweisung, abschnitt,
  laut, gemäß, sagt, steht, heißt, bedeutet, antwort, kurz, gesagt, frage, gut, gute, wichtig,
  hinweis, handelt, besteht, gilt, rein, folgende, folgendes, besser
