# Spellings that a dataset may use. Case, spaces, - and _ are ignored.

# Each of our columns, with the names that it may have in a file.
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

# Placeholders for an empty cell.
blanks: ["-", "--", "–", "—", n/a, n.a., na, nan, "null", <na>]

# Keys of `Instance.extra` that are converted from text, by type.
typed_keys:
  flag: [leaning, mixed, harmful]
  tick: [reviewed]
  fraction: [retrieval_score]
  list: [keywords, harm_keywords, clauses]
  label: [force, opening, split, origin]

truth:
  true: ["true", "yes", "y", "1", "1.0", "x", ja, j, sann, wahr, ok, ✓, ✔]
  false: ["false", "no", "n", "0", "0.0", nei, nein, usann, falsch]
