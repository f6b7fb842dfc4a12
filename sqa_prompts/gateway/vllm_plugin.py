"""The endpoint plugin `sqa`, which puts the gateway inside `vllm serve`.

vLLM loads it only if VLLM_PLUGINS names it. An error while it loads is only logged, and the server
would then run unguarded. So the work is done in the two hooks, where an error stops the server.
"""

import os
from typing import Any


class EndpointPlugin:
    name = "sqa"
    required_tasks = ("generate",)

    def attach_router(self, app: Any) -> None:
        from sqa_prompts.forces import Lexicon
        from sqa_prompts.gateway.context import read_pattern
        from sqa_prompts.gateway.middleware import Gateway
        from sqa_prompts.gateway.pool import Pool

        words = [each for each in os.environ.get("SQA_WORDS", "").split(os.pathsep) if each]
        Lexicon.load(*words)
        pattern = os.environ.get("SQA_CONTEXT_PATTERN")
        self._pool = Pool(words=words)
        # vLLM adds its authentication after this hook, and later middleware runs first.
        app.add_middleware(
            Gateway,
            pool=self._pool,
            pattern=read_pattern(pattern) if pattern else None,
            in_vllm=True,
        )

    async def init_state(self, engine_client: Any, state: Any, args: Any) -> None:
        await self._pool.start()
