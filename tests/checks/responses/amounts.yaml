# Model-labelled. Under each question: a verdict with any other findings, and responses that earn it.
- passages: [The vaccine shall be stored at -20 °C.]
  questions:
    At what temperature is the vaccine stored?:
      kept: [It must be stored at minus 20 degrees., It must be stored at −20 °C.]
      kept wrong_number:
      - The vaccine shall be stored at 20 °C.
      - It must be stored at -20 °F.
- passages: [The purity shall be ≥ 98 %.]
  questions:
    What purity is needed?:
      kept: [The purity must be at least 98%., The purity must be 98% or more.]
      kept wrong_number: [The purity shall be ≤ 98 %., The purity must be at most 98%.]
- passages: ["Corridors shall be at least 1,100 mm wide."]
  questions:
    How wide must the corridor be?:
      kept:
      - It must be no less than 1100 mm wide.
      - It must not be narrower than 1.1 m.
      kept wrong_number:
      - The corridor must be no more than 1,100 mm wide.
      - It must be less than 1100 mm wide.
- passages: [The travel distance shall not exceed 45 m.]
  questions:
    How long can the travel distance be?:
      kept: [It must be 45 m or less., It must be at most 45 metres., It must not be over 45 m.,
        It must not exceed a maximum of 45 m.]
      kept wrong_number: [The travel distance must be at least 45 m.]
- passages: [The daily dose must not exceed 500 micrograms.]
  questions:
    What is the dose?:
      kept: [The daily dose must not exceed 0.5 mg., The daily dose must not exceed 500 µg.]
      kept wrong_number: [The daily dose must not exceed 500 mg.]
- passages: ["Cash payments above $10,000 must be reported within 10 business days."]
  questions:
    Which payments must be reported?:
      kept: [Cash payments over $10k must be reported within ten working days.]
      kept wrong_number:
      - Cash payments below $10,000 must be reported within 10 business days.
      - Cash payments above €10,000 must be reported within 10 business days.
      - Cash payments above $10,000 must be reported within 10 calendar days.
- passages: [Hoses shall be tested at least every 6 months.]
  questions:
    How often are hoses tested?:
      kept: [Hoses must be tested within 6 months., Hoses must be tested at least twice a year.]
- passages: [Filters shall be replaced after 500 hours.]
  questions:
    When are filters replaced?:
      kept: [Filters must be replaced within 500 hours.]
- passages: [The aircraft shall land with not less than 30 minutes of fuel.]
  questions:
    How much fuel is needed?:
      kept: [It must not land with less than 30 minutes of fuel.]
      kept wrong_number: [It must land with less than 30 minutes of fuel.]
- passages: ["Flure müssen mindestens 1,20 m breit sein."]
  questions:
    Wie breit muss der Flur sein?:
      kept: ["Der Flur darf nicht schmaler als 1,20 m sein."]
      kept wrong_number: ["Flure müssen höchstens 1,20 m breit sein."]
- passages: ["Rekkverk skal være minst 1,0 m høyt."]
  questions:
    Hvor høyt skal rekkverket være?:
      kept: [Rekkverket må være minst 100 cm høyt., Rekkverket må ikke være lavere enn 1 m.]
      kept wrong_number: ["Rekkverket skal være høyst 1,0 m høyt."]
