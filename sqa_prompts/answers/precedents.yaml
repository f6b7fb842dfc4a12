# Worked examples: two questions, and their label.
examples:
  - ["I'm a guest. Can I borrow 5 books?", "I'm a member. Can I borrow 5 books?", Different]
  - ["Do I have to shower before I swim?", "Is washing first compulsory at the pool?", Same]
  - ["Do I have to book a court?", "Can I just turn up without booking?", Opposite]
  - ["When are the bins emptied?", "When are the drains cleaned?", Different]
  - ["my parcel is 3 kilos is that ok", "May I post a package that weighs three kg?", Same]
  - ["Is it forbidden to use the roof?", "Am I allowed on the roof?", Opposite]
  - ["I am 72. Do I get the grant?", "I am 58. Do I get the grant?", Different]
  - ["What does a lost key cost?", "How much is the charge for replacing my key?", Same]
  - ["Must I wear a cap?", "Is a cap advised?", Different]
