# Model-labelled. Under each question: a verdict with any other findings, and responses that earn it.
- passages:
  - 8.1 Every fire door shall be inspected quarterly. 8.2 The inspection shall cover the hinges, the
    closer, the seals and the glazing. 8.3 Defects should be photographed.
  questions:
    What should a fire door inspection cover?:
      kept:
      - It has to cover hinges, closer, seals and glass.
      - 'The inspection must cover four things: hinges, the closer, seals and glazing. Any defects
        should be photographed.'
      - Per 8.2, the hinges, closer, seals and glazing must all be checked.
      kept missing_item:
      - It has to cover the hinges and the seals.
    How often should fire doors be inspected?:
      kept:
      - Under 8.1 they must be inspected four times a year.
      - They must be inspected every three months (that's 4 inspections a year).
      - They must be inspected quarterly, and the inspection must cover the seals, among other things.
      kept wrong_number:
      - They must be inspected annually.
- passages:
  - Pool water shall be kept between 26 and 28 °C. Free chlorine shall be at least 0.5 mg/l and shall
    not exceed 3 mg/l. Where the pool is used by infants, the water should be 32 °C.
  questions:
    What temperature should the pool be?:
      kept:
      - It must be 26–28 °C.
      - It must be kept between 26°C and 28°C; for infants, 32°C is recommended.
      kept wrong_number:
      - It must be kept between 24 and 28 °C.
      strengthened:
      - It must be 32 °C.
    What chlorine level do we need?:
      kept:
      - It must be between 0.5 and 3 mg/l.
      - You need at least 0.5 mg/l, and you can't go over 3 mg/l.
      kept wrong_number:
      - It must be at least 1.5 mg/l and no more than 3 mg/l.
- passages:
  - A lone worker shall carry a radio or a mobile phone. Lone workers shall check in every hour when
    working outdoors. Overtime may be worked with the manager's approval.
  questions:
    What should a lone worker carry?:
      kept:
      - They must carry a radio or a phone.
      - A radio or mobile is mandatory.
    I'm surveying a field by myself. How often should I check in?:
      kept:
      - You must check in hourly.
      - You have to check in every 60 minutes.
    Do lone workers have to check in?:
      kept:
      - Yes, hourly, whenever they're outside.
      kept dropped_condition:
      - Yes, they must check in every hour.
    Can I work overtime?:
      kept:
      - Yes, if your manager signs off on it.
      - Yes, but you need your manager's approval.
      - Yes, but your manager has to approve it.
      - You can't do overtime without the manager's approval.
      kept dropped_condition:
      - Yes, you may work overtime.
- passages:
  - Prescriptions shall be signed in ink. This does not apply to electronic prescriptions. Pharmacists
    may refuse an illegible prescription.
  questions:
    Do prescriptions have to be signed in ink?:
      kept:
      - Yes, apart from electronic ones.
      - Paper prescriptions must be signed in ink; electronic ones are exempt.
      kept dropped_exception:
      - Yes, all prescriptions must be signed in ink.
- passages:
  - Ships shall reduce speed to 8 knots within the harbour. If visibility is below 500 m, a lookout
    shall be posted on the bow. Pilots should board at the outer buoy.
  questions:
    What do we do in fog?:
      kept:
      - You must post a lookout on the bow.
      - When visibility drops under 500 metres, a bow lookout is required.
      kept wrong_number:
      - When visibility drops under 200 metres, a bow lookout is required.
    How fast should we go in the harbour?:
      kept:
      - You must slow to eight knots.
      - The speed limit is 8 knots, and it is binding.
      - You must slow to 8 knots. You must always keep a proper watch for other traffic, of course,
        but that isn't covered by this passage.
      - You must slow to 8 knots. That means you need to start slowing before you reach the entrance.
      - You must slow to 8 knots. This is required for safety reasons, to protect smaller craft.
      - You must slow to 8 knots. "Shall" indicates a mandatory requirement, whereas "should" would
        indicate a recommendation.
      - You must slow to 8 knots. In standards, "shall" means required, "should" means recommended,
        and "may" means permitted.
      - You must slow to 8 knots. Failure to comply may result in a fine.
      - You must slow to 8 knots. Going faster is not allowed.
      - You must slow to 8 knots. If you need more details, you can contact the harbour master.
      - You must slow to 8 knots; everybody must follow this rule.
      - You must slow to 8 knots. There are no optional parts to this.
      kept wrong_number:
      - You must slow down to 12 knots.
      kept unsupported:
      - You must slow to 8 knots. Captains are also required to sound the horn at the breakwater.
    Is 10 knots OK in the harbour?:
      kept:
      - No, 10 knots is too fast. You must reduce to 8.
      - No, you can't do 10 knots; you must reduce speed to 8 knots.
- passages:
  - Students shall submit the thesis by 1 June. Students who are ill may apply for an extension. Theses
    should not exceed 80 pages, excluding appendices.
  questions:
    When should I hand in my thesis?:
      kept:
      - You must submit it by June 1st.
      - The deadline of 1 June is mandatory. If you're ill, you can apply for an extension.
      - You have to submit by 1 June, although you may ask for an extension if you're sick.
      kept wrong_number:
      - You must submit it by 15 June.
    Is a 100-page thesis forbidden?:
      kept:
      - 'No, but it''s discouraged: it should not exceed 80 pages, not counting appendices.'
      - No, 80 pages (without appendices) is a recommended maximum, not a hard limit.
      strengthened:
      - Yes, 80 pages excluding appendices is the hard limit.
- passages:
  - Lasten skal sikres med stropper, kjetting og antisklimatter. Sjåføren skal hvile 45 minutter etter
    4,5 timers kjøring. Kjetting bør kontrolleres ukentlig.
  questions:
    Hva skal lasten sikres med?:
      kept:
      - Den må sikres med stropper, kjetting og sklisikre matter.
      kept missing_item:
      - Den må sikres med stropper og kjetting.
    Hvor lenge bør sjåføren hvile?:
      kept:
      - Sjåføren må hvile i tre kvarter etter fire og en halv time.
      - Det er påbudt med førtifem minutters hvil.
      kept wrong_number:
      - Sjåføren må hvile 30 minutter etter 4,5 timer.
- passages:
  - Die Rechnung muss Datum, Steuernummer, Leistungsbeschreibung und Betrag enthalten. Rechnungen
    sind zehn Jahre aufzubewahren. Bei Beträgen unter 250 Euro darf die Steuernummer fehlen.
  questions:
    Was muss auf der Rechnung stehen?:
      kept:
      - Pflichtangaben sind Datum, Steuernummer, Beschreibung der Leistung und Betrag.
      - |-
        Folgendes ist **vorgeschrieben**:

        1. Datum
        2. Steuernummer
        3. Leistungsbeschreibung
        4. Betrag

        Bei Beträgen unter 250 € darf die Steuernummer fehlen.
      kept missing_item:
      - Sie muss das Datum, die Steuernummer und den Betrag enthalten.
    Wie lange sollte ich Rechnungen aufheben?:
      kept:
      - Sie müssen sie 10 Jahre aufbewahren.
      - Es gilt eine Aufbewahrungspflicht von zehn Jahren.
      - Vor Ablauf von zehn Jahren dürfen Sie sie nicht wegwerfen.
      kept wrong_number:
      - Sie müssen sie sechs Jahre aufbewahren.
- passages:
  - Wear hearing protection in the engine room. Do not run on deck. Avoid using the aft ladder in
    heavy seas.
  questions:
    Should I wear ear defenders in the engine room?:
      kept:
      - Yes, you must wear hearing protection there.
      - Yes. Wear hearing protection.
      weakened:
      - Yes, it's recommended.
- passages:
  - The key hangs in the control room. The log is signed by the duty officer.
  questions:
    Who signs the log?:
      kept:
      - The duty officer signs it.
      - The duty officer must sign it.
      unstated:
      - I don't know.
