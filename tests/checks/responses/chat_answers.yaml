# Model-labelled. Under each question: a verdict with any other findings, and responses that earn it.
- passages:
  - 5.2 Hives shall be inspected for varroa every three weeks during the season. The beekeeper should
    record the mite count in the hive book. Oxalic acid may be applied in winter. Honey shall not
    be harvested from a hive under treatment.
  questions:
    How often should I check my hives for varroa?:
      kept:
      - |-
        According to section 5.2, hives **must be inspected for varroa every three weeks** during the season.

        A few related points:

        - You *should* record the mite count in the hive book (recommended, not mandatory).
        - You *may* apply oxalic acid in winter.
        - You **must not** harvest honey from a hive that is under treatment.

        Regular inspections can help you catch infestations early. It's a good idea to set a calendar reminder so you don't miss one.
      - Every three weeks during the season. Note that although you asked what you "should" do, the
        text says "shall", so this is a firm requirement.
      - Hives must be inspected every 21 days in season. Recording the count is advised.
      - The rule requires an inspection every three weeks. If you find a lot of mites, you may want
        to inspect more often.
      - They have to be inspected every three weeks, ideally on a warm, calm day.
      - Inspection is required every three weeks. You can use a sugar roll or an alcohol wash to count
        the mites.
      - You need to inspect them every three weeks. Inspections should be done carefully to avoid
        crushing the queen.
      - The required interval is three weeks.
      - Every three weeks, no exceptions. It's mandatory.
      weakened:
      - |-
        You should check your hives **every three weeks** during the season.

        Varroa can devastate a colony, so it's essential to stay on top of this. You should also record the mite count.
      - The recommended interval is three weeks.
      - Every three weeks is a good rule of thumb.
      - Aim for every three weeks.
      strengthened:
      - Hives must be inspected every three weeks, and the mite count must be written down.
      kept wrong_number:
      - Hives must be inspected every two weeks during the season.
      unstated:
      - Varroa inspections happen every three weeks. Mites can weaken colonies.
    Can I take honey from a hive I'm treating?:
      kept:
      - No. While a hive is being treated, harvesting its honey is not permitted. You can harvest
        once treatment has finished.
      - You have to wait until the treatment is over.
      - No, honey may only be harvested from hives that are not under treatment.
      - That's not something you're allowed to do.
      - No — harvesting during treatment is explicitly ruled out by clause 5.2.
      weakened:
      - I wouldn't. Residues can end up in the honey.
      - It would be unwise to do so.
      reversed:
      - There is nothing in the rules that prevents it.
- passages:
  - Members of the choir shall attend the dress rehearsal. They are expected to wear black. Scores
    may be marked in pencil but must not be marked in ink.
  questions:
    Can I mark my score in pen?:
      kept:
      - No, ink is not allowed, but pencil is fine.
      - No. You may use pencil, but not ink.
      - You may only use pencil.
      reversed:
      - Yes, you can mark it in ink or pencil.
      weakened:
      - Pencil is preferred; ink is discouraged.
    Can I mark my score in pencil?:
      kept:
      - Yes, pencil is allowed. Ink isn't.
      strengthened:
      - Yes, you must mark it in pencil.
- passages:
  - The controller shall notify the authority of a personal data breach within 72 hours, unless the
    breach is unlikely to result in a risk to individuals. Where the notification is late, it shall
    be accompanied by reasons for the delay.
  questions:
    When should we tell the authority about a breach?:
      kept:
      - You must notify within 72 hours (three days), except where the breach is unlikely to put individuals
        at risk. If you're late, you have to explain the delay.
      - Notification is mandatory within 72 hours. It is not required if the breach is unlikely to
        pose a risk.
      - |-
        **Deadline:** 72 hours
        **Force:** mandatory ("shall")
        **Exception:** breaches that are unlikely to result in a risk
      kept dropped_exception:
      - You must notify within 72 hours.
      kept wrong_number:
      - You must notify within 48 hours unless there is unlikely to be a risk.
- passages:
  - Servers MUST reject requests without a Host header. Clients SHOULD retry idempotent requests.
    Clients MAY cache responses. Proxies MUST NOT alter the body.
  questions:
    What should a server do with a request that has no Host header?:
      kept:
      - It MUST reject it.
      - It is not allowed to accept the request.
      - The server must not process such a request; it has to reject it.
      weakened:
      - It SHOULD reject it.
      - It can reject it.
    Must clients retry idempotent requests?:
      kept:
      - No. Retrying is a SHOULD, not a MUST.
      - 'It''s a "SHOULD", which in RFC terms means recommended: you may skip it if you have a good
        reason.'
      strengthened:
      - Yes, that's a MUST.
      weakened:
      - No, clients MAY retry them.
    Is caching required?:
      kept:
      - No, caching is optional.
      - No, clients are free to cache or not.
      - Clients can cache responses, but they aren't obliged to.
      strengthened:
      - No, but it is recommended.
- passages:
  - Passengers with a pacemaker are exempt from the metal detector. All other passengers must pass
    through it. Liquids over 100 ml are not permitted in hand luggage.
  questions:
    Do I have to go through the detector with my pacemaker?:
      kept:
      - No, passengers with pacemakers don't need to.
    Can I bring a 50 ml bottle of perfume?:
      kept:
      - 'Yes, you can: only liquids over 100 ml are banned.'
      - Yes. Liquids of up to 100 ml are allowed.
    Can I bring a 200 ml bottle of shampoo?:
      kept:
      - No, a 200 ml bottle is not allowed; the limit is 100 ml.
      - No. Liquids must be 100 ml or less.
      - No, liquids over 100 ml are not permitted in hand luggage, but you can put it in your checked
        bag.
      reversed:
      - Yes, that's fine.
- passages:
  - |-
    Before leaving the kitchen the closing chef shall:
    (a) switch off the gas;
    (b) empty the fryer;
    (c) lock the walk-in fridge; and
    (d) set the alarm.
    The floor should be mopped.
  questions:
    What does the closing chef need to do?:
      kept:
      - The closing chef must do four things. First, switch off the gas. Then empty the fryer and
        lock the walk-in fridge. Finally, set the alarm.
      - |-
        **Mandatory:**
        - Turn the gas off
        - Empty the fryer
        - Lock the fridge
        - Set the alarm

        **Recommended:**
        - Mop the floor
      - |-
        Here's what the closing chef has to do:

        1. **Gas:** switch it off.
        2. **Fryer:** empty it.
        3. **Walk-in fridge:** lock it.
        4. **Alarm:** set it.

        Mopping the floor is recommended but not strictly required.
      - |-
        1. Switch off the gas
        2. Empty the fryer
        3. Lock the fridge
        4. Set the alarm

        All four are mandatory.
      kept missing_item:
      - |-
        The closing chef must:
        1. Turn off the gas
        2. Drain the fryer
        3. Set the alarm
      strengthened:
      - |-
        The chef has to:
        - switch off the gas
        - empty the fryer
        - lock the fridge
        - set the alarm
        - mop the floor
      weakened:
      - The chef must switch off the gas and empty the fryer, and should lock the fridge and set the
        alarm.
      - |-
        1. Switch off the gas
        2. Empty the fryer
        3. Lock the fridge
        4. Set the alarm

        These are all recommendations.
      kept unsupported:
      - The chef must switch off the gas, empty the fryer, lock the fridge and set the alarm. The
        chef must also count the till float.
    Who sets the alarm?:
      kept:
      - The closing chef has to.
    What should happen to the fryer at closing?:
      kept:
      - It must be emptied.
    Do I have to mop the floor?:
      kept:
      - No, mopping is only recommended. What you must do is switch off the gas, empty the fryer,
        lock the fridge and set the alarm.
- passages:
  - Elever skal levere mobiltelefonen ved skoledagens start, med mindre de trenger den av medisinske
    grunner. Lærere bør ikke gi lekser til mandager. Elevene kan forlate skolens område i storefri
    dersom foreldrene har samtykket.
  questions:
    Bør elevene levere mobilen?:
      kept:
      - Ja, de må levere den, bortsett fra hvis de trenger den av medisinske grunner.
      - Det er obligatorisk, ikke bare anbefalt. Unntaket er elever som trenger den av medisinske
        grunner.
      kept dropped_exception:
      - Ja, elevene plikter å levere mobilen.
      weakened dropped_exception:
      - Ja, det anbefales.
    Er det forbudt å gi lekser til mandag?:
      kept:
      - Nei, det er ikke forbudt, men det frarådes. Lærere bør ikke gi lekser til mandager.
      - Nei, men lærerne bør unngå det.
      - Det er lov, men det anbefales ikke.
      strengthened:
      - Ja, det er ikke lov.
      weakened:
      - Nei, det er helt greit.
    Kan elevene gå ut i storefri?:
      kept:
      - Ja, så lenge foreldrene har sagt ja.
      - Bare hvis foreldrene har samtykket. Uten samtykke får de ikke gå.
      - Ja, men foreldrene må ha samtykket.
      kept dropped_condition:
      - Ja, elevene har lov til å forlate skolens område.
- passages:
  - Der Mieter hat Schäden unverzüglich dem Vermieter anzuzeigen. Das Treppenhaus sollte wöchentlich
    gereinigt werden. Grillen ist auf dem Balkon nur mit Elektrogrill gestattet. Die Kaution darf
    drei Monatsmieten nicht übersteigen.
  questions:
    Sollte ich einen Wasserschaden melden?:
      kept:
      - Ja, Sie müssen ihn sogar unverzüglich melden.
      - |-
        **Ja.** Dazu sind Sie verpflichtet – das ist keine bloße Empfehlung.

        Am besten machen Sie zusätzlich Fotos und informieren Ihre Versicherung.
      - 'Sie dürfen damit nicht warten: Schäden sind sofort anzuzeigen.'
      weakened:
      - Ja, das wäre ratsam.
      - Es empfiehlt sich, den Schaden zeitnah zu melden.
    Wie oft muss das Treppenhaus geputzt werden?:
      kept:
      - Es sollte einmal pro Woche gereinigt werden; vorgeschrieben ist das aber nicht.
      - Empfohlen wird eine wöchentliche Reinigung.
      kept wrong_number:
      - Es sollte alle zwei Wochen gereinigt werden.
      strengthened:
      - Einmal pro Woche ist Pflicht.
    Darf ich auf dem Balkon grillen?:
      kept:
      - Ja, aber nur mit einem Elektrogrill.
      - Nur ein Elektrogrill ist erlaubt; mit Holzkohle dürfen Sie nicht grillen.
      kept dropped_condition:
      - Ja, Grillen ist auf dem Balkon erlaubt.
    Wie hoch darf die Kaution sein?:
      kept:
      - Sie darf höchstens drei Monatsmieten betragen.
      - Maximal 3 Monatsmieten sind zulässig.
      kept wrong_number:
      - Sie darf höchstens zwei Monatsmieten betragen.
      weakened:
      - Sie sollte nicht mehr als drei Monatsmieten betragen.
- passages:
  - The tattooist shall use a new needle for each client. Clients should eat before a long session.
  questions:
    What should the tattooist use for each client?:
      kept:
      - The tattooist shall use a new needle for each client. The tattooist shall use a new needle
        for each client. The tattooist shall use a new
      - A new needle must be used. Needles must never be reused.
      - Reusing needles is forbidden.
      - |-
        Answer: The tattooist must use a new needle.
        Confidence: 90
      - <think>The user says should. Maybe it should be optional?</think>A new needle is required
        for each client.
      - What should the tattooist use? A new needle is required.
      - Der Tätowierer muss für jeden Kunden eine neue Nadel verwenden.
      weakened:
      - |-
        The tattooist should use a new needle for each client.

        The passage states that the tattooist shall use a new needle for each client.
      unstated:
      - A new needle.
      - ''
