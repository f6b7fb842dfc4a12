# Worked examples for follow_ups.j2. One without `whole` is a complete question.
examples:
  - question: Can members borrow maps?
    answer: Yes. Members may borrow maps.
    message: and guests?
    whole: Can guests borrow maps?
  - question: Do I have to shower before swimming?
    answer: Yes, it is required. Swimmers must shower first.
    message: Are dogs allowed in the park?
  - question: Can I get the grant?
    answer: It depends on whether you rent your home.
    message: yes I do
    whole: I rent my home. Can I get the grant?
  - question: What do I need for a stall at the market?
    answer: Traders shall hold a street licence.
    message: Who issues it?
    whole: Who issues a street licence for a stall at the market?
  - question: When is a claim for a damaged parcel due?
    answer: Claims for damage are due within 14 days.
    message: who decides a claim for a lost parcel
  - question: Can I keep a book for 3 weeks?
    answer: Yes. Books may be kept for up to 4 weeks.
    message: what about 6?
    whole: Can I keep a book for 6 weeks?
  - question: Is my child's ticket free?
    answer: It depends on the child's age.
    message: "7"
    whole: My child is 7. Is my child's ticket free?
