"""Refuse a request that a vLLM engine could not shape or guard as asked.

This runs before the request reaches a worker, which has no way to answer the client.
"""

import secrets
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from rcd_io.errors import InputError
from vllm_rcd.engines.config import configured_fingerprints, configured_stores
from vllm_rcd.engines.vllm_worker import engine_turns
from vllm_rcd.guarding.rules import STOP_TOKENS, Rules
from vllm_rcd.guarding.vocabulary import Vocabulary
from vllm_rcd.params import read_params, refuse_unfit_mode
from vllm_rcd.stores.manifest import read_manifest

# A client that saves replies learns from a fingerprint that a name now stands for another store.
# Without the general plugin there are none, and this value, new at every start, is used instead.
_PROCESS_ID = secrets.token_hex(16)
_HARMONY_ANSWER = b"<|channel|>final<|message|>"  # gpt-oss's grammars spell out its channels


def validate(sampling_params: Any, config: Any) -> None:
    """Raise InputError unless the engine with this `VllmConfig` can do what the request asks."""
    args, settings = sampling_params.extra_args, config.additional_config if config else None
    turns, refusal = None, None
    if config and {"rcd_guard", "rcd_probe"} & set(args):
        try:  # the workers cannot report this, so try as they do
            turns = engine_turns(config)
        except InputError as error:
            refusal = error
    stores, known = configured_stores(settings), configured_fingerprints(settings)
    fingerprints = {name: known.get(name, _PROCESS_ID) for name in stores}
    params = read_params(args, stores, fingerprints, can_guard=not refusal)
    if params and params.store:
        refuse_unfit_mode(params, _values(stores[params.store], fingerprints[params.store]))
    if params and params.guard:
        if refusal:
            raise refusal
        if len(sampling_params.stop_token_ids or ()) > STOP_TOKENS:
            raise InputError(f"rcd_guard allows at most {STOP_TOKENS} stop_token_ids")
        if turns and (grammar := sampling_params.structured_outputs) and params.guard.openings:
            _refuse_unfit_grammar(grammar, params.guard, turns.vocabulary)


@lru_cache(maxsize=256)
def _values(store: Path, fingerprint: str) -> str:
    """Return the kind of values in a store. `fingerprint` is only a part of the cache key."""
    try:
        return read_manifest(store).values
    except (InputError, OSError):  # it may be on the workers' machines only, and they check too
        return "logits"


# Structured output. Its mask comes before the guard and wins, so a reply could look guarded and
# not be.


def _refuse_unfit_grammar(structured: Any, rules: Rules, vocabulary: Vocabulary) -> None:
    """Raise InputError unless vLLM's `StructuredOutputsParams` allow one of the first phrases."""
    from vllm.v1.structured_output.request import get_structured_output_key

    (kind, grammar), openings = get_structured_output_key(structured), rules.openings
    if not rules.in_answer and not kind.name.startswith("JSON"):
        return  # such rules may be written to choose within a grammar, or else give way to it
    try:
        allows = _matcher(kind, grammar, vocabulary)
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
