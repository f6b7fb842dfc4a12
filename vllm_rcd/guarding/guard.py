"""Run guards on the host: follow each request's text, and change its logits.

An engine adapter calls `Guard.admit` when a request arrives, and `Guard.apply` or `apply_at` at
each decoding step. For each guarded row, `Follower.cursor` finds the state after the text so far,
and `steer` applies the rules of that state. `kernels.gpu.guard` does the same on a GPU.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from vllm_rcd.guarding.program import NOTHING, STAY, Program
from vllm_rcd.guarding.rules import END_TOKENS, START, TAIL_BYTES
from vllm_rcd.guarding.vocabulary import Vocabulary


class Cursor(NamedTuple):
    """The position of a request's state machine after some text."""

    state: int
    saying: tuple[int, ...]  # for each phrase being forced, its next token's index in the script
    tail: bytes  # the end of the text, in lower case


class Texts(NamedTuple):
    """Each row's tokens so far. A request has one row, then one more for each draft token."""

    history: Tensor  # [slots, length]
    prompt_lengths: Tensor  # [slots]
    slots: Tensor  # [rows]
    lasts: Tensor  # [rows] the position of the row's latest token
    drafted: Tensor  # [rows] how many of its tokens are drafts, which `history` does not hold
    latest: Tensor  # [rows] its latest token


class Follower:
    """Follows the text of one request through its guard.

    The cursor depends only on the tokens, so preemption, drafts and beams need no special handling.
    The cache only avoids reading the same tokens again.
    """

    def __init__(
        self, program: Program, stop_tokens: Iterable[int] = (), first: int = START
    ) -> None:
        self.program, self.first = program, first  # `first` is the state before any output
        ends = dict.fromkeys([*program.vocabulary.ends, *stop_tokens])
        self.ends = [end for end in ends if 0 <= end < 2**31][:END_TOKENS]
        self._cache: tuple[list[int], list[int], Cursor] | None = None

    def cursor(self, prompt: list[int], output: list[int], drafts: Sequence[int] = ()) -> Cursor:
        """Return the cursor after `prompt`, `output` and `drafts`."""
        prompt, cache = prompt[-TAIL_BYTES:], self._cache
        if not cache or cache[0] != prompt or cache[1] != output[: len(cache[1])]:
            cache = prompt, [], begin(self.program, self.first, prompt)
        _, seen, cursor = cache
        for token in output[len(seen) :]:
            cursor = advance(self.program, cursor, token)
            seen.append(token)
        self._cache = prompt, seen, cursor
        for token in drafts:
            cursor = advance(self.program, cursor, token)
        return cursor


class Guard:
    """Holds the guard of each slot, and applies the guards to a batch, row by row on the host."""

    def __init__(self, vocabulary: Vocabulary, slots: int) -> None:
        self.vocabulary = vocabulary
        self.followers: dict[int, Follower] = {}
        self._in_use = np.zeros(slots, bool)

    @property
    def nbytes(self) -> int:
        """The number of bytes held on the device of the logits."""
        return 0

    def admit(self, slot: int, follower: Follower | None) -> None:
        """Give `slot` to a new request. None means that the request is not guarded."""
        self.followers.pop(slot, None)
        if follower:
            self.followers[slot] = follower
        self._in_use[slot] = follower is not None

    def admit_packed(self, slot: int, table: bytes) -> bool:
        """Do the same from a row of `kernels.gpu.guard_table`. Return False if it is of no use."""
        return False

    def wants(self, slots: np.ndarray) -> bool:
        """Return whether any of `slots` is guarded. This reads only host memory."""
        return bool(self._in_use[slots].any())

    def reorder(self, parents: Tensor) -> None:
        """Let each slot continue the text of slot `parents` [slots], or a new text if that is -1.

        Beam search needs this on a GPU. Here a `Follower` notices the change by itself.
        """

    def apply(self, logits: Tensor, texts: Texts) -> None:
        """Change `logits` [rows, padded vocab] in place."""
        starts, latest = texts.prompt_lengths.tolist(), texts.latest.tolist()
        rows = zip(texts.slots.tolist(), texts.lasts.tolist(), texts.drafted.tolist(), strict=True)
        for row, (slot, last, drafted) in enumerate(rows):
            # No token is sampled from a row in the middle of the prompt.
            if slot in self.followers and (end := last + 1 - drafted) >= (start := starts[slot]):
                prompt = texts.history[slot, max(start - TAIL_BYTES, 0) : start].tolist()
                output = texts.history[slot, start:end].tolist()
                drafts = latest[row + 1 - drafted : row + 1]
                self._steer(logits[row], slot, self.followers[slot].cursor(prompt, output, drafts))

    def apply_at(self, logits: Tensor, cursors: Mapping[int, Cursor]) -> None:
        """Do the same for an engine that keeps tokens on the host, and whose rows are slots."""
        for row, cursor in cursors.items():
            self._steer(logits[row], row, cursor)

    def _steer(self, logits: Tensor, slot: int, cursor: Cursor) -> None:
        row = logits.detach().to("cpu", torch.float32)
        steer(row.numpy(), self.followers[slot], cursor)
        if row.data_ptr() != logits.data_ptr():
            logits.copy_(row)


# The state machine


def begin(program: Program, state: int, prompt: list[int]) -> Cursor:
    """Return the cursor after the prompt."""
    tail = b"".join(_folded_bytes(program, token) for token in prompt)[-TAIL_BYTES:]
    if (next_state := _try_on_rules(program, state, tail)) == STAY:
        return Cursor(state, program.openings(state), tail)
    return _enter(program, next_state, tail)


def advance(program: Program, cursor: Cursor, token: int) -> Cursor:
    """Return the cursor after one more token."""
    if token < 0:  # a placeholder for a token that is not known yet
        return cursor
    state, script = cursor.state, program.script
    tail = (cursor.tail + _folded_bytes(program, token))[-TAIL_BYTES:]
    if cursor.saying:
        saying = tuple(at + 1 for at in cursor.saying if script[at] == token)
        if not saying:  # the token fits none of the phrases, so treat the first as complete
            saying = (next(at for at in range(cursor.saying[0], len(script)) if script[at] < 0),)
    else:
        saying = _triggered(program, cursor, token, tail)
        if not saying:
            return Cursor(state, (), tail)
    next_state = next((~script[at] for at in saying if script[at] < 0), None)
    if next_state is None:
        return Cursor(state, saying, tail)
    if next_state == STAY and (next_state := _try_on_rules(program, state, tail)) == STAY:
        return Cursor(state, (), tail)
    return _enter(program, next_state, tail)


def _triggered(program: Program, before: Cursor, token: int, tail: bytes) -> tuple[int, ...]:
    """Return `saying` for the first rule that `token` triggers, or () if it triggers none."""
    for pattern, _, next_state, to in program.clauses_in(before.state):
        if pattern.kind == "on":
            if pattern.fired(tail):
                return (to,)
        elif token in pattern.to:
            for _, _, place in pattern.fired(before.tail):
                continues = next_state != STAY or pattern.to[place + 1] != NOTHING
                if place != NOTHING and pattern.to[place] == token and continues:
                    return (to + place + 1,)
    return ()


def _enter(program: Program, state: int, tail: bytes) -> Cursor:
    # A state with `say` rules has no later chance to try its `on` rules.
    if program.openings(state) and (next_state := _try_on_rules(program, state, tail)) != STAY:
        state = next_state
    return Cursor(state, program.openings(state), tail)


def _try_on_rules(program: Program, state: int, tail: bytes) -> int:
    """Return the `next` of the first `on` rule that matches `tail`, or STAY."""
    for pattern, _, next_state, _ in program.clauses_in(state):
        if pattern.kind == "on" and pattern.fired(tail):
            return next_state
    return STAY


def _folded_bytes(program: Program, token: int) -> bytes:
    folded = program.folded
    return folded[token] if 0 <= token < len(folded) else b""


# Changing the logits


def steer(row: np.ndarray, follower: Follower, cursor: Cursor) -> None:
    """Apply the rules at `cursor` to the logits `row` [padded vocab], in place."""
    program = follower.program
    if not cursor.saying or cursor.saying == program.openings(cursor.state):
        _apply_moves(row, follower, cursor)
    _force(row, [program.script[at] for at in cursor.saying])


def _apply_moves(row: np.ndarray, follower: Follower, cursor: Cursor) -> None:
    """Apply the `from` and `hold` rules, unless the `from` rules would leave no token."""
    moves: dict[int, int] = {}
    holds, width = [], len(row)
    for pattern, *_ in follower.program.clauses_in(cursor.state):
        for _, source, place in pattern.fired(cursor.tail) if pattern.kind != "on" else ():
            target = NOTHING if place == NOTHING else pattern.to[place]
            if 0 <= source < width:
                moves.setdefault(source, target)
            elif pattern.kind != "from" and not cursor.saying:
                holds.append((pattern.kind, target))

    masses = row[list(moves)]
    row[list(moves)] = -np.inf
    if moves and row.max() == -np.inf:
        row[list(moves)] = masses
        return
    # All probability is removed before any is added, so moves do not chain.
    held = _take_held(row, follower, [hold for hold in holds if _is_allowed(row, hold[1])])
    targets = np.array(list(moves.values()), int)
    given = [(to, masses[targets == to]) for to in set(moves.values()) if _is_allowed(row, to)]
    for target, shares in given + held:
        mass = np.logaddexp.reduce(shares, dtype=float, initial=-np.inf)
        row[target] = np.logaddexp(row[target], mass)


def _take_held(
    row: np.ndarray, follower: Follower, holds: list[tuple[str, int]]
) -> list[tuple[int, np.ndarray]]:
    """Mask the held tokens, and return their logits with the token that receives them.

    End tokens go to the first hold, and newlines to the first hold of kind "line".
    """
    groups = [(target, np.array(follower.ends, int)) for _, target in holds[:1]]
    lines = follower.program.vocabulary.lines
    groups += [(target, lines) for kind, target in holds if kind == "line"][:1]
    taken = []
    for target, tokens in groups:
        tokens = tokens[tokens < len(row)]
        taken.append((target, row[tokens]))
        row[tokens] = -np.inf
    return taken


def _force(row: np.ndarray, tokens: list[int]) -> None:
    """Mask every token but `tokens`, unless all of those are masked already."""
    if tokens := [token for token in tokens if _is_allowed(row, token)]:
        kept = row[tokens]
        row.fill(-np.inf)
        row[tokens] = kept


def _is_allowed(row: np.ndarray, token: int) -> bool:
    return 0 <= token < len(row) and row[token] > -np.inf
