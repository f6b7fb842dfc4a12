"""An engine's tokenizer, and whether it will do for `rcd_guard`."""

from typing import Any

from vllm_rcd.guarding.program import Vocabulary
from vllm_rcd.models import load_tokenizer

_obstacles: dict[tuple[str, str | None], str | None] = {}


def engine_tokenizer(config: Any) -> Any:
    model = config.model_config
    return load_tokenizer(
        model.tokenizer,
        revision=model.tokenizer_revision,
        trust_remote_code=model.trust_remote_code,
        cache_dir=config.load_config.download_dir,
        token=model.hf_token,
    )


def engine_vocabulary(config: Any) -> Vocabulary:
    model = config.model_config
    ends = [getattr(model.hf_text_config, "eos_token_id", None)]
    ends.append(model.try_get_generation_config().get("eos_token_id"))
    return Vocabulary(engine_tokenizer(config), ends)


def guard_obstacle(config: Any) -> str | None:
    """Why the workers cannot guard. They cannot say, so the API process once does as they do."""
    key = config.model_config.tokenizer, config.model_config.tokenizer_revision
    if key not in _obstacles:
        try:
            engine_vocabulary(config)
            _obstacles[key] = None
        except Exception as error:  # a tokenizer's own code may raise anything
            _obstacles[key] = str(error)
    return _obstacles[key]
