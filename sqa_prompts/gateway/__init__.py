"""Guard the chat requests of clients that know nothing of the guard.

Start at `middleware.Gateway`, which wraps a chat server: `proxy` for `sqa gateway`, or vLLM's own
through `vllm_plugin`. For each request, `context` finds the marked passages, `abilities` says what
the server can do, `steering` plans the answer, and `review` checks what `replies` has collected.
`steering` and `review` run in the processes of `pool`.
"""
