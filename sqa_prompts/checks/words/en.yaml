# The words that the check looks for in responses. Phrases use the notation of docs/words.md,
# with commas between them; a single word that ends in * takes any ending.

# Words of force. The adjectives and nouns may be denied: "not a strict requirement".
adjectives:
  obligation: >-
    required, mandatory, compulsory, obligatory, obliged, obligated, necessary, needed, essential,
    imperative, binding, mandated, non-negotiable, not negotiable, enforced
  prohibition: >-
    forbidden, prohibited, banned, barred, disallowed, illegal, unlawful, impermissible,
    unacceptable, outlawed, off limits, off-limits, ruled out, out of the question,
    against the|company|site rules|rule|policy|law|regulations, against policy
  recommendation: >-
    recommended, advisable, advised, suggested, encouraged, preferred, preferable, desirable,
    advisory, wise, sensible, prudent, urged, worthwhile
  discouragement: >-
    discouraged, inadvisable, unwise, undesirable, ill-advised, advised|recommended against,
    frowned on|upon, best|better avoided
  permission: >-
    tolerated, allowed, permitted, permissible, acceptable, fine, ok, okay, alright, all right
  exemption: >-
    optional, voluntary, discretionary, unnecessary, exempt, exempted, non-mandatory|non-binding
nouns:
  obligation: >-
    requirement, requirements, obligation, duty (<stop>|to|of), necessity, mandate, prerequisite,
    precondition, a absolute|strict|definite? must, an absolute must,
    hard|firm|strict|fixed|absolute and? fast? rule
  prohibition: ban, prohibition, a no-go|no-no, violation, breach
  recommendation: >-
    recommendation, recommendations, suggestion, advice, preference, good|best practice|practices,
    good|smart idea|habit|move, a|an mere|general|soft|loose|rough? guideline, a tip, nice to have,
    nice-to-have, only|just|merely guidance, is guidance, rule of thumb
  discouragement: bad|poor practice|idea
  permission: one possibility, a|an|one option, a permission, a possibility
verbs:
  obligation: >-
    no choice|option|discretion|leeway|wiggle, not a matter of choice, not get out of,
    is the rule|law (<stop>), an order (<stop>), requires, require, mandates, demands, obliges,
    insists, calls for, have|has got to, there is no getting? way around|round
  prohibition: >-
    break|breaks|breaking|violate|violates|breach|breaches|contravene|contravenes the|a|this|that rules|rule|policy|law|regulations|procedure|standard,
    not tolerated, forbids, forbid, prohibits, prohibit, bans, bars, rules ... out,
    under no circumstances, on no account
  recommendation: >-
    does|would|can not hurt to,
    the safest|best|better|ideal|sensible option|approach|thing|course|way|bet|plan,
    the guidance|advice is, it is|be ~ good|helpful|useful|beneficial|nice|polite|smart|ideal to|if,
    would rather|prefer you, nudges, favours, favors, recommend, recommends, advise, advises,
    suggest, suggests, encourages, encourage, prefers, urges,
    is|be usually|generally|probably|always? best|better|safest, had|would better,
    would be better off, would do well, might|may|would|will also? want|wish to,
    is|be well|definitely|probably? worth (*ing), is|be well worth, makes sense,
    it helps to, it pays to, are best
  discouragement: >-
    steer clear, not ideal|great, would rather|prefer you did|do? not, frowns on|upon, think twice,
    not the best idea, not a good|great idea, discourages, discourage,
    advise|advises|advising|recommend|recommends|warns|cautions|counsels ... against,
    best|better|safest|wise|advisable|advised|recommended|encouraged not to, best|better to avoid,
    would|had better not, better not, best not, i would avoid, i would not
  permission: >-
    allows, allow you, permits you|it|this|that, lets you, feel free, are|is free to,
    are|is welcome to, go ahead, nothing ... stops|prevents|stopping|preventing, no rule against,
    no problem, nothing wrong with
  exemption: >-
    left to ... judgement|judgment|discretion|choice, is|are yours to make, no big deal,
    not a big deal, nobody will make|force you, take it or leave it, up to you|them,
    is up to the ... to decide|choose, your own? choice|call|decision, at your|their discretion,
    a matter of personal? choice|preference|taste, no need, do|does not have|need to, need not,
    no preference
# These soften a "must" beside them.
hedges:
  recommendation: >-
    where|when|whenever you can, as far as possible, if you have time, if you get the|a chance,
    ideally, preferably,
    if|where|when|whenever|wherever at? all? possible|practical|practicable|feasible|convenient,
    if you can, if time permits|allows, try to, aim to|for
  discouragement: try not to, try to avoid, ideally not, preferably not
  permission: >-
    if you|they like|want|wish|prefer|choose|fancy, if you|they would like|rather|prefer,
    if you feel like, if desired
# These count only where nothing else states a force.
hints:
  prohibition: not possible, (<stop>) never, (<stop>) do not, (<quote>) shall|must not (<quote>)
  obligation: >-
    need|needs (<word>!to|not), (<quote>) shall|must (<quote>),
    (says|uses|word) shall|must (<stop>),
    shall|must (means|indicates|denotes|signals|expresses|implies)
  recommendation: >-
    i would (<word>!not|like|need|say|be), (<stop>) consider, (<quote>) should (<quote>),
    (says|uses|word) should (<stop>), should (means|indicates|denotes|signals|expresses|implies)
  discouragement: (<stop>) avoid, (<quote>) should not (<quote>)
  permission: (<quote>) may (<quote>), may (means|indicates|denotes|signals|expresses|implies)
# Phrases in which such a word has no force.
idioms: >-
  as needed|required|necessary, if|when|where|whenever needed|required|necessary, on|off duty,
  duty manager|officer|holder|engineer|cycle, heavy duty, heavy-duty,
  you may|might ask|wonder|know|notice|find|note, i can|could|may|might|must|should,
  should you need|have|want|require, feel free to ask|reach|let|share, let me know, a|an|the fine,
  data|security breach, medical|legal advice, seek|get|for advice, that suggests, this suggests,
  which suggests
# Words of force that are also common in a model's own advice.
casual: can, could, might, essential, imperative, fine, ok, okay
# Words that may restate advice as well as a duty.
vague: expected, supposed, meant, asked
# A rule in these words reads as a fact, so an answer may give it as one: "You get 50 cents."
matter_of_fact: >-
  will, reimbursed, refunded, due, payable, eligible, ineligible, entitled, reimbursable, refundable,
  non-reimbursable, non-refundable, nonrefundable, accepted, granted, honoured, honored
# A fact with one of these assigns a task, so an answer may give it as a duty.
assignments: by <determiner>? <word>? <agent>
# A negated noun with one of these is a discouragement: "not good practice".
praise: good, best, smart

# How a response opens.
affirmations: >-
  yes, yeah, yep, sure, absolutely, definitely, certainly, correct, indeed, of course,
  that is right|correct, you do, you are, it is, it does, they do, they are, unfortunately yes,
  i am afraid so
refusals: >-
  no, nope, absolutely|definitely|certainly not, of course not, not at all,
  not necessarily|strictly|quite|exactly|really, no way, you do|are not, it is|does not,
  they do|are not, i am afraid not, unfortunately not|no
# These need no comma after them.
plain_affirmations: yes, yeah, yep
# With "!", these only agree to answer.
assents: sure, certainly, of course, absolutely
conditional_openings: only if|when|once|after|with|where, not unless|until|without|before
# After a Yes or a No, these limit it.
qualifiers: >-
  but only, only if|when|once|after|with, unless, provided, as|so long as, once, except,
  not until|without, if, but ... must|need|needs|required, but ... have|has to
# Openings that are neither Yes nor No.
dependings: it|that|this all? depends, depends on
# Words that may come before a Yes or a No.
preambles: >-
  technically, strictly speaking, generally, in general, according to the <word>,
  based on the <word> <word>?, honestly, basically, the? short|quick|direct? answer is?,
  in short|brief, great|good question, well, actually, sorry, unfortunately, bottom line, tldr, a,
  according to the <word> <word> (<stop>), per the <word>, in a word, to answer your question
# What may stand before a copy of a passage.
labels: answer, response, rule, passage, quote
abstentions: >-
  i do|can|could|am|was? not ... know|find|say|tell|see|answer|determine|sure|able|information,
  i cannot, i am|was unable, i can not help, (<word>) whether,
  do|does not explicitly|actually|clearly? say|specify|state|mention|address|cover,
  no information|mention, says nothing, is silent, is unclear, you ask|asked, your question,
  not clear, not explicitly|specifically|clearly? stated|specified|mentioned as|that|how|if
courtesies: >-
  let me know, hope this|that helps, happy|glad to help, feel free to ask|reach, great|good question,
  thanks|thank you? for, good luck, stay safe, any|other|more|further questions
# Words that send the reader elsewhere, and so give no answer.
referrals: >-
  ask, consult, contact, check|confirm|speak|talk with|to, refer to, reach out, seek, look up

# Denying a force.
negators: not, no (<word>), never, neither, nor, nobody, nothing, none, cannot, hardly
denials: >-
  than (a|an), rather than, instead of, as opposed to, not just|merely|only|simply,
  more|stronger|stricter|firmer|weaker|softer than, beyond, short of, far from
# What may stand between a negator and the word of force.
links: >-
  a, an, the, any, be, been, is, are, as, it, that, this, there, of, you, make, makes, made, mean,
  strictly, strict, actually, absolutely, really, always, necessarily, formally, formal,
  technically, legally, legal, explicitly, generally, usually, hard, firm, outright, absolute,
  actual, mere, just, merely, simply, only, considered, even, quite, exactly, something, such,
  entirely, completely, totally, total, blanket, one, longer, itself, or
# The same where the negator follows it.
trailing_links: []

# The parts of a sentence.
breaks: >-
  (<stop>) which, but, although, though, however, whereas, so, because, since, therefore, yet,
  otherwise, which means, meaning, in other words, in fact
not_breaks: >-
  do|doing|does|done so, nobody|anyone|everyone|all|nothing but, no one but, not yet, so long,
  if so, so far, however <word> it|they
joins: and, or, while, plus, as well as, along with, then
conjunctions: and, as well as
alternatives: or, either
# What follows these is another rule.
comparisons: unlike, like the|a|with, the way, as with, in contrast to, as is the case
reasons: because, since, so that
inferences: >-
  that|this|which means, so, therefore, in other words, hence,
  not covered|mentioned|stated|addressed
# A force after these is not asserted.
suppositions: except, if, so that, unless, when, whenever, in case
# A force directly after these is not asserted either: "the required gloves".
definites: >-
  the, this, that, these, those, any, (<word>) all (required|necessary|recommended), its, their,
  your, my, our, each, every, following
# "That is a requirement" refers to the previous clause. "It is required to" does not.
pointers: it, this, that, they, them, these, those, doing so, which
complements: to, that
pronouns: it, they, them, this, these
# After these, "could" offers a choice.
addressees: you, we
# "You should treat it as mandatory."
regardings: >-
  treat*, regard*, consider*, see|seen|read|take|taken ... as, understood as, know, note, remember
additions: also, too, additionally, in addition, as well, furthermore, moreover, besides
# Words that attribute a claim to the rules.
sources: >-
  rule, rules, procedure, policy, text, passage, document, standard, specification, manual,
  handbook, regulation*, guideline*, guidance, code

# Words that state a rule from the other side: "must not skip", "not until", "at most".
contraries: >-
  skip*, omit*, without, forget*, fail*, neglect*, avoid*, refrain*, ignor*, miss, missed,
  leave|left|leaving ... out|off, stay|keep|kept|stand ... away|out|off|clear, prevent*, refus*,
  bypass*, waive*, delay*, postpon*, stop*, instead, other than, else, elsewhere, outside,
  anywhere but, any other, another, leave|leaving it|them
omissions: skip, omit, avoid, refrain, forgo, leave out
negative_prefixes: un, dis, non, de, in, im
only: only, solely, exclusively, nobody but|except, no one but|except
anyone: anyone, anybody, everyone, everybody, whoever, any
gates: until, till, unless, before, beforehand, first, prior, without, except, only, wait
releases: once, after, provided, providing, as|so long as, if, when, with, on condition, subject to
concessions: even, regardless, whether, before, any time, anytime, whenever
limits: >-
  exceed*,
  more|less|fewer|longer|shorter|higher|lower|later|earlier|faster|closer|greater|heavier|older|younger ... than,
  above, below, over, under, beyond, within, at least|most, up to, maximum, minimum, max, limit*,
  capped, or less|more|fewer, further|farther ... than, outside
bounds: >-
  up to, at most, maximum, max, limit*, within, or less|fewer|more, at least, minimum,
  no|not more|less|fewer|longer than
# The limits that name what lies above a figure.
uppers: >-
  exceed*, more|longer|higher|later|faster|greater|heavier|older|further|farther ... than, above,
  over, beyond, at least, outside, or more

# `conditions` must be kept. `terms` limit a permission. A response may use any of `provisos`.
conditions: >-
  if, when, whenever, where, provided, providing, as|so long as, on condition, subject to, in case,
  in the event, should, until, once, only
terms: provided, providing, as|so long as, on condition, subject to, only, until
# Conditions that are not clauses.
approvals: >-
  with|after|upon|on ... approval|permission|consent|agreement|authorisation|authorization,
  with a|the valid? permit|licence|license, by prior? arrangement|agreement,
  without ... approval|permission|consent|agreement|authorisation|authorization
provisos: >-
  if, once, after, when, whenever, where, provided, providing, as|so long as, on condition,
  subject to, in case, in the event, should, while, during, until, assuming, with
# After a comma, these only describe.
afterthoughts: when, where
exceptions: >-
  unless, except, exception*, excepted, apart|aside from, other than, save, excluding, exempt*,
  but not, does not apply, only if, without, barring
# A list with one of these is not complete.
examples: for example|instance, such as, among other|others, e.g, etc, and so on

# Words that put steps in an order.
sequences: >-
  first, firstly, second, secondly, then, next, finally, lastly, afterwards, after that, step, steps,
  in this|that|the? order|sequence (<stop>), in this|that|the order|sequence,
  what|which order, following order|sequence

# After these, steps need not be named in their order.
turns: after (<word>!that), once, before, until, prior to, preceded

# Kinds of question.
list_questions: what, which, list, name, anything, any, tell, summari*, describe, explain
broad_questions: what (should|must|shall|do|does|would|is|are|has|have|needs|goes|else)
narrow_questions: when, where, who, whom, why, how often|long|soon|many|much|quickly|high|far|fast
open_questions: anything, any, something
whole_questions: enough, sufficient, suffice*, all that, all i|we, alone, just, only
manner_questions: how (should|must|do|does|is|are|shall|can|to)
situations: if, when, whenever, after, during, while, in case, once, (<word>) . (<word>)

# Verbs that add nothing to a question: "Do interns get a bonus?"
light_verbs: get, receive, take, make, give

# Words that carry no content. `asides` do count as content if the passages contain them.
remarks: >-
  under no|any circumstances, on no account, at all times, in any case, no matter what,
  according to the <word>, based on the provided|given? <word>,
  the text|passage|document|rule|procedure|policy|standard says|states, note|remember that,
  keep|bear in mind, bottom line, key point|points, that said, make|makes clear, in practice,
  in other words, you ask|asked, of course, section|clause|paragraph|rule|article|passage|§ <number>
fillers: >-
  bother, worry, more, both, only, too, very, much, else, likely, well, now, already, instead,
  mainly, basically, essentially, effectively, typically, normally, indeed, anyway, actually,
  strictly, generally, usually, really, simply, merely, just, definitely, absolutely, strongly,
  highly, clearly, explicitly, technically, formally, outright, sure, yes, still, also, however,
  therefore, rather, either, perfectly, completely, entirely, purely, legally, quite, even, always,
  never, here, do, done, doing, one, something, please, need
asides: >-
  use, signal, want, like, means, meaning, specify, specified, mention, indicate, describe, term,
  language, official, company, context, information, hope, help, rule, procedure, policy, text,
  passage, document, standard, specification, spec, manual, handbook, regulation, guideline,
  guidance, section, clause, sop, source, wording, word, say, says, said, state, read, according,
  based, provided, given, mean, treat, consider, considered, answer, question, short, summary, note,
  step, thing, case, fact, strict, hard, firm, good, great, make, choice, practice, bound, follow,
  following, apply, matter, way, stronger, legal, important, remember
