# The wording of servers' errors. Each entry is a regular expression. It is searched for in an
# error's code, type and message, ignoring case.

quota:
  - insufficient_quota
  - billing_hard_limit
  - billing_not_active
  - insufficient (?:balance|credits)
  - credit.balance.(?:is )?too.low # Anthropic
  - billing_error
  - reached your specified (?:workspace )?API usage limits
  - "quotaId': '[^']*(?:PerDay|Daily)" # Gemini says "retry in" some seconds even then

# Gemini refuses a key with status 400.
bad_key:
  - API key (?:not valid|expired)
  - pass a valid API key

filtered:
  - content_filter
  - content_policy_violation
  - ResponsibleAIPolicyViolation
  - content management policy
  - flagged as potentially violating

# llama.cpp reports this when parallel calls fill its shared cache. Sending fewer at once solves it.
rate_limit:
  - context size has been exceeded

too_long:
  - context_length_exceeded
  - string_above_max_length
  - exceed_context_size
  - maximum (?:context|model|prompt) length
  - exceeds? (?:the )?(?:available |model's )?context
  - (?:longer|larger|greater) than the (?:model's |max )?context # SGLang, LM Studio, Ollama
  - exceeds the maximum allowed (?:input )?length # SGLang
  - context (?:the )?overflows # LM Studio
  - cannot truncate prompt
  - reached context length
  - input token count .{0,20}exceeds # Gemini
  - (?:prompt|input) is too (?:long|large)
  - request too large

# The server or the model does not support a field of the body.
unsupported:
  - unsupported
  - not support
  - n't support
  - unrecogni[sz]ed
  - unknown (?:field|parameter|name|argument|key)
  - unexpected (?:field|parameter|keyword)
  - not (?:allowed|permitted|enabled|available)
  - extra_forbidden
  - supported only
  - only the default
  - deprecated
  - invalid (?:think|reasoning) value # older Ollama

# The words by which errors name a field, where they differ from its name.
aliases:
  chat_template_kwargs: chat_template(?:_kwargs)? # vLLM with Mistral's tokenizer
  reasoning_effort: reasoning_effort|(?:think|reasoning) value

# Values of `finish_reason`, in lower case. Any other means a whole response.
finish_reasons:
  cut_off: [length, max_tokens, model_length, model_context_window_exceeded]
  filtered: [content_filter, content_filtered, refusal, sensitive, guardrail_intervened,
    recitation, safety, blocklist, prohibited_content, spii, language] # the last line is Gemini's
  failed: [error, abort, repetition, insufficient_system_resource, other,
    malformed_function_call, function_call_filter]
