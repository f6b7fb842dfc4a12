"""The adapters against vLLM's own loaders, state and configuration, with no engine around them.

`test_latest_vllm.py` runs this file again under the latest release.
"""

import random
from unittest import mock

import numpy as np
import pytest
import torch

from rcd_io.errors import InputError
from tests.rcd import tiny
from tests.rcd.conftest import DEVICE
from tests.rcd.reference import Reference
from vllm_rcd.engines.short_name import LONG_NAME
from vllm_rcd.stores.manifest import read_manifest

pytestmark = pytest.mark.vllm
SHAPED = {"rcd_store": "s", "rcd_tau": 0}
SLOTS = 6


@pytest.fixture(scope="module")
def reference(tiny_model, tiny_embedder):
    return Reference(tiny_model, tiny_embedder, tiny.ROWS)


@pytest.fixture(scope="module")
def configure(tiny_model, tiny_store):
    from vllm.config import DeviceConfig, ModelConfig, VllmConfig

    def configure(stores=None, **parts):
        return VllmConfig(
            model_config=ModelConfig(tiny_model, dtype="float32", logits_processors=[LONG_NAME]),
            device_config=DeviceConfig(DEVICE.type),
            additional_config={"rcd": {"stores": stores or {"s": str(tiny_store)}}},
            **parts,
        )

    return configure


def load_v2(config):
    from vllm.v1.worker.gpu.sample.logits_processor import build_custom_logits_processors
    from vllm.v1.worker.gpu.states import RequestState

    # With no GPU there is no pinned memory; vLLM has a buffer of its own for that case.
    with mock.patch(
        "vllm.v1.worker.gpu.buffer_utils.is_uva_available", lambda: DEVICE.type == "cuda"
    ):
        states = RequestState(SLOTS, 64, 64, 3, 768, DEVICE)
    (processor,) = build_custom_logits_processors(config, states, False, [LONG_NAME])
    return processor, states.all_token_ids.gpu


def params(args):
    from vllm import SamplingParams

    return SamplingParams(extra_args=args)


def assert_rows(reference, before, after, histories, alphas):
    for row, (history, alpha) in enumerate(zip(histories, alphas, strict=True)):
        expected = reference.shape(before[row].double().numpy(), history, alpha, tau=0)[0]
        np.testing.assert_allclose(after[row].cpu(), expected, atol=0.03 if alpha else 0)


@pytest.mark.parametrize("most_drafts", [0, 3])
def test_v2_with_reused_slots_and_draft_tokens(configure, reference, most_drafts):
    from vllm.v1.worker.gpu.sample.logits_processor import LogitsContext, LogitsProcessor

    processor, tokens = load_v2(configure())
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

        def on_device(values):
            return torch.tensor(list(values), dtype=torch.int32, device=DEVICE)

        row_slots, places, histories, alphas = zip(*rows, strict=True)
        context = LogitsContext(
            expanded_idx_mapping=on_device(row_slots),
            idx_mapping=on_device(slots),
            idx_mapping_np=np.array(slots),
            expanded_local_pos=on_device(places),
            input_ids=on_device(history[-1] for history in histories),
            pos=on_device(len(history) - 1 for history in histories).long(),
            seq_lens_upper_bound_np=np.full(len(slots), 64),
        )
        before = torch.randn(len(rows), 768)
        after = processor.apply(before.to(DEVICE, copy=True), context)
        real = [[token for token in history[-8:] if token >= 0] for history in histories]
        assert_rows(reference, before, after, real, alphas)


def test_v2_never_raises_for_a_request_that_skipped_validation(configure):
    processor, _ = load_v2(configure())
    assert processor.add_request(0, params(SHAPED))
    for args in ({"rcd_store": "nowhere"}, SHAPED | {"rcd_alpha": "nan"}, {"rcd_probe": 1}):
        assert not processor.add_request(0, params(args))
    assert not processor.shaper.wants(np.array([0]))


def test_v1_follows_rows_that_are_removed_moved_and_swapped(configure, reference):
    v1 = pytest.importorskip("vllm.v1.sample.logits_processor", reason="this release has no V1")
    processor = list(v1.build_logitsprocs(configure(), DEVICE, False, False, [LONG_NAME]).all)[-1]
    move, swap = v1.MoveDirectionality.UNIDIRECTIONAL, v1.MoveDirectionality.SWAP
    alphas = [0.2, 0, 0.5, 0.9, 0]
    prompts, outputs = reference.histories[::40][:5], [[] for _ in alphas]

    def added(row, request):
        args = params(SHAPED | {"rcd_alpha": alphas[request]})
        return row, args, prompts[request], outputs[request]

    for update, seated in [
        (v1.BatchUpdate(4, [], [added(row, row) for row in range(4)], []), [0, 1, 2, 3]),
        (None, [0, 1, 2, 3]),
        (v1.BatchUpdate(4, [], [], [(0, 1, swap)]), [1, 0, 2, 3]),
        (v1.BatchUpdate(3, [1], [], [(3, 1, move)]), [1, 3, 2]),
        (v1.BatchUpdate(3, [], [added(2, 4)], [(2, 1, swap)]), [1, 4, 3]),
    ]:
        processor.update_state(update)
        before = torch.randn(len(seated), 768)
        after = processor.apply(before.to(DEVICE, copy=True))
        histories = [prompts[request] + outputs[request] for request in seated]
        assert_rows(reference, before, after, histories, [alphas[request] for request in seated])
        for output in outputs:
            output.append(300 + len(output))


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
    args = EngineArgs(tiny_model, logits_processors=["rcd", LONG_NAME], additional_config={"x": 1})
    config = args.create_engine_config()
    assert config.model_config.logits_processors == [LONG_NAME]
    fingerprints = {"s": read_manifest(tiny_store).fingerprint}
    section = {"stores": {"s": str(tiny_store)}, "fingerprints": fingerprints}
    assert config.additional_config == {"x": 1, "rcd": section}

    monkeypatch.setenv("RCD_STORES", "s=nowhere")
    assert EngineArgs(tiny_model).create_engine_config().additional_config == {}
    with pytest.raises(InputError, match="nowhere is not a store"):
        EngineArgs(tiny_model, logits_processors=["rcd"]).create_engine_config()


def test_lora_sleep_mode_and_a_store_of_another_model_are_refused_at_start(
    configure, build, tmp_path
):
    from vllm.config import LoRAConfig

    with pytest.raises(InputError, match="cannot be served with LoRA"):
        load_v2(configure(lora_config=LoRAConfig()))
    sleepy = configure()
    sleepy.model_config.enable_sleep_mode = True
    with pytest.raises(InputError, match="sleep mode"):
        load_v2(sleepy)
    foreign = build(tiny.ROWS[:1], tiny.save_model(tmp_path, seed=1))
    with pytest.raises(InputError, match="the output head has other weights"):
        load_v2(configure({"s": str(foreign)}))
