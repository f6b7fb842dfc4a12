"""Load Transformers models, tokenizers and embedders. A failure raises a one-line `InputError`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from rcd_io.errors import InputError


def choose_device(name: str | None) -> torch.device:
    """Return the named device. With no name, return a GPU if there is one."""
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError) as error:
        raise InputError(f"cannot use device {name!r}: {_first_line(error)}") from None
    return device


def lasting_name(name: str) -> str:
    """Return a hub name unchanged, and a folder's name as an absolute path."""
    return str(Path(name).resolve()) if Path(name).is_dir() else name


def load_model(name: str, device: torch.device) -> tuple[Any, Any]:
    """Return the model and its tokenizer. A CPU gets float32, since 16 bits are slow on most."""
    from transformers import AutoModelForCausalLM

    if (Path(name) / "adapter_config.json").exists():
        raise InputError(f"{name} is a LoRA adapter; merge it into its model first")
    with _loading("model", name):
        dtype = torch.float32 if device.type == "cpu" else "auto"
        model = AutoModelForCausalLM.from_pretrained(name, dtype=dtype, use_safetensors=True)
    return model.to(device).eval(), load_tokenizer(name)


def load_tokenizer(name: str, **options: Any) -> Any:
    from transformers import AutoTokenizer

    with _loading("tokenizer", name):
        return AutoTokenizer.from_pretrained(name, **options)


def load_embedder(name: str, device: torch.device) -> Any:
    from sentence_transformers import SentenceTransformer

    with _loading("embedder", name):
        options = {"dtype": torch.float32, "use_safetensors": True}
        return SentenceTransformer(name, device=str(device), model_kwargs=options)


def prompt_tokens(tokenizer: Any, messages: Sequence[Mapping[str, str]]) -> list[int]:
    """Tokenise a chat up to the start of the answer. With no template, each message is a line."""
    if not tokenizer.chat_template:
        return tokenizer.encode("".join(f"{message['content']}\n" for message in messages))
    text = tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
    return tokenizer.encode(text, add_special_tokens=False)


def context_length(model: Any) -> float:
    """Return the most tokens that the model takes, or infinity if it states no limit."""
    return getattr(model.config.get_text_config(), "max_position_embeddings", None) or float("inf")


@contextmanager
def _loading(what: str, name: str) -> Iterator[None]:
    from transformers.utils import logging

    # Hide the progress bar for reading weights. The hub's download bars still show.
    earlier = logging.set_tqdm_hook(lambda bar, args, kw: bar(*args, **kw | {"disable": True}))
    try:
        yield
    except (OSError, ValueError) as error:
        raise InputError(f"cannot load the {what} {name}: {_first_line(error)}") from error
    finally:
        logging.set_tqdm_hook(earlier)


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
