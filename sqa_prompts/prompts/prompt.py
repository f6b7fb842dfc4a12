"""A method and an instance, as chat messages."""

from dataclasses import replace
from functools import lru_cache

from rcd_io.errors import InputError
from rcd_io.limits import refuse_long_sentence
from sqa_prompts.forces.passages import Passages, texts_of
from sqa_prompts.prompts.library import Library
from sqa_prompts.prompts.markers import as_text
from sqa_prompts.prompts.method import Method, requested

Message = dict[str, str]


def render(
    method: Method | str,
    question: str,
    passages: Passages = (),
    *,
    answer: str | None = None,
    library: Library | None = None,
) -> list[Message]:
    """The chat to send. A method without Pssg leaves out `passages`, one without AnAw `answer`.

    The instructions come first and depend on the method alone, so servers can cache them.
    """
    if isinstance(method, str):
        method = Method.parse(method, library=library)
    elif library is not None and library is not method.library:
        method = replace(method, library=library)
    passages = texts_of(passages)
    refuse_long_sentence(question, "the question")
    for passage in passages:
        refuse_long_sentence(passage, "a passage")
    passages = [as_text(passage) for passage in passages if passage.strip()]
    if not question.strip():
        raise InputError("the question is empty")
    if "Pssg" in method and not passages:
        raise InputError(f"{method} has Pssg, so it needs a passage")
    if "AnAw" in method and answer is None:
        raise InputError(f"{method} has AnAw, so it needs a possible answer")
    instance = method.library.fill(
        "instance",
        enabled=(*method.context, *method.requests),
        question=as_text(question),
        passages=passages if "Pssg" in method else [],
        answer=as_text(answer or "") if "AnAw" in method else None,
    )
    return [{"role": "user", "content": f"{instructions(method, method.library)}\n\n{instance}"}]


@lru_cache(maxsize=256)
def instructions(method: Method, library: Library) -> str:
    enabled = (*method.context, *method.requests)
    return library.fill(
        "instructions",
        enabled=enabled,
        context=[library.fill(name, enabled=enabled) for name in method.context],
        requests=[
            {"prefix": prefix, "fragment": library.fill(component.name, enabled=enabled)}
            for prefix, component in requested(method)
        ],
    )
