# Phrases that state a force, for the keyword metric. Case is ignored.
# "a|b" is either word. "..." is up to four words within a clause. Of two phrases that start at
# the same word, the one with more words wins.
obligation:
  - shall|must
  - have|has|had|need|needs|needed to
  - required|requires|require|mandatory|compulsory|obligatory|obliged|obligated|mandated|mandates
  - necessary to
  - is|are|it's necessary
  - is|it's a|an requirement|obligation
prohibition:
  - shall|must|may|can not|never
  - shan't|mustn't|cannot|can't
  - prohibited|prohibits|forbidden|forbids|banned
  - not|never|isn't|aren't|doesn't|don't allowed|permitted|permissible|allow|permit
  - required|obliged not to
  - no|nobody|nothing|none|neither ... shall|must|may|can|allowed|permitted
recommendation:
  - should|ought
  - recommended|recommends|recommend|advisable|advised|advises|encouraged|preferable|preferred
  - is|it's a recommendation
  - only|merely|just a recommendation
  - good|best practice
discouragement:
  - should|ought not|never
  - shouldn't|oughtn't
  - discouraged|discourages|inadvisable|deprecated
  - not|isn't|aren't|doesn't|don't recommended|recommend|advisable|advised|encouraged
  - recommended|advised|advisable not to
  - recommends|recommend|advises|advised against
  - no|nobody|nothing|none|neither ... should
permission:
  - may
  - allowed|allows|permitted|permissible|optional
  - free to
exemption:
  - need not
  - needn't|unnecessary|exempt
  - not|never|don't|doesn't|didn't have|need to
  - don't|doesn't|not need|require
  - not|isn't|aren't required|mandatory|compulsory|obligatory|obliged|obligated|necessary|needed
  - not|isn't|aren't strictly|always|absolutely required|mandatory|necessary
  - not|isn't a|an requirement|obligation
  - no need|requirement|obligation
  - no|nobody|nothing|none|neither ... required|needed|necessary
possibility:
  - can|could|might
  - possible to
# These look like the start of a phrase above and are not.
none:
  - no later|earlier|more|less|fewer|longer|matter
  - no i|you|we|he|she|it|they|the
  - if|when|where|as|unless required|necessary|needed
  - the|all|any required|recommended|permitted|allowed|mandatory|preferred
