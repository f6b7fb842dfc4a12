# Norwegian, bokmål and nynorsk. docs/words.md explains the notation.
stemmer: norwegian
letters: æ ø å kj gj sj hv kv ene_ ane_ het_ heten_ else_ elsen_ ingen_ inga_ sjon _sk øy tt_ kk ks lig_ leg_ ert_ eres_ et_
word_order: verb_second
compounds: true

obligation:
  - refunderes|refunderast|godtgjøres
  - skal
  - må
  - skall
  - forplikter|forpliktar seg ~ til
  - lyt

necessity:
  - plikter|pliktar
  - <needed> (<predicate_end>)
  - (er|blir|vert ~) påbudt|påbode|påbod|påkrevd|påkrevet|påkravd
  - forpliktet|forplikta|pliktig|pliktige|pålagt|pålagde til? (å|til)
  - skal ~ være|vere|vera ~ forpliktet|forplikta|pliktig
  - har|ha (<subject_word>? <subject_word>?) ~ en|ei|ingen|inga? plikt|*plikt (til|å|<stop>)
  - (det ~ er ~ <word> <word>? <word>?) plikt|ansvar (å)
  - påhviler|påligger|pålegges
  - forfaller|forfell (~ til|den|innen|innan|ved|etter|<number>)
  - (det) forventes|ventes (at <agent>)
  - (er ~ <subject_word>? ~) nødt|nøydd|nøydde til
  - kreves|krevst|krevjast|krever|krev|forlanges
  - behøver|behøves|trengs|trengst|tarv
  - trenger|treng (<subject_word>? <subject_word>? ~ å|<negation>|bare|berre|kun)
  - (<agent>|<negation> ~) trenger|treng
  - er (det?) ~ et|eit|noe|noko|ingen|intet absolutt? krav|must
  - er (det?) ~ krav (om|til)
  - (<copula> ...) *pliktig|*pliktige (<predicate_end>)
  - (<joint>) ~ et|eit|noe|noko krav (<stop>)
  - stilles|stillast (det?) ~ krav (om|til)
  - er (det?) ~ behov (for)
  - har ~ ansvar|ansvaret for (å|at)
  - er (<subject_word>?) ~ ansvarlig|ansvarlige|ansvarleg for (å|at)
  - er (det?) ~ ingen|inga|en|ei plikt (til|å)
  - (det) forutsettes|føresetst (at)
  - (<provision> ...) gjelder|gjeld likevel? ikke|ikkje (for|når|dersom|hvis|ved|<colon>)
  - (er ~) plikta til
  - er (det?) ~ et|eit|en|ein vilkår|forutsetning|føresetnad (at|for)
  - må (<subject_word>?) ikke|ikkje nødvendigvis

prohibition:
  - <forbidden> (<predicate_end>)
  - <copula> (<subject_word>?) ~ <forbidden>
  - skal ~ være|vere|vera ~ <forbidden>
  - forbyr|forbys
  - (er|gjelder|gjeld det? ~) forbud|forbod (mot)
  - har ~ forbud|forbod (mot)

recommendation:
  - bør
  - burde
  - anbefales|anbefaler|tilrås|tilrår|tilrådast|tilråder|tilrådes
  - <advised> (<predicate_end>)
  - oppfordres|oppfordrer|oppmodast|oppmodar|oppmodes|rådes|rådast|oppfordra|oppmoda|oppfordret (<word>? <word>? til|om)
  - råder|rår (<word> <word>? til)
  - (vil ~) anbefale|tilrå|råde
  - (er ~ det? ~) lurt|klokt|best|fornuftig|smart (å|at|om|ikke|ikkje)
  - (er ~ det? ~) god praksis|skikk
  - (er ~ det? ~) en|ei|ein god idé|ide
  - (er ~ det? ~) en|ein fordel (å|om|at)
  - (er|men|, ~ det? ~) en|ei|ein anbefaling|tilråding
  - anbefalingen|tilrådinga|rådet er
  - lønner|løner (det?) seg
  - er ~ å anbefale|foretrekke|tilrå
  - kan (det?) ~ være|vere ~ lurt|klokt|fornuftig

discouragement:
  - frarådes|fraråder|frarår|frårår|frårådast|fråråder|frårådd|frarådet|frarådd|frårådt|frarås
  - (vil ~) fraråde|frårå|frarå
  - advarer|advares|åtvarar mot
  - råder|rår (<word>?) fra|frå
  - (er ~ det? ~) uheldig|uklokt|utilrådelig (å)
  - (<edge>) unngå

permission:
  - <allowed> (<predicate_end>)
  - (er ~ det? ~) tillatt|tillate
  - skal ~ være|vere|vera ~ <allowed>
  - tillates|tillater|tillatast|tillèt|tillet
  - er|har|får (<subject_word>? <subject_word>?) ~ lov
  - (ikke|ikkje) lov (å|til|<stop>)
  - skal? har|ha (<subject_word>? <subject_word>?) ~ ingen|inga? rett|adgang|anledning|høve|tillatelse|løyve|fullmakt|myndighet|mynde til (å)
  - har (<subject_word>? <subject_word>?) ~ ingen? rett|adgang til
  - har (<subject_word>? <subject_word>?) ~ krav på
  - er (det?) ~ adgang|anledning|høve til (å)
  - (er ~) berettiget til
  - står (<subject_word>? <subject_word>?) ~ fritt
  - (er ~ det? ~) greit|ok (å|at|<stop>)
  - (er ~ det? ~) i orden (å|at)
  - får (<subject_word>? ~ <deed>|gå|ta|ha|være|vere|komme|kjøre|køyre)
  - får (<subject_word>? ikke|ikkje *e!<determiner>|noe|mye|flere|lenge)
  - må gjerne
  - forbeholder seg retten

option:
  - <optional> (<predicate_end>)
  - <copula> (<subject_word>?) ~ <optional>
  - (er ~ det? ~) opp til (<agent>|deg|dere|den|hver)

exemption:
  - (<copula> ...) fritatt|fritaget|friteken|fritekne|friteke|fritatte
  - fritas|fritakast
  - <copula> (<subject_word>?) ~ unntatt|unnateke|unnatekne|unnateken (fra|frå)
  - slipper|slepp (<subject_word>? ~ å)
  - (er ~ det? ~) unødvendig|unødig
  - kan (<subject_word>?) ~ la være|vere

possibility:
  - (er ~ det? ~) mulig|mogleg|mogeleg|umulig|umogleg (å|at|for|<stop>)
  - (er ~ det? ~) fare|risiko for (at)
  - vil ~ kunne
  - kunne (~ <mishap>)

ambiguous:
  - kan

command:
  - <order> (<word>!av|<finite>|og|eller)
  - ikke|ikkje|aldri (<order>|<order_or_noun>)
  - bruk|vask|lukk|steng|lås (<word>!<preposition>|<finite>|og|eller)
  - <order_or_noun> (alltid|aldri|ikke|ikkje|alle|den|det|dem|deg|en|et|ei|ein|eit|at|*en|*ene|*et|*ane)
  - sørg|syt for
  - pass på

points_ahead:
  - følgende|følgjande|følger|nedenfor|nedanfor

condition_phrase:
  - ved <word>!<preposition>|hjelp|siden|å|bruk

exception_phrase:
  - uten|utan <word>? <word>? samtykke|tillatelse|løyve|godkjenning

none:
  - (ordet|ordene|orda|verbet|uttrykket|begrepet|omgrepet|mellom) <modal>
  - <modal> (ikke|ikkje? <defines>)
  - <modal> (/|, <modal>)
  - (<modal> /|,|og|eller) <modal> (<stop>|/|og|eller|er|brukes)
  - (en|ei|ein <word>? <word>?) bør (<stop>|opp|ned|på|av|til|med|for|å)
  - (en|ei|ein|den tung|stor|tunge|store|lett) bør
  - (et|eit|tynt|hardt|ytre|uten|med) skall
  - skall (<stop>|av|fra|og|er)
  - (som|enn ~) <needed>|<advised>|<allowed>
  - (om|hvis|dersom|når|der|ved) nødvendig|naudsynt|påkrevd|mulig|mogleg
  - (var|ble|vart|blei ...) <needed>|<forbidden>|<advised>|<allowed>
  - (<edge> denne|dette? forskriften|forskrifta|loven|lova|veiledningen|veilederen|kapitlet|kapittelet) skal (bidra|fremme|sikre|hjelpe|medverke|fremje)
  - (jeg|eg) kan (~ hjelpe|finne|svare|si|se)
  - (slik|som|hva|det <word> <word>?) krever|krev|tillater|tillèt|anbefaler (<stop>)
  - (hva|kva .. som) skal (til)
  - trenger|treng (<subject_word>? ~ inn|gjennom|ned|ut)

definition:
  - (<quote>|<modal> ikke|ikkje?) <defines>
  - (med <quote> <word> <word>? <quote>) menes|meinast|forstås

not_negation:
  - ikke|ikkje (bare|berre|kun|minst)
  - ikke|ikkje (senere|seinere|seinare|tidligere|tidlegare|mindre|færre enn)
  - (<preposition>) ikke|ikkje (mer|meir|lenger|over|under|høyere)
  - (eller|om) ikke|ikkje (<stop>)
  - (<determiner>|<preposition>!til|om) ikke|ikkje (*te|*de|*ende|*bare|*ige)
  - (<edge>) ikke|ikkje (alle)

negative_opening:
  - (under|på|i|til) ingen|inga|intet (omstendighet|omstendigheter|omstende|måte|tilfelle|tilfeller|fall|tid|tidspunkt|vilkår)
  - (<edge>) ikke|ikkje (under|i|på|noe|noen|nokon|mer|meir|flere|fleire)
  - heller ikke|ikkje

negative_object:
  - (under|på) ingen|inga (omstendighet|omstendigheter|omstende|måte|vilkår)

refraining:
  - unngå|unngås|unngåast
  - avstå (fra|frå)

restriction:
  - bare|berre|kun|utelukkende

condition:
  - dersom|hvis|viss|når|såfremt|mens|medan
  - (<opening>) der|om|skulle (<word>)
  - (<word>) om (det|de|du|han|hun|ho|dei|man|den .. <finite>)
  - der (det|dette|de|dei|slike|slik)
  - selv|sjølv|bare|berre|kun om|når|dersom|hvis
  - så lenge|sant|snart|fremt|langt|framt
  - forutsatt|føresett at
  - under forutsetning|føresetnad av
  - på vilkår|betingelse av
  - i tilfelle|tilfeller
  - i den grad|utstrekning
  - (<edge>) er|har|blir|kan|må|skal|vert (.. , så? <finite>)
  - (<edge>) oppstår|skjer|inntreffer|oppdages|foreligger|mangler|svikter|finnes|går|kommer (.. , så? <finite>)

time:
  - før|innen|innan
  - inntil (<word>!<number>|en|ett|to|tre|fire|fem|seks|ti)
  - etter at

exception:
  - med mindre
  - unntatt|unnateke (<word>!fra|frå)
  - med unntak av|for
  - bortsett fra|frå

takes_noun:
  - unntatt|unnateke (<word>!når|der|dersom|hvis|om|viss)
  - med unntak av|for (<word>!når|der|at)
  - bortsett fra|frå (<word>!når|der|at)

purpose:
  - slik|for|sånn|så|uten|utan at
  - (sikre|sikres|påse|sørge|sørgje|kontrollere|til|på|måte) at
  - (for) at
  - hvordan|hva|korleis|kva|hvilke|hvilken|hvem

subordinate:
  - at|fordi|ettersom|sidan
  - (<opening>) siden|da (<word>!<finite>)
  - (,) noe|noko som

relative:
  - som (<word>)
  - hvor

not_subordinate:
  - (så <word>) som
  - som (mulig|mogleg|regel|hovedregel|minimum|følge|et|en|ein|eit|ei|del|nevnt|nemnt|angitt|beskrevet|helst)
  - (<finite> <word>?) når (som helst)
  - (<opening>) mens|medan (.. <finite> ~ <needed>|<advised>|<allowed>|<forbidden>|<optional>)
  - (<opening>) mens|medan (.. <modal>)

exception_sentence:
  - (<edge> dette|det|kravet|kravene|krava|bestemmelsen|regelen|forbudet|plikten|første|andre|annet ...) gjelder|gjeld (~ ikke|ikkje)
  - (<edge>) unntak|unntatt|unntaket|unntaksvis
  - (<finite> <subject_word>? <subject_word>?) likevel
  - (er ~) unntatt|fritatt|unnateke|friteke (fra|frå|<stop>)

permits_surely:
  - (om|hvis|dersom <word> <word>?) ønsker|ønskjer|vil (<stop>|det)
  - fravikes|fravike|fråvikast  # also with "til skade for", which is not about an accident

happens_surely:
  - <mishap>
  - (det|dette|<mishap_noun> ~) kan (~ skje)
  - kan (.. av <word>? <mishap_noun>)
  - kan (~ gjøre|gjere .. <mishap_done>)
  - føre|føra|lede|bidra|medverke til
  - (gi|gje|få|ha|gjøre|gjere|bli|ta|skape|utgjøre|starte|overføre|øke|auke <word>? <word>?) <mishap_noun>
  - kan (~ bli|verte ~ <mishap_done>)
  - kan (~ ha ~ *et|*ert|blitt|vært|vore)
  - kan (<subject_word>? ~ være|vere|vera ~ nødvendig|naudsynt|aktuelt|behov|farlig|farleg|vanskelig|tegn)
  - kan (~ ta tid|lang|flere|fleire|opptil)
  - (det ~) kan (~ hende|tenkes|skje)
  - kan (~ lett|raskt|fort|plutselig|iblant|ofte)

permits:
  - samtykke|tillatelse|løyve|søknad|avtale|ønske|ønsker|ønskjer|skjønn|dispensasjon|unntak|fravikes|fravike|gjerne|valgfritt|alternativt|godkjenning|stedet|staden|forutsetning|forutsetninger|forutsatt
  - (skal|må|bør .. ,? men) kan

happens:
  - kan (<subject_word>? ~ være|vere|vera|bli|verte ~ <word>!<determiner>|*ert|til|med|på|i|inntil|opptil|borte|elektronisk|skriftlig|muntlig|skriftleg|munnleg|digital|digitalt)
  - kan (<subject_word>? ~ <perceived>)
  - inneholde|innehalde (spor|rester|restar)
  - (<mishap_noun>|<faulty> <word>? ~) kan (~ <word>!<passive>|<adverb>|<negation>)
  - (fordi|siden|sidan|ettersom|da ..) kan (~ <word>!<passive>)
  - kan (.. , så|derfor|difor)

acts:
  - kan (<subject_word>? <subject_word>? <subject_word>? ~ *es|*ast|tas|gis|gås|nås|ses|fås|slås)
  - <deed>
  - kan (~ skje <word>)
  - kan (<stop>)
  - kan (~ være|vere inntil|opptil|elektronisk|skriftlig|muntlig|skriftleg|munnleg|digital|digitalt)

points_back:
  - (<edge>) dette|disse|desse (omfatter|omfattar|inkluderer)

question:
  - (<tells>) når|om|hvor|hvordan|hva|hvilke|hvem|korleis|kva
  - hvorvidt

words:
  stop: >-
    og i på av for til med som det den de dei en et ei ein eit er å at om fra frå ved har ha hadde
    være vere vera vært vore var blir bli ble blitt vert verte vart eller men ikke ikkje hva kva hvor
    kor når hvem kven hvordan korleis hvorfor kvifor hvilke hvilken hvilket jeg eg du vi me han hun
    ho dere man seg sin sitt sine deg meg oss dem din ditt dine min mitt vår vårt våre deres deira
    hans hennes denne dette disse desse slik slike så da då der her også òg alle hver hvert kvar
    kvart enhver ethvert noen noe nokon noko ja nei jo hvis dersom viss fordi enn samt både vil ville
    gjøre gjere gjør gjer likevel imidlertid derfor altså
  # Like the words of every class, these help to recognise the language.
  common: >-
    før etter under over mellom uten utan mot hos innen gjennom inn ut opp ned bare berre kun mer
    meir minst to tre bruk bruke brukes dag dager år timer alltid får
  force: >-
    påbudt påkrevd påkrevet krav kravet kreves krever plikt plikter pliktig forpliktet anbefalt
    anbefales anbefaler anbefaling tilrådd tillatt tillate lov forbudt forbode obligatorisk valgfritt
    frivillig nødvendig trenger treng behøver frarådes fritatt burde måtte kunne nødt
  abbreviation: >-
    f.eks bl.a jf jfr dvs ca pkt kap nr inkl ekskl evt ev iht ihht mht pga vha t.d m.a d.v.s fig tab
    kl hhv vedr ang ref pr f.o.m t.o.m dr ifm
  final_abbreviation: osv mv m.m m.v o.l e.l etc mm min maks kr mill o.a mfl
  month: januar februar mars april mai juni juli august september oktober november desember
  negation: ikke ikkje aldri ingen inga intet ingenting verken hverken korkje
  negative_subject: ingen inga intet ingenting verken hverken korkje
  adverb: >-
    også òg alltid fortsatt framleis derfor difor likevel imidlertid da då dessuten bare berre kun
    heller lenger strengt sterkt helt heilt absolutt normalt vanligvis generelt helst gjerne nå no
    altså jo selv sjølv først deretter videre særlig svært veldig alltså dermed ellers egentlig
    uttrykkelig spesielt klart fullt
  modal: skal må bør kan burde
  person: jeg eg du vi me dere man
  empty_subject: det
  passive: "*es *ast tas gis"
  that: at
  weak_modal: kan
  modifier: "*ende *ande *lige *lege *ste nye andre"
  binding: må bør
  auxiliary: >-
    er har blir vert vil var ble får trenger treng behøver plikter pliktar anbefales frarådes gjelder
    gjeld kreves
  finite: skal må bør kan er har blir vert vil
  filler: være vere vera bli
  coordinator: og eller samt så
  contrast: men
  preposition: i på av for til med fra frå ved om under over mellom uten utan mot hos etter gjennom
  determiner: en et ei ein eit den det de dei alle
  pronoun: den det de dei han hun ho denne dette disse desse
  infinitive_marker: å
  copula: er blir vert være vere vera
  joint: >-
    , ; : — men og eller <edge> |
  opening: ", ; : — ( og men <edge>"
  predicate_end: >-
    , ; : — . ! ) <edge> å at for i på ved med til av men og eller når dersom hvis før etter under
    fra frå om hos uten utan bare kun så innen |
  defines: betyr angir uttrykker innebærer tyder betegner markerer viser
  needed: påbudt påbudte påbode påkrevd påkrevet påkravd obligatorisk obligatoriske nødvendig naudsynt lovpålagt
  forbidden: forbudt forbudte forbode forbodne forboden ulovlig ulovleg straffbart kontraindisert
  advised: anbefalt anbefalte tilrådd tilrådt tilrådelig tilrådeleg ønskelig ønskjeleg anbefalelsesverdig
  allowed: tillatt tillatte tillate tillatne lovlig lovleg akseptabelt
  optional: valgfri valgfritt valgfrie valfri valfritt valfrie frivillig frivillige friviljug
  subject_word: "* -ikke -ikkje -aldri -ingen -inga -og -eller -men -at -som -til -for -av -på"
  order: >-
    husk hugs sjekk kontroller fjern følg oppbevar rengjør skyll meld kontakt påse sikre benytt
    vent forlat tilkall informer varsle hold ta sett legg
  order_or_noun: bruk vask lukk åpne opne steng stopp stans slå lås ring merk trykk skift bytt koble gå la rør kast bær løft røyk kjør
  mishap: >-
    forårsake medføre oppstå forekomme førekome inntreffe skade skades svikte sprekke lekke
    eksplodere antenne antennes ruste korrodere velte rase falle skli utløse påvirke påverke svekke
    svekkes forverre ødelegge ødelegges øydeleggje irritere tyde skyldes skuldast oppleve miste
    glemme smitte dannes forstyrre resultere ryke briste knekke løsne overopphetes forurense
    forurenses forveksles true rammes volde valde hende tette hope påvirkes påverkast forskyve drepe
    kvele kantre synke gli sige råtne mugne besvime reagere misforstå overse snuble forverres svekka
    forårsaka medføra skada sprekka utløyse irritera forekomma inntreffa oppleves føles forsinke
    forsinkes lekka spreie kollapse misfarges forringes forvitre slites tettes
  mishap_noun: >-
    skade skader skadar fare brann ulykke ulykker feil svikt smerter forgiftning infeksjon sykdom
    problemer følger konsekvenser risiko bivirkninger utslett kvalme hodepine lekkasje reaksjoner
    reaksjonar regn snø is vind frost kulde varme fukt fuktighet sollys støv røyk gass damp gnister
    gneistar mugg bakterier virus smitte støy rust korrosjon trykk løsemidler syre faren risikoen
    sjukdom død tap *skader *skade *fare *svikt *reaksjoner
  mishap_done: >-
    skadet skada ødelagt utsatt forsinket påvirket smittet syk syke sjuk farlig glatt varm varme
    trøtt søvnig svimmel ustabil ustabilt vanskelig vanskeleg usikker sprø kastet klemt truffet
  perceived: ses sees høres oppdages påvises finnes oppnås unngås forebygges utelukkes se høre tåle merke
  deed: >-
    bruke bruka nytte benytte velge velje søke søkje klage kreve krevje be parkere delta låne
    bestille bestemme fastsette fastsetje vedta innvilge godkjenne pålegge nekte avslå delegere
    avtale tillate dispensere fravike erstatte omfatte bestå overstige overskride sløyfe utelate
    levere inngå stemme underskrive signere utsette forlenge avbryte stanse oppnevne gis bytte hente
    overnatte fiske bade røyke besøke heve fortøye arbeide undersøke motta dekke leie leige betale
    fornye innkalle kalle oppheve sende publisere
  agent: >-
    jeg eg du vi me dere man ein han hun ho de dei ingen alle enhver den personell personellet
    mannskap mannskapet ansatte tilsette ansatt barn barnet barna foreldre foreldrene foresatte
    pårørende elev eleven elever elevene elevar elevane gjest gjesten gjester gjestene kunde kunden
    kunder kundene part parten partene partane styret retten lege legen leger kommunen departementet
    skolen skulen banken selskapet virksomheten verksemda rederiet politiet person personer personar
    medlem medlemmer medlemmene besøkende reisende lærling lærlingen lærlinger kaptein kapteinen
    sjefen vakten direktoratet tilsynet myndigheten leder eier nemnda passasjerer passasjeren båt
    båten båter skip skipet fartøy fartøyet kjøretøy kjøretøyet biler foretak foretaket bedriften
    bedrifter foreningen klubben laget statsforvalteren fylkesmannen kongen mindreårige voksne
    gravide revisor revisoren bonde bonden bønder bøndene rektor kraner innsatte innsatt fange
    fangen vitne vitnet tiltalte siktede verge vergen prest presten tolk tolken kokk kokken pilot
    piloten los losen matros tannlege fogd advokat advokaten familien ungdom ungdommer pensjonister
    sykehuset universitetet biblioteket *eren *erne *aren *arane *arar *ere *ører *øren *ørene
    *enten *enter *entene *entar *anten *anter *antene *isten *ister *tilsynet *direktoratet
    *myndigheten *myndighetene *giver *gjevar *taker *takar *leder *leiar *eier *eigar *sjef *sjefen
    *legen *mannen *nemnda *rådet *passasjerer *ansvarlig *ansvarlige *ombudet *offiser *offiseren
    *offiserer *sjåfør *æren *ærer *ærene *istene *ater *atene *mann *menn *ikere *ikeren *fogden
    *styret *laget *utvalget *kontoret *vesenet *etaten *legene *ansatte *søkende -flere -mere
    -høyere -lavere -større -senere -videre -tidligere -andre -være -dører -døren -komponenter
    -komponenten -kanten -kanter -lister -listen
  faulty: >-
    dårlig dårleg feil mangelfull mangelfullt langvarig sterk sterkt løs løse høy høyt defekt
    defekte utilstrekkelig vann vatn lus lakselus
  lettered: >-
    vedlegg klasse type del gruppe sone bokstav kategori
  provision: >-
    kravet kravene krava regelen reglene reglane forbudet forbodet plikten plikta bestemmelsen
    bestemmelsene forskriften forskrifta dette
  tells: >-
    forklarer forklarar beskriver viser vet vite spør avgjør sier seier vurdere vurderer
