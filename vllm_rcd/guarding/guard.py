"""What an engine's adapter talks to: admit a request to a slot, then guard each step."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from vllm_rcd.guarding.program import NOTHING, STAY, Program, Vocabulary
from vllm_rcd.guarding.rules import END_TOKENS, START, TAIL_BYTES

# Where a request's state machine stands after the text so far.


class Cursor(NamedTuple):
    state: int
    saying: tuple[int, ...]  # for each live alternative, its next token's place in the script
    tail: bytes  # the end of the text, case folded


class Follower:
    """One request's guard. Its cursor is a function of the tokens alone; the memo saves time."""

    def __init__(self, program: Program, stop_tokens: Iterable[int] = ()) -> None:
        self.program = program
        ends = dict.fromkeys([*program.vocabulary.ends, *stop_tokens])
        self.ends = [end for end in ends if 0 <= end < 2**31][:END_TOKENS]
        self._memo: tuple[list[int], list[int], Cursor] | None = None

    def cursor(self, prompt: list[int], output: list[int], drafts: Sequence[int] = ()) -> Cursor:
        prompt, memo = prompt[-TAIL_BYTES:], self._memo
        if not memo or memo[0] != prompt or memo[1] != output[: len(memo[1])]:
            memo = prompt, [], begin(self.program, prompt)
        _, seen, cursor = memo
        for token in output[len(seen) :]:
            cursor = advance(self.program, cursor, token)
            seen.append(token)
        self._memo = prompt, seen, cursor
        for token in drafts:
            cursor = advance(self.program, cursor, token)
        return cursor


def begin(program: Program, prompt: list[int]) -> Cursor:
    tail = b"".join(_spelt(program, token) for token in prompt)[-TAIL_BYTES:]
    if (following := _on(program, START, tail)) == STAY:
        return Cursor(START, program.openings(START), tail)
    return _enter(program, following, tail)


def advance(program: Program, cursor: Cursor, token: int) -> Cursor:
    if token < 0:  # a placeholder
        return cursor
    state, script = cursor.state, program.script
    tail = (cursor.tail + _spelt(program, token))[-TAIL_BYTES:]
    if cursor.saying:
        saying = tuple(at + 1 for at in cursor.saying if script[at] == token)
        if not saying:  # the token left them, so the first is taken as said
            saying = (next(at for at in range(cursor.saying[0], len(script)) if script[at] < 0),)
    else:
        saying = _taken(program, cursor, token, tail)
        if not saying:
            return Cursor(state, (), tail)
    following = next((~script[at] for at in saying if script[at] < 0), None)
    if following is None:
        return Cursor(state, saying, tail)
    if following == STAY and (following := _on(program, state, tail)) == STAY:
        return Cursor(state, (), tail)
    return _enter(program, following, tail)


def _taken(program: Program, before: Cursor, token: int, tail: bytes) -> tuple[int, ...]:
    """The rest of the script of the first rule that `token` sets off, if any."""
    for pattern, _, following, to in program.clauses_in(before.state):
        if pattern.kind == "on":
            if pattern.fired(tail):
                return (to,)
        elif token in pattern.to:
            for _, _, place in pattern.fired(before.tail):
                leads_on = following != STAY or place + 1 < len(pattern.to)
                if place != NOTHING and pattern.to[place] == token and leads_on:
                    return (to + place + 1,)
    return ()


def _enter(program: Program, state: int, tail: bytes) -> Cursor:
    # A state that says something has no other chance to try its `on` rules.
    if program.openings(state) and (following := _on(program, state, tail)) != STAY:
        state = following
    return Cursor(state, program.openings(state), tail)


def _on(program: Program, state: int, tail: bytes) -> int:
    for pattern, _, following, _ in program.clauses_in(state):
        if pattern.kind == "on" and pattern.fired(tail):
            return following
    return STAY


def _spelt(program: Program, token: int) -> bytes:
    folded = program.vocabulary.folded
    return folded[token] if 0 <= token < len(folded) else b""


# What the rules that hold at a cursor do to a row of logits.


def steer(row: np.ndarray, follower: Follower, cursor: Cursor) -> None:
    """Change `row` [padded vocab] in place."""
    program = follower.program
    if not cursor.saying or cursor.saying == program.openings(cursor.state):
        _move(row, follower, cursor)
    _keep_only(row, [program.script[at] for at in cursor.saying])


def _move(row: np.ndarray, follower: Follower, cursor: Cursor) -> None:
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
    # Everything is taken before anything is given, so moves do not chain.
    held = _hold(row, follower, [hold for hold in holds if _is_open(row, hold[1])])
    targets = np.array(list(moves.values()), int)
    given = [(to, masses[targets == to]) for to in set(moves.values()) if _is_open(row, to)]
    for target, shares in given + held:
        mass = np.logaddexp.reduce(shares, dtype=float, initial=-np.inf)
        row[target] = np.logaddexp(row[target], mass)


def _keep_only(row: np.ndarray, tokens: list[int]) -> None:
    if tokens := [token for token in tokens if _is_open(row, token)]:
        kept = row[tokens]
        row.fill(-np.inf)
        row[tokens] = kept


def _hold(
    row: np.ndarray, follower: Follower, holds: list[tuple[str, int]]
) -> list[tuple[int, np.ndarray]]:
    """Ends go to the first hold, and newlines to the first that holds lines."""
    groups = [(target, np.array(follower.ends, int)) for _, target in holds[:1]]
    lines = follower.program.vocabulary.lines
    groups += [(target, lines) for kind, target in holds if kind == "line"][:1]
    taken = []
    for target, tokens in groups:
        tokens = tokens[tokens < len(row)]
        taken.append((target, row[tokens]))
        row[tokens] = -np.inf
    return taken


def _is_open(row: np.ndarray, token: int) -> bool:
    return 0 <= token < len(row) and row[token] > -np.inf


class Texts(NamedTuple):
    """Each row's tokens so far. A request's rows follow one another, one more for each draft."""

    history: Tensor  # [slots, length]
    prompt_lengths: Tensor  # [slots]
    slots: Tensor  # [rows]
    lasts: Tensor  # [rows] the place of the row's latest token
    drafted: Tensor  # [rows] how many of its latest tokens are drafts, and not in `history`
    latest: Tensor  # [rows] its latest token


class Guard:
    """The host path, which reads the tokens and the logits where it needs them."""

    def __init__(self, vocabulary: Vocabulary, slots: int) -> None:
        self.vocabulary = vocabulary
        self.followers: dict[int, Follower] = {}
        self._in_use = np.zeros(slots, bool)

    @property
    def nbytes(self) -> int:
        """What it holds on the logits' device."""
        return 0

    def admit(self, slot: int, follower: Follower | None) -> None:
        """Replace whatever the slot's last request asked for."""
        self.followers.pop(slot, None)
        if follower:
            self.followers[slot] = follower
        self._in_use[slot] = follower is not None

    def wants(self, slots: np.ndarray) -> bool:
        """Whether any of these slots is guarded. It reads host memory only."""
        return bool(self._in_use[slots].any())

    def reorder(self, parents: Tensor) -> None:
        """Each slot goes on from the tokens of slot `parents` [slots], or from others if -1."""

    def apply(self, logits: Tensor, texts: Texts) -> None:
        """Guard `logits` [rows, padded vocab] in place."""
        starts, latest = texts.prompt_lengths.tolist(), texts.latest.tolist()
        rows = zip(texts.slots.tolist(), texts.lasts.tolist(), texts.drafted.tolist(), strict=True)
        for row, (slot, last, drafted) in enumerate(rows):
            # A chunk of the prompt samples nothing.
            if slot in self.followers and (end := last + 1 - drafted) >= (start := starts[slot]):
                prompt = texts.history[slot, max(start - TAIL_BYTES, 0) : start].tolist()
                output = texts.history[slot, start:end].tolist()
                drafts = latest[row + 1 - drafted : row + 1]
                self._steer(logits[row], slot, self.followers[slot].cursor(prompt, output, drafts))

    def apply_at(self, logits: Tensor, cursors: Mapping[int, Cursor]) -> None:
        """For an engine whose tokens are on the host, and whose rows are their own slots."""
        for row, cursor in cursors.items():
            self._steer(logits[row], row, cursor)

    def _steer(self, logits: Tensor, slot: int, cursor: Cursor) -> None:
        row = logits.detach().to("cpu", torch.float32)
        steer(row.numpy(), self.followers[slot], cursor)
        if row.data_ptr() != logits.data_ptr():
            logits.copy_(row)
