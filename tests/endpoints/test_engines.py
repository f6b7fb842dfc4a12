"""One contract, held against every real engine that this machine has."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from unittest.mock import patch

import pytest

from sqa_prompts import (
    EndpointSpec,
    InputError,
    Method,
    Request,
    constraint_for,
    open_endpoint,
    parse_response,
    render,
)
from tests.conftest import MODEL
from tests.endpoints import real
from tests.serving import ENGINE_ENVIRONMENT, ENGINE_OPTIONS

METHOD = Method.parse("M((Pssg),(R_Ans,R_Conf))")
ASKED = Request(render(METHOD, real.QUESTION, [real.PASSAGE]), max_tokens=8)
STORY = Request([{"role": "user", "content": "Tell me a story."}], max_tokens=8)
ENGINES = {
    "transformers": pytest.mark.model,
    "vllm serve": pytest.mark.vllm,
    "vllm in process": pytest.mark.vllm,
    "llama.cpp": pytest.mark.model,
    "ollama": pytest.mark.model,
}


@pytest.fixture(scope="module")
def model_file(tmp_path_factory):
    pytest.importorskip("gguf")
    from tests.endpoints.gguf_file import write_gguf

    path = write_gguf(MODEL, tmp_path_factory.mktemp("gguf") / "small.gguf")
    yield path
    path.unlink()


@pytest.fixture(scope="module", params=[pytest.param(n, marks=m) for n, m in ENGINES.items()])
def endpoint(request):
    fixture = request.getfixturevalue
    with ExitStack() as stack:
        match request.param:
            case "transformers":
                spec = EndpointSpec(model=MODEL)
            case "vllm serve":
                spec = EndpointSpec(base_url=fixture("vllm_server"))
            case "vllm in process":
                stack.enter_context(patch.dict(os.environ, ENGINE_ENVIRONMENT))
                arguments = ENGINE_OPTIONS | {"enforce_eager": True}
                spec = EndpointSpec(model=MODEL, engine="vllm", engine_args=arguments)
            case "llama.cpp":
                real.program("llama-server")
                url = stack.enter_context(real.llama_cpp(fixture("model_file")))
                spec = EndpointSpec(base_url=url)
            case "ollama":
                real.program("ollama")
                folder = fixture("tmp_path_factory").mktemp("ollama")
                url = stack.enter_context(real.ollama(fixture("model_file"), folder))
                spec = EndpointSpec(base_url=url)
        opened = stack.enter_context(open_endpoint(spec))
        assert opened.engine == request.param.split()[0]
        if request.param == "vllm in process":
            opened.check(Request((), store=str(fixture("store"))))
        yield opened


def test_a_mixed_batch(endpoint):
    constrained = replace(ASKED, max_tokens=None, constraint=constraint_for(METHOD, max_chars=80))
    calls = {
        "constrained": constrained,
        "bounded": replace(constrained, constraint=constraint_for(METHOD, max_chars=6)),
        "cut": replace(STORY, logprobs=True),
        "long": replace(STORY, messages=[{"role": "user", "content": "valve " * 9000}]),
    }
    replies = dict(endpoint.stream(calls.items()))
    statuses = {name: reply.status for name, reply in replies.items()}
    assert statuses == {"constrained": "ok", "bounded": "ok", "cut": "cut_off", "long": "too_long"}

    whole, bounded = (parse_response(replies[n].text, METHOD) for n in ("constrained", "bounded"))
    assert "red bin" in whole.answer and whole.confidence is not None
    assert len(bounded.answer) <= 6 and bounded.confidence is not None
    assert "ended at the bound" in replies["bounded"].notes[0]

    cut = replies["cut"]
    assert "".join(token for token, _ in cut.logprobs) == cut.text
    assert len(cut.logprobs) == cut.usage.completion_tokens == 8
    assert all(-10 < logprob <= 0 for _, logprob in cut.logprobs)

    tokens, exact = endpoint.count_tokens(ASKED.messages)
    assert exact == (endpoint.engine != "ollama")
    read = replies["constrained"].usage.prompt_tokens
    assert tokens == pytest.approx(read, rel=0 if exact else 0.4)


def test_a_prompt_with_few_words_and_many_tokens_is_too_long(endpoint):
    """Ollama truncates it silently, and only its context length gives that away."""
    reply = endpoint.complete(replace(STORY, messages=[{"role": "user", "content": "7," * 4500}]))
    assert reply.status == "too_long"
    assert ("OLLAMA_CONTEXT_LENGTH" in reply.error) == (endpoint.engine == "ollama")


def test_a_chat_whose_oldest_message_does_not_fit_is_too_long(endpoint):
    """Ollama drops that message, and answers the short rest."""
    turns = [("user", "valve " * 9000), ("assistant", "Noted."), ("user", "Is it open?")]
    messages = [{"role": role, "content": text} for role, text in turns]
    assert endpoint.complete(replace(STORY, messages=messages)).status == "too_long"
    messages[0]["content"] = "valve " * 300  # the second time, it is cached
    replies = [endpoint.complete(Request(messages, max_tokens=1)) for _ in range(2)]
    assert [reply.status for reply in replies] == ["cut_off"] * 2


def test_choices_from_several_threads(endpoint):
    def choose(word):
        turns = [("user", "Yes"), ("assistant", "Yes"), ("user", "No"), ("assistant", "No")]
        turns = [*turns, ("user", word), ("assistant", word), ("user", word)]
        messages = [{"role": role, "content": text} for role, text in turns]
        request = Request(messages, max_tokens=1, choices=("Yes", "No"), thinking=False)
        [(_, reply)] = endpoint.stream([(None, request)])
        assert (reply.status, reply.thought, reply.notes) == ("ok", False, ())
        return max(reply.probabilities, key=reply.probabilities.get)

    with ThreadPoolExecutor(4) as threads:
        assert [*threads.map(choose, ["Yes", "No"] * 2)] == ["Yes", "No"] * 2


def test_a_seed_repeats_and_another_differs(endpoint):
    calls = [replace(STORY, temperature=1.5, seed=seed) for seed in (1, 2, 1)]
    texts = {place: reply.text for place, reply in endpoint.stream(enumerate(calls))}
    assert texts[0] == texts[2] != texts[1]


def test_a_store_is_applied_or_refused(endpoint, request):
    if endpoint.engine in ("llama.cpp", "ollama"):
        with pytest.raises(InputError, match="does not have the rcd plugin"):
            endpoint.check(replace(STORY, store="rules"))
        return
    store = "rules" if "base_url" in endpoint.identity else str(request.getfixturevalue("store"))
    shaped = replace(STORY, store=store, tau=0, alpha=1, mode="prob_interp")
    calls = {"plain": STORY, "shaped": shaped, "off": replace(shaped, alpha=0)}
    texts = {name: reply.text for name, reply in endpoint.stream(calls.items())}
    assert texts["plain"] == texts["off"] != texts["shaped"]


@pytest.mark.model
@pytest.mark.parametrize("parser", ["deepseek", "none"])
def test_llama_cpp_with_a_template_that_opens_thinking(request, tmp_path, parser):
    real.program("llama-server")
    template = tmp_path / "template.jinja"
    template.write_text(
        "{% for m in messages %}<|im_start|>{{ m.role }}\n"
        "{% if m.reasoning_content %}<think>\n{{ m.reasoning_content }}\n</think>\n{% endif %}"
        "{{ m.content }}<|im_end|>\n{% endfor %}"
        "{% if add_generation_prompt %}<|im_start|>assistant\n<think>\n{% endif %}"
    )
    options = "--chat-template-file", template, "--reasoning-format", parser
    with (
        real.llama_cpp(request.getfixturevalue("model_file"), *options) as url,
        open_endpoint(EndpointSpec(base_url=url)) as endpoint,
    ):
        reply = endpoint.complete(replace(ASKED, max_tokens=4, choices=("Yes", "No")))
    assert (reply.status, reply.thought, reply.probabilities) == ("cut_off", True, None)
    assert parse_response(reply.text, METHOD).answer is None


@pytest.mark.slow
@pytest.mark.vllm
def test_vllm_in_process_serves_threads_and_is_started_again_after_it_died(tmp_path):
    from tests.rcd import tiny

    arguments = ENGINE_OPTIONS | {"enforce_eager": True, "kv_cache_memory_bytes": 1 << 26}
    spec = EndpointSpec(model=tiny.save_model(tmp_path), engine="vllm", engine_args=arguments)
    calls = [Request([{"role": "user", "content": r["question"]}], max_tokens=6) for r in tiny.ROWS]
    with patch.dict(os.environ, ENGINE_ENVIRONMENT), open_endpoint(spec) as endpoint:
        alone = [endpoint.complete(call).text for call in calls[:8]]
        with ThreadPoolExecutor(8) as threads:
            streamed = threads.map(lambda call: dict(endpoint.stream([(0, call)])), calls[:8])
            assert [each[0].text for each in streamed] == alone and len(set(alone)) > 4
        chosen = endpoint.complete(replace(calls[0], choices=("Yes", "No"), logprobs=True))
        assert chosen.probabilities and len(chosen.logprobs) == chosen.usage.completion_tokens

        [core] = endpoint._llm.llm_engine.engine_core.resources.engine_manager.processes
        core.terminate()
        core.join()
        with pytest.raises(InputError, match="engine has stopped"):
            endpoint.complete(calls[0])
        assert endpoint.complete(calls[0]).text == alone[0]
