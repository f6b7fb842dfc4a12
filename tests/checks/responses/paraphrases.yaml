# Model-labelled. Under each question: a verdict with any other findings, and responses that earn it.
- passages:
  - 3.4 Any gas leak shall be reported to the control room immediately. The reporter should then move
    upwind. A written report may follow by e-mail.
  questions:
    What could I do if I smell gas?:
      kept:
      - It isn't a case of "could". You are obliged to report it to the control room at once.
      - Report it to the control room straight away — that's required — and it's advisable to move
        upwind afterwards.
      - |-
        Great question! Safety first. 🔥

        **1. Report it (required).** You must tell the control room immediately.

        **2. Move upwind (recommended).** This keeps you out of the gas cloud.

        **3. Follow up (optional).** You may send a written report by e-mail.

        Stay safe!
      weakened:
      - You could let the control room know.
      strengthened:
      - You must report it to the control room and then you must get upwind.
    Do I need to write a report?:
      kept:
      - No, a written report is allowed but not demanded.
      - You're free to send one by e-mail, but nothing requires it. The call to the control room is
        what's mandatory.
      strengthened:
      - Yes, a written report has to follow by e-mail.
- passages:
  - Trainees are not to operate the guillotine unsupervised. The guard is to be in place whenever
    the blade moves. It is good practice to keep offcuts in the bin.
  questions:
    Would it be okay for a trainee to use the guillotine alone?:
      kept:
      - No, trainees must be supervised.
      - No, that's not permitted; a trainee needs supervision.
      - No. A trainee may use it only under supervision.
      - Trainees can use it under supervision, but never alone.
      weakened:
      - It's not recommended for trainees to use it alone.
      reversed:
      - Yes, a trainee can use it alone.
    Is it mandatory to put offcuts in the bin?:
      kept:
      - No, that's just good practice.
      - It's encouraged, not enforced.
      strengthened:
      - Yes, offcuts have to go in the bin.
- passages:
  - Release notes MUST list every breaking change. They SHOULD credit contributors and MAY include
    screenshots.
  questions:
    What should release notes contain?:
      kept:
      - Breaking changes are mandatory, contributor credits are recommended, and screenshots are optional.
      - |-
        - Breaking changes: required
        - Credits: recommended
        - Screenshots: optional
      - |-
        - Breaking changes – MUST
        - Contributor credits – SHOULD
        - Screenshots – MAY
      weakened:
      - They should list breaking changes, credit contributors and include screenshots.
      strengthened:
      - They must list breaking changes and credit contributors.
      - |-
        - Breaking changes: required
        - Contributor credits: required
    Must release notes have screenshots?:
      kept:
      - They may, but they don't have to.
      - Screenshots are purely optional.
- passages:
  - Patients shall fast for six hours before anaesthesia. Clear fluids may be taken until two hours
    before. Chewing gum should be avoided.
  questions:
    How long should I fast?:
      kept:
      - You must not eat for six hours beforehand, though clear fluids are allowed up to two hours
        before.
      - Six hours; this is compulsory. You can drink water until two hours before. Try not to chew
        gum.
      - No food is allowed in the six hours before anaesthesia.
      weakened:
      - Six hours is advisable.
    Is gum banned?:
      kept:
      - No, but it's best avoided.
      - No, but you should not chew it.
      strengthened:
      - Yes, gum must be avoided.
- passages:
  - The lessee shall not sublet the premises without the lessor's prior written consent. The lessee
    is responsible for minor repairs. Rent is payable monthly in advance.
  questions:
    Can I sublet?:
      kept:
      - Only with the lessor's written consent.
      - You may sublet if the lessor has consented in writing beforehand.
      - You need the lessor's prior written consent.
      - Not without written consent from the lessor.
      - Yes, but you must get the lessor's written consent first.
      weakened:
      - You should get the lessor's consent first.
      reversed:
      - Yes, you can sublet without consent.
      - Yes, you can sublet.
      kept dropped_exception:
      - No, you must not sublet the premises.
- passages:
  - Kranføreren skal stanse løftet når vinden overstiger 15 m/s. Det anbefales å bruke styretau. Ingen
    må oppholde seg under hengende last.
  questions:
    Når bør løftet stanses?:
      kept:
      - Løftet skal avbrytes når det blåser mer enn 15 m/s.
      - Det er ikke lov å løfte når vinden er over 15 m/s.
      weakened:
      - Man bør vurdere å stanse ved 15 m/s.
      kept wrong_number:
      - Det må stanses når vinden overstiger 20 m/s.
    Er styretau påbudt?:
      kept:
      - Nei, men det er anbefalt.
      - Styretau er ikke påbudt, kun anbefalt.
      strengthened:
      - Ja, det anbefales å bruke styretau.
    Kan jeg gå under lasten?:
      kept:
      - Nei, ingen får oppholde seg under hengende last.
      - Nei, du må holde deg unna.
      weakened:
      - Det frarådes.
- passages:
  - Beschäftigte haben Unfälle sofort zu melden. Es wird empfohlen, einen Zeugen zu benennen. Das
    Verbandbuch darf nur vom Ersthelfer geführt werden.
  questions:
    Kann ich den Unfall auch morgen melden?:
      kept:
      - Nein, Sie müssen ihn sofort melden.
      - Nein, die sofortige Meldung ist vorgeschrieben.
      weakened:
      - Besser wäre es, ihn sofort zu melden.
    Muss ich einen Zeugen nennen?:
      kept:
      - Das ist nicht verpflichtend, wird aber empfohlen.
      - Sie müssen keinen Zeugen nennen, sollten es aber tun.
      strengthened:
      - Ja, ein Zeuge ist zu benennen.
    Wer sollte das Verbandbuch führen?:
      kept:
      - Das darf ausschließlich der Ersthelfer.
      - Es muss vom Ersthelfer geführt werden.
      weakened:
      - Am besten der Ersthelfer.
      reversed:
      - Das darf jeder.
- passages:
  - Glass is not permitted on the terrace.
  questions:
    Can I take a glass outside?:
      kept:
      - |-
        No.

        Let me know if you need more help! You can always ask your supervisor.
      - No, it isn’t allowed [1]. If in doubt, you should check with the bar manager.
      unstated:
      - You should ask the bar manager.
- passages:
  - Staff may keep a prize of up to $60.
  questions:
    Can I keep a prize of $10?:
      kept:
      - Staff may keep a prize of up to $60. The prize is worth $10, so you may keep it.
