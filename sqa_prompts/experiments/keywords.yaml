# Phrases that state a force, for the keyword metric. Case is ignored.
# "a|b" is either word, and "*ly" any word with that ending. "..." is up to four words within a
# clause. Of two phrases that start at the same word, the one with more words wins.
obligation:
  - shall|must
  - have|has|had|need|needs|needed to
  - required|requires|require|mandatory|compulsory|obligatory|obliged|obligated|mandated|mandates
  - necessary to
  - is|are|it's necessary
  - is|it's a|an requirement|obligation
  - not|never|isn't|aren't optional|voluntary|exempt
  - not|isn't|aren't just|only|merely|simply optional|recommended|advisable
prohibition:
  - shall|must|may|can not|never
  - shan't|mustn't|cannot|can't
  - prohibited|prohibits|forbidden|forbids|banned
  - not|never|isn't|aren't|doesn't|don't allowed|permitted|permissible|allow|permit
  - not|isn't|aren't *ly allowed|permitted|permissible
  - no longer allowed|permitted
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
  - not|isn't|aren't generally|usually|normally|typically recommended|advisable|advised
  - recommended|advised|advisable not to
  - recommends|recommend|advises|advised against
  - no|nobody|nothing|none|neither ... should
permission:
  - may
  - allowed|allows|permitted|permissible|optional
  - free to
  - not|never|isn't|aren't|doesn't|don't prohibited|forbidden|banned|prohibit|forbid
  - not|isn't|aren't|doesn't|don't *ly prohibited|forbidden|banned|prohibit|forbid
  - no longer prohibited|forbidden|banned
exemption:
  - need not
  - needn't|unnecessary|exempt
  - not|never|don't|doesn't|didn't have|need to
  - don't|doesn't|not need|require
  - not|isn't|aren't required|mandatory|compulsory|obligatory|obliged|obligated|necessary|needed
  - not|isn't|aren't always|*ly required|mandatory|compulsory|obliged|obligated|necessary|needed
  - not|don't|doesn't always|*ly have|need to
  - not|don't|doesn't always|*ly require
  - no longer required|mandatory|necessary|needed
  - no longer have|has|need|needs to
  - not|isn't a|an requirement|obligation
  - no need|requirement|obligation
  - no|nobody|nothing|none|neither ... required|needed|necessary
possibility:
  - can|could|might
  - possible to
# These look like the start of a phrase above and are not.
none:
  - no later|earlier|more|less|fewer|matter
  - no longer than
  - no i|you|we|he|she|it|they|the
  - if|when|where|as|unless required|necessary|needed
  - the|all|any required|recommended|permitted|allowed|mandatory|preferred
