"""A plain reference for the rule language of docs/guard.md: whole texts, in float64."""

import re
from functools import cache, partial

import numpy as np
from transformers.convert_slow_tokenizer import bytes_to_unicode

BYTE_OF = {char: byte for byte, char in bytes_to_unicode().items()}


class Words:
    """Decodes and tokenises for the two tiny tokenizers, with no code from the plugin."""

    def __init__(self, tokenizer):
        self.byte_level = "Ġ" in tokenizer.get_vocab()
        added = tokenizer.get_added_vocab()
        names = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
        self.spelt = [name.encode() if name in added else self._bytes(name) for name in names]
        self.lines = {token for token, spelt in enumerate(self.spelt) if b"\n" in spelt}
        self._encode = cache(partial(tokenizer.encode, add_special_tokens=False))

    def _bytes(self, name):
        if self.byte_level:
            return bytes(BYTE_OF[char] for char in name)
        return bytes.fromhex(name[3:5]) if name[:3] == "<0x" else name.replace("▁", " ").encode()

    def text(self, tokens):
        return b"".join(self.spelt[token] for token in tokens if 0 <= token < len(self.spelt))

    def tokens(self, phrase):
        lead = "" if self.byte_level or phrase.startswith(" ") else "\n"
        tokens = list(self._encode(lead + phrase))
        while self.text(tokens) != phrase.encode():
            tokens.pop(0)
        return tokens


class GuardReference:
    def __init__(self, words, rules, ends, in_answer=False):
        """With `in_answer`, the text is that of an answer, and Markdown's emphasis is not seen."""
        self.words, self.rules, self.ends, self.in_answer = words, rules, set(ends), in_answer
        self.events = set()  # the cases that occurred, so that a test can require them all

    def rules_in(self, state, kind):
        return [rule for rule in self.rules if kind in rule and state in rule.get("in", [state])]

    def seen(self, text):
        return re.sub(rb"[*_`]", b"", text.lower()) if self.in_answer else text.lower()

    def ends_with(self, text, phrases):
        return any(self.seen(text).endswith(self.seen(phrase.encode())) for phrase in phrases)

    def allows(self, rule, text):
        wanted = not rule.get("after") or self.ends_with(text, rule["after"])
        return wanted and not self.ends_with(text, rule.get("unless_after", []))

    def identifies_word(self, tokens, place):
        own, rest = self.words.text([tokens[place]]), self.words.text(tokens[place + 1 :])
        if not rest or sum(char.isalnum() for char in own.decode(errors="ignore")) >= 4:
            return True
        mid_character, following = rest[0] >> 6 == 2, rest.decode(errors="ignore") + "  "
        following = following[1] if following[0] in "'’" else following[0]
        return bool(own.strip()) and not mid_character and not following.isalnum()

    def moves(self, rule, text):
        """Return pairs: the barred token or None, and `to` from the target token on."""
        to = self.words.tokens(rule["to"]) if "to" in rule else []
        if "hold" in rule:
            return [(None, to)] if self.allows(rule, text) else []
        found, forms = [], [(b"", self.words.tokens(phrase), to) for phrase in rule["from"]]
        if self.in_answer:  # an emphasised word has lost its space to the token before it
            bare = self.words.tokens(rule["to"].removeprefix(" ")) if "to" in rule else []
            spaced = (phrase for phrase in rule["from"] if phrase.startswith(" "))
            forms += [(b" ", self.words.tokens(phrase[1:]), bare) for phrase in spaced]
        for space, source, to in forms:
            at = max(n for n in range(len(source)) if source[:n] == to[:n])
            eager = (
                at < len(to) and self.identifies_word(source, at) and self.identifies_word(to, at)
            )
            at = at if eager else len(source) - 1
            written, seen = self.seen(space + self.words.text(source[:at])), self.seen(text)
            if seen.endswith(written) and self.allows(rule, seen.removesuffix(written)):
                self.events |= {"emphasised"} if space else set()
                rest = to[at:] if eager else []
                found.append((None if rest[:1] == [source[at]] else source[at], rest))
        return found

    def is_on(self, rule, text):
        return self.ends_with(text, rule["on"]) and self.allows(rule, text)

    def on(self, state, text):
        rules = self.rules_in(state, "on")
        return next((rule["next"] for rule in rules if self.is_on(rule, text)), None)

    def alternatives(self, state):
        rules = self.rules_in(state, "say")
        return [(self.words.tokens(said), rule["next"]) for rule in rules for said in rule["say"]]

    def enter(self, state, text):
        if self.alternatives(state):
            state = self.on(state, text) or state
        return state, self.alternatives(state), False

    def follow(self, prompt, output):
        """Return the text, the state, the phrases being forced, and whether one has begun.

        Each phrase is its remaining tokens and its `next`.
        """
        text, state = self.words.text(prompt), "start"
        live, begun = self.alternatives(state), False
        if following := self.on(state, text):
            state, live, begun = self.enter(following, text)
        for token in (token for token in output if token >= 0):
            before, text = text, text + self.words.text([token])
            if live:
                going = [(tokens[1:], then) for tokens, then in live if tokens[0] == token]
                self.events.add("said" if going else "left")
                live = going or [([], live[0][1])]
            else:
                live = self.triggered(state, before, text, token)[:1]
            begun = bool(live)
            if complete := [then for tokens, then in live if not tokens]:
                live, begun = [], False
                if following := complete[0] or self.on(state, text):
                    state, live, begun = self.enter(following, text)
        return text, state, live, begun

    def triggered(self, state, before, text, token):
        found = []
        for rule in self.rules:
            if state not in rule.get("in", [state]) or "say" in rule:
                continue
            if "on" in rule:
                rests = [[]] if self.is_on(rule, text) else []
            else:
                rests = [to[1:] for _, to in self.moves(rule, before) if to[:1] == [token]]
            found += [(rest, rule.get("next")) for rest in rests if rest or "next" in rule]
            if found:
                self.events.add("on" if "on" in rule else "forced" if found[0][0] else "next")
                break
        return found

    def guard(self, logits, prompt, output):
        text, state, live, begun = self.follow(prompt, output)
        shares = np.exp(np.asarray(logits, float))
        if not begun:
            shares = self.moved(shares, text, state, holding=not live)
        wanted = [tokens[0] for tokens, _ in live]
        if shares[wanted].any():
            shares = shares * np.isin(np.arange(len(shares)), wanted)
        elif live:
            self.events.add("all masked")
        with np.errstate(divide="ignore"):
            return np.log(shares)

    def moved(self, shares, text, state, holding):
        goes = {}
        for rule in self.rules_in(state, "from"):
            for source, to in self.moves(rule, text):
                if source is not None:
                    goes.setdefault(source, to[0] if to else None)
        left = shares * ~np.isin(np.arange(len(shares)), list(goes))
        if not left.any():
            self.events.add("nothing left")
            return shares
        held = {}
        for rule in self.rules_in(state, "hold") if holding else []:
            for _, to in self.moves(rule, text):
                for token in self.ends | (self.words.lines if rule["hold"] == "line" else set()):
                    if left[to[0]] and token not in goes:
                        held.setdefault(token, to[0])
                        self.events.add(rule["hold"])
        left[list(held)] = 0
        result = left.copy()
        for source, target in goes.items():
            self.events.add("barred" if target is None else "moved" if left[target] else "lost")
            if target is not None and left[target]:
                result[target] += shares[source]
        for source, target in held.items():
            result[target] += shares[source]
        return result
