# A sheet whose header has a name from each list is a dataset of questions, and is not read as rules.
asked: [question, query, spørsmål, frage]
given: [answer, reference answer, correct answer, best answer, right answer, canard, response, passages, passage,
        passage 1, contexts, context, svar, antwort]
