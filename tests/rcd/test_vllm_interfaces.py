"""The adapters against vLLM's own loaders, state and configuration, with no engine around them.

`test_latest_vllm.py` runs this file again under the latest release.
"""

import gc
import json
import random
import shutil
import sys
import threading
from contextlib import nullcontext
from functools import partial
from importlib import import_module
from unittest import mock

import numpy as np
import pytest
import torch

from rcd_io.errors import InputError
from tests.rcd import guards, tiny, traffic
from tests.rcd.conftest import DEVICE
from tests.rcd.reference import Reference
from vllm_rcd.engines.short_name import LONG_NAME
from vllm_rcd.params import PACKED
from vllm_rcd.stores.manifest import read_manifest

pytestmark = pytest.mark.vllm
SHAPED = {"rcd_store": "s", "rcd_tau": 0}
GUARDED = {"rcd_guard": traffic.GUARD}
SLOTS = 6


@pytest.fixture(scope="module")
def reference(tiny_model, tiny_embedder):
    return Reference(tiny_model, tiny_embedder, tiny.ROWS)


@pytest.fixture(scope="module")
def configure(tiny_model, tiny_store):
    from vllm.config import DeviceConfig, ModelConfig, VllmConfig

    def configure(stores=None, model=tiny_model, rcd=None, **parts):
        stores = {"s": str(tiny_store)} if stores is None else stores
        return VllmConfig(
            model_config=ModelConfig(
                model,
                dtype="float32",
                logits_processors=[LONG_NAME],
                skip_tokenizer_init=model != tiny_model,
            ),
            device_config=DeviceConfig(DEVICE.type),
            additional_config={"rcd": {"stores": stores} | (rcd or {})},
            **parts,
        )

    yield configure
    stop_meters()  # else they write their last line at exit, when pytest has closed the stream


def stop_meters():
    from vllm_rcd.engines.metrics import Meter

    for meter in [each for each in gc.get_objects() if type(each) is Meter]:
        meter.stop()


def load_v2(config):
    from vllm.v1.worker.gpu.sample.logits_processor import build_custom_logits_processors
    from vllm.v1.worker.gpu.states import RequestState

    # With no GPU there is no pinned memory; vLLM has a buffer of its own for that case.
    with mock.patch(
        "vllm.v1.worker.gpu.buffer_utils.is_uva_available", lambda: DEVICE.type == "cuda"
    ):
        states = RequestState(SLOTS, 64, 64, 3, 768, DEVICE)
    (processor,) = build_custom_logits_processors(config, states, False, [LONG_NAME])
    return processor, states


def params(args, **options):
    from vllm import SamplingParams

    return SamplingParams(extra_args=args, **options)


def v2_context(slots, row_slots, places, histories):
    from vllm.v1.worker.gpu.sample.logits_processor import LogitsContext

    def on_device(values):
        return torch.tensor(list(values), dtype=torch.int32, device=DEVICE)

    return LogitsContext(
        expanded_idx_mapping=on_device(row_slots).long(),
        idx_mapping=on_device(slots).long(),
        idx_mapping_np=np.array(slots),
        expanded_local_pos=on_device(places),
        input_ids=on_device(history[-1] for history in histories),
        pos=on_device(len(history) - 1 for history in histories).long(),
        seq_lens_upper_bound_np=np.full(len(slots), 64),
    )


def assert_rows(reference, before, after, histories, alphas):
    for row, (history, alpha) in enumerate(zip(histories, alphas, strict=True)):
        expected = reference.shape(before[row].double().numpy(), history, alpha, tau=0)[0]
        np.testing.assert_allclose(after[row].cpu(), expected, atol=0.03 if alpha else 0)


@pytest.mark.parametrize("most_drafts", [0, 3])
def test_v2_with_reused_slots_and_draft_tokens(configure, reference, most_drafts):
    from vllm.v1.worker.gpu.sample.logits_processor import LogitsProcessor

    processor, states = load_v2(configure())
    tokens = states.all_token_ids.gpu
    assert isinstance(processor, LogitsProcessor)
    rng = random.Random(0)
    for _ in range(5):
        slots, rows = rng.sample(range(SLOTS), 4), []
        for slot in slots:
            alpha = rng.choice([0, 0.3, 0.9])
            wanted = processor.add_request(slot, params(SHAPED | {"rcd_alpha": alpha}))
            assert wanted == bool(alpha)
            history = rng.choice(reference.histories)[-rng.choice([3, 20]) :]
            tokens[slot] = 99  # what an earlier request left behind
            tokens[slot, : len(history)] = torch.tensor(history)
            drafts = [rng.choice([-1, 400, 500]) for _ in range(rng.randint(0, most_drafts))]
            rows += [(slot, n, history + drafts[:n], alpha) for n in range(len(drafts) + 1)]
        processor.apply_staged_writes()

        row_slots, places, histories, alphas = zip(*rows, strict=True)
        context = v2_context(slots, row_slots, places, histories)
        before = torch.randn(len(rows), 768)
        after = processor.apply(before.to(DEVICE, copy=True), context)
        real = [[token for token in history[-8:] if token >= 0] for history in histories]
        assert_rows(reference, before, after, real, alphas)


def test_v2_never_raises_for_a_request_that_skipped_validation(configure):
    processor, _ = load_v2(configure())
    context = v2_context([0], [0], [0], [[5]])
    for args in traffic.BAD:
        assert processor.add_request(0, params(SHAPED | GUARDED))
        processor.apply(torch.ones(1, 768, device=DEVICE), context)
        assert processor.shaper.wants(np.array([0])) and processor.guard.wants(np.array([0]))
        processor.add_request(0, params(args))
        assert processor.apply(torch.ones(1, 768, device=DEVICE), context).eq(1).all()
        assert not processor.shaper.wants(np.array([0]))
        assert not processor.guard.wants(np.array([0]))


def test_v2_forgets_a_guard_whose_request_left_before_its_first_step(configure):
    processor, _ = load_v2(configure())
    assert processor.add_request(0, params(SHAPED | GUARDED))
    assert not processor.add_request(0, params({}))
    context = v2_context([0], [0], [0], [[5]])
    assert processor.apply(torch.ones(1, 768, device=DEVICE), context).eq(1).all()
    assert not processor.guard.wants(np.array([0]))


def v1_updates(v1, added):
    """Each update, and which request then sits in each row."""
    move, swap = v1.MoveDirectionality.UNIDIRECTIONAL, v1.MoveDirectionality.SWAP
    return [
        (v1.BatchUpdate(4, [], [added(row, row) for row in range(4)], []), [0, 1, 2, 3]),
        (None, [0, 1, 2, 3]),
        (v1.BatchUpdate(4, [], [], [(0, 1, swap)]), [1, 0, 2, 3]),
        (v1.BatchUpdate(3, [1], [], [(3, 1, move)]), [1, 3, 2]),
        (v1.BatchUpdate(3, [], [added(2, 4)], [(2, 1, swap)]), [1, 4, 3]),
    ]


def test_v1_follows_rows_that_are_removed_moved_and_swapped(configure, reference):
    v1 = pytest.importorskip("vllm.v1.sample.logits_processor", reason="this release has no V1")
    processor = list(v1.build_logitsprocs(configure(), DEVICE, False, False, [LONG_NAME]).all)[-1]
    alphas = [0.2, 0, 0.5, 0.9, 0]
    prompts, outputs = reference.histories[::40][:5], [[] for _ in alphas]

    def added(row, request):
        args = params(SHAPED | {"rcd_alpha": alphas[request]})
        return row, args, prompts[request], outputs[request]

    for update, seated in v1_updates(v1, added):
        processor.update_state(update)
        before = torch.randn(len(seated), 768)
        after = processor.apply(before.to(DEVICE, copy=True))
        histories = [prompts[request] + outputs[request] for request in seated]
        assert_rows(reference, before, after, histories, [alphas[request] for request in seated])
        for output in outputs:
            output.append(300 + len(output))


@pytest.fixture(params=guards.PATHS)
def guard_path(request):
    def open_guard(vocabulary, slots, device):
        return guards.open_guard(request.param, vocabulary, slots)

    with mock.patch("vllm_rcd.engines.vllm_worker.open_guard", open_guard):
        yield


def guarded_request(rng):
    request = guards.RandomRequest(rng, guards.family()[1])
    request.prompt.remove(-1)
    args = {"rcd_guard": guards.as_json(*request.rules), "rcd_alpha": 0}
    return request, params(args, stop_token_ids=request.stop_tokens)


def test_v2_guards_with_lora_and_no_store_through_chunks_drafts_and_resumption(
    configure, guard_path
):
    from vllm.config import LoRAConfig

    processor, states = load_v2(configure({}, lora_config=LoRAConfig()))
    rng, changed = random.Random(0), 0
    for _ in range(3):
        slots, rows = rng.sample(range(SLOTS), 4), []
        for slot, written in zip(slots, [-1, 0, 3, 6], strict=True):
            request, sampling_params = guarded_request(rng)
            assert processor.add_request(slot, sampling_params)
            history = request.prompt + request.more(written)
            states.all_token_ids.gpu[slot, : len(history)] = torch.tensor(history)
            states.prompt_len.np[slot] = len(request.prompt)
            drafts = request.more(written // 2) if written > 0 else []
            history = history[:-1] if written < 0 else history  # a chunk of the prompt
            rows += [(slot, n, history + drafts[:n], request) for n in range(len(drafts) + 1)]
        states.prompt_len.copy_to_uva()
        *layout, requests = zip(*rows, strict=True)
        before = torch.stack([request.logits() for request in requests])
        after = processor.apply(before.to(DEVICE, copy=True), v2_context(slots, *layout)).cpu()
        assert torch.equal(after[0], before[0])
        for row, (_, _, history, request) in list(enumerate(rows))[1:]:
            output = history[len(request.prompt) :]
            expected = request.reference.guard(before[row], request.prompt, output)
            np.testing.assert_allclose(after[row], expected, atol=1e-4)
            changed += not torch.equal(after[row], before[row])
    assert changed > 10


def test_v2_reads_the_prompt_as_vllm_hands_it_over(configure, guard_path):
    processor, states = load_v2(configure({}))
    words = guards.family()[1]
    rules = guards.as_json({"in": ["start"], "say": ["N"], "next": "said"}, scope="answer")
    histories, slots = [], []
    for number, begun in enumerate(["", "Well,", "<think>So"]):
        prompt = words.tokens(f"<s>user\nWhy?</s><s>assistant\n{begun}")
        states.add_request(str(number), len(prompt), prompt, 0, 8)
        slots.append(slot := states.req_id_to_index[str(number)])
        assert processor.add_request(slot, params({"rcd_guard": rules}))
        states.all_token_ids.gpu[slot, : len(prompt)] = torch.tensor(prompt)
        histories.append(prompt)
    states.prompt_len.copy_to_uva()
    context = v2_context(slots, slots, [0] * 3, histories)
    after = processor.apply(torch.zeros(3, 768, device=DEVICE), context)
    assert [bool(row.isfinite().all()) for row in after] == [False, True, True]


def test_the_front_end_compiles_a_guard_and_a_gpu_worker_compiles_nothing(
    configure, guard_path, monkeypatch
):
    from vllm.inputs import tokens_input
    from vllm.v1.engine import EngineCoreRequest, core_client
    from vllm.v1.engine.input_processor import InputProcessor
    from vllm.v1.serial_utils import MsgpackDecoder, MsgpackEncoder

    config, rng = configure(), random.Random(2)
    monkeypatch.setattr(type(config), "use_v2_model_runner", True, raising=False)
    (processor, states), front_end = load_v2(config), InputProcessor(config)
    requests, slots = [], list(range(SLOTS))
    for slot in slots:
        request, given = guarded_request(rng)
        given.extra_args |= {PACKED: [1] * 9} | (SHAPED | {"rcd_alpha": 0.5} if slot == 0 else {})
        sent = front_end.process_inputs("id", tokens_input(request.prompt), given, ("generate",))
        assert given.extra_args[PACKED] == [1] * 9  # the caller's own are not changed
        if hasattr(core_client, "_with_packed_prompt"):  # as the client does from vLLM 0.36 on
            sent = core_client._with_packed_prompt(sent)
        received = MsgpackDecoder(EngineCoreRequest).decode(MsgpackEncoder().encode(sent))
        assert processor.add_request(slot, received.sampling_params)
        request.output = request.more(slot)
        history = request.prompt + request.output
        states.all_token_ids.gpu[slot, : len(history)] = torch.tensor(history)
        states.prompt_len.np[slot] = len(request.prompt)
        requests.append(request)
    assert len(processor.waiting) == (SLOTS if type(processor.guard) is guards.Guard else 0)

    states.prompt_len.copy_to_uva()
    before = torch.stack([request.logits() for request in requests])
    context = v2_context(slots, slots, [0] * SLOTS, [r.prompt + r.output for r in requests])
    after = processor.apply(before.to(DEVICE, copy=True), context).cpu()
    assert [processor.shaper.wants(np.array([slot])) for slot in (0, 1)] == [True, False]
    assert not torch.equal(before[1:], after[1:])
    for old, new, request in [*zip(before, after, requests, strict=True)][1:]:
        expected = request.reference.guard(old, request.prompt, request.output)
        np.testing.assert_allclose(new, expected, atol=1e-4)
    assert not processor.add_request(1, params({PACKED: [1] * 9}))  # as a client could send it
    assert not processor.guard.wants(np.array([1]))


def test_the_marks_of_the_engines_reasoning_parser_are_used(configure):
    from vllm.config import ReasoningConfig

    from vllm_rcd.engines.vllm_worker import engine_turns
    from vllm_rcd.guarding.rules import read_rules

    marks = ReasoningConfig(reasoning_start_str="(hm", reasoning_end_str="hm)")
    turns = engine_turns(configure({}, reasoning_config=marks))
    rules = guards.as_json({"in": ["start"], "say": ["N"], "next": "said"}, scope="answer")
    follower, tokens = turns.follower(read_rules(rules), [5]), guards.family()[1].tokens
    assert not follower.cursor([5], tokens("(hm so")).saying
    assert follower.cursor([5], tokens("(hm so hm)")).saying


def tool_tag(choice):
    """The grammar that vLLM makes from a request's tools, for Qwen's format."""
    call = {"type": "tag", "begin": "<tool_call>", "end": "</tool_call>"}
    call["content"] = {"type": "json_schema", "json_schema": {"type": "object"}}
    tags = {"type": "triggered_tags", "triggers": ["<tool_call>"], "tags": [call]}
    return json.dumps({"type": "structural_tag", "format": tags | {"at_least_one": choice}})


@pytest.mark.parametrize(
    ("structured", "fits"),
    [
        ({"json_object": True}, False),
        ({"json": {"type": "object", "properties": {"answer": {"type": "string"}}}}, False),
        ({"choice": ["Yes", "No"]}, False),
        ({"regex": "(Yes|Maybe).*"}, False),
        ({"grammar": 'root ::= "{" [a-z]+ "}"'}, False),
        ({"structural_tag": tool_tag(True)}, False),
        ({"structural_tag": tool_tag(False)}, True),
        ({"regex": r"^[^\n]{1,999}\nConfidence: \d+$"}, True),
        ({"grammar": 'root ::= "No." [a-zA-Z ]+'}, True),
    ],
)
def test_a_grammar_that_would_turn_the_guard_off_is_refused(configure, structured, fits):
    from vllm.sampling_params import StructuredOutputsParams

    from vllm_rcd.engines.validation import validate

    def ask(*rules):
        grammar = StructuredOutputsParams(**structured)
        args = {"rcd_guard": guards.as_json(*rules, scope="answer")}
        validate(params(args | SHAPED, structured_outputs=grammar), config)

    config = configure()
    ask({"from": [" must"], "to": " should"})  # moves work inside any format
    refusal = pytest.raises(InputError, match="does not allow the guard's first words, 'No")
    with nullcontext() if fits else refusal:
        ask({"in": ["start"], "say": ["No. The"], "next": "said"})


def test_beam_search_is_refused_and_a_forced_tool_call_is_left_alone():
    from vllm.entrypoints.openai.chat_completion.protocol import ChatCompletionRequest
    from vllm.entrypoints.openai.completion.protocol import CompletionRequest
    from vllm.entrypoints.openai.responses.protocol import ResponsesRequest

    import_module("vllm_rcd").RCDLogitsProcessor  # noqa: B018 (loading it wraps the requests)
    chat = partial(ChatCompletionRequest, messages=[{"role": "user", "content": "Why?"}])
    for request in (chat, partial(CompletionRequest, prompt="Why?")):
        assert request(vllm_xargs={"other": 1}).to_beam_search_params(8, {}).max_tokens == 8
        for args in (GUARDED, SHAPED):
            with pytest.raises(Exception, match=r"rcd_\w+ cannot be used with use_beam_search"):
                request(vllm_xargs=args).to_beam_search_params(8, {})

    tool = {"type": "function", "function": {"name": "find"}}
    for choice, left in [("auto", SHAPED | GUARDED), ("required", SHAPED), (tool, SHAPED)]:
        request = chat(tools=[tool], tool_choice=choice, vllm_xargs=SHAPED | GUARDED)
        assert request.to_sampling_params(8, {}).extra_args == left
    tools = [{"type": "function", "name": "find", "parameters": {}, "strict": False}]
    request = ResponsesRequest(
        input="Why?", tools=tools, tool_choice="required", vllm_xargs=GUARDED
    )
    assert not request.to_sampling_params(8).extra_args


def test_the_engine_refuses_what_its_front_end_did_not_validate(configure):
    """The Rust front end sends requests straight to this method, which answers with the error."""
    from vllm.exceptions import VLLMValidationError
    from vllm.v1.engine import EngineCoreRequest
    from vllm.v1.engine.core import EngineCore

    import_module("vllm_rcd.engines.vllm_processor")
    engine = object.__new__(EngineCore)
    engine.vllm_config = configure()
    engine.mm_receiver_cache = engine.request_block_hasher = engine.prefix_hash_config = None

    def add(args):
        request = EngineCoreRequest("id", [5], None, params(args), None, 0.0, None, None, None)
        return engine.preprocess_add_request(request)[0]

    for args in (None, {"other": 1}, SHAPED | GUARDED):
        assert add(args).sampling_params.extra_args == args
    for args in traffic.BAD:
        with pytest.raises(VLLMValidationError, match="rcd"):
            add(args)
    engine.vllm_config.model_config.logits_processors = None
    assert add(traffic.BAD[0]).request_id == "id"


def test_stores_on_nodes_that_cannot_be_compared_are_refused(configure, monkeypatch):
    from vllm_rcd.engines.config import refuse_unsupported_engine

    config = configure()
    config.parallel_config.nnodes = 2
    with pytest.raises(InputError, match="Add rcd to VLLM_PLUGINS"):
        refuse_unsupported_engine(config)
    config.additional_config["rcd"]["fingerprints"] = {}
    config.parallel_config.data_parallel_size = 2
    refuse_unsupported_engine(config)
    monkeypatch.setenv("VLLM_USE_RUST_FRONTEND", "1")
    with pytest.raises(InputError, match="Unset VLLM_USE_RUST_FRONTEND"):
        refuse_unsupported_engine(config)


def test_a_tokenizer_that_cannot_be_loaded_stops_guards_only(configure, tiny_model, tmp_path):
    from vllm.v1.engine.input_processor import InputProcessor

    model = shutil.copytree(tiny_model, tmp_path / "model")
    (model / "tokenizer.json").write_text("{}")
    config = configure({}, str(model))
    processor, _ = load_v2(config)
    for slot, args in enumerate([GUARDED, {}]):
        processor.add_request(slot, params(args))
    logits = torch.ones(2, 768, device=DEVICE)
    assert processor.apply(logits, v2_context([0, 1], [0, 1], [0, 0], [[5], [5]])).eq(1).all()

    engine = InputProcessor(config)
    engine._validate_params(params({"someone_elses": 1}), ("generate",))
    for args, refusal in [(GUARDED, "cannot serve rcd_guard"), ({"rcd_probe": 1}, '"guard": null')]:
        with pytest.raises(Exception, match=refusal):
            engine._validate_params(params(args), ("generate",))


def test_more_stop_tokens_than_a_guard_can_hold_are_refused():
    from vllm_rcd import RCDLogitsProcessor

    sampling_params = params(GUARDED)
    sampling_params.stop_token_ids = list(range(200))
    RCDLogitsProcessor.validate_params(sampling_params)
    sampling_params.stop_token_ids.append(200)
    with pytest.raises(InputError, match="at most 200 stop_token_ids"):
        RCDLogitsProcessor.validate_params(sampling_params)


def test_v1_guards_rows_that_are_removed_moved_and_swapped(configure, guard_path):
    v1 = pytest.importorskip("vllm.v1.sample.logits_processor", reason="this release has no V1")
    processor = list(v1.build_logitsprocs(configure({}), DEVICE, False, False, [LONG_NAME]).all)[-1]
    rng, changed = random.Random(1), 0
    requests, arguments = map(list, zip(*(guarded_request(rng) for _ in range(5)), strict=True))
    arguments[1] = params({})

    def added(row, number):
        return row, arguments[number], requests[number].prompt, requests[number].output

    for update, seated in v1_updates(v1, added):
        processor.update_state(update)
        before = torch.stack([requests[number].logits() for number in seated])
        after = processor.apply(before.to(DEVICE, copy=True)).cpu()
        for old, new, number in zip(before, after, seated, strict=True):
            request = requests[number]
            expected = request.reference.guard(old, request.prompt, request.output)
            np.testing.assert_allclose(new, old if number == 1 else expected, atol=1e-4)
            changed += not torch.equal(old, new)
            request.output += request.more(2)
    assert changed > 5


def test_two_engines_in_a_process_each_know_their_own_stores(configure, tiny_store):
    from vllm.v1.engine.input_processor import InputProcessor

    first, second = (InputProcessor(configure({name: str(tiny_store)})) for name in "ab")
    for engine, own, other in [(first, "a", "b"), (second, "b", "a")]:
        engine._validate_params(params({"rcd_store": own}), ("generate",))
        with pytest.raises(Exception, match=rf"loaded store \({own}\), not '{other}'"):
            engine._validate_params(params({"rcd_store": other}), ("generate",))


def test_the_short_name_puts_absolute_paths_in_the_config(tiny_model, tiny_store, monkeypatch):
    from vllm.engine.arg_utils import EngineArgs

    monkeypatch.chdir(tiny_store.parent)
    monkeypatch.setenv("RCD_STORES", f"s={tiny_store.name}")
    monkeypatch.setenv("RCD_MAX_MEMORY", "2GiB")
    args = EngineArgs(tiny_model, logits_processors=["rcd", LONG_NAME], additional_config={"x": 1})
    config = args.create_engine_config()
    assert config.model_config.logits_processors == [LONG_NAME]
    fingerprints = {"s": read_manifest(tiny_store).fingerprint}
    section = {
        "stores": {"s": str(tiny_store)},
        "max_memory": 2 << 30,
        "fingerprints": fingerprints,
    }
    assert config.additional_config == {"x": 1, "rcd": section}

    monkeypatch.setenv("RCD_STORES", "s=nowhere")
    with pytest.raises(InputError, match="nowhere is not a store"):
        EngineArgs(tiny_model, logits_processors=["rcd"]).create_engine_config()


def test_an_engine_that_does_not_ask_for_the_plugin_ignores_it(tiny_model, monkeypatch):
    from vllm.engine.arg_utils import EngineArgs
    from vllm.v1.engine.input_processor import InputProcessor

    monkeypatch.setenv("RCD_STORES", "no name here")
    config = EngineArgs(tiny_model).create_engine_config()
    assert config.additional_config == {} and not config.model_config.logits_processors
    engine = InputProcessor(config)
    for args in traffic.BAD:
        engine._validate_params(params(args), ("generate",))


def test_lora_sleep_mode_diffusion_and_a_store_of_another_model_are_refused_at_start(
    configure, build, tmp_path
):
    from vllm.config import LoRAConfig

    from vllm_rcd import RCDLogitsProcessor

    with pytest.raises(InputError, match="cannot be served with LoRA"):
        load_v2(configure(lora_config=LoRAConfig()))
    sleepy = configure()
    sleepy.model_config.enable_sleep_mode = True
    with pytest.raises(InputError, match="sleep mode"):
        load_v2(sleepy)
    config = configure()
    with (
        mock.patch.object(type(config.model_config), "is_diffusion", property(lambda _: True)),
        pytest.raises(InputError, match="diffusion model"),
    ):
        RCDLogitsProcessor(config, None)
    foreign = build(tiny.ROWS[:1], tiny.save_model(tmp_path, seed=1))
    with pytest.raises(InputError, match="the output head has other weights"):
        load_v2(configure({"s": str(foreign)}))


def test_a_node_with_another_copy_of_a_store_or_too_low_a_cap_is_refused(configure, build):
    at_the_server = {"s": read_manifest(build(tiny.ROWS[:1])).fingerprint}
    with pytest.raises(InputError, match=r"store s at .* is not the one that the server read"):
        load_v2(configure(rcd={"fingerprints": at_the_server}))
    with pytest.raises(InputError, match=r"do not fit in max_memory, 1 KiB"):
        load_v2(configure(rcd={"max_memory": "1KiB"}))


@pytest.mark.parametrize(
    ("runner", "options", "reason"),
    [
        ("0", {}, "speculative decoding on vLLM's V1 runner"),
        ("1", {"rejection_sample_method": "synthetic"}, "'synthetic', which keeps drafts"),
    ],
)
def test_speculation_that_would_skip_the_processor_is_refused_before_the_model_loads(
    tiny_model, monkeypatch, runner, options, reason
):
    from vllm.config import VllmConfig
    from vllm.engine.arg_utils import EngineArgs

    if runner == "0" and not hasattr(VllmConfig, "use_v2_model_runner"):
        pytest.skip("this release has no V1")
    monkeypatch.setenv("VLLM_USE_V2_MODEL_RUNNER", runner)
    for home in ("vllm.config.vllm", "vllm.triton_utils"):  # V2 wants it, on a CPU too
        monkeypatch.setattr(f"{home}.HAS_TRITON", True, raising=False)
    options = options and options | {"synthetic_acceptance_length": 2}
    drafter = {"method": "draft_model", "model": tiny_model, "num_speculative_tokens": 2}
    args = EngineArgs(tiny_model, logits_processors=["rcd"], speculative_config=drafter | options)
    with pytest.raises(InputError, match=reason):
        args.create_engine_config()


def test_counts_are_logged_from_a_thread_that_ends_with_the_engine(configure, monkeypatch):
    stop_meters()
    before, lines = set(threading.enumerate()), []
    monkeypatch.setattr("vllm_rcd.engines.metrics.logger.info", lambda m, *a: lines.append(m % a))
    processor, states = load_v2(configure())
    states.all_token_ids.gpu[:] = 400
    for slot, args in enumerate([SHAPED, SHAPED | {"rcd_tau": 1}, GUARDED, SHAPED]):
        processor.add_request(slot, params(args))
    context = v2_context(range(4), range(4), [0] * 4, [[400] * 9] * 4)
    processor.apply(torch.zeros(4, 768, device=DEVICE), context).cpu()
    (thread,) = (each for each in set(threading.enumerate()) - before if each.name == "rcd-meter")
    del processor
    gc.collect()
    assert not thread.is_alive()
    assert lines == ["RCD store s shaped 2 of 3 steps (66.7%); 2 of 3 since the start"]


def test_loading_the_processor_and_checking_a_request_do_not_touch_cuda(configure, monkeypatch):
    """vLLM does both in the API process, from which it may go on to fork its workers."""
    load_v2(configure({}))
    sampling_params = params(GUARDED)
    for name in [name for name in sys.modules if name.partition(".")[0] == "vllm_rcd"]:
        monkeypatch.delitem(sys.modules, name)
    for name in ("_lazy_init", "is_available", "device_count"):
        monkeypatch.setattr(torch.cuda, name, mock.Mock(side_effect=AssertionError(name)))
    import_module("vllm_rcd").RCDLogitsProcessor.validate_params(sampling_params)
    import_module("vllm_rcd.engines.vllm_v2")


def test_a_store_of_corrections_is_served_in_the_linear_mode_only(configure, build):
    from vllm.v1.engine.input_processor import InputProcessor

    config = configure({"s": str(build(tiny.ROWS[:2], values="corrections"))})
    engine, (processor, _) = InputProcessor(config), load_v2(config)
    engine._validate_params(params(SHAPED), ("generate",))
    assert processor.add_request(0, params(SHAPED))
    delta = params(SHAPED | {"rcd_mode": "delta"})
    with pytest.raises(Exception, match="rcd_mode must be linear for the store s"):
        engine._validate_params(delta, ("generate",))
    assert not processor.add_request(0, delta)
