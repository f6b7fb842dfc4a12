"""Time the Numba embedder beside the libraries that could replace it, on one step's windows.

    pip install onnx onnx-ir torchao
    python benchmarks/embedders.py [--batch 16]

The error is the largest in a similarity to 600 keys, against float32. The caches are emptied before
each call, as a model's forward pass would empty them.
"""

import argparse
import shutil
import statistics
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from huggingface_hub import hf_hub_download
from step import milliseconds
from torch import Tensor

from sqa_prompts.datasets import RULEBOOK
from vllm_rcd.kernels.cpu.encoder import encode, pack_encoder
from vllm_rcd.kernels.cpu.primitives import in_parallel
from vllm_rcd.models import load_embedder, load_tokenizer
from vllm_rcd.stores.manifest import DEFAULT_EMBEDDER
from vllm_rcd.windows.embedding import open_embedder, read_encoder

CPU = torch.device("cpu")
Embed = Callable[[Tensor, Tensor], Tensor]  # from word pieces and their counts


def pooled(run: Callable[[Tensor, Tensor], Tensor]) -> Embed:
    def embed(pieces: Tensor, counts: Tensor) -> Tensor:
        mask = (torch.arange(pieces.shape[1]) < counts[:, None]).long()
        return torch.nn.functional.normalize((run(pieces, mask) * mask[..., None]).sum(1))

    return embed


def with_onnx(file: Path) -> Embed:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.add_session_config_entry("session.force_spinning_stop", "1")  # the model comes next
    runtime = onnxruntime.InferenceSession(file, options)

    def run(pieces: Tensor, mask: Tensor) -> Tensor:
        inputs = {"input_ids": pieces, "attention_mask": mask, "token_type_ids": mask * 0}
        return torch.from_numpy(runtime.run(None, {k: v.numpy() for k, v in inputs.items()})[0])

    return pooled(run)


def designs(folder: Path) -> Iterator[tuple[str, Embed]]:
    import onnx
    from onnxruntime.quantization import matmul_nbits_quantizer as blocks
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model
    from torchao.quantization import Int8DynamicActivationInt8WeightConfig, quantize_

    sentences, threads = load_embedder(DEFAULT_EMBEDDER, CPU), torch.get_num_threads()
    bert = pack_encoder(read_encoder(sentences, CPU, torch.float32))

    def with_numba(pieces: Tensor, counts: Tensor) -> Tensor:
        result = np.empty((len(counts), bert.words.shape[1]), np.float32)

        def embed(job: int) -> None:
            own = (each[job::threads].long().contiguous().numpy() for each in (pieces, counts))
            result[job::threads] = encode(bert, *own)

        in_parallel(embed, min(threads, len(counts)))
        return torch.from_numpy(result)

    yield "Numba, int16", with_numba
    for dtype in (torch.float32, torch.bfloat16):
        yield str(dtype), read_encoder(sentences, CPU, dtype)

    source, fused, int8, in_blocks = (folder / f"{number}.onnx" for number in range(4))
    shutil.copy(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), source)
    optimize_model(str(source), "bert").save_model_to_file(str(fused))
    yield "ONNX Runtime, float32", with_onnx(fused)
    floats = {"DefaultTensorType": onnx.TensorProto.FLOAT}
    quantize_dynamic(fused, int8, ["MatMul", "Attention"], per_channel=True, extra_options=floats)
    yield "ONNX Runtime, int8", with_onnx(int8)
    config = blocks.DefaultWeightOnlyQuantConfig(128, True, accuracy_level=4, bits=8)
    quantiser = blocks.MatMulNBitsQuantizer(onnx.load(source), algo_config=config)
    quantiser.process()
    quantiser.model.save_model_to_file(str(in_blocks))
    yield "ONNX Runtime, int8 in blocks", with_onnx(in_blocks)

    quantize_(network := sentences[0].auto_model, Int8DynamicActivationInt8WeightConfig())
    yield "torchao, int8, not compiled", pooled(lambda pieces, mask: network(pieces, mask)[0])


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batch", type=int, default=16)
    batch, tokenizer = (
        parser.parse_args().batch,
        load_tokenizer("HuggingFaceTB/SmolLM2-135M-Instruct"),
    )
    exact = open_embedder(DEFAULT_EMBEDDER, tokenizer, CPU, torch.float32)
    windows = torch.tensor(tokenizer.encode(RULEBOOK.read_text("utf-8"))).unfold(0, 8, 1)
    torch.manual_seed(0)
    keys, windows = exact(windows[::3][:600]), windows[torch.randperm(len(windows))[:batch]]
    pieces, counts = exact.retokeniser(windows)
    inputs, expected = (pieces[:, : counts.max()].long(), counts), exact(windows) @ keys.T
    with tempfile.TemporaryDirectory() as folder:
        for name, embed in designs(Path(folder)):
            error = (embed(*inputs).float() @ keys.T - expected).abs().max()
            cost = statistics.median(milliseconds(lambda e=embed: e(*inputs)) for _ in range(21))
            print(f"{name:32}{cost:6.1f} ms, error {error:.4f}", flush=True)


if __name__ == "__main__":
    main()
