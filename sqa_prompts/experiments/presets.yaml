# The paper's four studies. A report draws whichever comparisons its run's methods allow.
rq1: # with and without the passage
  repeats: 10
  methods:
    - M((-),(R_Ans,R_Conf))
    - M((Pssg),(R_Ans,R_Conf))
    - M((-,Vocab,S_Vocab),(R_Ans,R_Conf))
    - M((Pssg,Vocab,S_Vocab),(R_Ans,R_Conf))
rq2: # with and without the explanation
  repeats: 1
  methods:
    - M((-),(R_Ans,R_Conf))
    - M((-),(R_Ans,R_Conf,R_Expl))
    - M((Pssg),(R_Ans,R_Conf))
    - M((Pssg),(R_Ans,R_Conf,R_Expl))
rq3: # the nine contexts of Table 5
  repeats: 1
  methods: &table5
    - M((Pssg),(R_Ans,R_Conf))
    - M((Pssg,Vocab),(R_Ans,R_Conf))
    - M((Pssg,Vocab,S_Vocab),(R_Ans,R_Conf))
    - M((Pssg,Vocab,-,S_PssgPrio),(R_Ans,R_Conf))
    - M((Pssg,Vocab,-,-,S_ActPrio),(R_Ans,R_Conf))
    - M((Pssg,Vocab,-,-,-,S_ExpActPrio),(R_Ans,R_Conf))
    - M((Pssg,Vocab,-,-,S_ActPrio,S_ExpActPrio),(R_Ans,R_Conf))
    - M((Pssg,Vocab,-,S_PssgPrio,S_ActPrio,S_ExpActPrio),(R_Ans,R_Conf))
    - M((Pssg,Vocab,S_Vocab,S_PssgPrio,S_ActPrio,S_ExpActPrio),(R_Ans,R_Conf))
rq4: # confidence against correctness, as the context grows
  repeats: 1
  methods: *table5
