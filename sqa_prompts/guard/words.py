"""`words.yaml`, with a company's `guard:` sections laid over it."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from rcd_io.errors import InputError
from rcd_io.text import read_yaml
from sqa_prompts.forces import Force, Lexicon
from sqa_prompts.forces.lexicon import language_for

Phrase = Annotated[str, Field(min_length=1, max_length=40)]
Strength = Literal["binding", "advice"] | Force
STRENGTHS: dict[Force, Strength] = {
    "obligation": "binding",
    "prohibition": "binding",
    "recommendation": "advice",
    "discouragement": "advice",
}


class Move(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    words: tuple[Phrase, ...] = Field(alias="from", min_length=1)
    # One word: with "must not", every "must" that the model chose itself would get its "not".
    to: Annotated[Phrase, Field(pattern=r"^\S+$")] | None = None
    after: tuple[Phrase, ...] = ()
    unless_after: tuple[Phrase, ...] = ()


class Words(BaseModel):
    """A language with none of these still gets its answers started in the provision's words."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    yes: Phrase | None = None
    no: Phrase | None = None
    depends: Phrase | None = None
    superseded: str = ""
    conflict: str = ""
    lead: Phrase | None = None
    statements: tuple[Phrase, ...] = ()
    openers: tuple[Phrase, ...] = ()
    refusals: tuple[Phrase, ...] = ()
    warnings: tuple[Phrase, ...] = ()
    abstentions: tuple[Phrase, ...] = ()
    summaries: tuple[Phrase, ...] = ()
    negations: tuple[Phrase, ...] = ()
    glosses: dict[Force, str] = {}
    denials: dict[Force, str] = {}
    contrary: dict[Force, str] = {}
    moves: dict[Strength, tuple[Move, ...]] = {}

    def moves_toward(self, force: Force) -> tuple[Move, ...]:
        shared = self.moves.get(STRENGTHS[force], ()) if force in STRENGTHS else ()
        return (*self.moves.get(force, ()), *shared)


@lru_cache(maxsize=64)
def words_for(lexicon: Lexicon, language: str) -> Words:
    merged = dict(_built_in().get(language, {}))
    for file, section in language_for(lexicon, language).sections("guard"):
        try:
            Words.model_validate(section)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, (language, "guard", *first["loc"])))
            raise InputError(f"{file}, {where}: {first['msg']}") from None
        merged = _lay_over(merged, section)
    return Words.model_validate(merged)


def thinking_marks() -> dict[str, str]:
    return _built_in()["thinking"]


def _lay_over(under: Any, over: Any) -> Any:
    if isinstance(under, dict):
        return under | {key: _lay_over(under.get(key), value) for key, value in over.items()}
    return [*over, *under] if isinstance(under, list) else over


@cache
def _built_in() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_name("words.yaml"))
