"""Refuse a guard whose first words vLLM's structured output would not let the model write.

The grammar's mask comes before the guard, and wins. Such a reply would look guarded and not be.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from rcd_io.errors import InputError
from vllm_rcd.guarding.program import Vocabulary

_HARMONY_ANSWER = b"<|channel|>final<|message|>"  # gpt-oss's grammars spell out its channels


def refuse_unfit_grammar(structured: Any, openings: list[bytes], vocabulary: Vocabulary) -> None:
    """Raise InputError unless vLLM's `StructuredOutputsParams` allow one of `openings`."""
    from vllm.v1.structured_output.request import get_structured_output_key

    try:
        allows = _matcher(*get_structured_output_key(structured), vocabulary)
    except (ValueError, RuntimeError) as error:
        reason = str(error).strip().partition("\n")[0][:200]
        raise InputError(
            f"rcd_guard cannot be used with this structured output, as the plugin cannot read its "
            f"grammar: {reason}"
        ) from None
    if not any(map(allows, openings)):
        raise InputError(
            "rcd_guard cannot be used with this response_format or structured output, which does "
            f"not allow the guard's first words, {openings[0].decode()[:60]!r}. "
            "Leave out one of them"
        )


@lru_cache(maxsize=64)
def _matcher(kind: Any, grammar: str, vocabulary: Vocabulary) -> Callable[[bytes], bool]:
    """Return a function that tells whether a text in the grammar can start with a phrase."""
    if kind.name == "STRUCTURAL_TAG":  # only xgrammar reads these
        import xgrammar

        compiler = xgrammar.GrammarCompiler(xgrammar.TokenizerInfo([]), max_threads=1)
        compiled = compiler.compile_structural_tag(grammar)
        return lambda phrase: any(
            xgrammar.GrammarMatcher(compiled).accept_string(lead + phrase)
            for lead in (b"", _HARMONY_ANSWER)
        )

    from llguidance import LLMatcher
    from vllm.v1.structured_output.backend_guidance import serialize_guidance_grammar

    if kind.name == "JSON":  # the schema may have keywords that only another backend knows
        grammar = "{}"
    serialized = serialize_guidance_grammar(kind, grammar)
    matcher = LLMatcher(_guidance_tokenizer(vocabulary), serialized, log_level=0)
    if matcher.is_error():
        raise ValueError(matcher.get_error())

    def allows(phrase: bytes) -> bool:
        tokens = list(vocabulary.tokens(phrase))
        return matcher.deep_copy().validate_tokens(tokens) == len(tokens)

    return allows


@lru_cache(maxsize=4)
def _guidance_tokenizer(vocabulary: Vocabulary) -> Any:
    from llguidance import LLTokenizer

    end = next(iter(vocabulary.ends), None)
    return LLTokenizer(vocabulary.to_json(), eos_token=end, slices=[])
