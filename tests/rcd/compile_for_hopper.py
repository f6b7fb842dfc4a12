"""Compile every Triton kernel to machine code for an H100, without a GPU, and print their names.

Triton's interpreter accepts much code that its compiler rejects. This also fails if a kernel is
compiled after start-up. Usage: python -m tests.rcd.compile_for_hopper MODEL STORE
"""

import sys
from pathlib import Path

import torch
import triton
from triton.backends.compiler import GPUTarget
from triton.runtime import driver
from triton.runtime.jit import JITFunction

from tests.rcd import guards, tiny
from tests.rcd.paths import open_library
from vllm_rcd.kernels.gpu import encoder
from vllm_rcd.kernels.gpu.retokeniser import join_bytes
from vllm_rcd.windows.spelling import read_spelling


class FakeHopperDriver:
    def get_current_target(self):
        return GPUTarget("cuda", 90, 32)

    def get_current_device(self):
        return 0

    def get_current_stream(self, device):
        return 0


def compile_the_guard(compiled):
    vocabulary, _ = guards.family()
    guard = guards.open_guard("kernels", vocabulary, 300)
    at_start = len(compiled)
    guard.admit(0, follower := guards.follower(vocabulary, []))
    for rows, width in [(1, 768), (3, 771), (16, 1024), (300, 769)]:
        logits = torch.zeros(rows + 1, width)[1:]
        texts = guards.texts(300, [(0, [5] * rows, [], [5] * rows)])
        guard.apply(logits, texts._replace(slots=texts.slots.long()[1:], drafted=texts.drafted[1:]))
        guard.apply_at(logits, {0: follower.cursor([], [])})
    assert len(compiled) == at_start, "the guard was compiled after start-up"


def main(model, store):
    compiled, launch = {}, JITFunction.run

    def compile_only(self, *args, grid, warmup, **options):
        kernel = launch(self, *args, grid=grid, warmup=True, **options)
        assert kernel.asm["cubin"]
        compiled[kernel.hash] = kernel.name

    driver.set_active(FakeHopperDriver())
    encoder._USE_PDL, encoder._PDL_OPTIONS["launch_pdl"] = triton.language.constexpr(True), True
    JITFunction.run = compile_only
    for whole_rows in (False, True):
        stores = {"s": Path(store)}
        library = open_library(model, stores, "kernels", whole_rows=whole_rows, half=True, rows=256)
        ((_, step),) = library.banks
        for replay in step.replays.values():
            replay()  # as capturing a graph would
        at_start = len(compiled)
        for rows, width in [(1, 768), (3, 771), (17, 1024), (300, 769)]:
            logits = torch.zeros(rows + 1, width)[1:]
            step(logits, torch.zeros(rows, 8), torch.zeros(8, rows, dtype=torch.int32))
        assert len(compiled) == at_start, "a kernel was compiled after start-up"

    fallback = read_spelling(tiny.byte_fallback_tokenizer().backend_tokenizer, torch.device("cpu"))
    buffers = step.retrieval.retokenise
    join_bytes(fallback, step.windows, step.settings.span, buffers.text, buffers.lengths, 4)
    compile_the_guard(compiled)
    print(*sorted(set(compiled.values())))


if __name__ == "__main__":
    main(*sys.argv[1:])
