"""The settings that all the questions of one call share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqa_prompts.answers.answer import Answer
from sqa_prompts.endpoints import Reply, Request
from sqa_prompts.forces import Lexicon
from sqa_prompts.prompts import Method

if TYPE_CHECKING:
    from sqa_prompts.search import Index


@dataclass(frozen=True, kw_only=True)
class Procedure:
    complete: Callable[[Request], Reply]  # every call to the model goes through this
    model: str
    method: Method
    settings: Request  # of the call that words the answer, but for its messages and guard
    lexicon: Lexicon
    enforce: bool  # an answer that fails the check is not given
    steer: bool  # and the endpoint can guard its decoding
    meaning: bool | str = True  # as for `check`
    index: "Index | None" = None
    within: Sequence[str] = ()
    on_rule: Callable[[Answer], None] | None = None  # called once the provisions are chosen
