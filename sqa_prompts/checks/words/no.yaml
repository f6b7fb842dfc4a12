# See en.yaml. Bokmål, with the usual Nynorsk forms.

adjectives:
  obligation: >-
    påkrevd, påkrevet, påbudt, påbode, obligatorisk*, pålagt, nødvendig, nødvendige, naudsynt,
    forpliktet, pliktig, nødt, bindende, lovpålagt, ufravikelig
  prohibition: forbudt, forbode, ulovlig, uakseptabelt, utelukket, mot|imot reglene, i strid med
  recommendation: >-
    anbefalt, anbefalte, tilrådd, tilrådelig, lurt, klokt, fornuftig, ønskelig, smart, å foretrekke,
    foretrukket, veiledende
  discouragement: frarådet, frarådd, uheldig, uklokt, dumt
  permission: tillatt, tillate, lov, lovlig, greit, ok, i orden, akseptabelt
  exemption: valgfri*, valfri*, frivillig*, unødvendig, fritatt
nouns:
  obligation: >-
    krav, kravet, kravene, plikt, påbud, pålegg, forpliktelse, et must, en forutsetning,
    fast|absolutt|streng regel
  prohibition: forbud, forbudet, brudd på
  recommendation: >-
    anbefaling, anbefalingen, tilråding, et godt? råd|tips|forslag, rådet, oppfordring,
    god|beste praksis|skikk, god idé|ide|vane, en fordel, en retningslinje
  discouragement: dårlig idé|ide|praksis
  permission: en mulighet, et alternativ
verbs:
  obligation: >-
    ikke noe valg, ingen vei utenom, kommer ikke utenom, krever, kreves, krevst, plikter, pålegger,
    påbyr
  prohibition: >-
    bryter|bryte reglene|regelen|forskriften|loven,
    får du|dere|de|man|vi ikke (<word>!noe|noen|et|en), kan du|dere|man|de|det|vi ikke (<stop>),
    forbyr, forbys, under ingen omstendighet|omstendigheter
  recommendation: >-
    er|være fint|bra|nyttig|greiest å|om, skader ikke å, det tryggeste|lureste er, anbefaler,
    anbefales, anbefale, tilrår, tilrås, råder, rådes, oppfordres, oppfordrer, foreslår,
    foretrekkes, er det? best, det beste er, lønner det? seg, lønne seg, med fordel,
    best|bedre er det
  discouragement: >-
    jeg ville ikke|unngått, ikke ideelt|heldig, styre|styr unna, frarådes, fraråder, fraråde,
    frarås, best|lurt å ikke|unngå, best|lurt å la være, best|lurt ikke å, advarer mot
  permission: tillater, tillates, går det|helt? fint|bra|an, står ... fritt, ingenting i veien
  exemption: >-
    opp til deg|dere, velger du|dere? selv, bestemmer du|dere? selv, ditt eget? valg,
    trenger|behøver|treng du|dere|de|det|den|man|vi? ikke|ikkje, du|dere slipper
hedges:
  recommendation: >-
    helst, ideelt sett, fortrinnsvis, om|hvis|når|der det? er? mulig, hvis du kan, prøv å, forsøk å
  discouragement: helst ikke|ikkje, prøv å unngå
  permission: hvis|om|dersom du|dere|de|man vil|ønsker, hvis|om du har lyst, om ønskelig
hints:
  prohibition: ikke mulig, (<edge>) aldri|ikke, (<quote>) skal|må ikke (<quote>)
  obligation: trenger, (<quote>) skal|må (<quote>)
  recommendation: jeg ville (<word>!ikke), (<stop>) vurder, (<quote>) bør (<quote>)
  discouragement: (<stop>) unngå, (<quote>) bør ikke (<quote>)
idioms: >-
  som helst, om|hvis|når nødvendig, jeg kan|må, når som helst, hvor|hvem|hva som helst, lov om,
  krav på, si gjerne? fra hvis
casual: kan, greit, ok
vague: forventes, forventet
matter_of_fact: refunderes, refunderast, godtgjøres, forfaller, forfell
assignments: av <word>? <agent>
praise: god, beste, fordel

affirmations: ja, jo, jepp, javisst, ja da, absolutt, selvsagt, selvfølgelig, det stemmer
refusals: nei, nei da, absolutt|selvsagt|slett ikke, ikke nødvendigvis, dessverre ikke
plain_affirmations: ja
assents: selvsagt, selvfølgelig
conditional_openings: bare|kun hvis|når|dersom|etter|med|om, ikke uten|før, ikke med mindre
qualifiers: >-
  men bare|kun|først, bare|kun hvis|når|dersom|etter, med mindre, forutsatt, så lenge, hvis, dersom,
  men ... må|skal|trenger
dependings: det kommer an på, det avhenger
preambles: kort? svar, svaret er, kort sagt|fortalt, godt spørsmål, dessverre, vel, ifølge <word>
labels: svar, regel, sitat
abstentions: >-
  finner|vet|veit ... ikke|ikkje|ingen|ingenting, sier|står ... ikke noe, sier|står ingenting,
  ingen informasjon, kan jeg? dessverre? ikke svare|si|finne, fremgår|framgår ikke, er uklart,
  hvorvidt, du spør|spurte
referrals: spør, spørre, kontakte, kontakt med, høre|hør|sjekke|sjekk|snakke|snakk med, rådføre

negators: ikke, ikkje, ingen, intet, aldri, verken, hverken, ingenting
denials: >-
  enn (et|en), ikke|ikkje bare|berre|kun, mer|sterkere|strengere enn, snarere|heller enn,
  i stedet for, fremfor, framfor
links: >-
  et, en, ei, eit, ein, noe, noen, noko, det, dette, er, være, som, strengt, tatt, absolutt,
  direkte, formelt, egentlig, helt, alltid, bare, du, dere, man, lenger
trailing_links: >-
  er, det, dette, den, de, du, dere, man, vi, jeg, altså, likevel, imidlertid, derimot, dessverre

breaks: >-
  men, selv om, så, fordi, siden, derfor, mens, ellers, altså, det vil si, noe som betyr,
  med andre ord
not_breaks: så lenge|sant|fremt|snart|fort|raskt|langt
joins: og, eller, samt, i tillegg til
conjunctions: og, samt
alternatives: eller, enten
comparisons: i motsetning til, slik som, på samme måte som
reasons: fordi, siden, slik at
inferences: det|dette betyr, så, derfor, altså
suppositions: unntatt, hvis, dersom, slik at, når, med mindre, viss
definites: den, de, denne, disse, alle
pointers: det, dette, den, de, dem, disse
complements: å, at
pronouns: den, de, dem, dette, disse
addressees: du, dere, man
regardings: anse*, betrakte*, regne*, behandle*, forstå*, vite
additions: også, dessuten, i tillegg, videre
sources: >-
  regel*, reglene, prosedyren, rutinen, teksten, dokumentet, standarden, retningslinje*, forskriften

contraries: >-
  hoppe|hopper|hoppes|hoppet ... over, dropp*, uten, utan, utelat*, unnlat*, unngå*, glem*, sløyf*,
  la|lar være, avstå*, hold|holde|holder|holdes ... unna|borte, ignorer*, hindre*, nekt*, utsett*,
  stans*, stopp*, andre, utenfor, la det|den være
omissions: unngå, droppe, sløyfe, hoppe over, la være
negative_prefixes: u
only: bare, kun, berre, utelukkende, ingen andre enn
anyone: alle, enhver, hvem som helst
gates: før, først, inntil, med mindre, uten, utan, unntatt, bare, kun, vente, på forhånd
releases: når, etter, hvis, dersom, forutsatt, så lenge|snart|sant, med, om
concessions: selv om, uansett, før, også
limits: >-
  overstig*, overskrid*,
  mer|mindre|flere|færre|lenger|lengre|høyere|lavere|senere|tidligere|fortere|nærmere ... enn, over,
  under, innen, minst, høyst, maks*, minimum, inntil, opptil, senest, grense*
bounds: inntil, opptil, opp til, høyst, maks*, minst, minimum, innen
uppers: overstig*, overskrid*, mer|flere|lenger|lengre|høyere|senere|fortere ... enn, over, minst

conditions: >-
  hvis, dersom, når, forutsatt, så lenge|sant|fremt, såfremt, på vilkår|betingelse, i tilfelle,
  viss, skulle, om, bare, kun
terms: forutsatt, så lenge|sant|fremt, såfremt, på vilkår|betingelse, bare, kun
approvals: >-
  med|etter ... godkjenning|tillatelse|samtykke|avtale,
  uten ... godkjenning|tillatelse|samtykke|avtale
provisos: >-
  hvis, dersom, når, etter, om, forutsatt, så lenge|sant|fremt, såfremt, på vilkår|betingelse, ved,
  i tilfelle, under, mens, inntil, viss, skulle, med, da
exceptions: >-
  med mindre, unntatt, unntak*, bortsett fra, utenom, men ikke, gjelder ikke, fritatt, uten
examples: for eksempel, blant annet, f.eks, bl.a, osv

sequences: først, deretter, så, til slutt, trinn*, steg, rekkefølge*
turns: etter, før, når, inntil

list_questions: hva, kva, hvilke, hvilken, hvilket, nevn, list, beskriv
broad_questions: hva, kva
narrow_questions: når, hvor, hvem, hvorfor, kor, kven
open_questions: noe, noen
whole_questions: nok, tilstrekkelig, holder det, bare, kun
manner_questions: hvordan, korleis
situations: hvis, når, dersom, om, etter, ved, under, (<word>) . (<word>)

remarks: >-
  under ingen omstendighet|omstendigheter, ifølge <word>, merk|husk at, strengt tatt, i praksis,
  punkt|paragraf|kapittel|avsnitt|§ <number>
fillers: >-
  faktisk, strengt, absolutt, sterkt, egentlig, helt, bare, kun, ja, nei, likevel, altså, derfor,
  også, gjøre, gjør, gjøres, gjerne, alltid, aldri, formelt, dessverre, selve, derimot, imidlertid,
  dessuten
asides: >-
  regel, regelen, reglene, regelverket, prosedyren, rutinen, teksten, dokumentet, standarden,
  retningslinjene, bestemmelsen, avsnittet, punkt, sier, står, ifølge, følge, henhold, betyr, svar,
  kort, sagt, spørsmål, godt, tatt, viktig, merk, husk, direkte, ting, følgende
