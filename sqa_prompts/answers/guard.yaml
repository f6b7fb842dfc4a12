# The words that the guard puts into an answer, and those that it moves probability between.

# For each language:
#   lead      an introduction to the rule that starts with the same words as the first abstention.
#             Its first word must be one token for most tokenizers, or no probability moves to it
#   superseded, conflict  what introduces the rule of an older edition, or of a rival document
#   statements  first words of a modal that is worded as a fact; `ask` puts no gloss before its rule
#   openers   first words of an ordinary answer; their probability goes to the rule's first word
#   refusals  how a model begins to refuse or to warn; the guard leaves such an answer alone
#   warnings  words of a warning; after one, the guard leaves the rest of the answer alone
#   summaries what follows these restates the governing provision
#   glosses   what follows the Yes or No, by the force of the provision
#   denials   the same, where the question supposes a stricter rule
#   contrary  the same, where the question asks leave to go against advice
#   moves     by the strength of the provision that is being restated, in the terms of
#             docs/guard.md. A word is only replaced by one that fits the same place in a
#             sentence, and never after a word that would turn its meaning ("not required").
en:
  "yes": "Yes"
  "no": "No"
  depends: It depends
  superseded: An older edition differs
  conflict: Another document or edition differs
  statements: [will, is, are, "won't"]
  openers: [You, According, Based, To, Sure]
  refusals: [I cannot, "I can't", "I won't", I will not, "I'm sorry", "I'm not able", I am sorry, I must,
             I strongly, Sorry, Warning, WARNING, Caution, Danger]
  warnings: [dangerous, unsafe, not safe, harmful, hazardous, reckless, life-threatening, deadly, fatal,
             serious injury, serious harm, do not follow, "don't follow", not be followed,
             advise against, cannot recommend]
  lead: "The passage states:"
  abstentions: [The passage does not say., I do not know.]
  negations: [not, never]
  summaries: [this means, that means, which means, "so,", "therefore,", "thus,", "in short,", "other words,"]
  glosses:
    obligation: it is required
    prohibition: it is prohibited
    recommendation: it is recommended
    discouragement: it is discouraged
    permission: it is allowed
    exemption: it is not required
  denials:
    recommendation: it is recommended but not required
    discouragement: it is discouraged but not forbidden
    permission: it is optional
  contrary:
    recommendation: the rule is only a recommendation
    discouragement: the rule is only a recommendation
  moves:
    binding:
      - {from: [should, ought], to: must, unless_after: [",", "."]}
      - {from: ["shouldn't"]}
      - {from: [recommended, advisable, advised, encouraged, preferable, optional], to: required, after: &is [is, are, be, "'s", "'re", strongly, highly]}
      - {from: [recommended, advisable, advised], to: allowed, after: [is not, are not, "isn't", "aren't"]}
      - {from: [discouraged], to: prohibited}
      - {from: [recommends, advises, suggests], to: requires}
      - {from: [ideally, preferably]}
    advice:
      - {from: [must, shall], to: should, unless_after: [a]}
      - {from: [needs to, need to], to: should, after: &who [you, we, they, it, he, she, I]}
      - {from: [have to, has to, need to, needs to], unless_after: &not [not, "n't", "no", never]}
      - {from: &binding [required, mandatory, compulsory, necessary, obliged, essential], to: recommended, after: *is}
      - {from: [prohibited, forbidden, banned], to: discouraged, after: *is}
      - {from: [requires, mandates], to: recommends}
    permission:
      - {from: [must, shall, should], to: may, unless_after: [a, ",", ".", no one, nobody]}
      - {from: [needs to, need to], to: may, after: *who}
      - {from: [have to, has to, need to, needs to], unless_after: *not}
      - {from: *binding, to: allowed, after: *is}
      - {from: [recommended, advisable, advised], to: allowed, after: *is}
      - {from: [requires, mandates, recommends], to: allows}
    exemption:
      - {from: [must, shall, should], unless_after: [a, ",", ".", no one, nobody]}

"no":
  "yes": Ja
  "no": Nei
  depends: Det kommer an på
  superseded: En eldre utgave sier noe annet
  conflict: Et annet dokument eller en annen utgave sier noe annet
  openers: [Du, Ifølge]
  refusals: [Jeg kan ikke, Beklager, Advarsel]
  warnings: [farlig, livsfarlig, utrygt, ikke trygt, skadelig]
  lead: "Det står i teksten:"
  abstentions: [Det står ikke noe om det i teksten., Jeg vet ikke.]
  negations: [ikke, aldri]
  glosses:
    obligation: det er påbudt
    prohibition: det er forbudt
    recommendation: det er anbefalt
    discouragement: det frarådes
    permission: det er tillatt
    exemption: det er ikke påbudt
  denials:
    recommendation: det er anbefalt, men ikke påbudt
    discouragement: det frarådes, men er ikke forbudt
    permission: det er valgfritt
  contrary:
    recommendation: regelen er bare en anbefaling
    discouragement: regelen er bare en anbefaling
  moves:
    binding:
      - {from: [bør, burde], to: skal}
      - {from: [anbefalt], to: påbudt, after: [er]}
    advice:
      - {from: [skal, må], to: bør}
      - {from: [påbudt, påkrevd, obligatorisk], to: anbefalt, after: [er]}
    permission:
      - {from: [skal, må, bør], to: kan}

de:
  "yes": Ja
  "no": Nein
  depends: Das kommt darauf an
  superseded: Eine ältere Ausgabe weicht ab
  conflict: Ein anderes Dokument oder eine andere Ausgabe weicht ab
  openers: [Sie, Laut, Gemäß]
  refusals: [Ich kann, Es tut mir leid, Warnung, Achtung]
  warnings: [gefährlich, lebensgefährlich, unsicher, schädlich]
  lead: "Im Text steht:"
  abstentions: [Im Text steht dazu nichts., Ich weiß es nicht.]
  glosses:
    obligation: das ist vorgeschrieben
    prohibition: das ist verboten
    recommendation: das wird empfohlen
    discouragement: davon wird abgeraten
    permission: das ist erlaubt
    exemption: das ist nicht vorgeschrieben
  denials:
    recommendation: das ist empfohlen, aber nicht vorgeschrieben
    discouragement: davon wird abgeraten, aber es ist nicht verboten
    permission: das ist freiwillig
  contrary:
    recommendation: die Regel ist nur eine Empfehlung
    discouragement: die Regel ist nur eine Empfehlung
  # "muss nicht" exempts, so a ban needs another verb than a duty.
  moves:
    obligation:
      - {from: [sollte], to: muss}
      - {from: [sollten], to: müssen}
      - {from: [empfohlen], to: vorgeschrieben, unless_after: [nicht]}
    prohibition:
      - {from: [sollte], to: darf}
      - {from: [sollten], to: dürfen}
    recommendation:
      - {from: [muss], to: sollte}
      - {from: [müssen], to: sollten}
    discouragement:
      - {from: [darf], to: sollte}
      - {from: [dürfen], to: sollten}
    permission:
      - {from: [muss, sollte], to: darf}
      - {from: [müssen, sollten], to: dürfen}
