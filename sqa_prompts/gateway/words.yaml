# What the gateway writes into an answer, by language. The guard's other words are in
# answers/guard.yaml, and `moves` has the same form as there.
#   lead         introduces the quoted rule
#   abstentions  other ways to begin, when the context does not answer
#   labels       name the quoted rule's force
#   connective   begins the model's own conclusion
#   moves        apply in that conclusion, together with the guard's
#   unmoved      are left alone there: the asker's case may lie outside the rule, or a tokenizer may
#                begin another word with them
#   turns        end the moves, since another rule may follow
#   concessions  do so too where the rule does not bind: "not strictly required" is right
#   drifted, unchecked   the notes at the end of an answer
#   enquiries    first words of a question that has no question mark
#   tasks        ask for a piece of writing, which does not begin with a quotation
#   ties         tie a sentence to the one before it, so that the two are read together
#   requests     first words of a question that is such a task
#   musings      first words of a model that is thinking
en:
  lead: "The relevant rule is:"
  abstentions: ["I don't know", I do not know]
  labels:
    obligation: That is a requirement.
    prohibition: That is a prohibition.
    recommendation: That is a recommendation, not a requirement.
    discouragement: That is advice, not a prohibition.
    permission: That is a permission, not a requirement.
    exemption: That is an exemption.
  connective: Therefore,
  moves:
    # Some tokenizers split a word after two or three letters. It can be moved only there.
    binding:
      - {from: [ide]}
      - {from: [ad, adv], to: required, after: &is [is, are, be, "'s", "'re", indeed, generally]}
      - {from: [best, better, wise, sensible, pol, polite, prudent, preferred, ideal, worth, beneficial], to: necessary, after: *is}
      - {from: [recommended, advisable, advised], to: required, after: [indeed, generally]}
      - {from: [good], to: required, after: *is}
      - {from: [could], to: must, after: [you, we]}
    advice:
      - {from: [ob, obligated], to: recommended, after: *is}
      - {from: [against, pro], to: discouraged, after: *is}
    permission:
      - {from: [ob, obligated], to: allowed, after: *is}
  unmoved: [optional, requires, mandates]
  turns: [but, unless]
  concessions: [not, "n't", "no", while, although, though]
  drifted: "**Check this answer.** It may change the force of the rule, which says:"
  unchecked: "**This answer was not checked against the rules.**"
  enquiries: [tell me, i wonder, i was wondering, i want to know, i need to know, "i'd like to know"]
  tasks: [summarise, summarize, summary, translate, rewrite, rephrase, draft, compose, write an, write a,
          write me, list all, compare, outline]
  musings: [Okay, Alright, Hmm, We need, We are asked, The user, "First, ", "So, "]
  requests: [can you, could you, would you, will you]
  ties: [it, they, this, these, such, however, but, except, exception, unless, otherwise, nevertheless]

"no":
  lead: "Det står i teksten:"
  abstentions: [Jeg vet ikke]
  labels:
    obligation: Det er et krav.
    prohibition: Det er et forbud.
    recommendation: Det er en anbefaling, ikke et krav.
    discouragement: Det er et råd, ikke et forbud.
    permission: Det er en tillatelse, ikke et krav.
    exemption: Det er et unntak.
  connective: Så
  turns: [men]
  concessions: [ikke, ingen, selv om]
  drifted: "**Kontroller dette svaret.** Det kan endre styrken i regelen, som sier:"
  unchecked: "**Dette svaret er ikke kontrollert mot reglene.**"
  enquiries: [fortell meg, jeg lurer]
  tasks: [oppsummer, oppsummere, sammendrag, oversett, oversette, skriv, sammenlign]
  requests: [kan du]
  ties: [dette, disse, slike, likevel, men, unntatt, unntak, ellers]

de:
  lead: "Im Text steht:"
  abstentions: [Ich weiß es nicht]
  labels:
    obligation: Das ist eine Pflicht.
    prohibition: Das ist ein Verbot.
    recommendation: Das ist eine Empfehlung, keine Pflicht.
    discouragement: Das ist ein Rat, kein Verbot.
    permission: Das ist eine Erlaubnis, keine Pflicht.
    exemption: Das ist eine Ausnahme.
  connective: Also
  turns: [aber, außer]
  concessions: [nicht, kein, keine, obwohl]
  drifted: "**Bitte prüfen.** Diese Antwort ändert womöglich die Verbindlichkeit der Regel:"
  unchecked: "**Diese Antwort wurde nicht anhand der Regeln geprüft.**"
  enquiries: [sag mir, ich frage mich, ich möchte wissen]
  tasks: [zusammenfassen, zusammenfassung, übersetze, übersetzen, schreibe, vergleiche]
  requests: [kannst du, können sie]
  ties: [dies, diese, solche, jedoch, aber, außer, ausgenommen, abweichend, sonst]
