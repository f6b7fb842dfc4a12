"""OpenAI-compatible servers: OpenAI, Azure, vLLM, llama.cpp, Ollama and their like."""
