version: 1
en:
  answers:
    nouns: {obligation: [golden rule]}
  questions:
    required: [a gate item]
  quantities:
    numbers: {score: 20}
    units: {day: [sol, sols]}
  guard:
    lead: The handbook says
