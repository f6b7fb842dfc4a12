# The default prompts of retrieval libraries. The pattern is matched where one of the cues first
# occurs. Case is ignored, and a dot matches a newline. A pattern with no `question` group leaves
# the question to the user's message.
prompts:
  # LangChain: map-rerank, whose examples have contexts too.
  - cues: [also return a score of how fully]
    pattern: '.*\ncontext:\n-{3,}\n(?P<context>.*)\n-{3,}\nquestion:(?P<question>.{0,4000}?)\nhelpful answer:\s*\Z'
  # LangChain: rlm/rag-prompt, which has the question first.
  - cues: &langchain
      - pieces of retrieved context to answer
      - pieces of context to answer
      - use the given context to answer
      - use the following context in your response
    pattern: '.{0,800}?\bquestion:(?P<question>.{0,4000}?)\s+context:(?P<context>.*)\sanswer:\s*\Z'
  - cues: *langchain
    pattern: '.{0,800}?\nquestion:(?P<question>.{0,4000}?)\n\s*context:(?P<context>.*)'
  # LangChain: the question comes last, as in RetrievalQA for a completion model.
  - cues: *langchain
    pattern: '.{0,800}?(?:\n\s*\n|\n-{3,}\n)(?P<context>.*)\n *question:(?P<question>[^\n]{0,4000}|.{0,4000}?(?=\n\s*(?:helpful )?answer:\s*\Z))(?:\n\s*(?:helpful )?answer:)?\s*\Z'
  # LangChain: a system message, as in RetrievalQA, create_retrieval_chain and create_agent.
  - cues: *langchain
    pattern: '.{0,800}?(?:\n-{3,}\n|(?<=[.\n] *)context:|\n\s*\n)(?P<context>.*)'
  # LangChain: answers with sources, and the last step of map-reduce.
  - cues: [extracted parts of a long document]
    pattern: '.*\nquestion:(?P<question>.{0,4000}?)\n={3,}\n(?P<context>.*)\n={3,}\nfinal answer:\s*\Z'
  - cues: [extracted parts of a long document]
    pattern: '.{0,400}?\n_{3,}\n(?P<context>.*)'
  # LlamaIndex's query and chat engines, and both libraries' refining: the context is between lines.
  - cues:
      - context information is below
      - context information from multiple sources is below
      - use the context information below
      - with some more context below
    pattern: '.{0,80}?\n-{3,}\n(?P<context>.*)\n-{3,}(?:.{0,200}?\b(?:query|question): (?P<question>.{0,4000}?)(?:\nanswer:)?\s*\Z)?'
  - cues: [refine the following existing answer]
    pattern: '.{0,200}?\n-{3,}\n(?P<context>.*)\n-{3,}\nexisting answer:'
  - cues: [two modes when refining existing answers]
    pattern: '.{0,600}?\nnew context:(?P<context>.*)\nquery:(?P<question>.{0,4000}?)\noriginal answer:'
  - cues: [here are the relevant documents for the context]
    pattern: '[^:]*:(?P<context>.*?)\n\s*(?:existing answer:|instruction: based on)'
  - cues: [below are several numbered sources of information]
    pattern: '.{0,300}?\n-{3,}\n(?P<context>.*)\n-{3,}\nquery:(?P<question>.{0,4000}?)\nanswer:\s*\Z'

# An instruction that the reply is for a program. Such a reply is checked, but not steered.
formats:
  - '\b(?:respond|reply|answer|response|output|return|format|give)\w*\b[^.?\n]{0,60}\b(?:json|yaml|csv|html|xml)\b(?![^.\n]{0,100}\?)'
  - '\bjson (?:object|schema|instance)\b[^?\n]*(?:\n|\Z)'
  - '\b(?:respond|reply|answer)\b[^.?\n]{0,20}\b(?:(?:one|a single) word|(?:only|just)(?: with)? \W?yes\W? or)\b'
  - '\naction input:' # a ReAct agent
  # One step of a chain. Its few passages may have nothing to do with the answer.
  - '\brefin(?:e|ing) (?:the )?(?:following )?(?:existing|original) answer'
  - 'also return a score of how fully'
