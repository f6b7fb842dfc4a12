# German. docs/words.md explains the notation.
stemmer: german
letters: ä ö ü ß sch ung_ ungen_ eit_ cht tz _zu _ge pf ich ei ieren_ iert_ _z ah eh
word_order: verb_last
compounds: true

obligation:
  - (wird|werden ...) erstattet|vergütet (<after_predicate>)
  - ist|sind|hat|haben|hast|habt ... zu (<infinitive>!<capital> <after_verb>)
  - ist|sind|hat|haben|hast|habt (... <zu_infinitive>!<capital> <after_verb>)
  - zu (<infinitive>!<capital>) ist|sind|hat|haben
  - (<zu_infinitive>) ist|sind|hat|haben
  - verpflichtet|verpflichten sich
  - obliegt|obliegen

necessity:
  - muss|müssen|musst|müsst|muß
  - <needed> (<after_predicate>)
  - verpflichtet (<after_predicate>|<word>)
  - (ist|sind ...) gehalten|angewiesen (,)
  - (ist|sind|besteht|hat|haben ...) pflicht|verpflichtung|*pflicht|muss (<after_predicate>|<determiner>)
  - (besteht|gilt|herrscht ...) *pflicht
  - (ist|sind ...) *pflichtig
  - braucht|brauchen|brauchst (... <negation>|nur)
  - (<negation> ...) braucht|brauchen|brauchst
  - (<agent> ~) braucht|brauchen|brauchst
  - bedarf|bedürfen!<capital>
  - erfordert|erfordern
  - (ist|sind|wird|werden ...) fällig (<after_predicate>)
  - (<agent> ~) benötigt|benötigen|benötigst
  - (wird|werden ...) benötigt|verlangt|gefordert|vorausgesetzt
  - (<rule> ~) verlangt|verlangen|fordert|fordern
  - schreibt|schreiben ... vor (<stop>)
  - (ist|sind ...) voraussetzung|vorschrift (<stop>|für)
  - (<edge>|,) pflicht (ist|sind)
  - (<provision> ...) gilt|gelten jedoch? nicht (für|bei|,|<colon>)
  - (dafür ~) verantwortlich (,)

prohibition:
  - <forbidden> (<after_predicate>)
  - verbietet|verbieten
  - (gilt|besteht|herrscht ...) *verbot
  - (ist|sind ...) zu unterlassen
  - (hat|haben ...) zu unterbleiben|unterlassen
  - (übertragung|abtretung|weitergabe|umtausch|rückgabe|untervermietung|nutzung|teilnahme ...) ausgeschlossen (<end>)

recommendation:
  - soll|sollen|sollte|sollten|sollst|solltest|solltet|sollt
  - <advised> (<after_predicate>)
  - empfiehlt|empfehlen|empfehle
  - ist|sind ... zu empfehlen|bevorzugen
  - ist|sind ... vorzuziehen|anzuraten
  - (wir|ich) raten|rate
  - (wird ...) geraten|nahegelegt (,|<stop>)
  - (ist|wäre ...) sinnvoll|zweckmäßig|besser (, <word>)
  - (ist|gilt ...) gute|bewährte praxis
  - (ist|, ~ es? ~) eine empfehlung (<stop>|und)
  - am besten (<lower>)
  - rät|raten|rate (zu|zum|zur|dazu)

discouragement:
  - abgeraten|abzuraten
  - ist ... abzuraten
  - rät|raten|rate ... ab (<stop>)
  - unerwünscht|unratsam (<after_predicate>)
  - (<edge>) vermeiden (sie)
  - (<edge>) vermeide

permission:
  - darf|dürfen|darfst|dürft
  - <allowed> (<after_predicate>)
  - (<rule> ~) erlaubt|erlauben|gestattet|gestatten
  - berechtigt|befugt|ermächtigt|anspruchsberechtigt|erstattungsfähig (<after_predicate>)
  - (hat|haben|hast ...) das|ein|kein recht|anrecht
  - (hat|haben|hast ...) anspruch (auf|darauf)
  - steht|stehen ... frei (,|<stop>)
  - (ist ...) in ordnung (,)
  - behält|behalten sich ... vor
  - (ist|sind ~) zugelassen (<end>)

option:
  - <optional> (<after_predicate>)
  - (liegt|steht|liegen|stehen ...) im ermessen
  - (bleibt|ist ...) überlassen (<stop>)

exemption:
  - (von|vom|davon|hiervon ...) befreit|entbunden|ausgenommen (<after_predicate>)
  - (ist|sind ~) befreit|entbunden
  - entbehrlich|unnötig|verzichtbar (<after_predicate>)
  - (pflicht|*pflicht|verpflichtung|prüfung|nachweis ...) entfällt

possibility:
  - könnte|könnten|dürfte|dürften
  - (ist|sind ...) möglich|unmöglich (<stop>)
  - ist|sind ... nicht auszuschließen|ausgeschlossen
  - (besteht ~ die) gefahr|möglichkeit (,)

ambiguous:
  - kann|können|kannst|könnt

command:
  - bitte? *en|*ern|*eln!<finite>|<stop_word>|sehen (sie!<lower>)
  - nicht|niemals|nie!<lower> (.. <infinitive>!<capital> <end>)

none:
  - (das|ein|dem|im|vom|zum|kein) soll!<lower>
  - (<word>) soll|können!<lower>|<capitals>
  - (wort|wörter|worte|begriff|begriffe|verb|verben|modalverb|hilfsverb|zwischen) <modal>
  - <modal> (nicht? <defines>)
  - <modal> (/|, <modal> <stop>|/|und|oder)
  - (<modal> /|,|und|oder) <modal> (/|und|oder)
  - (<edge>) sollte|sollten|solltest!<lower>|<capitals> (<word>)
  - (wie|als|so|falls|wenn|soweit|sofern|wo ~) <needed>|<advised>|<allowed>|möglich
  - (war|waren|wurde|wurden ...) <needed>|<advised>|<allowed>|<forbidden>|verpflichtet
  - (<edge> dies|das|diese|dieser|dieses|damit|dadurch|so <word>?) soll|sollen (... <aims>)
  - soll|sollen (... dazu dienen|beitragen)
  - soll|sollen (... helfen|dienen|erleichtern <stop>)
  - soll|sollen (... angeblich)
  - soll|sollen (... gewesen|worden|gegeben sein|haben)
  - ist|sind|hat|haben (... zu <not_duty>)
  - ist|sind (... <not_duty>)
  - (zu <not_duty>) ist|sind|hat|haben
  - (ziel|zweck|aufgabe|sinn|absicht ...) ist (es|,)
  - (ich) kann (... helfen|finden|beantworten|sagen)
  - (<determiner>|bei|nach) bedarf
  - (ist|sind|wird|werden ...) befreit (von|vom <word>? schmutz|eis|schnee|rost)
  - ist|sind (... leicht|schwer|einfach|kaum|schlecht zu <infinitive>)
  - (leicht|schwer|einfach|kaum|schlecht) zu (<infinitive>)
  - ist|sind (... leicht|schwer|einfach|kaum <zu_infinitive>)

definition:
  - (<quote>|<modal> nicht?) <defines>

not_negation:
  - nicht (nur|bloß|allein|zuletzt)
  - nicht (später|früher|weniger als)
  - (<determiner>|<preposition>!das|der|die) nicht (mehr|weniger|über|unter|<inflected>)
  - (<preposition>!zu|vor|nach|an|auf|aus) nicht
  - (!darf|dürfen) nicht (<lower>!<stop_word>? <lower>!<stop_word>? <inflected> <capital>)
  - nicht (<lower>!<stop_word>? <lower>!<stop_word>? <inflected> <capital> ... nur)
  - nicht (mehr <lower>!<stop_word>? <inflected> <capital>)
  - (<edge>) nicht (alle|jede|jeder|jedes)
  - nicht (rostend|brennbar|leitend|entflammbar|entzündlich|metallisch|ionisierend|tragend|öffentlich sein|ausgeführt|und|oder)
  - (oder) nicht (<stop>)

negative_opening:
  - (auf|in|unter|zu) keinen|keinem|keiner (fall|falle|umständen|zeit|zeitpunkt|weise)
  - (<edge>) nicht (mehr|einmal|<needed>|<allowed>|<advised>)

negative_object:
  - (auf|in|unter|zu) keinen|keinem|keiner (fall|falle|umständen|zeit|zeitpunkt|weise)

refraining:
  - vermeiden|vermieden|unterbleiben|unterlassen

restriction:
  - nur|ausschließlich|lediglich|erst

condition:
  - wenn|falls|sofern|soweit|solange|sobald|ob|bevor|nachdem|ehe|insoweit|wo
  - nur|auch|selbst|erst wenn
  - vorausgesetzt (,)
  - (<opening>) während|bis (.. <lower> <finite>? ,|.)
  - (<edge>) <finite>!<lower>|<capitals> (!<negation> ... ,)
  - (<edge>) <finite>!<lower>|<capitals> (... , so|dann|<finite>)
  - (<edge>) *t|*en!<stop_word> (<determiner>|<pronoun>|sich|kein|keine|man ... , so|dann|<finite>)

exception:
  - es sei denn
  - (,) außer|ausgenommen
  - (,) mit ausnahme
  - (,) abgesehen von|vom

condition_phrase:
  - vor|nach|bei|beim|während <determiner>|jeder|jedem|jedes? <inflected>? <capital>!<not_time>
  - vor|nach|bei|beim|während <determiner>|jeder|jedem|jedes? <inflected>? <capital>!<not_time> des|der <capital>
  - im fall|falle <determiner>|von <inflected>? <capital>

exception_phrase:
  - außer <preposition> <determiner>? <inflected>? <capital>
  - mit ausnahme <determiner>|von <inflected>? <capital>
  - abgesehen von|vom <determiner>? <inflected>? <capital>
  - ohne <determiner>? <inflected>? <inflected>? zustimmung|genehmigung|erlaubnis|einwilligung

points_ahead:
  - folgende|folgenden|folgender|folgendes|folgt|nachstehende|nachstehenden

purpose:
  - (,) damit|sodass|indem (<word>!<finite>)
  - (,) wie (.. <lower> <finite>? <finite>? <stop>)
  - (,|<edge>) um|ohne|anstatt|statt (.. zu <infinitive>!<capital> <stop>)
  - (,|<edge>) um|ohne|anstatt|statt (.. <zu_infinitive> <stop>)
  - (,) ohne dass
  - so dass|daß
  - (so|derart ... ,) dass|daß
  - (sicherzustellen|sicherstellen|sichergestellt|sorgen|gewährleisten|achten|gewährleistet|tragen|sein ,) dass|daß

subordinate:
  - dass|daß|weil|obwohl|obgleich|wobei|wodurch|weshalb|zumal
  - (<opening>) da (<word>!<finite>)
  - (,) was

complement:
  - (<lower>|<governing> ,) <word>!<continuing>|<auxiliary>|<modal> (zu <infinitive>!<capital> <after_verb>)
  - (<lower>|<governing> ,) <word>!<continuing>|<auxiliary>|<modal> (<zu_infinitive> <after_verb>)
  - (<lower>|<governing> ,) <word>!<continuing>|<auxiliary>|<modal> (!und|oder|, .. zu <infinitive>!<capital> <after_verb>)
  - (<lower>|<governing> ,) <word>!<continuing>|<auxiliary>|<modal> (!und|oder|, .. <zu_infinitive> <after_verb>)
  - (<needed>|<allowed>|<advised>|<forbidden>|<governing>|verpflichtet|berechtigt|empfiehlt|sich|es ,) <word>!<continuing>|<auxiliary>|<modal> (.. <stop>)

relative:
  - (,) <preposition>? <relative> (.. <lower>!<zu_infinitive> <finite>? <finite>? <stop>|und|oder)
  - (,) <preposition>? <relative> (<preposition>|<determiner>|nicht|sich|kein|keine|er|sie|es|man)
  - (,) <preposition>? denen|dessen|deren|welche|welcher|welches|welchem|welchen
  - (<edge>) wer|was

not_subordinate:
  - (,) der|die|das|den|dem (<word>!<stop_word> .. zu <infinitive>!<capital> <stop>)
  - (<edge>) <finite> (.. <question>)

exception_sentence:
  - (<edge> dies|das|satz|absatz|diese|dieses|die ...) gilt|gelten (... nicht)
  - (<edge>) ausgenommen|ausnahme|ausnahmen|ausnahmsweise|abweichend
  - (<edge>) hiervon|davon (... ausgenommen|abgewichen|abweichen)

happens_surely:
  - (sich ..) schneiden|stoßen|anstecken|infizieren|irren
  - <mishap>
  - (zu|zum|zur|dazu ...) führen|kommen|beitragen
  - kann|können (... <mishap_done> werden|sein)
  - (<mishap_done> werden|sein) kann|können
  - kann|können (... <needed> sein|werden)
  - unter umständen
  - möglicherweise|gelegentlich|plötzlich|versehentlich|unbemerkt|schlimmstenfalls|manchmal
  - (durch|von <inflected>? <mishap_noun> .. <participle>) werden
  - <mishap_done> (machen)

permits:
  - antrag|wunsch|zustimmung|genehmigung|erlaubnis|einvernehmen|absprache|ermessen|wahlweise|alternativ|stattdessen|ausnahmen|ausnahmsweise|abweichend|verzichtet|verzichten|entfallen|abgesehen|abgewichen|gern|gerne|vereinbarung|einwilligung
  - (muss|müssen|soll|sollte|sollten .. ,) kann|können (aber|jedoch)

happens:
  - kann|können (... <word>!<participle> sein)
  - kann|können (... <perceived>)
  - spuren|rückstände
  - (<mishap_noun> ~) kann|können (.. <word>!werden <stop>)
  - (weil|da|sonst|andernfalls ..) kann|können
  - kann|können (.. , daher|deshalb|deswegen)
  - <mishap_noun> (haben|machen|bekommen|kriegen)
  - <mishap_noun> (.. haben <end>)

acts:
  - kann|können (... <participle> werden)
  - (<participle> werden) kann|können
  - <deed>
  - kann|können (<edge>|<colon>)

points_back:
  - (<edge>) dazu|hierzu (gehören|zählen)

question:
  - (<tells> ,) wann|ob|wie|wo|was|wer|welche|welcher|welches
  - (,|<edge>) wann|inwieweit|inwiefern

words:
  stop: >-
    der die das den dem des ein eine einer einen einem eines und oder sowie in im ins zu zum zur mit
    von vom für auf bei beim an am ans aus als ist sind sein war waren bin bist werden wird wurde
    wurden worden hat haben habe hast nicht es er sie ich du wir ihr man sich mich mir dich dir uns
    ihm ihn ihnen ihre ihrer ihren ihrem ihres seine seiner seinen seinem seines mein meine meinen
    unser unsere was wie wann wer wo warum welche welcher welches welchen welchem dass daß ob wenn
    falls sofern soweit weil da so dann auch aber sondern jedoch doch denn also noch schon dies diese
    dieser dieses diesem diesen jede jeder jedes jedem jeden alle allen aller deren dessen denen ja
    nein um durch dabei dafür dazu damit daher deshalb hier dort bzw bitte tun
  stop_word: >-
    der die das den dem des ein eine einer einen einem eines und oder sowie in im zu zum zur mit von
    vom für auf bei beim an am aus als ohne unter über hinter gegen zwischen neben außer wegen vor
    nach durch um bis seit ihre ihrer ihren ihrem seine seiner seinen seinem diese dieser dieses
    diesem diesen jede jeder jedes jedem jeden alle allen aller mehr länger weniger öfter höher
    nicht kein keine keinen keinem keiner werden sein haben wieder immer weiter selber gerne heute
    lange alleine
  # Like the words of every class, these help to recognise the language.
  common: >-
    vor nach über unter ohne gegen zwischen bis während nur mehr mindestens zwei drei immer täglich
    stets gilt gibt
  force: >-
    pflicht verpflichtet verpflichtend vorgeschrieben erforderlich notwendig nötig zwingend
    empfohlen empfehlung empfiehlt ratsam erlaubt zulässig gestattet berechtigt verboten untersagt
    unzulässig freiwillig optional braucht brauchen abgeraten
  abbreviation: >-
    z.b z d.h u.a bzw ca vgl gem ggf ggfs evtl inkl exkl zzgl nr abs art ziff buchst lit kap abschn
    anh anl abb tab bzgl sog mind max min dr prof i.d.r i.v.m i.s.d u.u z.t bspw insb einschl lfd
    bgbl abl s rn hr fr
  final_abbreviation: usw etc ff o.ä u.ä std mio mrd e.v
  month: januar februar märz april mai juni juli august september oktober november dezember
  particle: ab an auf aus bei durch ein fest frei her hin mit nach sicher teil um unter vor weg weiter zu zurück zusammen bereit
  infix: zu ge
  negation: >-
    nicht nie niemals kein keine keinen keinem keiner keines keinerlei keinesfalls keineswegs weder
    nichts niemand niemandem niemanden nirgends nirgendwo
  negative_subject: kein keine keinen keinem keiner keines keinerlei keinesfalls keineswegs weder nichts niemand niemandem niemals nie nirgends
  adverb: >-
    auch immer stets noch daher deshalb jedoch aber dann nur mehr streng strengstens strikt dringend
    zwingend unbedingt ausdrücklich grundsätzlich generell unmittelbar allerdings also zwar sehr
    gesetzlich rechtlich lediglich ebenfalls weiterhin völlig absolut besonders
  modal: >-
    muss müssen musst müsst muß darf dürfen darfst dürft soll sollen sollst sollt sollte sollten
    solltest solltet kann können kannst könnt könnte könnten
  rule: "gesetz verordnung vorschrift regel norm richtlinie vertrag anweisung text *ordnung *gesetz *vorschrift *richtlinie *vertrag"
  inflected: >-
    *te *ten *ter *tes *tem *nde *nden *nder *ndes *ndem *bare *baren *barer *bares *barem *ige
    *igen *iger *iges *igem *liche *lichen *licher *liches *lichem *ene *enen *ener *enes *enem
    *ische *ischen *ischer *isches *ischem *ive *iven *iver *ives *ivem -unter -hinter -später
    -weiter -öfter -weniger -heute -seinen -keinen
  person: ich du wir man
  empty_subject: es
  infinitive_marker: zu
  not_time: absatz abs satz nummer nr artikel anlage maßgabe stand abschnitt anhang din
  that: dass daß
  resumption: so dann
  weak_modal: kann können könnte könnten
  binding: muss müssen darf dürfen sollte sollten
  auxiliary: ist sind hat haben hast wird werden war waren wurde wurden braucht brauchen bedarf bedürfen gilt besteht bleibt empfiehlt
  finite: >-
    muss müssen musst muß darf dürfen darfst soll sollen sollte sollten solltest kann können kannst
    könnte könnten ist sind hat haben wird werden wurde wurden war waren
  coordinator: und oder sowie
  contrast: sondern
  preposition: in im zu zum zur mit von vom für auf bei beim an am aus ohne unter über gegen zwischen vor nach durch
  determiner: der die das den dem des ein eine einer einen einem eines
  pronoun: er sie es diese dieser dieses dies
  relative: der die das den dem
  opening: ", ; : — ( und aber <edge>"
  defines: bedeutet bedeuten bezeichnet kennzeichnet drückt heißt beschreibt
  governing: recht pflicht aufgabe möglichkeit ziel zweck lage verpflichtung befugnis absicht gelegenheit praxis zeit
  continuing: >-
    spätestens mindestens insbesondere jedoch aber sondern und oder sowie also auch soweit sofern
    wenn falls ob dass daß weil da um ohne bevor solange sobald muss müssen darf dürfen soll sollen
    sollte sollten kann können ist sind hat haben wird werden so außer es damit
  after_predicate: >-
    , ; : — . ! ) ( <edge> ist sind sein wird werden bleibt bleiben und oder aber sondern für bei
    zur zum zu in im nach vor wenn sofern sowie jedoch hat haben
  needed: erforderlich vorgeschrieben notwendig nötig verpflichtend obligatorisch unerlässlich unabdingbar verbindlich geboten zwingend
  forbidden: verboten untersagt unzulässig unstatthaft tabu kontraindiziert
  advised: empfohlen empfehlenswert ratsam angeraten wünschenswert erwünscht
  allowed: erlaubt zulässig gestattet statthaft
  optional: freiwillig optional freigestellt fakultativ
  aims: verhindern verhindert sicherstellen sichergestellt gewährleisten helfen ermöglichen schützen erreicht vermieden fördern zeigen
  not_duty: >-
    erwarten erkennen sehen finden hören spüren verdanken bieten befürchten beobachten verzeichnen
     bedeuten zurückzuführen anzutreffen abzusehen
  infinitive: >-
    *en *ern *eln sein tun -den -einen -diesen -allen -ihren -seinen -jeden -denen -deren -dessen
    -trocken -offen -selten -wenigen -keinen -beiden -anderen -ihnen -unseren -welchen
  zu_infinitive: >-
    *zu*en *zu*ern *zu*eln -unzu* -bevorzug* -bezug* -hinzuge* -dazuge* -hinzufügen -hinzuziehen
    -hinzukommen -nahezu*
  after_verb: >-
    , ; : — . ! ) ( <edge> und oder sowie bzw als wie ist sind hat haben sondern aber beziehungsweise
    bei nach gemäß für
  participle: "ge*t ge*en *ge*t *ge*en *iert be*t ver*t er*t ent*t zer*t über*t unter*t wieder*t be*en ver*en er*en ent*en über*en unter*en"
  mishap: >-
    verursachen verursacht auftreten entstehen vorkommen passieren auslösen hervorrufen schädigen
    beschädigen beeinträchtigen gefährden verletzen versagen ausfallen brechen reißen platzen
    bersten explodieren entzünden rosten korrodieren überhitzen einfrieren schmelzen kippen umkippen
    herabfallen herunterfallen abstürzen stürzen rutschen ausrutschen entweichen reizen dauern
    hindeuten ansammeln verfälschen verschlechtern zerstören stören schaden bewirken folge
    verschlucken verstopfen verderben ersticken beeinflussen verzögern erschweren reagieren
    verrutschen eindringen verspäten erkranken erleiden stolpern einatmen verbrennen verbrühen töten
    quellen verziehen faulen splittern auslaufen abbrechen durchgehen verwechseln übersehen
    unterschätzen täuschen schwächen verschlimmern geraten drohen scheitern klemmen wachsen
  mishap_done: >-
    beschädigt verletzt beeinträchtigt gefährdet zerstört verunreinigt kontaminiert verfälscht
    ausgelöst eingeklemmt getötet verwechselt übersehen belastet gefährlich tödlich beeinflusst müde
    krank schläfrig eingeatmet verschluckt giftig schädlich freigesetzt geschleudert erfasst
    getroffen gequetscht verbrüht infiziert erraten gestohlen missbraucht abgefangen manipuliert
  perceived: erkannt erreicht festgestellt gesehen beobachtet vermieden verhindert sehen hören erkennen
  deed: >-
    verlangen anordnen zulassen genehmigen beantragen kündigen widerrufen verwenden nutzen benutzen
    wählen teilnehmen erfolgen bestimmen festlegen gestatten erteilen untersagen ablehnen verweigern
    beauftragen vereinbaren einlegen mitbringen parken abweichen ersetzen stattfinden abschließen
    einsehen wiederholen vertreten buchen bezahlen ausleihen abstimmen erlassen umfassen empfangen
    fordern zurückfordern mieten einreichen erheben berufen bestellen ernennen austreten beitreten
  agent: >-
    ich du wir sie man er jeder jede niemand wer personal eltern kinder kind gast gäste kunde kunden
    kundin person personen partei parteien behörde behörden gericht amt arzt ärzte ärztin patient
    patienten schüler schülerinnen mieter vermieter käufer verkäufer fahrer nutzer benutzer besucher
    betreiber hersteller unternehmer unternehmen mitarbeiter mitarbeitende beschäftigte
    beschäftigten studierende mitglied mitglieder vorstand kapitän pilot piloten lehrer bewohner
    prüfer spieler trainer leiter führer betriebsrat ministerium reisende auszubildende vorgesetzte
    schule bank verein vereine gemeinde firma firmen betrieb betriebe mannschaft ausschuss
    kommission versammlung gefangene bibliothek hochschule universität klinik krankenhaus
    versicherung kasse polizei anwalt zeuge zeugen koch wirt erbe erben familie familien jugendliche
    erwachsene angestellte versicherte berechtigte betroffene kollege kollegen senat ministerin
    stadt land bund agentur *leiter *leiterin *leitung *führer *nehmer *geber *behörde *amt *kraft
    *kräfte *personal *meister *halter *inhaber *steller *arbeiter *gäste *gast *arzt *ärzte
    *beauftragte *ministerium *eigentümer *teilnehmer *rat *er *ern *erin *innen *ent *enten *ant
    *anten *ist *isten *är *äre *eur *eure *ige *igen *ende *enden *stelle *gericht *kasse
    *gesellschaft *verband *ausschuss *anwalt *wirt *wirte *berechtigte *berechtigten -behälter
    -schalter -halter -rohrleitung -gasleitung -wasserleitung -leitung -gerät -vorrat -draht
    -*filter -*schalter -*stecker -*bohrer -*zylinder -*wasser -*feuer -*fehler -*fenster -*messer
    -*lager -*kleber -*pulver -*futter -*wetter -*splitter -*lüfter -*brenner -*reiniger -*behälter
    -*körper -*dauer -*blätter -*räder -*bänder -*löcher -*felder -*länder -*ment -filter -stecker
    -bohrer -zylinder -wasser -feuer -fehler -fenster -messer -lager -kleber -pulver -kupfer -futter
    -wetter -fieber -splitter -lüfter -brenner -reiniger -körper -dauer -zucker -winter -sommer
    -dünger -*anzeige -anzeige -*wenden -scanner -drucker -computer -rechner -sender -baustelle
    -schnittstelle -*sauger -*schrauber -*kocher -*trockner
  mishap_noun: >-
    wasser regen schnee eis wind frost kälte hitze wärme feuchtigkeit sonnenlicht staub rauch gas
    gase dampf dämpfe funken schimmel bakterien viren keime lärm rost korrosion druck lösemittel
    säure fehler tröpfchen schmutz vibrationen insekten schwierigkeiten probleme schmerzen
    beschwerden verletzungen schäden reste
  lettered: >-
    anhang anlage klasse typ teil gruppe zone buchstabe kategorie stufe form
  before_clause: >-
    denn vorausgesetzt
  provision: >-
    dies pflicht regel verbot vorschrift vorschriften anforderung anforderungen verordnung satz
    absatz
  tells: >-
    erklärt beschreibt zeigt weiß wissen fragt entscheidet sagt regelt unklar klar
