# The wording of servers' errors. Each entry is a regular expression. It is searched for in an
# error's code, type and message, ignoring case.

quota:
  - insufficient_quota
  - billing_hard_limit
  - billing_not_active
  - insufficient (?:balance|credits)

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
  - maximum (?:context|model) length
  - exceeds? (?:the )?(?:available |model's )?context
  - longer than the context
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
