"""One guarded step on a GPU, in one launch. Twin: `guarding.guard.Guard`."""

from collections.abc import Mapping
from functools import lru_cache, partial
from itertools import accumulate

import numpy as np
import torch
import triton
import triton.language as tl
from torch import Tensor

from vllm_rcd.guarding import limits
from vllm_rcd.guarding.cursor import Cursor, Follower
from vllm_rcd.guarding.guard import Guard, Texts
from vllm_rcd.guarding.vocabulary import Vocabulary
from vllm_rcd.kernels.guard import table as layout
from vllm_rcd.kernels.guard.cursor import TAIL, advance, begin
from vllm_rcd.kernels.guard.matching import LANES
from vllm_rcd.kernels.guard.steering import steer

PROGRAMS = 256  # they loop over rows, so the scratch does not grow with the batch
_IN_USE, _SEEN, _STATE = map(tl.constexpr, (layout.IN_USE, layout.SEEN, layout.STATE))
_SAYING, _MEMO_TAIL = tl.constexpr(layout.SAYING), tl.constexpr(layout.MEMO_TAIL)
_WIDTH, _MOVES = tl.constexpr(layout.WIDTH), tl.constexpr(limits.PHRASES)


class KernelGuard(Guard):
    """Allocates and compiles everything when it is made, and nothing after."""

    @torch.inference_mode(False)  # else the buffers could only ever be written in that mode
    def __init__(self, vocabulary: Vocabulary, slots: int, device: torch.device) -> None:
        super().__init__(vocabulary, slots)
        zeros = partial(torch.zeros, dtype=torch.int32, device=device)
        self.tables = zeros(slots, layout.WIDTH)
        self._staged: dict[int, np.ndarray] = {}
        programs = min(slots, PROGRAMS)
        self._tails = zeros(programs, 2 * layout.TAIL)
        self._moves = zeros(programs, 2, limits.PHRASES)
        self._masses = zeros(programs, limits.PHRASES, dtype=torch.float32)
        self._spelling = _spelling(vocabulary, device)
        none, rows = zeros(slots), torch.arange(slots, device=device)
        self._no_texts = Texts(none[:, None], none, rows, torch.full_like(rows, -1), none, none)
        self.apply(zeros(1, 1, dtype=torch.float32), self._no_texts)

    @property
    def nbytes(self) -> int:
        buffers = self.tables, self._tails, self._moves, self._masses, *self._spelling
        return sum(buffer.nbytes for buffer in buffers)

    def admit(self, slot: int, follower: Follower | None) -> None:
        if follower:
            self._staged[slot] = layout.pack(follower)
        elif slot in self.followers:
            self._staged[slot] = np.zeros(layout.IN_USE + 1, np.int32)
        super().admit(slot, follower)

    def reorder(self, parents: Tensor) -> None:
        memos = self.tables[:, layout.SEEN : layout.MEMO]
        memos.copy_(memos.index_select(0, parents.clamp(min=0)) * (parents >= 0)[:, None])

    def apply_at(self, logits: Tensor, cursors: Mapping[int, Cursor]) -> None:
        self._send_staged()
        memos = np.zeros((len(logits), layout.MEMO), np.int32)
        for row, cursor in cursors.items():
            layout.write_memo(memos[row], cursor)
        self.tables[: len(logits), : layout.MEMO] = self._send(memos)
        self.apply(logits, self._no_texts)

    def apply(self, logits: Tensor, texts: Texts) -> None:
        self._send_staged()
        (rows, width), history = logits.shape, texts.history
        with torch.cuda.device_of(logits):  # Triton launches on the current device
            _guard[(min(rows, len(self._tails)),)](
                logits, logits.stride(0), width, rows, history, history.stride(0),
                texts.prompt_lengths, texts.slots.long(), texts.lasts.long(), texts.drafted.int(),
                texts.latest.int(), self.tables, self._tails, self._moves, self._masses,
                *self._spelling, VOCAB=len(self.vocabulary.spelt), LINES=len(self.vocabulary.lines),
            )  # fmt: skip

    def _send_staged(self) -> None:
        if self._staged:
            sizes = [len(words) for words in self._staged.values()]
            sent = self._send(np.concatenate(list(self._staged.values()))).split(sizes)
            for slot, words in zip(self._staged, sent, strict=True):
                self.tables[slot, : len(words)] = words
            self._staged.clear()

    def _send(self, words: np.ndarray) -> Tensor:
        source = torch.from_numpy(words)
        # A fresh pinned copy: the last upload may not have left its buffer yet.
        source = source.pin_memory() if self.tables.is_cuda else source
        return source.to(self.tables.device, non_blocking=True)


@lru_cache(maxsize=4)  # Transformers makes a guard for each batch
def _spelling(vocabulary: Vocabulary, device: torch.device) -> tuple[Tensor, Tensor, Tensor]:
    """Where each token's bytes end, the bytes, and the tokens that hold a newline."""
    ends = [0, *accumulate(map(len, vocabulary.folded))]
    return (
        torch.tensor(ends, dtype=torch.int32, device=device),
        torch.frombuffer(bytearray(b"".join(vocabulary.folded)), dtype=torch.uint8).to(device),
        torch.tensor([*vocabulary.lines, -1], dtype=torch.int32, device=device),
    )


# These belong to the engine: whatever their addresses and sizes, nothing may compile anew.
@triton.jit(
    do_not_specialize=["stride", "width", "rows", "history_stride"],
    do_not_specialize_on_alignment=[
        "logits", "history", "prompt_lengths", "slots", "lasts", "drafted", "latest",
    ],
)  # fmt: skip
def _guard(
    logits: tl.tensor, stride: tl.tensor, width: tl.tensor, rows: tl.tensor, history: tl.tensor,
    history_stride: tl.tensor, prompt_lengths: tl.tensor, slots: tl.tensor, lasts: tl.tensor,
    drafted: tl.tensor, latest: tl.tensor, tables: tl.tensor, tails: tl.tensor, moves: tl.tensor,
    masses: tl.tensor, ends: tl.tensor, spelt: tl.tensor, lines: tl.tensor, VOCAB: tl.constexpr,
    LINES: tl.constexpr,
) -> None:  # fmt: skip
    tail = tails + tl.program_id(0) * 2 * TAIL
    moves += tl.program_id(0) * 2 * _MOVES
    masses += tl.program_id(0) * _MOVES
    lanes, back = tl.arange(0, LANES), tl.arange(0, TAIL)
    for first in range(tl.program_id(0), rows, tl.num_programs(0)):
        slot = tl.load(slots + first)
        table, tokens = tables + slot * _WIDTH, history + slot * history_stride
        leads = (tl.load(drafted + first) == 0) & (slot >= 0)  # it takes its drafts' rows along
        if tl.load(table + _IN_USE, mask=leads, other=0) != 0:
            start, end = tl.load(prompt_lengths + slot), tl.load(lasts + first).to(tl.int32) + 1
            if end >= start:  # a chunk of the prompt samples nothing
                place = tl.load(table + _SEEN) - 1
                state, saying = tl.load(table + _STATE), tl.load(table + _SAYING + lanes)
                tl.debug_barrier()
                if (place < start) | (place > end):
                    place = start
                    state, saying = begin(table, tail, tokens, start, ends, spelt, VOCAB)
                else:
                    tl.store(tail + back, tl.load(table + _MEMO_TAIL + back))
                    tl.debug_barrier()
                drafts, lowest = 0, 0
                while tl.load(drafted + first + drafts, first + drafts < rows, -1) == drafts:
                    while place < end + drafts:
                        token = tl.load(tokens + place, mask=place < end, other=0)
                        token += tl.load(latest + first + drafts, mask=place >= end, other=0)
                        if token >= 0:
                            state, saying = advance(
                                table, tail, state, saying, token, ends, spelt, VOCAB
                            )
                        place, lowest = place + 1, tl.minimum(lowest, token)
                    if (drafts == 0) & (lowest == 0):  # a placeholder may yet be filled in
                        tl.store(table + _SEEN, end + 1)
                        tl.store(table + _STATE, state)
                        tl.store(table + _SAYING + lanes, saying)
                        tl.store(table + _MEMO_TAIL + back, tl.load(tail + back))
                    row = logits + (first + drafts) * stride.to(tl.int64)
                    steer(row, width, table, tail, state, saying, moves, masses, lines, LINES)
                    drafts += 1
