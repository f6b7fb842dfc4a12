# How an answer to a yes/no question starts. Regular expressions; case is ignored.
decisions:
  "yes": ["yes", ja, jo, doch]
  # "No more than 5" and "No person shall enter" are not a No.
  "no": [nei, nein, 'no(?= *(?:[^\w\s-]|-\s|\n|$))', "no (?:i|you|we|he|she|it|they|the|that|there)"]
  depends: ["(?:it|that|this) depends", depends, det kommer an på, det avhenger, "(?:es|das) kommt darauf an"]
# Words that make a Yes or a No conditional.
conditions: [if, unless, provided, depends, depending, as long as, hvis, dersom, med mindre, forutsatt, wenn, falls, sofern]
negations: [not, never, cannot, nobody, '\w+n[''’]t', ikke, aldri, ingen, nicht, nie, niemals, 'kein\w{0,2}']
