"""One guarded step on a GPU, in one launch. Twin: `guarding.guard.Guard`.

Each request's rules and cursor are one row of `KernelGuard.tables`, which the kernels call `table`
(see `guard_table` for its layout). `_guard` advances the cursor over the new tokens, then changes
the logits.

In the kernels, `tail` points to the end of the text, last byte first. `saying` [LANES] holds the
table index of the next token of each phrase being forced, in rising order, and 0 in other lanes.
"""

from collections.abc import Mapping
from functools import lru_cache, partial
from itertools import accumulate

import numpy as np
import torch
import triton
import triton.language as tl
from torch import Tensor

from vllm_rcd.guarding.guard import Cursor, Follower, Guard, Texts
from vllm_rcd.guarding.program import STAY
from vllm_rcd.guarding.rules import PHRASES, TAIL_BYTES
from vllm_rcd.guarding.vocabulary import Vocabulary
from vllm_rcd.kernels.gpu import guard_table as layout

PROGRAMS = 256  # programs loop over rows, so the scratch space does not grow with the batch
TILE = tl.constexpr(32)  # phrases or tokens at a time
NONE = tl.constexpr(1 << 30)  # the minimum of no values
_NEG_INF = tl.constexpr(float("-inf"))
_LOGITS_BLOCK = tl.constexpr(2048)  # logits at a time
_PHRASE_BYTES = tl.constexpr(64)  # `rules.CONTEXT_BYTES`, rounded up to a power of two

# A kernel can read a global only if it is a constexpr.
_STAY, _PROMPT, _MOVES = map(tl.constexpr, (STAY, TAIL_BYTES, PHRASES))
_FIRST, _SPELLING = map(tl.constexpr, (layout.FIRST, layout.SPELLING))
ON, FROM, LINE = (tl.constexpr(layout.KINDS.index(kind)) for kind in ("on", "from", "line"))
LANES, TAIL, _WIDTH = map(tl.constexpr, (layout.LANES, layout.TAIL, layout.WIDTH))
_IN_USE, _SEEN, _STATE = map(tl.constexpr, (layout.IN_USE, layout.SEEN, layout.STATE))
_SAYING, _MEMO_TAIL, _RECORD = map(tl.constexpr, (layout.SAYING, layout.MEMO_TAIL, layout.RECORD))
_STATES, _TO, _BLOCK, _KIND = map(
    tl.constexpr, (layout.STATES, layout.TO, layout.BLOCK, layout.KIND)
)
_TARGETS, _TRIGGERS, _ENDS = map(tl.constexpr, (layout.TARGETS, layout.TRIGGERS, layout.ENDS))
_AFTERS, _UNLESSES = map(tl.constexpr, (layout.AFTERS, layout.UNLESSES))
_SAY_STATES, _SAY_STARTS = map(tl.constexpr, (layout.SAY_STATES, layout.SAY_STARTS))


class KernelGuard(Guard):
    """A `Guard` that runs on the GPU. All buffers and kernels are made when it is created."""

    @torch.inference_mode(False)  # or the buffers could be written only in inference mode
    def __init__(self, vocabulary: Vocabulary, slots: int, device: torch.device) -> None:
        super().__init__(vocabulary, slots)
        zeros = partial(torch.zeros, dtype=torch.int32, device=device)
        self.tables = zeros(slots, layout.WIDTH)
        self._staged: dict[int, np.ndarray] = {}
        programs = min(slots, PROGRAMS)
        self._tails = zeros(programs, 2 * layout.TAIL)
        self._moves = zeros(programs, 2, PHRASES)
        self._masses = zeros(programs, PHRASES, dtype=torch.float32)
        self._spelling = _vocabulary_tensors(vocabulary, device)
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
        elif self._in_use[slot]:
            self._staged[slot] = np.zeros(layout.IN_USE + 1, np.int32)
        self._in_use[slot] = follower is not None

    def admit_packed(self, slot: int, table: bytes) -> bool:
        self._staged[slot], self._in_use[slot] = np.frombuffer(table, np.int32), True
        return True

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
                *self._spelling, VOCAB=len(self.vocabulary.spellings),
                LINES=len(self.vocabulary.lines),
            )  # fmt: skip

    def _send_staged(self) -> None:
        """Write the new requests' rows with one upload, however many there are."""
        if self._staged:
            width = max(map(len, self._staged.values()))
            rows = np.zeros((len(self._staged), 1 + width), np.int32)  # the slot, then its words
            for row, (slot, words) in zip(rows, self._staged.items(), strict=True):
                row[0], row[1 : 1 + len(words)] = slot, words
            sent = self._send(rows)
            self.tables[:, :width].index_copy_(0, sent[:, 0].long(), sent[:, 1:])
            self._staged.clear()

    def _send(self, words: np.ndarray) -> Tensor:
        source = torch.from_numpy(words)
        # Pin a new copy, because the previous upload may still be reading its buffer.
        source = source.pin_memory() if self.tables.is_cuda else source
        return source.to(self.tables.device, non_blocking=True)


@lru_cache(maxsize=4)  # the Transformers adapter makes a guard for each batch
def _vocabulary_tensors(
    vocabulary: Vocabulary, device: torch.device
) -> tuple[Tensor, Tensor, Tensor]:
    """Return where each token's bytes end, the bytes, and the tokens that contain a newline.

    The first two hold all the tokens twice: with Markdown's emphasis, and then without.
    """
    spellings = vocabulary.folded + vocabulary.unemphasised
    ends = [0, *accumulate(map(len, spellings))]
    return (
        torch.tensor(ends, dtype=torch.int32, device=device),
        torch.frombuffer(bytearray(b"".join(spellings)), dtype=torch.uint8).to(device),
        torch.tensor([*vocabulary.lines, -1], dtype=torch.int32, device=device),
    )


# These arguments come from the engine: a new address or size must not cause a recompilation.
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
    masses: tl.tensor, ends: tl.tensor, data: tl.tensor, lines: tl.tensor, VOCAB: tl.constexpr,
    LINES: tl.constexpr,
) -> None:  # fmt: skip
    """Guard each request's rows: its own row, then one for each of its draft tokens."""
    tail = tails + tl.program_id(0) * 2 * TAIL
    moves += tl.program_id(0) * 2 * _MOVES
    masses += tl.program_id(0) * _MOVES
    lanes, back = tl.arange(0, LANES), tl.arange(0, TAIL)
    for first in range(tl.program_id(0), rows, tl.num_programs(0)):
        slot = tl.load(slots + first)
        table, tokens = tables + slot * _WIDTH, history + slot * history_stride
        leads = (tl.load(drafted + first) == 0) & (slot >= 0)  # a request's first row
        if tl.load(table + _IN_USE, mask=leads, other=0) != 0:
            start, end = tl.load(prompt_lengths + slot), tl.load(lasts + first).to(tl.int32) + 1
            if end >= start:  # no token is sampled in the middle of the prompt
                place = tl.load(table + _SEEN) - 1
                state, saying = tl.load(table + _STATE), tl.load(table + _SAYING + lanes)
                tl.debug_barrier()
                if (place < start) | (place > end):
                    place = start
                    state, saying = _begin(table, tail, tokens, start, ends, data, VOCAB)
                else:
                    tl.store(tail + back, tl.load(table + _MEMO_TAIL + back))
                    tl.debug_barrier()
                drafts, lowest = 0, 0
                while tl.load(drafted + first + drafts, first + drafts < rows, -1) == drafts:
                    while place < end + drafts:
                        token = tl.load(tokens + place, mask=place < end, other=0)
                        token += tl.load(latest + first + drafts, mask=place >= end, other=0)
                        if token >= 0:
                            state, saying = _advance(
                                table, tail, state, saying, token, ends, data, VOCAB
                            )
                        place, lowest = place + 1, tl.minimum(lowest, token)
                    if (drafts == 0) & (lowest == 0):  # drafts and placeholders may change
                        tl.store(table + _SEEN, end + 1)
                        tl.store(table + _STATE, state)
                        tl.store(table + _SAYING + lanes, saying)
                        tl.store(table + _MEMO_TAIL + back, tl.load(tail + back))
                    row = logits + (first + drafts) * stride.to(tl.int64)
                    _steer(row, width, table, tail, state, saying, moves, masses, lines, LINES)
                    drafts += 1


# The state machine. Twins: `guarding.guard.begin` and `guarding.guard.advance`.


@triton.jit
def _begin(
    table: tl.tensor, tail: tl.tensor, prompt: tl.tensor, length: tl.tensor, ends: tl.tensor,
    data: tl.tensor, VOCAB: tl.constexpr,
) -> tl.tensor:  # fmt: skip
    """Write the end of the prompt to `tail`, and return the first `state` and `saying`."""
    back, at = tl.arange(0, TAIL), tl.full([TAIL], -1, tl.int32)
    count, read, found = tl.minimum(length, _PROMPT), 0, 0
    while (read < count) & (found < TAIL):
        ages = read + tl.arange(0, TILE)
        token = tl.load(prompt + length - 1 - ages, mask=ages < count, other=-1)
        end, size = _spelling(ends + tl.load(table + _SPELLING), token, VOCAB)
        later = found + tl.cumsum(size, 0) - size  # the bytes that follow each token
        within = back[:, None] - later[None, :]  # [bytes, tokens]
        owned = (within >= 0) & (within < size[None, :])
        at = tl.maximum(at, tl.max(tl.where(owned, end[None, :] - 1 - within, -1), 1))
        read, found = read + TILE, found + tl.sum(size)
    tl.store(tail + back, tl.where(at >= 0, tl.load(data + at, mask=at >= 0).to(tl.int32), -1))
    tl.debug_barrier()
    state, _ = _enter(table, tail, tl.load(table + _FIRST), _STAY)
    return state, _openings(table, state)


@triton.jit
def _advance(
    table: tl.tensor, tail: tl.tensor, state: tl.tensor, saying: tl.tensor, token: tl.tensor,
    ends: tl.tensor, data: tl.tensor, VOCAB: tl.constexpr,
) -> tl.tensor:  # fmt: skip
    """Return `state` and `saying` after `token`.

    The token's bytes go to the front of `tail` [2 * TAIL], and the earlier text moves behind them.
    """
    back, only_first = tl.arange(0, TAIL), tl.arange(0, LANES) == 0
    end, size = _spelling(ends + tl.load(table + _SPELLING), token, VOCAB)
    size = tl.minimum(size, TAIL)
    before = tl.load(tail + back)
    tl.debug_barrier()
    tl.store(tail + size + back, before)
    own = tl.load(data + end - 1 - back, mask=back < size)
    tl.store(tail + back, own.to(tl.int32), mask=back < size)
    tl.debug_barrier()

    first = _min_where(saying, saying > 0)
    if first < NONE:
        continues = tl.load(table + saying, mask=saying > 0, other=-1) == token
        saying = tl.where(continues, saying + 1, 0)
        if tl.max(saying) == 0:
            while tl.load(table + first) >= 0:
                first += 1
            saying = tl.where(only_first, first, 0)
    else:
        saying = tl.where(only_first, _triggered(table, tail, size, state, token), 0)
    closed = _min_where(saying, tl.load(table + saying, mask=saying > 0, other=0) < 0)
    if closed < NONE:
        state, entered = _enter(table, tail, state, -1 - tl.load(table + closed))
        saying = tl.where(entered, _openings(table, state), 0)
    return state, saying


@triton.jit
def _spelling(ends: tl.tensor, token: tl.tensor, VOCAB: tl.constexpr) -> tl.tensor:
    """Return where a token's bytes end, and their number."""
    known = (token >= 0) & (token < VOCAB)
    end = tl.load(ends + token + 1, mask=known, other=0)
    return end, end - tl.load(ends + token, mask=known, other=0)


@triton.jit
def _enter(table: tl.tensor, tail: tl.tensor, state: tl.tensor, next_state: tl.tensor) -> tl.tensor:
    """Return the state after a phrase that leads to `next_state`, and whether one was entered."""
    entered = tl.full([], 0, tl.int32) + next_state != _STAY
    state = tl.where(entered, next_state, state)
    # Try the `on` rules if no state was entered, and again on entering a state with `say` rules.
    tries = tl.where(entered, 1, 2)
    while tries > 0:
        closed = 0
        if (tries == 2) | (tl.max(_openings(table, state)) > 0):
            closed = _triggered(table, tail, 0, state, -1)
        state = tl.where(closed > 0, -1 - tl.load(table + closed), state)
        entered |= closed > 0
        tries = tl.where(closed > 0, tries - 1, 0)
    return state, entered


@triton.jit
def _openings(table: tl.tensor, state: tl.tensor) -> tl.tensor:
    """Return `saying` for the start of the state's alternatives."""
    lanes = tl.arange(0, LANES)
    said = (tl.load(table + _SAY_STATES + lanes) >> state) & 1 != 0
    return tl.load(table + _SAY_STARTS + lanes, mask=said, other=0)


@triton.jit
def _triggered(
    table: tl.tensor, tail: tl.tensor, size: tl.tensor, state: tl.tensor, token: tl.tensor,
) -> tl.tensor:  # fmt: skip
    """Find the first rule that `token` triggers. Return its next table index, or 0 for none.

    A `token` of -1 tries only the `on` rules.
    """
    lanes = tl.arange(0, LANES)
    applies, kinds = _rules_in(table, state)
    targets = tl.load(table + _TARGETS + lanes) * tl.where(token >= 0, 1, 0)
    applies &= (kinds == ON) | ((targets >> (token & 31)) & 1 != 0)
    rule, rest = _min_where(lanes, applies), tl.full([], NONE, tl.int32)
    while (rule < NONE) & (rest == NONE):
        is_on = tl.load(table + _KIND + rule) == ON
        for start in range(0, tl.load(table + _TRIGGERS + rule), TILE):
            found, _, to = _fired(table, rule, start, tail + tl.where(is_on, 0, size))
            chosen = (to > 0) & (tl.load(table + to) == token)
            chosen &= tl.load(table + to + 1) != -1 - _STAY
            first = _min_where(tl.arange(0, TILE), tl.where(is_on, found, chosen))
            rests = tl.where(is_on, tl.load(table + _TO + rule), to + 1)
            rest = tl.where(rest == NONE, _min_where(rests, tl.arange(0, TILE) == first), rest)
        rule = _min_where(lanes, applies & (lanes > rule))
    return tl.where(rest == NONE, 0, rest)


# Matching phrases. Twin: `guarding.program.Pattern.fired`.


@triton.jit
def _fired(table: tl.tensor, rule: tl.tensor, start: tl.tensor, tail: tl.tensor) -> tl.tensor:
    """For a tile of a rule's triggers, return which match, their sources, and their targets.

    A target is a table index, or 0 if there is none.
    """
    block = table + tl.load(table + _BLOCK + rule)
    at = start + tl.arange(0, TILE)
    found, length = _ends_with(block, at, at < tl.load(table + _TRIGGERS + rule), tail)
    skips = tl.where(tl.load(table + _KIND + rule) == ON, 0, length)
    skip = _min_where(skips, found)
    while skip < NONE:
        if _forbids(table, rule, tail + skip):
            found &= skips != skip
        skip = _min_where(skips, found & (skips > skip))
    source = tl.load(block + _RECORD * at + 2, mask=found, other=-1)
    place = tl.load(block + _RECORD * at + 3, mask=found, other=-1)
    return found, source, tl.where(place >= 0, tl.load(table + _TO + rule) + place, 0)


@triton.jit
def _forbids(table: tl.tensor, rule: tl.tensor, tail: tl.tensor) -> tl.tensor:
    """Return whether the rule's `after` or `unless_after` rules out the text `tail`."""
    block = table + tl.load(table + _BLOCK + rule)
    first = tl.load(table + _TRIGGERS + rule)
    middle = first + tl.load(table + _AFTERS + rule)
    end = middle + tl.load(table + _UNLESSES + rule)
    verdict = (middle == first).to(tl.int32)  # 0: no `after` yet, 1: allowed, 2: forbidden
    for start in range(first, end, TILE):
        at = start + tl.arange(0, TILE)
        found, _ = _ends_with(block, at, at < end, tail)
        verdict = tl.maximum(verdict, tl.max(tl.where(found, tl.where(at < middle, 1, 2), 0)))
    return verdict != 1


@triton.jit
def _ends_with(block: tl.tensor, at: tl.tensor, inside: tl.tensor, tail: tl.tensor) -> tl.tensor:
    """Return whether the text ends with each of a tile of phrases, and their lengths."""
    start = tl.load(block + _RECORD * at, mask=inside, other=0)
    length = tl.load(block + _RECORD * at + 1, mask=inside, other=0)
    back = tl.arange(0, _PHRASE_BYTES)[None, :]
    byte, within = start[:, None] + back, back < length[:, None]
    word = tl.load(block + (byte >> 2), mask=within, other=0)
    differs = within & ((word >> (8 * (byte & 3))) & 0xFF != tl.load(tail + back))
    return inside & (tl.max(differs.to(tl.int32), 1) == 0), length


@triton.jit
def _rules_in(table: tl.tensor, state: tl.tensor) -> tl.tensor:
    """Return whether each rule applies in `state`, and its kind. Both are [LANES]."""
    lanes = tl.arange(0, LANES)
    return (tl.load(table + _STATES + lanes) >> state) & 1 != 0, tl.load(table + _KIND + lanes)


@triton.jit
def _min_where(values: tl.tensor, among: tl.tensor) -> tl.tensor:
    return tl.min(tl.where(among, values, NONE))


# Changing the logits. Twin: `guarding.guard.steer`.


@triton.jit
def _steer(
    row: tl.tensor, width: tl.tensor, table: tl.tensor, tail: tl.tensor, state: tl.tensor,
    saying: tl.tensor, moves: tl.tensor, masses: tl.tensor, lines: tl.tensor, LINES: tl.constexpr,
) -> None:  # fmt: skip
    """Change one row of logits. `moves` [2, PHRASES] and `masses` [PHRASES] are scratch space."""
    first = _min_where(saying, saying > 0)
    if tl.load(table + first - 1, mask=first < NONE, other=-1) < 0:  # no phrase is half written
        count = _take(row, width, table, tail, state, moves, masses)
        if (count == 0) | _any_allowed(row, width):
            end_to, line_to = -1, -1
            if first == NONE:
                end_to, line_to = _hold_targets(row, width, table, tail, state)
            ends = _take_held(row, width, table + _ENDS, tl.where(end_to >= 0, LANES, 0))
            newlines = _take_held(row, width, lines, tl.where(line_to >= 0, LINES, 0))
            _give(row, width, moves + _MOVES, masses, count)
            _add(row, end_to, ends, end_to >= 0)
            _add(row, line_to, newlines, line_to >= 0)
        else:  # no token would be left, so undo the moves
            for start in range(0, count, TILE):
                at = start + tl.arange(0, TILE)
                source = tl.load(moves + at, mask=at < count, other=0)
                tl.store(row + source, tl.load(masses + at, mask=at < count), mask=at < count)
            tl.debug_barrier()
    if first < NONE:
        tokens = tl.load(table + saying, mask=saying > 0, other=-1)
        kept = _logits(row, width, tokens)
        if tl.max(kept) > _NEG_INF:
            tl.debug_barrier()
            for offset in range(0, width, _LOGITS_BLOCK):
                every = offset + tl.arange(0, _LOGITS_BLOCK)
                tl.store(row + every, _NEG_INF, mask=every < width)
            tl.debug_barrier()
            tl.store(row + tokens, kept, mask=kept > _NEG_INF)


@triton.jit
def _take(
    row: tl.tensor, width: tl.tensor, table: tl.tensor, tail: tl.tensor, state: tl.tensor,
    moves: tl.tensor, masses: tl.tensor,
) -> tl.tensor:  # fmt: skip
    """Mask the `from` tokens, list them with their targets and logits, and return their number.

    The first rule wins, because a later rule finds the token masked.
    """
    lanes = tl.arange(0, LANES)
    applies, kinds = _rules_in(table, state)
    applies &= kinds == FROM
    rule, count = _min_where(lanes, applies), 0
    while rule < NONE:
        for start in range(0, tl.load(table + _TRIGGERS + rule), TILE):
            _, source, to = _fired(table, rule, start, tail)
            if tl.max(source) >= 0:
                mass = _logits(row, width, source)
                taken = (mass > _NEG_INF) & ~_repeats(source)
                at = count + tl.cumsum(taken.to(tl.int32), 0) - 1
                tl.debug_barrier()
                tl.store(row + source, _NEG_INF, mask=taken)
                tl.store(moves + at, source, mask=taken)
                tl.store(moves + _MOVES + at, tl.where(to > 0, tl.load(table + to), -1), mask=taken)
                tl.store(masses + at, mass, mask=taken)
                count += tl.sum(taken.to(tl.int32))
                tl.debug_barrier()
        rule = _min_where(lanes, applies & (lanes > rule))
    return count


@triton.jit
def _hold_targets(
    row: tl.tensor, width: tl.tensor, table: tl.tensor, tail: tl.tensor, state: tl.tensor,
) -> tl.tensor:  # fmt: skip
    """Return the tokens that receive the probability of end tokens and of newlines, or -1."""
    lanes = tl.arange(0, LANES)
    applies, kinds = _rules_in(table, state)
    applies &= kinds > FROM
    rule, end_to, line_to = _min_where(lanes, applies), -1, -1
    while rule < NONE:
        _, _source, to = _fired(table, rule, 0, tail)
        targets = tl.where(to > 0, tl.load(table + to), -1)
        target = tl.max(tl.where(_logits(row, width, targets) > _NEG_INF, targets, -1))
        end_to = tl.where(end_to < 0, target, end_to)
        line_to = tl.where((line_to < 0) & (tl.load(table + _KIND + rule) == LINE), target, line_to)
        rule = _min_where(lanes, applies & (lanes > rule))
    return end_to, line_to


@triton.jit
def _take_held(row: tl.tensor, width: tl.tensor, listed: tl.tensor, count: tl.tensor) -> tl.tensor:
    """Mask the `listed` tokens, and return the log-sum-exp of their logits."""
    total = tl.full([], _NEG_INF, tl.float32)
    for start in range(0, count, LANES):
        at = start + tl.arange(0, LANES)
        tokens = tl.load(listed + at, mask=at < count, other=-1)
        mass = _logits(row, width, tokens)
        tl.debug_barrier()
        tl.store(row + tokens, _NEG_INF, mask=mass > _NEG_INF)
        tl.debug_barrier()
        peak = _shift(tl.max(mass))
        total = _log_add(total, peak + tl.log(tl.sum(tl.exp(mass - peak))))
    return total


@triton.jit
def _give(
    row: tl.tensor, width: tl.tensor, targets: tl.tensor, masses: tl.tensor, count: tl.tensor,
) -> None:  # fmt: skip
    """Add the probability of each listed move to its target, unless the target is masked."""
    for start in range(0, count, TILE):
        at = start + tl.arange(0, TILE)
        target = tl.load(targets + at, mask=at < count, other=-1)
        mass = tl.load(masses + at, mask=at < count, other=_NEG_INF)
        shared = tl.where(target[:, None] == target[None, :], mass[None, :], _NEG_INF)
        peak = _shift(tl.max(shared, 1))
        total = peak + tl.log(tl.sum(tl.exp(shared - peak[:, None]), 1))
        _add(row, target, total, (_logits(row, width, target) > _NEG_INF) & ~_repeats(target))


@triton.jit
def _add(row: tl.tensor, target: tl.tensor, mass: tl.tensor, wanted: tl.tensor) -> None:
    total = _log_add(tl.load(row + target, mask=wanted, other=0.0), mass)
    tl.debug_barrier()
    tl.store(row + target, total, mask=wanted)
    tl.debug_barrier()


@triton.jit
def _any_allowed(row: tl.tensor, width: tl.tensor) -> tl.tensor:
    start, peak = 0, tl.full([], _NEG_INF, tl.float32)
    while (start < width) & (peak == _NEG_INF):
        peak = tl.max(_logits(row, width, start + tl.arange(0, _LOGITS_BLOCK)))
        start += _LOGITS_BLOCK
    return peak != _NEG_INF


@triton.jit
def _logits(row: tl.tensor, width: tl.tensor, tokens: tl.tensor) -> tl.tensor:
    return tl.load(row + tokens, mask=(tokens >= 0) & (tokens < width), other=_NEG_INF)


@triton.jit
def _repeats(tokens: tl.tensor) -> tl.tensor:
    """Return, for each of a tile of tokens, whether an earlier lane holds the same token."""
    lanes = tl.arange(0, TILE)
    earlier = (tokens[:, None] == tokens[None, :]) & (lanes[:, None] > lanes[None, :])
    return tl.max(earlier.to(tl.int32), 1) > 0


@triton.jit
def _log_add(first: tl.tensor, second: tl.tensor) -> tl.tensor:
    peak = _shift(tl.maximum(first, second))
    return peak + tl.log(tl.exp(first - peak) + tl.exp(second - peak))


@triton.jit
def _shift(peak: tl.tensor) -> tl.tensor:
    """Return what to subtract before `exp`: the peak, unless it is -inf, which would give NaN."""
    return tl.where(peak > _NEG_INF, peak, 0.0)
