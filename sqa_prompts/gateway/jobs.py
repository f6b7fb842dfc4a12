"""One process of the pool. It reads a job from each line of its input, and prints the result.

Its arguments are the operator's word files.
"""

import gc
import json
import sys
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from sqa_prompts.forces import Lexicon
from sqa_prompts.gateway.review import review
from sqa_prompts.gateway.steering import plan

_JOBS: dict[str, Callable[..., Any]] = {"plan": plan, "review": review}


def main() -> None:
    lexicon = Lexicon.load(*sys.argv[1:])
    # Word lists are compiled on first use, which the first request should not wait for.
    question, passages = "Should I wait here?", ["Visitors shall wait here. It is warm."]
    plan(question, passages, True, True, lexicon)
    review(question, passages, "Yes, you should wait.", lexicon)
    gc.freeze()
    print(flush=True)
    for line in sys.stdin.buffer:
        job, arguments = json.loads(line)
        try:
            result = _JOBS[job](**arguments, lexicon=lexicon)
            reply = [result and asdict(result), None]
        except Exception as error:  # its message could hold a user's text
            reply = [None, f"reading the rules failed with {type(error).__name__}"]
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
