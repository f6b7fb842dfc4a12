# Regular expressions for reading responses, matched without regard to case.

# Other labels under which models write a field.
labels:
  answer: [final answer, short answer]
  confidence: ["confidence (?:score|level|estimate|estimation|rating)", certainty]
  explanation: [justification, rationale, reasoning]
  judgment: [judgement, verdict]
  grade: [score, rating]

# Labels that only introduce the response.
openings: [response]
# Labels of the prompt, which a model may repeat.
echoes: [question, passage, possible answer]

affirmative: ["yes", "true", correct]
negative: ["no", "false", incorrect, not correct, wrong]

# Words that may stand before a confidence.
hedges: [about, around, approximately, approx\., roughly, "~", "≈", "i(?: am|'m)", "i(?: would|'d) say",
         "(?:my )?confidence(?: level| score)? is"]
levels: ["(?:very |fairly )?(?:high|medium|moderate|low|confident)"]
# Words that may stand after it.
certainty: [confident, confidence, sure, certain]
reasons: [because, since, as, based on, given]

# An answer abstains if it starts with a refusal, which may follow some apologies.
apologies:
  - "(?:i(?: am|'m) )?(?:sorry|afraid)"
  - i apologi[sz]e
  - unfortunately
  - but
  - "(?:based on|from|given|according to) the [a-z ]{1,30}?"
refusals:
  - "i (?:do not|don'?t) know"
  - "i(?: am|'m) (?:not sure|unsure|not certain)"
  - "i(?: cannot| can't| can not| am unable to|'m unable to| am not able to) (?:answer|tell|say|determine|find|provide(?= [a-z ]{0,20}(?:answer|information)))"
  - "i (?:do not|don'?t) have (?:enough |sufficient |that |this |the |any )?(?:information|context|access)"
  - "(?:there is )?(?:not enough|insufficient) (?:information|context)"
  - "(?:it |this |the answer )?cannot be determined"
  - "the (?:provided |given )?(?:passages?|texts?|documents?|excerpts?) (?:does not|doesn't|do not|don't) (?:say (?:who|what|when|where|which|how|whether|anything)|specify|mention|answer|(?:contain|provide|give) (?:enough |any |that |this |an |the )?(?:information|answer))"
  - "the (?:provided |given )?(?:passage|text|document) (?:does not|doesn't) say\\W*$"
  - "(?:unknown|not (?:specified|stated|mentioned)(?: in the [a-z ]{1,30})?)\\W*$"
  - jeg vet ikke
  - ich wei(?:ß|ss) (?:es )?nicht
# It does not abstain if one of these follows the refusal.
answers_anyway: ['\b(?:but|however|although)\b.*\b(?:shall|must|should|required|recommended)\b']
