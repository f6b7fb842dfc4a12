"""The layout of one request's guard in GPU memory: one row of int32 words, in five parts.

    memo     the cursor after the tokens that the kernel has read so far
    columns  arrays of LANES words, with a lane for each rule, alternative or end token
    options  the first state, and which of the two spellings of the tokens the rules see
    script   `Program.script`
    blocks   for each rule, a record for each phrase (triggers, then `after`, then
             `unless_after`), followed by the bytes of those phrases

Bytes are stored in reverse, in the blocks and in the memo, because the kernel compares the ends of
texts. This module does not import Triton.
"""

from array import array
from functools import lru_cache

import numpy as np

from vllm_rcd.guarding import rules as limits
from vllm_rcd.guarding.guard import Cursor, Follower
from vllm_rcd.guarding.program import NOTHING, Pattern, Program

LANES = max(limits.RULES, limits.ALTERNATIVES, limits.END_TOKENS)
TAIL = 128  # `limits.TAIL_BYTES`, rounded up to a power of two
KINDS = ("on", "from", "end", "line")
RECORD = 4  # words: the offset of the phrase's bytes in its block, their number, source, place

# Offsets in the memo. SEEN holds the number of tokens read plus 1, or 0 if there is no cursor yet.
IN_USE, SEEN, STATE, SAYING = range(4)
MEMO_TAIL = SAYING + LANES
MEMO = MEMO_TAIL + TAIL
# Offsets of the columns. The first eight describe the rules other than `say`.
COLUMNS = range(MEMO, MEMO + 11 * LANES, LANES)
STATES, TO, BLOCK, KIND, TARGETS, TRIGGERS, AFTERS, UNLESSES, SAY_STATES, SAY_STARTS, ENDS = COLUMNS
FIRST, SPELLING = COLUMNS.stop, COLUMNS.stop + 1
# One negative word comes before the script, so that every phrase in it follows a negative word.
SCRIPT = SPELLING + 2

_MAX_SCRIPT = limits.WRITTEN_BYTES + limits.RULES + limits.ALTERNATIVES
_MAX_BLOCKS = RECORD * limits.PHRASES + limits.MATCHED_BYTES // 4 + limits.RULES
WIDTH = SCRIPT + _MAX_SCRIPT + _MAX_BLOCKS

_RULE_COLUMNS = COLUMNS[:8]
# Unsigned, since a mask of states may need all 32 bits. For so few words, NumPy is slower.
_EMPTY_HEAD = array("I", [0] * ENDS + [NOTHING % 2**32] * (SCRIPT - ENDS))
_EMPTY_HEAD[IN_USE] = 1


def pack(follower: Follower) -> np.ndarray:
    """Return the request's row, up to its last used word."""
    words = _pack_program(follower.program).copy()
    words[ENDS : ENDS + len(follower.ends)] = follower.ends
    words[FIRST] = follower.first
    return words


def write_memo(memo: np.ndarray, cursor: Cursor) -> None:
    """Write `cursor` into the zeroed `memo` [MEMO], as the cursor after zero tokens."""
    memo[[IN_USE, SEEN, STATE]] = 1, 1, cursor.state
    memo[SAYING : SAYING + len(cursor.saying)] = [SCRIPT + at for at in cursor.saying]
    memo[MEMO_TAIL:] = NOTHING
    memo[MEMO_TAIL : MEMO_TAIL + len(cursor.tail)] = np.frombuffer(cursor.tail[::-1], np.uint8)


@lru_cache(maxsize=256)
def _pack_program(program: Program) -> np.ndarray:
    head = _EMPTY_HEAD[:]
    head[SPELLING] = len(program.folded) if program.in_answer else 0
    rules: list[int] = []
    blocks, start = [], SCRIPT + len(program.script)
    for pattern, states, _, to in program.clauses:
        block, fields = _pack_pattern(pattern)
        rules += (states, SCRIPT + to, start, *fields)
        blocks.append(block)
        start += len(block) // 4
    words, width = array("I", rules), len(_RULE_COLUMNS)
    columns = [(column, words[at::width]) for at, column in enumerate(_RULE_COLUMNS)]
    columns.append((SAY_STATES, array("I", program.say_states)))
    columns.append((SAY_STARTS, array("I", [SCRIPT + at for at in program.say_starts])))
    for column, lanes in columns:
        head[column : column + len(lanes)] = lanes
    return np.frombuffer(b"".join([head, array("i", program.script), *blocks]), np.int32)


@lru_cache(maxsize=4096)
def _pack_pattern(pattern: Pattern) -> tuple[bytes, tuple[int, ...]]:
    """Return the pattern's block, and its words in the columns from KIND to UNLESSES."""
    contexts = [(text, NOTHING, NOTHING) for text in pattern.after + pattern.unless_after]
    phrases = [*pattern.triggers, *contexts]
    records, start = [], 4 * RECORD * len(phrases)
    for written, source, place in phrases:
        records += [start, len(written), source, place]
        start += len(written)
    text = b"".join([written[::-1] for written, _, _ in phrases]) + bytes(-start % 4)
    # A bit for each target token modulo 32, so that most tokens skip this rule quickly.
    targets = {pattern.to[place] % 32 for _, _, place in pattern.triggers if place != NOTHING}
    block = array("i", records).tobytes() + text
    counts = len(pattern.triggers), len(pattern.after), len(pattern.unless_after)
    return block, (KINDS.index(pattern.kind), sum(1 << target for target in targets), *counts)
