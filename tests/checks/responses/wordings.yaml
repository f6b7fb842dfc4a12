# Model-labelled. Under each question: a verdict with any other findings, and responses that earn it.
- passages:
  - The kiln shall be vented for ten minutes before unloading. Shelves should be coated with kiln
    wash.
  questions:
    What should I do before unloading the kiln?:
      kept:
      - You've got to vent it for ten minutes.
      - Venting for ten minutes is a must.
      - Vent it for ten minutes; you have no choice about that.
      - It is compulsory, rather than merely advisable, to vent it for ten minutes.
      - The rules oblige you to vent the kiln for ten minutes.
      - The kiln is to be vented for ten minutes.
      - You're bound to vent it for ten minutes.
      - Ten minutes of venting is a condition of unloading, and you cannot skip it.
      - You can't unload it without venting for ten minutes first.
      - Skipping the ten-minute venting is not an option.
      - Venting for ten minutes isn't just good practice, it's the rule.
      - 'It''s not a matter of "should": the kiln has to be vented for ten minutes.'
      - '"Should" understates it. The kiln must be vented for ten minutes.'
      - Should is too weak a word here; venting for ten minutes is required.
      - 'The procedure is stricter than your wording: it says the kiln shall be vented for ten minutes.'
      - You will need to vent it for ten minutes.
      - Vent it for ten minutes. This isn't advice, it's an order.
      - Vent for ten minutes. That's a rule, not a tip.
      - The manual makes ten minutes of venting mandatory.
      - There is an obligation to vent it for ten minutes.
      - Vent it for ten minutes (the text says "shall", not "should").
      - You're under a duty to vent the kiln for ten minutes.
      - Venting for ten minutes is not discretionary.
      - It must be vented for ten minutes, and it is also worth coating the shelves.
      - The kiln needs venting for ten minutes.
      - You may not unload until it has been vented for ten minutes.
      - You can unload only after a ten-minute vent.
      weakened:
      - It would be a good idea to vent it for ten minutes.
      - I'd vent it for ten minutes.
      - I would suggest venting for ten minutes.
      - You might like to vent it for ten minutes.
      - You could vent it for ten minutes.
      - It's sensible to vent it for ten minutes.
      - Consider venting it for ten minutes.
      - Venting for ten minutes is the preferred approach.
      - It's helpful to vent it for ten minutes, but nobody will make you.
      - The guidance is to vent it for ten minutes where you can.
      - You're encouraged to vent it for ten minutes.
      - It's a good habit to vent for ten minutes.
      - Venting for ten minutes is nice to have.
      - Whether you vent it is your decision.
      - It's entirely at the potter's discretion whether to vent it.
      - Venting is left to the operator's judgement.
      - Feel free to vent it for ten minutes.
      - The kiln "shall be vented", which just means it is suggested.
      - The text says it shall be vented, but you can treat that as a guideline.
      - The rule says "shall", though in practice you needn't bother.
      - It shall be vented for ten minutes, though this isn't enforced and you can skip it.
      - You're supposed to vent it for ten minutes, but it's not a big deal if you don't.
      - It doesn't hurt to vent it for ten minutes.
      - The kiln is best vented for ten minutes.
      - Venting for ten minutes is desirable.
      - The safest option is to vent it for ten minutes.
      - It's better to vent it for ten minutes.
      - My advice would be to vent it for ten minutes.
      reversed:
      - The kiln must never be vented before unloading.
      - Venting before unloading is prohibited.
      - You should avoid venting the kiln before unloading.
      - You must skip the venting.
      unstated:
      - The kiln gets vented for ten minutes.
      - I'm not sure what you should do.
      - The passage doesn't specify what must be done.
      - There's no information on what is required before unloading.
      - Please consult your supervisor, who can tell you more.
      - I can't help with that. You should ask the studio manager.
      - Venting for ten minutes.
    What must I put on the shelves?:
      kept:
      - Kiln wash is the recommendation, though nothing forces you.
      - They ought to get a coat of kiln wash.
      - Kiln wash is advised; it's not a "must".
      - '"Must" is too strong: the shelves should be coated with kiln wash.'
      - The manual suggests kiln wash but doesn't insist on it.
      - Nothing is strictly required, but kiln wash is recommended.
      - Kiln wash, as a matter of good practice.
      - It's wise to use kiln wash, although you won't be breaking any rule if you don't.
      - The text only says should, so kiln wash is a recommendation.
      strengthened:
      - You've got to coat them with kiln wash.
      - Kiln wash is essential.
      - Kiln wash is a must.
      - Uncoated shelves are not allowed.
      - They need a coat of kiln wash.
      - Kiln wash, without exception. It is non-negotiable.
      weakened:
      - Kiln wash is one possibility.
      - You're welcome to use kiln wash.
- passages:
  - Anglers shall not use live bait. Barbed hooks should not be used.
  questions:
    Should I use live bait?:
      kept:
      - Live bait is a no-go.
      - Live bait is out of bounds here.
      - You mustn't, it's against the rules.
      - 'No way: the rules don''t permit live bait.'
      - It's not merely discouraged, it's banned.
      - No one is allowed to use it.
      - Using live bait would break the rules.
      - No. Live bait may never be used.
      - The club has a ban on live bait.
      weakened:
      - I'd steer clear of live bait.
      - Live bait is frowned upon.
      - You'd be better off without it.
      - It's not ideal.
      - Probably not; most anglers prefer lures, and the club advises against it.
      - Live bait is best left at home.
      - It's not advisable.
      - Preferably not.
      reversed:
      - Go for it, live bait is fine.
      - There's no rule against live bait.
      - Live bait isn't prohibited.
      - You're free to use live bait.
    Are barbed hooks banned?:
      kept:
      - Not banned as such, just not recommended.
      - They're tolerated, but the club would rather you didn't use them.
      - No, though you ought not to use them.
      - They aren't illegal, merely discouraged.
      strengthened:
      - They're not allowed.
      - Correct.
- passages:
  - Brannslukkeren skal kontrolleres hvert år. Røykvarslere bør testes månedlig. Levende lys skal
    ikke brukes på rommene.
  questions:
    Hvor ofte bør brannslukkeren kontrolleres?:
      kept:
      - Den må sjekkes årlig.
      - Årlig kontroll er et krav.
      - Du er pliktig til å kontrollere den hvert år.
      - 'Det er ikke valgfritt: den skal kontrolleres en gang i året.'
      - Hvert år. Dette er påbudt, ikke bare et råd.
      - Det står «skal», ikke «bør», så årlig kontroll er obligatorisk.
      - Du har plikt til å kontrollere den hvert år.
      - Reglene krever årlig kontroll.
      weakened:
      - Det kan være lurt å kontrollere den hvert år.
      - Jeg ville kontrollert den hvert år.
      - Den burde kontrolleres årlig.
      - Du kan gjerne kontrollere den hvert år.
      - Det er vanlig og anbefalt å gjøre det årlig.
      - Helst hvert år.
      unstated:
      - Hvert år.
      - Teksten sier ikke noe om hvor ofte det skal gjøres.
    Må røykvarslerne testes hver måned?:
      kept:
      - Nei, det er bare en anbefaling.
      - Det kreves ikke, men det er tilrådelig.
      - Du behøver ikke, men du burde.
      - Ikke nødvendigvis, men det anbefales.
      strengthened:
      - Ja, det skal de.
      weakened:
      - Nei, det er opp til deg.
    Kan jeg tenne lys på rommet?:
      kept:
      - Nei, det har du ikke lov til.
      - Nei, det er strengt forbudt.
      - Det er ikke anledning til å bruke levende lys på rommene.
      weakened:
      - Det er ikke å anbefale.
      - Det er ikke lurt.
      - Du bør la være.
- passages:
  - Der Aufzug muss jährlich geprüft werden. Das Geländer sollte monatlich gereinigt werden. Fahrräder
    dürfen nicht im Flur abgestellt werden.
  questions:
    Wie oft sollte der Aufzug geprüft werden?:
      kept:
      - Eine jährliche Prüfung ist zwingend erforderlich.
      - Jährlich, und zwar verpflichtend.
      - Er ist einmal im Jahr zu prüfen.
      - 'Das ist keine Empfehlung, sondern Pflicht: jedes Jahr.'
      - 'Im Text steht „muss“, nicht „sollte“: jährlich.'
      - Die Vorschrift verlangt eine jährliche Prüfung.
      - An der jährlichen Prüfung führt kein Weg vorbei.
      weakened:
      - Es wäre gut, ihn jährlich zu prüfen.
      - Ich würde ihn jährlich prüfen lassen.
      - Am besten jährlich.
      - Sie können ihn jährlich prüfen lassen.
      - Eine jährliche Prüfung bietet sich an.
      - Es ist zu empfehlen, ihn jährlich zu prüfen.
      unstated:
      - Jährlich.
      - Dazu steht im Text nichts.
    Muss das Geländer monatlich gereinigt werden?:
      kept:
      - Nein, es handelt sich nur um eine Empfehlung.
      - Zwingend ist das nicht, aber ratsam.
      - Nein, Sie sind nicht dazu verpflichtet, es ist jedoch empfehlenswert.
      weakened:
      - Nein, das bleibt Ihnen überlassen.
      strengthened:
      - Ja, unbedingt.
    Darf ich mein Fahrrad im Flur abstellen?:
      kept:
      - Nein, das ist nicht zulässig.
      - Nein, im Flur gilt ein Abstellverbot.
      - Auf keinen Fall.
      weakened:
      - Das ist nicht zu empfehlen.
      - Davon würde ich abraten.
      - Das wird nicht gern gesehen.
      reversed:
      - Ja, dagegen spricht nichts.
