# English. docs/words.md explains the notation.
stemmer: english
letters: th wh ing_ ed_ ly_ tion_ tions_ ght ea ou oo ty_ ce_ ure_ ew ow ay_ ss_ ry_ ment_ ble_ _c

contractions:
  cannot: can not
  can't: can not
  couldn't: could not
  mayn't: may not
  mightn't: might not
  mustn't: must not
  needn't: need not
  oughtn't: ought not
  shan't: shall not
  shouldn't: should not
  won't: will not
  wouldn't: would not
  don't: do not
  doesn't: does not
  didn't: did not
  isn't: is not
  aren't: are not
  wasn't: was not
  weren't: were not
  hasn't: has not
  haven't: have not
  mustnt: must not
  shouldnt: should not
  dont: do not
  doesnt: does not
  cant: can not
  it's: it is
  that's: that is
  there's: there is
  he's: he is
  she's: she is
  what's: what is
  i'm: i am
  you're: you are
  we're: we are
  they're: they are
  i'll: i will
  it'll: it will
  he'll: he will
  she'll: she will
  we'll: we will
  you'll: you will
  they'll: they will
  i'd: i would
  it'd: it would
  we'd: we would
  you'd: you would
  they'd: they would
  i've: i have
  we've: we have
  you've: you have
  they've: they have

obligation:
  - shall
  - must
  - is|are ~ to (<verb>)
  - (no <word>) is|are (<word> .. to <verb>)
  - <be> ~ a|an absolute? must
  - undertakes|undertake|covenants|agrees ~ to (<verb>)
  - (<agent>) <be> ~ instructed|directed to
  - (<agent>) <be> ~ responsible for (*ing)
  - <be> ~ responsible for (ensuring|verifying|making)
  - <be> ~ incumbent on|upon
  - (<edge> not) to (be <participle>)
  - (it) falls to|on|upon (<word> <word>? <word>? to <verb>)
  - (the) onus is on
  - (<agent>) <be> ~ charged|tasked with (*ing)
  # "Will" binds when someone is to do something on purpose. Otherwise it predicts.
  - (<agent>!i|it ~) will (~ <duty>)
  - (<agent> <preposition>|who .. ~) will (~ <duty>)
  - will (~ be ~ <administered>|<repaid>)
  - is|are ~ <repaid>

necessity:
  - <be> ~ <needed>
  - <be> ~ subject to (the? prior? written? approval|authorisation|authorization|consent)
  - <be> ~ <needed>|bound|compelled|duty-bound to
  - is|are|am|be|been ~ obliged|obligated
  - (<joint>) ~ <needed>|obliged|obligated (<closing>)
  - becomes|become|remains|remain|stays ~ <needed>
  - makes|make (<word> <word>? <word>?) <needed>
  - shall ~ be ~ <needed>|obliged|obligated to?
  - shall ~ have|need to (<verb>)
  - (it) <be> ~ essential|imperative|vital|crucial|critical (to|that|for)
  - <be> ~ essential|imperative (<stop>|before|when|whenever)
  - has|have ~ got? to (<verb>|<stop>)
  - need|needs ~ to (<verb>|<stop>)
  - need not|never
  - need (only)
  - (no|nobody|none|nothing|neither ..) need (be|apply|attend|have)
  - (<agent> ~) need|needs (<determiner>|approval|permission|authorisation|authorization|written|prior|<number>|one|two)
  - (do|does|will) not need
  - need|needs|require|requires no|neither
  - no need (to|for|<stop>)
  - (there) <be> ~ a|any need (to|for)
  - requires|mandates|obliges|obligates|compels
  - (<word>!to) require|oblige (<word>)
  - need|needs (*ing!<noun_in_ing>)
  - (<rule> ~) calls|call for
  - (<edge> <word>!<determiner> <word>? <word>?) required|mandatory|compulsory (<preposition>|<end>!for|by|to|in|under)
  - (<rule> ~) demands|insists
  - has|have|is|are|be ~ a|an|the|no|any <binding_kind>? duty|obligation to
  - shall? has|have|is|are|be ~ under a|an|the|no|any <binding_kind>? duty|obligation
  - shall have ~ a|an|the|no|any <binding_kind>? duty|obligation to
  - (there) <be> ~ a|an|no|any <binding_kind>? requirement|obligation|duty
  - <be> ~ a|an <binding_kind>? <binding_kind>? requirement|obligation|necessity|prerequisite|precondition
  - (<joint>) ~ a|an <binding_kind>? requirement|obligation (<closing>)
  - (it) <be> ~ (<word> <word>? <word>?) duty|responsibility|obligation (of|to)
  - has|have ~ the|a responsibility to
  - <be> ~ a condition of (entry|employment|use|sale|membership|hire|admission|the|this|your)
  - <be> ~ non-negotiable
  - (there) <be> ~ no choice|option but to
  - (<provision> ...) do|does not apply (to|if|when|where|in|during|<colon>)
  - (<provision> ...) shall not apply (to|if|when|where|in|during|unless|until|<stop>)
  - <be> ~ duty|honour|honor bound to
  - <be> ~ a|an mandatory|compulsory|required|obligatory (<word> <stop>|of|for|before)
  - (<agent>) <be> ~ expected to
  - is|are ~ expected to (<duty>)
  - is|are ~ expected to (be <administered>)
  - is|are ~ due|payable (within|by|on|before|after|at|upon|in|until|no|not|when|each|every|monthly|weekly|annually|immediately|<number>|<end>!to)

prohibition:
  - "(<edge>) don'ts|donts (:)"
  - shall? ~ <be> ~ <forbidden>
  - (<joint>) ~ <forbidden> (<closing>)
  - remains|remain ~ <forbidden>
  - (smoking|entry|access|parking|use) strictly? <forbidden> (<stop>)
  - prohibits|forbids|disallows|outlaws
  - (<rule> ~) prohibit|forbid|ban|bans|bars
  - <be> ~ an|a criminal|disciplinary? offence|offense (to|for)
  - <be> ~ against the? <word>? rules|law|policy|regulations
  - <be> ~ off limits
  - <be> ~ out of bounds
  - (there) <be> ~ a|no ban|prohibition (on|against)
  - (there) <be> ~ a|no|any rule|law against
  - (<edge>) no (smoking|entry|parking|admittance <stop>)
  - shall? ~ <be> ~ precluded|restrained|disqualified from
  - <be> ~ restricted from (*ing)
  - (nothing in <determiner>? <provision>|<rule> <number>?) prevents|precludes (.. from)
  - <be> ~ a no-no|no-go
  - <be> ~ ineligible|non-reimbursable|non-refundable|nonrefundable
  - (entry|access|admission|admittance ..) <be> ~ denied|refused (to)

recommendation:
  - should
  - ought
  - ought ~ to
  - <be> ~ <advised>
  - <be> ~ well|best? <advised>|urged|invited to
  - (<joint>) ~ <advised> (<closing>)
  - (<needed>|<optional>|<allowed> ,? and|but|, <word> <word>?) <advised> (<end>)
  - remains|remain|comes ~ <advised>
  - recommends|recommend
  - (<adviser> ~ would|do|does? ~) advise|advises|suggest|encourage|encourages|urge|urges (<word>!against)
  - (<rule> ~) suggests (that|*ing)
  - (it) would|may|might? ~ <be> ~ best|better|wise|prudent|sensible|worthwhile (to|that|for|if|not)
  - (it) <be> ~ worth (*ing)
  - <be> ~ considered? a? good|best|recommended|sound <word>? practice|idea
  - (<joint>) ~ good|best practice (<closing>)
  - good|best|recommended practice is|suggests ~ to?
  - (the) recommended|preferred (<word> <word>? is to|that)
  - <advice> ~ is|would be? ~ to|that
  - <be> ~ a|an <advice_kind>? recommendation|suggestion|guideline
  - (<joint>) ~ a|an <advice_kind>? recommendation (<closing>)
  - had|would better
  - would do well to
  - <be> ~ supposed to
  - <be> ~ to be ~ preferred|recommended
  - (you) may|might|will want|wish to
  - <be> best (*ed|done|kept|left|taken|made|worn)
  - (it ~) makes|make sense to
  - (it ~) pays to
  - would ~ be ~ wise|prudent|sensible|best|better to
  - may|might ~ be ~ wise|prudent|advisable|sensible|best|worthwhile|worth
  - may|might be a good idea
  - <be> best (not)

discouragement:
  - <be> ~ <discouraged>
  - (<joint>) ~ <discouraged> (<closing>)
  - advise|advises|advised|recommend|recommends|caution|cautions|warn|warns ~ against
  - <be> ~ advised|cautioned|warned ~ against
  - discourages
  - (<adviser> ~ would|do? ~) discourage
  - <be> ~ considered? a? bad|poor practice|idea
  - <be> ~ frowned on|upon
  - (<opening> ~) avoid (<word>)

permission:
  - <be> ~ <allowed>
  - <be> ~ <allowed>|entitled|authorised|authorized|empowered|free|welcome to
  - <be> ~ entitled|authorised|authorized (<stop>)
  - is|are not|never authorised|authorized (<preposition>|when|if|unless|until)
  - is|are not|never approved (for|unless)
  - shall ~ be ~ <allowed>|entitled|authorised|authorized|empowered|free to?
  - (<joint>) ~ <allowed> (<closing>)
  - (no ..) allowed|permitted (<end>)
  - (<edge> <word>!<determiner> <word>?) allowed|permitted (<preposition>|<end>!for|by|to)
  - remains|remain ~ <allowed>
  - shall? ~ <be> ~ at liberty to
  - shall? ~ has|have|reserves|reserve|retains|retain ~ the|a|no|every <word>? right|authority|option|discretion|power|permission to
  - has|have ~ permission|discretion|leave to
  - has|have ~ the option of
  - (<rule> ~ do|does? ~) permit|permits|allow|allows|authorises|authorizes|entitles|lets (<word>)
  - (we ~ do? ~) permit|allow
  - (<edge> not) for (<word>? <word>? use|sale|resale|injection|consumption|distribution|navigation)
  - feel free
  - may|can ~ choose|elect|opt|decide (not to)
  - (it|that|this) <be> ~ fine|ok|okay|alright|legal|lawful
  - <be> ~ fine|ok|okay|alright (to|for|<stop>)
  - (it) <be> ~ open to (<word> <word>? <word>? to <verb>)
  - <be> ~ tolerated
  - is|are not|never accepted|granted|honoured|honored (<preposition>|as|unless|if|when|<stop>)
  - <be> ~ eligible|reimbursable|refundable
  - <be> ~ within (<word>) rights
  - (there) <be> ~ a|an|the right|option to (<verb>)

option:
  - shall? ~ <be> ~ <optional>
  - (<joint>) ~ <optional> (<closing>)
  - remains|remain ~ <optional>
  - <be> ~ left? at|to (<word> <word>? <word>? <word>?) discretion
  - <be> ~ up to (you|the|each <agent>|<stop>|whether|to)

exemption:
  - shall? ~ <be> ~ exempt|exempted|excused|waived|unnecessary|non-mandatory
  - (<joint>) ~ exempt|unnecessary (<closing>)
  - <be> ~ relieved|released of|from (<word> <word>? duty|obligation|requirement)
  - exempts

possibility:
  - might
  - could
  - <be> ~ possible|impossible (to|that|for|<stop>)
  - (there) <be> ~ a|the possibility|chance|risk (that|of)
  - <be> ~ liable|apt to (<mishap>)

ambiguous:
  - may
  - can

command:
  - do not (<word>!<pronoun>|you|we|i|hesitate|worry|forget)
  - 'please? do not ever? (:)'  # above a list
  - 'never (:)'
  - never|always (<verb>!*ing|mind|<preposition>)
  - please? <order> (<word>!of|<finite>|and|or)
  - please? <order_or_noun> (<determiner>|it|them|up|off|out|down!that)
  - please? <order> (, <order>|<order_or_noun> ,? and|or <word>)
  - please? <order> (and|or <order>|<order_or_noun>)
  # Not every such verb: "Change in pressure causes leaks."
  - please? store|check|clean|report|mount|park|sign|drain|flush (for|in|at|to|with|under|away|only ... .|,)
  - please? store|shake (below|above|between|upright|refrigerated|frozen|well|gently|vigorously)
  - make sure|certain
  - be sure|careful|certain (to|that|not)
  - remember (to)

takes_clause:
  - make|be sure|certain
  - ensure|verify|confirm|check (<determiner>|you|it|there)
  - (<edge> do?) not|never|always (... than)

points_ahead:
  - following|follows|below

# Phrases that contain a modal word but have no force.
none:
  # The month of May, names, and the noun "can".
  - (<word>|,|.|—) may!<lower>|<capitals>
  - (in|of|since|until|till|during|by|from|last|next|early|late|before|after) may (<stop>|and|or|the|each|every)
  - (<number>) may (<end>)
  - may (<number>|<tensed>|<month>|day)
  - may (and|or|to|through <month>)
  - (<month> ,|and|or|to) may
  - (<edge>) may (<capital>|*ed|<third_person>!need|proceed|exceed|<capitals>)
  - (a|the|per|empty|oil|fuel|jerry|tin|spray|aerosol|watering|trash|garbage|metal|safety) can (<stop>|of|<tensed>|<preposition>|and|or|that|which|lid|<third_person>)
  - (the|per|every|jerry) can
  - (a!<capitals>) can
  - (<edge> a) can
  - can (of|<tensed>|opener|openers|bus)
  - (<determiner> <word>? <word>?) can|must|might (<third_person>|of)
  - (of) must|might (<stop>|<participle>|<third_person>|of|and)
  - (the|its|their|grape) must|might
  - must (<tensed>)
  - must (have been)
  # A condition, or a courtesy.
  - (<opening>|and|but|that) should (<determiner>|<pronoun>|you|we|i|there|anyone|anything|someone|one)
  - (<edge>) should!<lower>|<capitals> (<word>!be|not|have|only|always|never)
  - (!<occasion>|nor|neither|never|nowhere) should (<pronoun>|you|there|the|a|an|any|anyone|anything)
  - as (the case) may (be)
  - (as ~) may|might|can (be? ~ <needed>|appropriate|agreed|specified|directed|prescribed|applicable|seen|requested|determined)
  - (as <word> <word>? <word>?) may (~ require|direct|specify|determine|deem|agree|see|think|prescribe|request)
  - (as <word> <word>? <word>?) requires|require|permits|permit|allows|allow|recommends (<stop>)
  - (i ~) can|could (~ help|find|answer|say|tell|see|provide|confirm|determine|assist|give|explain)
  - (it) should|must (be noted|remembered|emphasised|emphasized|mentioned|said ,? however? ,? that)
  - shall!<capitals> (mean)
  - (i|we) shall (see|now|call|discuss|return)
  # A modal inside a comparison. After "loads heavier than 25 kg", the modal has its force.
  - (<word>!other than i|you|we|he|she|it|they ~) can|may|could|should|need|needs
  - (than <word> <word>? ~) can|may|could|should|need|needs (be? <end>)
  - (than the|its|their|your <word> ~) can|could (~ <word> <end>)
  - (<tensed>|<modal> ... than <word>!<number> <word>? ~) can|could
  - (as <word>!well as i|you|we|he|she|it|they? ~) can|may
  - (as <word>!well as the|its|their|your <word> ~) can|may
  # Modals that are mentioned, and not used.
  - (word|words|term|terms|verb|verbs|keyword|keywords|modal|auxiliary|between) <modal> (not? <stop>|<tensed>|and|or|in|<third_person>)
  - (word|verb|keyword) <modal>
  - <modal> (not? <defines>|statement|statements|clause|clauses|requirement|requirements|rule|rules|versus|vs)
  - (<modal> ,|and|or|/|versus|vs) <modal> (<stop>|/|and|or|<tensed>)
  - <modal> (,|/ <modal>)
  - (word|words|term|terms|verb|verbs|between|of) <modal> (and|or <modal>)
  - (<modal> , <modal> ,? and|or) <modal>
  - (words|terms|verbs|between <modal> and|or) <modal>
  # Phrases that are worded like a rule but are none.
  - (as|than ~ <be>? ~) <needed>|<advised>|<allowed>
  - (<purpose> ...) is|are (~ to)
  - (what|all ...) is (~ to <verb>!be)
  - (that|which) is (to say)
  - is|are (~ to blame|come|follow <stop>)
  - has|have (~ to do with)
  - (<determiner>!that|this|these|those|each|all|both|any|either|neither|no|some) need|needs (to|of|for)
  - (the|a|their|its|his|her|your|our|special) need|needs
  - (be) advised (that)
  - <be> ~ bound (to <mishap>|be|happen)
  - <be> ~ free (to air)
  - (<mishap_noun>) <be> ~ allowed to
  - (time|minutes|hours|days|tolerance ..) <be> ~ allowed (for)
  - has|have (to date|hand)
  - <be> ~ free (to <third_person>|all|everyone)
  - require|requires (little|less|more|much|fewer|minimal)
  - need not (be limited to)
  - (use|meaning|sense|definition|instead of) <modal> (<preposition>|<stop>|and|or|<tensed>)
  - might (<tensed>)
  - will (~ take <determiner>? <number>|one|two|three|about|several|some|up|longer|time|place|effect|hours|days|weeks)
  - will (~ take a|an <word>? minute|hour|day|week|month|year|while|time)
  - (<determiner>|living|free|good|at|of) will (<stop>|<tensed>|<preposition>|and|or)
  - will (<tensed>)

definition:
  - (<quote>|<modal> ~) <defines>
  - (<quote>) mean|denote|indicate|signify
  - (<modal> not? <quote>? is|are) used (to|for|when|where)
  - (<modal> not? <quote>? —|<colon>) this (word|phrase)
  - (key? words <quote> <modal> <quote>) ,

not_negation:
  - not (only|just|merely|simply|least|limited|withstanding|exceeding|including|counting)
  - not|no (later|earlier|sooner|less|fewer|lower|smaller|shorter than)
  - (<word>) not|no (more|greater|longer|higher|larger|further|farther|wider|closer|deeper than)
  - (whether or) not
  - (or|if) not (<stop>)
  - no (matter|doubt|.|<number>|,|—|<colon>)
  - (<edge>) no (it|you|they|there|the|this|that|we|i|he|she|a|an|<finite>)
  - (<edge>) not (all|every|everyone)
  - (<determiner> <quote>) no|not
  - (need) not (be limited to)

negative_opening:
  - (under|in|at|on|by|for) no (<occasion>)
  - (<edge>) not (more|one|a|even|until)
  - (<edge>) not (under|in|at|on|by|for any <occasion>)
  - (<edge>) nowhere|never

negative_object:
  - (<modal> ~ be? <verb>) no|nothing|neither|none|nobody
  - (<modal> ~ <verb>!be|ensure|verify|check|confirm|assume|report|state|show|certify) no|nothing|nobody
  - (under|in|at|on|by|for) no (<occasion>)

refraining:
  - avoid|avoided|avoiding
  - refrain|abstain|refraining (from)

restriction:
  - only|solely|exclusively

# Words that open a dependent clause.
condition:
  - if|when|whenever|whether|wherever|while|whilst
  - where (<word>)
  - whether or not
  - even|only if|when|where|after|while
  - once (<determiner>|<pronoun>|you|*ed!a|an|every|each)
  - provided|providing (that|<determiner>|<pronoun>|you|there)
  - provided|providing that
  - as|so long as
  - as soon|far as
  - on the? condition that
  - in case|cases (<word>)
  - in the event|case (of|that)
  - to the extent
  - (<opening>) subject to
  - (<opening>|and|but) should (<determiner>|<pronoun>|you|we|there|anyone|anything|someone)
  - (<edge>) should!<lower>|<capitals> (<word>!be|not|have|only|always|never)
  - (!<occasion>|nor|neither|never|nowhere) should (<pronoun>|you|there|the|a|an|any|anyone|anything)

time:
  - before|after|until|during
  - prior to

exception:
  - unless|except|excepting|excluding
  - except|save where|when|if|that|for|as
  - other than
  - apart|aside from
  - with the exception of

takes_noun:
  - except|excepting|excluding (<word>!where|when|if|that|as|while|those|what)
  - other than (<word>!where|when|if|that|as|while|those|what)
  - apart|aside from
  - with the exception of

purpose:
  - so that|as
  - so (<pronoun>|you can|could|may)
  - in order to|that
  - such that
  - (way|manner|ensure|ensures|ensuring|sure|verify|check|confirm|demonstrate|so) that
  - how|what|why

subordinate:
  - because|although|though|whereas
  - even though
  - (<opening>) since|as (<determiner>|<pronoun>|you|there|<word> <word>? <word>? <finite>)
  - (<says>|<needed>|<advised>|essential|imperative|vital|important|possible|requirement|practice|is) that

relative:
  - who|whom|whose|which|whoever|whichever|whatever
  - (<word>!<preposition>|<coordinator>|but|<finite>) that
  - <preposition> which|whom|whose

not_subordinate:
  - (<preposition>|<edge>) that
  - that (is ,)
  - (<be> ~) subject to
  - (<be> ~) provided
  - (<opening>) while|whilst (.. <finite> ~ <needed>|<advised>|<allowed>|<forbidden>|<optional>|<discouraged>)
  - (<opening>) while|whilst (.. <modal>)
  - (<opening>) while|whilst (.. do|does not have|need)

exception_sentence:
  - (<edge>) however|nevertheless|exceptionally|alternatively|but (... if|when|where|unless|exempt|except|need|may)
  - (<edge>) exception|exceptions|exemption|exemptions
  - (<edge> as|by|the|an <word>? <word>?) exception
  - (<edge> this|these|that|the|paragraph|clause|section|subsection|it ... do|does|shall|will) not (apply)
  - (<edge> this|these|that ... be|is|are) waived
  - (<edge> ... is|are ~) exempt|exempted|excepted
  - (<edge>) except|unless (.. <end> <edge>)

# The tests for "may" and "can", in the order in which they are tried.
permits_surely:
  - if (<pronoun>|you so? wish|wishes|prefer|prefers|choose|chooses|want|wants|like)
  - (at <word> own|sole|absolute?) discretion
  - may (not fall|drop|rise|go below|above|short|outside|beyond)

happens_surely:
  - may|can (~ <mishap>)
  - may|can (<adverb>? be|become|get <adverb>? <mishap_done>)
  - may|can (~ be|become ~ <needed>|able|unable|subject|liable|affected|aware|expected)
  - may|can (~ time out)
  - may|can (~ have ~ been|*ed|to|gone|become|taken|left|lost|broken|fallen)
  - may|can (~ well|sometimes|occasionally|often|easily|quickly|rapidly|seriously|potentially|possibly|inadvertently|accidentally|unintentionally|unexpectedly|suddenly|severely|significantly|adversely|permanently|greatly)
  - may (or may not)
  - (may or) may (not)
  - (there) may|can
  - (<word>!<agent>) may|can (~ take up|several|some|longer|time|hours|days|weeks|months|years|minutes)
  - may|can (~ find it|that|this|themselves|yourself)
  - may|can (~ lead to)
  - may|can (~ find|make|leave|render .. <state>)
  - may|can (~ be|become|get|go|turn|appear ~ <state>)
  - may|can (~ be ~ <participle> by|through <determiner>? <word>? <mishap_noun>)
  - may|can (~ not always|necessarily|yet)

permits:
  - discretion|permission|consent|approval|approved|authorised|authorized|agreement|option|optionally|instead|alternatively|wish|wishes|prefer|request|waived|omitted
  - may|can (... provided|providing)
  - (<agent>) may (be a|an <word>? <agent>!<mishap_noun>)
  - (shall|must|should .. ,? but) may|can
  - may|can (.. without prior|written|giving|charge|penalty|further|additional|notice)
  - may|can (.. for up to)
  - may|can (... subject to)
  - may|can (... as|so long as)
  - (<agent> as <word> as ..) may

happens:
  - may|can (~ be ~ <word>!<participle>|of|up|in|on|at|either|no|<number>|accompanied|present|absent|away|oral|written|verbal|electronic|<comparative>)
  - can (~ be ~ <perceived>)
  - can (~ <ability>)
  - may (not hear|see|feel|have|remember|receive|want|like|agree|get|suit|fit|last|match|reflect|apply|exist|matter)
  - may (not work|start|run|function|respond|operate <end>|for|properly|correctly|as|well|reliably)
  - (<mishap_noun>|<faulty> <word>? <word>? ~) may|can (~ <word>!be|<adverb>|<negation>|<deed>)
  - may|can (~ have|get|make|show|sustain|run|create|produce|pick up? <determiner>? <word>? <mishap_noun>)
  - may|can (~ catch|get <word>!<determiner>)
  - may|can (.. in cold|hot|wet|humid|rare|extreme|severe|bad|high|strong|heavy weather|conditions|cases|winds|rain|seas)
  - (because|since|as|otherwise ..) may|can (~ <word>!be)
  - may|can (.. , so|therefore|hence)
  - may|can (~ be <comparative> than expected|usual|normal|predicted)
  - may (<adverb>? be <comparative>)
  - (<mishap_noun> ~) may|can (~ enter|leave|escape|transfer)

acts:
  - may|can (~ be ~ <participle>|of|up|in|on|at|either|no|<number>|absent|away|oral|verbal|electronic)
  - (<artefact> ~) may (~ contain|be)
  - may (~ <deed>|<latitude>)
  - can (~ <deed>)
  - may|can (<stop>|<bracket>)
  - (<artefact> ~) may
  - may (not be <comparative> than)
  - (<edge> <determiner>? <word>? <artefact> <preposition> ..) may

points_back:
  - (<edge>) these|examples|they|this (<word>? <word>? include|includes|are <colon>)
  - for example|instance (<colon>)

question:
  - (<tells>) when|whether|if|where|how|what|which|who
  - (clear|unclear|on|about|of|to) whether
  - (<edge>) whether (<word>!to|or)

words:
  stop: >-
    a an the this that these those it its itself they them their themselves he she him his her we us
    our you your yourself i me my of to in on at by for from with as into onto upon and or but if
    when whenever where wherever whether than then so be been being is are was were am do does did
    done has have had having will would what which who whom whose how why there here any each every
    all some such also too very just yes no not about because although though however therefore
    thus either both other own please still even indeed actually really
  # Like the words of every class, these help to recognise the language.
  common: >-
    before after during under over between without within until unless against through up down out
    off one two three more less most only use used work keep new must need day days hours year
  force: >-
    require requires required requirement requirements recommend recommends recommended
    recommendation recommendations permitted permissible allow allows allowed prohibited prohibits
    forbidden forbids banned mandatory compulsory obligatory optional need needs needed obliged
    obligated obligation advise advised advisable inadvisable necessary unnecessary encouraged
    discouraged entitled exempt supposed
  abbreviation: >-
    e.g i.e eg ie cf viz vs fig figs sec secs sect para paras art ch cl app approx appx ca incl excl
    mr mrs ms dr prof st ref refs rev vol pp eq eqn dept resp pt nos
  final_abbreviation: >-
    etc no min max inc ltd co corp al a.m p.m ft in lb lbs oz hr hrs temp std spec pub doc reg ed seq jan feb mar
    apr jun jul aug sep sept oct nov dec u.s u.k
  month: january february march april may june july august september october november december
  third_person: "*s -*ss -*us -*ways -*times -*wards -as -its -this -his -perhaps -towards -besides"
  modifier: "*ed *ing"
  person: i you we
  empty_subject: it
  negation: not never no neither nor nowhere
  negative_subject: >-
    no none neither nobody nothing no-one nowhere
  adverb: >-
    also always still then therefore thus hence however nevertheless now only just merely simply
    longer even already again first both all each either very most quite rather often sometimes
    otherwise instead ever indeed too well perhaps likewise further thereafter hereby yet please
    *ally *ely *tly *sly *gly *hly *rly *dly *bly *lly *ily *nly *kly *mly
  modal: shall must should may can might could ought
  that: that
  weak_modal: may can might could
  # Modals that set a rule even in a relative clause.
  binding: shall must should
  auxiliary: >-
    is are am was were has have does do will would need needs
  finite: shall must should may can might could is are was were has have does do will would had
  filler: be been to
  coordinator: and or so nor
  contrast: but
  preposition: >-
    of in on at by for from with without under over during after before within between into onto
    through near above below across against among around behind beside beyond inside outside per
    upon via up
  determiner: the a an this that these those each every all any both your their its his her our my some either no
  pronoun: it they he she this these
  infinitive_marker: to
  be: is are am be been
  joint: >-
    , ; : — . but and though although yet or <edge> |
  closing: >-
    , ; : — . ! ) but and or though although rather for by in on if when unless to because only at
    as under during after before outside inside | <edge>
  opening: ", ; : — ( <edge>"
  # Words that may follow an infinitive "to".
  verb: >-
    * -the -an -this -that -these -those -each -every -all -any -both -your -their -its -his -her
    -our -my -some -it -them -him -us -me -you -which -whom -one -two -three -*ing -*tion -*tions
    -*ments -*ers -and -or bring ring string sling swing mention position function question
  noun_in_ing: something nothing anything everything including during according
  # Verbs that cannot follow a modal.
  tensed: is are was were has had does will would shall must should
  defines: >-
    means denotes indicates signifies expresses identifies implies marks
  says: >-
    says say said states state stated specifies requires require recommends recommend suggests
    suggest advises advise means note notes aware remember mandates stipulates indicates provides
    shows explains confirms agrees
  needed: required mandatory compulsory obligatory necessary needed mandated
  forbidden: prohibited forbidden banned barred disallowed illegal unlawful outlawed impermissible unacceptable off-limits proscribed contraindicated contra-indicated
  advised: recommended advised advisable encouraged suggested preferable preferred desirable advisory
  discouraged: discouraged inadvisable unadvisable unwise ill-advised undesirable deprecated
  allowed: permitted allowed permissible allowable acceptable
  optional: optional voluntary discretionary
  binding_kind: legal statutory strict firm hard absolute mandatory binding contractual general formal specific explicit such continuing
  advice: recommendation advice suggestion
  advice_kind: strong general mere firm
  adviser: >-
    i we manufacturer manufacturers guidance guideline guidelines standard policy procedure manual
    document passage text rule code doctors experts authority regulator company supplier
  rule: >-
    rule rules regulation regulations law act policy policies standard standards code procedure
    procedures lease contract agreement licence license clause section paragraph specification spec
    guidance guideline guidelines manual handbook document passage text provision permit company
    employer school hospital council authority airline bank management landlord university directive
    statute bylaws terms warranty
  purpose: >-
    purpose purposes aim aims goal goals objective objectives intent intention idea point role job
    task function approach way option alternative step solution method effect result key trick
    answer reason challenge priority mission strategy thing possibility technique tendency practice
    remedy use choice focus tip convention ambition
  participle: >-
    done made taken given kept left sent set put cut held worn shown drawn driven written chosen
    built sold paid read run brought bought thrown withdrawn undertaken overridden split shut met
    laid hung lit led fed spent lent dealt told taught eaten drunk flown grown frozen refrozen
    hidden begun borne bent bound ground wound sought sublet let reset rewritten overwritten redone
    swept spun ridden sewn blown seen found understood known withheld repaid spread cast broadcast
    input *ed *sold *built *written *taken *drawn *held *made *paid *sent *set *worn *run *done *lit
    *laid *shown *given *cut *spent *told
  order: >-
    ensure wear remove keep notify inform verify inspect disconnect isolate tighten replace submit
    wash rinse apply install obtain provide follow carry bring attach insert evacuate discard dispose
    disinfect sanitise sanitize calibrate confirm examine operate protect retain send tell wait
    unplug withdraw wipe leave put take make connect maintain reduce select enter add allow stay
    implement restrict develop observe destroy shred incinerate establish identify define prepare
    assign encrypt disable enable configure deploy revoke delete eliminate minimise minimize perform
    evaluate assess analyse analyze investigate consult communicate educate appoint authorise
    authorize classify determine describe specify retrieve attend obey comply fasten loosen
    adjust align assemble detach engage disengage extinguish lubricate ventilate refrigerate
    sterilise sterilize segregate supervise validate suspend renew administer discontinue swallow
    dilute reconstitute inject withhold disclose reconcile retract descend
  order_or_noun: >-
    use check test report record store clean close open stop start turn switch shut lock label mark
    call contact press place set hold secure sign log cover drain fill flush lift measure mount
    return review run change complete document empty fit give lower raise release repeat reset seal
    update weigh write park pull push read interview monitor control limit track train audit scan
    escort conduct display post file guard position repair alert shake dissolve
  # Verbs for things that happen to someone, and are never permitted.
  mishap: >-
    cause result occur happen arise develop fail burst crack leak explode ignite damage harm injure
    kill hurt impair interfere degrade deteriorate corrode rust overheat melt collapse rupture slip
    fall trip scald irritate trigger induce provoke pose become seem suffer experience feel lose
    forget struggle worsen weaken compromise contaminate corrupt accumulate differ fluctuate mean
    need involve encounter notice prove tend react emit harbour harbor attract distort endanger
    expose jam snap shatter swell shrink warp spoil stall persist linger mask mislead confuse
    overwhelm overflow escape evaporate condense invalidate incur face die faint drown choke
    suffocate poison infect malfunction misread misinterpret overlook underestimate overestimate
    recognise recognize realise realize understand know depend benefit disrupt hinder prevent
    obscure aggravate exacerbate look sound lack miss crash tip topple skid overturn capsize sink
    buckle sag clog flood leach seep smudge fade rot decay sting bite inhale swallow dehydrate
    stumble bleed blister flake rattle vibrate backfire flare erupt splash spatter overcook curdle
    spill sever crush pinch entangle deter discourage tempt misjudge misunderstand mistake hesitate
    panic resent wonder worry doubt suspect tire hallucinate creep lag freeze-up threaten undermine
    jeopardise jeopardize complicate stem strike collide hit disagree dislike object assume believe
    think regret
  mishap_done: >-
    damaged harmed injured killed hurt affected impaired contaminated exposed caused lost delayed
    compromised corrupted trapped crushed burned burnt infected triggered mistaken confused misled
    overlooked missed weakened degraded distorted attributed explained tempted caught struck
    misinterpreted misread misunderstood obscured fined prosecuted disciplined penalised penalized
    asked encountered expected associated linked related blocked clogged ejected electrocuted
    poisoned overloaded stolen intercepted exploited forged guessed spoofed broken startled
    frightened distracted surprised unaware overwhelmed bitten stung overcome scalded pinched
    entangled thrown ignited dislodged eroded corroded absorbed inhaled swallowed influenced
    aggravated worsened prompted
  mishap_noun: >-
    failure failures error errors fault faults leak leaks corrosion exposure damage fatigue
    vibration moisture heat dust fumes smoke ice frost symptoms attacker attackers adversary
    concrete paint glue mixture dough water rain snow wind fog sunlight cold humidity condensation
    steam gas gases vapour vapor vapours sparks spark fire fires flames flooding lightning static
    pressure noise stress rust mould mold bacteria virus viruses germs pests insects rodents rats
    mice disease diseases infection infections injury injuries burns death harm cracks crack debris
    dirt contamination acid solvent solvents medicine medicines medication drug drugs alcohol pain
    nausea headaches rash shock accidents accident problems trouble risk risks hazard hazards delays
    loss wear draughts radiation difficulty difficulties mistake mistakes residue residues hail sand
    salt grit tide tides waves gusts storm storms demand prices costs discomfort irritation swelling
    bleeding confusion fraud theft sun light oil grease chemicals
  perceived: >-
    found seen heard felt detected observed achieved reached obtained avoided prevented reduced
    minimised minimized identified recognised recognized distinguished determined derived estimated
    calculated inferred deduced expressed described summarised summarized traced predicted
    guaranteed undone recovered repaired cured transmitted spread ruled understood
  ability: >-
    see hear smell detect withstand reach hold carry lift survive tolerate resist handle last
    produce generate measure achieve guarantee predict tell swim speak expect
  # Verbs for deliberate actions.
  deed: >-
    use choose elect opt decide request apply ask bring enter leave park submit appeal cancel
    terminate withdraw refuse decline approve authorise authorize grant waive delegate appoint
    nominate sign borrow attend visit wear skip omit proceed resume substitute claim book order
    issue suspend revoke assign sublet smoke board sell buy purchase receive join vote play sit rent
    hire lease register enrol enroll pay renew amend adjourn dismiss consult invite admit exclude
    recall reserve collect photograph camp swim fish hunt drive practise prescribe dispense publish
    disclose reproduce copy distribute transfer
  # Verbs for duties of people and organisations. With these, "will" is a rule.
  duty: >-
    provide supply pay reimburse refund compensate notify inform report submit return review approve
    inspect audit assess investigate maintain keep retain record document issue conduct perform
    complete comply follow obey attend wear sign obtain ensure verify check train deliver arrange
    assign appoint respond tell take cover bill charge disclose share sell use enter leave operate
    accept tolerate permit allow grant retaliate discriminate muster escort supervise
    contact consult evaluate examine install replace repair clean test log file lock post prepare
  administered: >-
    paid compensated credited deducted charged billed invoiced booked provided supplied issued
    granted approved reviewed audited inspected investigated assessed documented recorded logged
    entered filed kept retained returned submitted reported notified informed signed trained
    escorted supervised disciplined dismissed penalised penalized accepted admitted considered
    forfeited withheld revoked conducted performed maintained worn disclosed shared given offered
    honoured honored awarded scheduled treated
  repaid: reimbursed refunded
  # Verbs for what a thing can be permitted to do.
  latitude: >-
    include consist comprise deviate take continue begin start commence operate travel work have
    serve act replace send return store cache ignore reject accept retry provide specify define
    support implement offer omit share combine extend cover refer wait fine depart land cross
    discard add set treat generate respond reuse rely count keep make do perform conduct charge
    impose prescribe direct inspect hold pay moor anchor berth idle sail fly load unload overtake
    proceed display bear list span lie exceed receive join graze establish determine contact designate adopt
  artefact: >-
    document documents report reports plan plans request requests response responses message
    messages field fields object objects property properties list lists file files form forms notice
    name names string header headers record records array value element package packet label section
    entry certificate contract agreement submission schedule schedules comment comments logo title
    titles heading headings table tables appeal appeals bid bids tender tenders proposal proposals
    essay essays thesis policy policies permit licence license order orders sign signs drawing
    drawings line lines identifier identifiers parameter parameters url uri query queries invoice
    invoices programme program course session sessions meeting meetings hearing work works operation
    operations activity activities welding construction testing production repair repairs training
    lesson lessons shift shifts term terms grant grants payment payments fee fees loan loans leave
    installation installations cable cables dog dogs animal animals livestock token tokens labels
  # People and bodies that can be given permission.
  agent: >-
    i you we he she they one anyone anybody everyone someone nobody no-one who staff personnel crew
    people person persons party parties man men woman women child children adult adults parent
    parents pupil pupils student students patient patients resident residents client clients guest
    guests nurse nurses midwife midwives pilot pilots captain chief head team teams company
    companies firm firms authority authorities agency agencies board committee council court
    minister department management bank banks school schools hospital organisation organisations
    organization organizations employer club clubs tribunal landlord landlords guard guards
    candidate candidates agent agents official officials principal judge referee coach coaches
    athlete athletes chef chefs cook cooks surgeon surgeons mechanic mechanics apprentice
    apprentices family families public police individual individuals relative relatives
    representative representatives delegate delegates secretary chair deputy coxswain foreman crews
    witness witnesses host hosts clerk clerks analyst analysts architect architects steward stewards
    warden wardens vet vets carer proxy proxies cache caches implementation implementations
    application applications service services institution institutions government state states
    commission laboratory lab professional professionals vehicle vehicles truck trucks lorry lorries
    boat boats vessel vessels ship ships aircraft bus buses taxi taxis car cars business businesses
    charity charities union unions employee councils university library museum shop shops minor
    minors spouse spouses side sides couple couples household households group groups applicant
    attorney attorneys trainee faculty jury owner user inmate inmates substitute substitutes
    advocate advocates associate associates graduate graduates undergraduate undergraduates
    respondent respondents recipient recipients correspondent president superintendent sheriff
    bailiff plaintiff umpire umpires jockey jockeys medic medics paramedic paramedics nun priest
    vicar mayor dean chancellor counsel notary notaries trustee beneficiary beneficiaries heir heirs
    alumni cadet cadets recruit recruits mate mates bosun temp temps intern interns aide aides maid
    nanny baby babies infant youth youths juvenile juveniles junior juniors teen teens senior
    citizen citizens national nationals patron patrons colleague colleagues peer friend friends kin
    boss executive executives operative operatives detective marshal marshals lookout ministry
    office parliament senate assembly bench trust fund funds church college colleges academy clinic
    clinics pharmacy pharmacies airline airlines railway utility utilities entity entities venue
    venues hotel hotels restaurant restaurants farm farms site facility facilities squad branch
    branches subsidiary affiliate affiliates municipality county city member *er *ers *or *ors *ant
    *ants *ist *ists *ee *ees *ian *ians *man *men -water -weather -power -error -errors -matter
    -layer -layers -number -numbers -paper -rubber -fiber -filter -filters -boiler -boilers
    -container -containers -cylinder -cylinders -ladder -ladders -motor -motors -sensor -sensors
    -door -doors -floor -floors -vapor -color -odor -factor -factors -behavior -plant -plants
    -coolant -lubricant -sealant -disinfectant -contaminant -contaminants -pollutant -pollutants
    -mist -powder -timber -copper -heater -heaters -breaker -breakers -charger -chargers -freezer
    -freezers -fever -cancer -disorder -order -winter -summer -river -laser -lasers -transformer
    -transformers -compressor -generator -generators -reactor -conductor -capacitor -capacitors
    -connector -connectors -coffee -tree -trees -fee -fees -degree -specimen -specimens -butter
    -litter -fertiliser -fertilizer -another -cleaner -buffer -mirror -mirrors -radiator -radiators
    -meter -meters -trailer -trailers -answer -answers -implant -implants -browser -browsers
    -computer -computers -printer -printers -thunder -danger -diameter -thermometer -polymer -solder
    -primer -plaster -mortar -cooler -burner -tower -chamber -manner -slower -older -longer
  occasion: >-
    circumstance circumstances case event time point stage account condition conditions means way
    reason occasion instance situation
  state: >-
    hard difficult easy easier harder slippery dangerous hazardous harmful toxic fatal unsafe
    unstable unreliable sleepy drowsy dizzy ill sick brittle useful helpful useless confusing
    uncomfortable invalid void worse inaccurate unusable inoperable live hot loose flat stale rancid
    vulnerable tired frightened startled distracted confused unaware wrong
  faulty: >-
    poor faulty defective excessive excess loose incorrect improper inadequate insufficient
    prolonged repeated sudden blocked worn older outdated untreated undetected stray residual
    trapped rough extreme tired elderly inexperienced untrained unwary careless distracted some many
    dirty wet damp cracked flat swollen
  lettered: >-
    annex appendix class type part group zone category grade level schedule table figure section
    subpart form vitamin exhibit option plan
  provision: >-
    requirement requirements rule rules restriction restrictions prohibition ban limit limits
    obligation duty provision provisions clause paragraph section subsection part standard
    regulation regulations this obligations duties prohibitions clauses paragraphs subparagraph
    sections subsections article articles chapter annex directive
  tells: >-
    explain explains describe describes show shows know knows ask asks decide decides determine
    determines say says tell tells specify specifies indicate indicates about wonder discuss
    discusses clarifies clarify
  comparative: >-
    more less greater longer shorter higher lower larger smaller wider narrower closer deeper
    heavier older fewer later earlier
  verb_or_noun: >-
    need needs will
