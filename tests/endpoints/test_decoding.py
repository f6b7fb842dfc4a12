"""The in-process engine's prefix cache, prompt lookup, threads and choices, on tiny models."""

import math
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from tokenizers import decoders
from transformers import AutoModelForCausalLM, AutoTokenizer

from rcd_io.errors import InputError
from sqa_prompts import EndpointSpec, Request, constraint_for, guard_rules, open_endpoint
from sqa_prompts.endpoints.embedded import decoding as single
from sqa_prompts.endpoints.embedded.decoding import Generation, Sampler, SingleDecoder, can_rewind
from sqa_prompts.endpoints.endpoint import GUARD_MISSED, choice_probabilities
from sqa_prompts.prompts.thinking import without_thinking
from tests.rcd import tiny

END = 2


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny.save_model(tmp_path_factory.mktemp("model"))


@pytest.fixture
def network(tmp_path):
    """With few tokens it repeats itself, so guesses from the prompt are both right and wrong."""
    network = AutoModelForCausalLM.from_pretrained(tiny.save_model(tmp_path, vocab_size=8))
    network.read = []  # how many tokens each forward pass was given
    network.model.embed_tokens.register_forward_hook(
        lambda _, inputs, __: network.read.append(inputs[0].shape[1])
    )
    return network.double()


def decoded(decoder, prompt, limit, end=END, shape=None):
    row = Generation(prompt, limit, temperature=0, seed=0)
    decoder.decode(row, Sampler([row], [end], shape))
    return row


def test_the_tokens_are_those_of_generate(network, monkeypatch):
    monkeypatch.setattr(single, "_CHUNK", 16)
    monkeypatch.setattr(single, "_CACHED_TOKENS", 150)
    rng, decoder, texts, stops = random.Random(0), SingleDecoder(network), [[1]], set()
    for _ in range(40):
        earlier = rng.choice(texts[-4:])
        kept = rng.choice([len(earlier), rng.randint(1, len(earlier))])
        prompt = earlier[: min(kept, 80)] + rng.choices(range(3, 8), k=rng.choice([0, 1, 30]))
        row = decoded(decoder, prompt, limit := rng.choice([1, 2, 25]))
        ids = torch.tensor([prompt])
        expected = network.generate(
            ids, attention_mask=torch.ones_like(ids), do_sample=False, max_new_tokens=limit
        )
        assert prompt + row.tokens + [END] * row.stopped == expected[0].tolist()
        texts.append(prompt + row.tokens)
        stops.add(row.stopped)
    assert stops == {True, False}


def test_a_known_prefix_is_not_read_again(network):
    decoder, start = SingleDecoder(network), [3, 4, 5, 6] * 10
    decoded(decoder, [*start, 7, 7], 1)
    decoded(decoder, [5, 5, 5], 1)
    decoded(decoder, [*start, 6, 6, 6], 1)
    assert network.read == [42, 3, 3]


def test_old_prefixes_are_forgotten(network, monkeypatch):
    monkeypatch.setattr(single, "_CACHED_TOKENS", 50)
    decoder = SingleDecoder(network)
    for token in (3, 4, 3):
        decoded(decoder, [token] * 30, 1)
    assert network.read == [30, 30, 30]


def test_a_copy_from_the_prompt_takes_few_passes_and_the_shaper_sees_each_step_once(folder):
    network, passes, seen = AutoModelForCausalLM.from_pretrained(folder), [], []
    network.register_forward_hook(lambda *_: passes.append(1))
    prompt = list(range(10, 50))
    wanted = [*prompt[:12], 99, *prompt[20:]]

    def shape(ids, scores):
        seen.append(ids[0, len(prompt) :].tolist())
        return scores.index_fill(1, torch.tensor(wanted[len(seen[-1])]), 1000)

    row = decoded(SingleDecoder(network), prompt, len(wanted), shape=shape)
    assert row.tokens == wanted and seen == [wanted[:at] for at in range(len(wanted))]
    assert len(passes) < len(wanted) / 3
    logprobs = network(torch.tensor([prompt + wanted])).logits[0, len(prompt) - 1 :].log_softmax(-1)
    expected = [logprobs[at, token].item() for at, token in enumerate(wanted)]
    assert row.logprobs == pytest.approx(expected, abs=1e-3)


def chat(text):
    return [{"role": "user", "content": text}]


def test_a_model_with_a_sliding_window_is_decoded_without_the_cache(tmp_path):
    folder = tiny.save_model(tmp_path, "mistral", sliding_window=4)
    assert not can_rewind(AutoModelForCausalLM.from_pretrained(folder))
    with open_endpoint(EndpointSpec(model=folder)) as endpoint:
        first, second = (endpoint.complete(Request(chat("Slings?"), max_tokens=8)) for _ in "12")
    assert first.text == second.text != ""


def test_each_of_many_threads_gets_its_own_reply_and_a_bad_call_fails_alone(folder):
    calls = [Request(chat(row["question"]), max_tokens=6) for row in tiny.ROWS[:12]]
    with open_endpoint(EndpointSpec(model=folder, concurrency=4)) as endpoint:
        with ThreadPoolExecutor(13) as pool:
            early = [pool.submit(endpoint.complete, call) for call in calls[:6]]
            bad = pool.submit(endpoint.complete, Request(chat("Hello."), store="absent"))
            late = [pool.submit(endpoint.complete, call) for call in calls[6:]]
        alone = [endpoint.complete(call).text for call in calls]
    assert [each.result().text for each in early + late] == alone and len(set(alone)) > 6
    assert isinstance(bad.exception(), InputError)


def test_a_choices_probability_is_the_models_own(tmp_path):
    tokenizer = tiny.byte_level_tokenizer()
    tokenizer.add_tokens(["Yes", "yes", "No"])
    ids = tokenizer.convert_tokens_to_ids(["Yes", "yes", "No"])
    folder = tiny.save_model(tmp_path, "phi", tokenizer=tokenizer)
    network = AutoModelForCausalLM.from_pretrained(folder)
    with torch.no_grad():
        network.lm_head.bias[ids] = 12
        network.save_pretrained(folder)
        inputs = AutoTokenizer.from_pretrained(folder).apply_chat_template(
            chat("Gloves?"), add_generation_prompt=True, return_tensors="pt", return_dict=True
        )
        upper, lower, no = network(**inputs).logits[0, -1].softmax(-1)[ids].tolist()
    with open_endpoint(EndpointSpec(model=folder)) as endpoint:
        reply = endpoint.complete(Request(chat("Gloves?"), max_tokens=1, choices=("Yes", "No")))
    assert reply.status == "ok"
    assert reply.probabilities == pytest.approx({"Yes": upper + lower, "No": no}, abs=1e-4)


def test_only_tokens_that_start_one_choice_count_for_it():
    tokens = {"Yes": 0.3, " yes": 0.1, "NO": 0.2, "Dep": 0.1, "N": 0.1, "Not": 0.1, " ": 0.1}
    likeliest = [(token, math.log(value)) for token, value in tokens.items()]
    found = choice_probabilities(likeliest, ("Yes", "No", "Depends"))
    assert found == pytest.approx({"Yes": 0.4, "No": 0.2, "Depends": 0.1})


def test_thinking_is_switched_in_the_chat_template(tmp_path):
    tokenizer = tiny.byte_level_tokenizer()
    tokenizer.chat_template += "{% if enable_thinking is not false %}<think>{% endif %}"
    with open_endpoint(EndpointSpec(model=tiny.save_model(tmp_path, tokenizer=tokenizer))) as model:
        usual, off = (
            model.complete(Request(chat("Hello."), max_tokens=1, thinking=thinking)).usage
            for thinking in (None, False)
        )
    assert usual.prompt_tokens == off.prompt_tokens + 1


def test_thinking_without_a_switch_is_ended_in_the_prompt(tmp_path):
    tokenizer, method = tiny.byte_level_tokenizer(), "M((Pssg),(R_Ans))"
    tokenizer.chat_template += "<think>\n{{ '' }}"
    guard = guard_rules("Gloves?", ["Gloves shall be worn."], decision="yes", method=method)
    constraint = constraint_for(method, max_chars=60)
    with open_endpoint(EndpointSpec(model=tiny.save_model(tmp_path, tokenizer=tokenizer))) as model:
        free = model.complete(Request(chat("Gloves?"), max_tokens=4, choices=("Yes", "No")))
        off = model.complete(Request(chat("Gloves?"), max_tokens=4, thinking=False))
        held = model.complete(Request(chat("Gloves?"), constraint=constraint, guard=guard))
    assert (free.status, free.probabilities, without_thinking(free.text)) == ("cut_off", None, "")
    assert not off.thought and without_thinking(off.text)
    assert held.text.startswith("1. Answer: ") and GUARD_MISSED not in held.notes


def test_marks_that_are_special_tokens_stay_and_the_choice_is_read_after_them(
    tmp_path, monkeypatch
):
    tokenizer = tiny.byte_level_tokenizer()
    tokenizer.add_tokens(["Yes", "No"])
    tokenizer.add_tokens(["[THINK]", "[/THINK]"], special_tokens=True)
    written = iter(
        tokenizer.convert_tokens_to_ids(["[THINK]", "No", "<s>", "[/THINK]", "Yes", "</s>"])
    )
    folder = tiny.save_model(tmp_path, tokenizer=tokenizer)

    def forward(self, tokens, cache, keep):
        return torch.zeros(1, 768).index_fill(1, torch.tensor(next(written)), 20)

    monkeypatch.setattr(SingleDecoder, "_forward", forward)
    with open_endpoint(EndpointSpec(model=folder)) as endpoint:
        reply = endpoint.complete(Request(chat("Gloves?"), choices=("Yes", "No")))
    assert (reply.text, reply.thought) == ("[THINK]No[/THINK]Yes", True)
    assert reply.probabilities == pytest.approx({"Yes": 1, "No": 0}, abs=1e-4)


def test_a_tokenizer_that_cannot_be_guarded_says_so(tmp_path):
    tokenizer = tiny.byte_level_tokenizer()
    tokenizer.backend_tokenizer.decoder = decoders.WordPiece()
    guard = guard_rules("Gloves?", ["Gloves shall be worn."])
    with open_endpoint(EndpointSpec(model=tiny.save_model(tmp_path, tokenizer=tokenizer))) as model:
        assert not model.can_guard
        with pytest.raises(InputError, match="cannot be guarded"):
            model.complete(Request(chat("Gloves?"), guard=guard))


def test_streams_in_threads_and_a_call_that_fails_in_its_batch(tmp_path):
    tokenizer = tiny.byte_level_tokenizer()
    tokenizer.chat_template += "{{ raise_exception('no') if messages[0].role == 'tool' }}"
    folder = tiny.save_model(tmp_path, tokenizer=tokenizer)
    calls = [Request(chat(row["question"]), max_tokens=6) for row in tiny.ROWS[:8]]
    with open_endpoint(EndpointSpec(model=folder)) as endpoint, ThreadPoolExecutor(20) as pool:
        streamed = [pool.submit(dict, endpoint.stream([(0, call)])) for call in calls]
        early = [pool.submit(endpoint.complete, call) for call in calls[:4]]
        bad = pool.submit(endpoint.complete, Request([{"role": "tool", "content": "."}]))
        late = [pool.submit(endpoint.complete, call) for call in calls[4:]]
        alone = [endpoint.complete(call).text for call in calls]
        assert [each.result()[0].text for each in streamed] == alone
        assert [each.result().text for each in early + late] == alone
        assert str(bad.exception()) == "no"
