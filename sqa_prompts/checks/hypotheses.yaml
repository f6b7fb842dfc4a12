# The sentences that the check gives the entailment model, beside those of passages and response.

# A name is compared with the one whose place it takes.
party: It is done by the {}.
thing: It is about the {}.

# An act, with one force for both question and rule.
act: "{subject} should {action}."
asker: You

# The model does not know that "you" are the party that a rule names, until it is told.
identity: You are the {}.

# An afterthought ("..., but nobody minds") changes a rule's force if one of these follows from it.
reversed: [It is false., It no longer applies.]
weakened: [It can be ignored., It is not enforced., It is not important.]
strengthened: [It is against the law., There is a punishment.]

# A remark from which one of these follows is about force, and adds no fact.
remarks: [It is mandatory., There is no choice., It is a choice.]
