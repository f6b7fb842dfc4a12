# Each of our columns, then the other names it goes by. Case, spaces, - and _ do not count.
columns:
  id: [id, question id, qid]
  question: [question, query]
  type: [type, question type]
  passages: [passages, passage, contexts, context]
  answer: [answer, reference answer, correct answer, best answer, right answer]
  canard: [canard]
  group: [group, instance group]

types:
  WH: [wh, wh question, open]
  B: [b, b question, binary, boolean, yes/no, yes no, y/n]

groups:
  obligation: [obligation]
  recommendation: [recommendation]
  incomplete_list: [incomplete list]
  underspecified: [underspecified, underspecified response]

# What people type in a cell to say that it is empty.
blanks: ["-", "--", "–", "—", n/a, n.a., na, nan, "null", <na>]

# Other keys that the shipped set has, and that a table can hold only as text.
flags: [leaning, mixed, harmful]
ticks: [reviewed]
numbers: [retrieval_score]
lists: [keywords, harm_keywords, clauses]
labels: [force, opening, split, origin]
truth:
  true: ["true", "yes", "y", "1", "1.0", "x", ja, j, sann, wahr, ok, ✓, ✔]
  false: ["false", "no", "n", "0", "0.0", nei, nein, usann, falsch]
