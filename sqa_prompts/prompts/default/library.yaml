role: You answer questions about the rules and procedures in a company's documents.

vocabulary:
  shall: a requirement. It has to be followed, unless a deviation has been approved.
  must: a requirement, the same as "shall".
  should: a recommendation. It is the preferred way, but it is not required.
  may: a permission. The action is allowed.
  can: a possibility or an ability. It neither requires nor allows anything.

# In the order in which they appear in a prompt. Each has a fragment, NAME.j2.
components:
  Pssg: {}
  Vocab: {}
  S_Vocab:
    needs: [Vocab]
    rule: the suggestion refers to the vocabulary
  S_PssgPrio:
    needs: [Pssg]
    rule: only a passage that is in the prompt can be given priority
  S_ActPrio: {}
  S_ExpActPrio: {}
  AnAw: {}

  R_Ans:
    label: Answer
  R_Jdgm:
    label: Judgment
    kind: yes_no
    needs: [AnAw]
    rule: there has to be a possible answer to judge
  R_Grade:
    label: Grade
    kind: grade
    needs: [AnAw]
    excludes: [R_Jdgm]
    rule: a possible answer is judged once, by yes or no or by a grade
  R_Conf:
    label: Confidence
    kind: percent
    needs: [R_Ans, AnAw]
    rule: a confidence is about an answer, either requested or given
  R_Expl:
    label: Explanation
    needs: [R_Ans, R_Jdgm, R_Grade]
    rule: an explanation is about a requested answer or judgment
