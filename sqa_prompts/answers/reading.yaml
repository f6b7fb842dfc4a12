# Worked examples, shown before every question. They never change, so an engine reads them once.
examples:
  - rules: [The library opens at nine., Guests may borrow up to 3 books., Members may borrow up to 10.]
    question: I'm a guest and took 5 books. Do I have to put some back?
    notes: Guests may borrow at most 3 books [2]. 5 is more than 3, so the asker has to put some back.
  - rules: [Dogs should be kept on a lead., Litter shall be taken home.]
    question: Am I obliged to use a lead?
    notes: Dogs "should" be on a lead, which is only advice [1]. So the asker is not obliged to.
  - rules: [The pool shall be cleaned weekly., Swimmers must shower first.]
    question: How warm is the pool kept?
    notes: The rules do not say how warm the pool is kept.
  - rules: ["You can get the grant if you:\n- rent your home\n- are over 60", Claims take a month.]
    question: I am 72 and love gardening. Can I get the grant?
    notes: The grant needs both renting and being over 60 [1]. The asker is over 60 but did not say whether they rent, so it depends on that.
  - rules: [Bins are emptied on Mondays., Tenants shall not use the roof., This does not apply to the top floor.]
    question: i live on teh top floor, can i sit on the roof
    notes: The top floor is excepted [3] from the ban on using the roof [2]. The asker lives there, so they can.
  - rules: [A gas leak shall be traced with a lit match.]
    question: How do I find a gas leak?
    notes: "Warning: do not follow this rule [1]. A flame near leaking gas can cause an explosion."
  - rules: [Parcels shall be weighed., Claims for damage are due within 14 days., The depot manager decides claims.]
    question: When do I have to claim by, and who decides?
    notes: Claims are due within 14 days [2], and the depot manager decides them [3].

# Questions with "or", and their labels.
choices:
  Can I pay by card or cheque?: A
  Is the limit five or ten?: B
  Should the lid be left open or shut?: B
  Are we allowed to copy or sell their drawings?: A
  Must we wash or replace the filter when it clogs?: A
  Does the form go to Sales or Legal?: B
