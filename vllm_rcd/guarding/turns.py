"""Find the answer in a model's turn, for rules that have `"scope": "answer"`.

A turn may hold thinking, a tag such as <response>, or a tool call, and the prompt may have begun
it. `Turns` knows one model's marks for these. It puts rules of its own around a request's rules, in
states that a request cannot use, and it reads the prompt to choose the first state:

    FRESH -> THINKING -> (CLOSING) -> AFTER -> SPACED -> READY -> (WRAPPED) -> the request's rules
                                      a tool call -> CALLING, in which no rule applies

Every state that may be followed by the answer also has the rules of the request's state "start".
So a step needs nothing but the ordinary state machine.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from rcd_io.text import read_packaged
from vllm_rcd.guarding.guard import Follower
from vllm_rcd.guarding.program import Frame, compile_rules
from vllm_rcd.guarding.rules import (
    ANSWER_STATES,
    CONTEXT_BYTES,
    START,
    STATES,
    Rule,
    Rules,
    Wording,
)
from vllm_rcd.guarding.vocabulary import Vocabulary, with_backend

FRESH, THINKING, CLOSING, AFTER, SPACED, READY, WRAPPED, CALLING = range(ANSWER_STATES, STATES)
_OWN_STATES = (1 << ANSWER_STATES) - 1  # a mask of the states that a request can use
_LIKE_START = sum(1 << state for state in (FRESH, AFTER, SPACED, READY, WRAPPED))

_BREAKS = (b"", b"\n", b"\n\n")  # a tokenizer may join these to the last character of a mark
_LONGEST_MARK = CONTEXT_BYTES - 2
_MOST_TOKENS = 8  # added tokens of each kind, so that the rules fit the room that is kept for them
_RECENT = 24  # tokens; most prompts have the turn's header among these
_THINKING_TOKEN = re.compile(rb"</(.*think.*>)")
_CALL_TOKEN = re.compile(
    rb"(?!.*(/|end|response|result|output|available))[<[].*(tool|function|python|action)", re.I
)
# Chat templates give each tool's schema, often inside tags. Prose about tools has neither.
_TOOLS = re.compile(rb"""parameters["']?:|[<[][\w|:\x80-\xff]{0,20}(tool|function)""", re.I)
_TOOL_TOKEN = re.compile(rb"param|^\S*(tool|function)", re.I)  # a quick test that comes first


class Turns:
    """Compiles guards for one model."""

    def __init__(
        self,
        tokenizer: Any,
        ends: Iterable[int | Iterable[int] | None] = (),
        thinking: Iterable[tuple[Sequence[int], Sequence[int]]] = (),
    ) -> None:
        """`thinking` holds the tokens that open and close thinking, if the engine knows them."""
        tokenizer = with_backend(tokenizer)
        self.vocabulary = vocabulary = Vocabulary(tokenizer, ends)
        marks = read_packaged(__file__, "marks.yaml")
        added = [vocabulary.spellings[id_] for id_ in sorted(tokenizer.added_tokens_decoder)]
        template = str(tokenizer.chat_template).encode()
        pairs = [(vocabulary.spell(a).strip(), vocabulary.spell(b).strip()) for a, b in thinking]
        closing = filter(None, map(_THINKING_TOKEN.fullmatch, added))
        pairs += [(b"<" + each[1], each[0]) for each in closing][:_MOST_TOKENS]
        pairs += [
            (opening, closing)
            for opening, closing in map(_encoded, marks["thinking"].items())
            if opening.startswith(b"<") or opening in added or opening in template
        ]
        self._openings = _distinct(opening[:_LONGEST_MARK] for opening, _ in pairs)
        self._closings = _distinct(closing[-_LONGEST_MARK:] for _, closing in pairs)
        self._answers = _encoded(marks["answers"])
        calls = [token for token in added if _CALL_TOKEN.match(token)][:_MOST_TOKENS]
        self._calls = _distinct([*(c[:_LONGEST_MARK] for c in calls), *_encoded(marks["calls"])])
        self._bare_calls, self._call_signs = map(
            _encoded, (marks["bare_calls"], marks["call_signs"])
        )
        self._header, self._has_own_line = _read_header(tokenizer, self._openings + self._closings)
        self._ends = [
            vocabulary.spellings[end] for end in vocabulary.ends if end < len(vocabulary.spellings)
        ]
        signs = map(_TOOL_TOKEN.search, vocabulary.spellings)
        self._tool_tokens = {token for token, sign in enumerate(signs) if sign}
        self._frame = lru_cache(maxsize=128)(self._compile_frame)

    def follower(
        self, rules: Rules, prompt: Sequence[int], stop_tokens: Iterable[int] = ()
    ) -> Follower:
        """Compile `rules` for a request with this `prompt`."""
        if not rules.in_answer:
            return Follower(compile_rules(rules, self.vocabulary), stop_tokens)
        forces, begun = bool(rules.openings), _state_after_opening(rules)
        frame = self._frame(forces, begun, self._describes_tools(prompt))
        program, state = compile_rules(rules, self.vocabulary, frame), self._state_after(prompt)
        if state is None or not (forces or state == THINKING):
            state = begun
        return Follower(program, stop_tokens, state)

    def _describes_tools(self, prompt: Sequence[int]) -> bool:
        """Only then may the model call one. A confused model would use that to leave the guard."""
        if self._tool_tokens.isdisjoint(prompt):
            return False
        return bool(_TOOLS.search(self.vocabulary.spell_known(prompt)))

    def _state_after(self, prompt: Sequence[int]) -> int | None:
        """Return the state in which the prompt leaves the turn, or None if the answer has begun."""
        if not (turn := self._turn_so_far(prompt)).strip():
            return FRESH
        closed = [at + len(mark) for mark in self._closings if (at := turn.rfind(mark)) >= 0]
        rest = turn[max(closed, default=0) :]
        if not closed and rest.lstrip().startswith(self._openings):
            return THINKING
        if rest.strip() in self._answers:
            return WRAPPED
        if rest.strip():
            return None
        return READY if rest else AFTER

    def _turn_so_far(self, prompt: Sequence[int]) -> bytes:
        """Return what the prompt has written of the model's turn. Plain text has no turn."""
        for tokens in (prompt[-_RECENT:], prompt) if self._header else ():
            _, header, turn = self.vocabulary.spell_known(tokens).rpartition(self._header)
            if header:
                return b"" if any(end in turn for end in self._ends) else turn
        return b""

    def _compile_frame(self, forces: bool, begun: int, has_tools: bool) -> Frame:
        before, after = (
            compile_rules(Rules(tuple(rules), in_answer=True), self.vocabulary)
            for rules in self._frame_rules(forces, begun, has_tools)
        )
        return Frame(before, after, _OWN_STATES, _LIKE_START if forces else 0)

    def _frame_rules(
        self, forces: bool, begun: int, has_tools: bool
    ) -> tuple[list[Rule], list[Rule]]:
        """Return the `on` rules and the `say` rules that go around a request's rules.

        With `forces`, the answer must start with certain phrases, which lead to the state `begun`.
        """
        opened = _with_breaks(self._openings) + self._stems(self._openings)
        closing = self._stems(self._closings)
        # vLLM's thinking budget can force a closing mark where no thinking was opened.
        unclosed = [THINKING, *range(ANSWER_STATES)]
        watching = [
            _rule("on", opened, [FRESH if forces else START], THINKING),
            _rule("on", _with_breaks(self._closings), unclosed, AFTER if forces else START),
            _rule("on", closing, [THINKING], CLOSING if forces else START),
        ]
        if has_tools:
            signs = self._calls + self._call_signs
            watching.append(_rule("on", signs, range(ANSWER_STATES), CALLING))
        if forces:
            return watching, [*self._ways_to_the_answer(begun, has_tools)]
        # The request's own rules must not take the line breaks before the answer for a part of it.
        marks = _distinct([self._header[-_LONGEST_MARK:], *self._closings, *self._answers])
        return [*watching, _rule("on", _with_breaks(marks), [START], START)], []

    def _ways_to_the_answer(self, begun: int, has_tools: bool) -> Iterator[Rule]:
        """Yield what the model may write instead of the phrases that the answer starts with."""
        unanswered, spaces = [FRESH, AFTER, SPACED, READY], (b"\n", b"\n\n", b" ")
        openings = [self._stem(each) for each in self._openings]
        if self._has_own_line or not any(map(self._is_one_token, self._openings)):
            yield _rule("say", openings, [FRESH], THINKING)
        else:  # GLM starts a new line before it thinks
            yield _rule("say", [b"\n"], [FRESH], SPACED)
            yield _rule("say", openings, [FRESH, SPACED], THINKING)
        yield _rule("say", [b">"], [CLOSING], AFTER)
        yield _rule("say", [b">\n", b">\n\n"], [CLOSING], SPACED)
        yield _rule("say", spaces, [AFTER], SPACED)
        yield _rule("say", spaces, [SPACED], READY)
        yield _rule("say", spaces, [WRAPPED], START)
        tags = [tag + end for tag in self._answers for end in _BREAKS[:2]]
        yield _rule("say", tags, unanswered, WRAPPED)
        yield _rule("say", [b">" + tag for tag in tags], [CLOSING], WRAPPED)
        if has_tools:
            yield _rule("say", self._calls, unanswered, CALLING)
            yield _rule("say", [b"><tool", b"><function"], [CLOSING], CALLING)
            yield _rule("say", self._bare_calls, unanswered, begun)

    def _is_one_token(self, mark: bytes) -> bool:
        return len(self.vocabulary.tokens(mark)) == 1

    def _stem(self, mark: bytes) -> bytes:
        """Return a tag in plain text without its ">", which may share a token with what follows."""
        is_plain_tag = re.search(rb"\w>$", mark) and not self._is_one_token(mark)
        return mark[:-1] if is_plain_tag else mark

    def _stems(self, marks: tuple[bytes, ...]) -> tuple[bytes, ...]:
        return tuple(stem for stem in map(self._stem, marks) if stem not in marks)


def _read_header(tokenizer: Any, marks: tuple[bytes, ...]) -> tuple[bytes, bool]:
    """Return the chat template's text before the model's turn, and whether it ends a line."""
    question = "QUESTION"
    try:
        asked, prompted = (
            tokenizer.apply_chat_template(
                [{"role": "user", "content": question}], add_generation_prompt=add, tokenize=False
            ).rpartition(question)[2]
            for add in (False, True)
        )
    except Exception:  # there is no template, or it raises an error of its own
        return b"", True
    header = (prompted.removeprefix(asked) or prompted).encode()
    for mark in marks:  # a template may open thinking, or close it to turn it off
        header = header.partition(mark)[0]
    return header.strip(), header.endswith(b"\n")


def _state_after_opening(rules: Rules) -> int:
    """Follow the first `say` rule of each state from "start", to a state that has none."""
    says = [rule for rule in rules.rules if rule.wording.kind == "say"]
    state = START
    for _ in says:
        following = next((rule.next for rule in says if rule.states >> state & 1), None)
        if following is None:
            break
        state = following
    return state


def _rule(kind: str, phrases: Iterable[bytes], states: Iterable[int], next_state: int) -> Rule:
    wording = Wording(kind, _distinct(phrases), b"", (), ())
    return Rule(wording, sum(1 << state for state in states), next_state)


def _with_breaks(marks: tuple[bytes, ...]) -> tuple[bytes, ...]:
    return tuple(mark + end for mark in marks for end in _BREAKS)


def _encoded(texts: Iterable[str]) -> tuple[bytes, ...]:
    return tuple(map(str.encode, texts))


def _distinct(phrases: Iterable[bytes]) -> tuple[bytes, ...]:
    return tuple(dict.fromkeys(filter(None, phrases)))
