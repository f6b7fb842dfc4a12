"""`check` with the word rules alone, so that no model is loaded."""

from functools import partial

import sqa_prompts.checks

check = partial(sqa_prompts.checks.check, meaning=False)
