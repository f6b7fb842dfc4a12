version: 1
role: You answer questions about the pump house.
vocabulary: {shall: a requirement}
components:
  S_Units: {}
  R_Clause: {label: Clause, kind: text, needs: [Pssg]}
