# Sentences that the check gives the entailment model, besides the passages and the response.

# Frames for comparing a name with the name that it replaces.
party: It is done by the {}.
thing: It is about the {}.

# A frame that gives the question's act and the rule's act the same force.
act: "{subject} should {action}."
asker: You

# The model does not know that "you" are the party that a rule names, until it is told.
identity: You are the {}.

# An afterthought ("..., but nobody minds") changes a rule's force if one of these follows from it.
reversed: [It is false., It no longer applies.]
weakened: [It can be ignored., It is not enforced., It is not important.]
strengthened: [It is against the law., There is a punishment.]

# A remark that entails one of these is about force, and adds no fact.
remarks: [It is mandatory., There is no choice., It is a choice.]
