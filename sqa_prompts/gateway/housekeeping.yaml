# The prompts that chat clients send for their own tasks. A message is one of them if it holds
# every mark of a row, and the first mark is near its start. Case and spacing are ignored.
Open WebUI:
  # Title, tags, follow-ups, search queries, image prompt and autocomplete.
  - ["### task:", "<chat_history>", "</chat_history>"]
  - ["### task: you are an autocompletion system"]
  - ["### task: summarize the conversation history"]
  - ["likely facial expression", "emoji"]
  - ["available tools:", "choose and return the correct tool"]
  - ["a set of responses from various models", "synthesize"]
  - ["a concise, 3-5 word title"]
LibreChat:
  - ["5-word-or-less title"]
  - ["analyze this conversation and provide", "concise title"]
  - ["generate a concise title", "conversation that starts with"]
  - ["write a concise title for this conversation"]
LangChain and LlamaIndex:
  # A follow-up, rewritten so that it can be searched for.
  - ["follow up question", "rephrase", "standalone question"]
  - ["follow up message", "rewrite", "standalone question"]
  - ["given a chat history", "formulate a standalone question"]
  - ["given the above conversation", "generate a search query"]
  # More queries for one question.
  - ["different versions of the given user question", "vector database"]
  - ["generates multiple search queries", "input query"]
  # Passages, filtered or ranked before the answer is written.
  - ["portion of a long document", "relevant text verbatim"]
  - ["given the following question and context", "return yes if the context is relevant"]
  - ["given the following question and context", "extract any part of the context"]
  - ["a list of documents is shown below", "relevance score"]
  # The chat's memory.
  - ["progressively summarize the lines of conversation"]
