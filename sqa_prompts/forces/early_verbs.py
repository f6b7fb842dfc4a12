"""Clauses in English and Norwegian, where a dependent clause often ends without a comma."""

from sqa_prompts.forces.clauses import LOOKAHEAD, Clause, ClauseReader


class EarlyVerbs(ClauseReader):
    def comma(self, at: int) -> None:
        opener, clause = self.marks.openers.get(at + 1), self.current
        # "so that, if it leaks, ..." and "if the pump, which is old, ..." go on afterwards.
        is_bare = len(clause.places) <= 2 and clause.kind in ("subordinate", "purpose", "relative")
        interrupts = clause.verb is None and (opener == "relative" or (opener and is_bare))
        if not interrupts and not self._lists_on(at):
            outer = clause.outer()
            is_inset = self.marks.tokens.at(clause.places[0] - 1) == "," if clause.places else False
            resumes = (
                is_inset and outer[0].verb is None and outer[0].kind in ("subordinate", "purpose")
            )
            self.current = outer[0] if resumes else outer[-1]

    def verb(self, at: int) -> None:
        clause = self.current
        if clause.outer() and clause.places and self.marks.before_adverbs(at) > clause.places[0]:
            self._leave_dependent(at)
        self.take_verb(at)

    def _lists_on(self, at: int) -> bool:
        """Whether a comma parts the members of a series, as in "if oil, gas or water leaks"."""
        marks = self.marks
        if marks.has(at + 1, "negation"):
            return False
        for joint in range(at + 1, at + 9):
            if joint in marks.verbs or joint in marks.openers:
                return False
            if joint in marks.conjunctions:
                break
        else:
            return False
        rest = range(joint, min(at + LOOKAHEAD, len(self.words)))
        if self.current.outer()[-1].verb is not None:
            return joint > at + 1 and marks.modals.isdisjoint(rest)
        comma = next((place for place in rest if self.words[place] == ","), None)
        return comma is not None and marks.modals.isdisjoint(range(joint, comma))

    def _leave_dependent(self, at: int) -> None:
        """End a dependent clause at a verb that is not its own: "staff who weld | shall"."""
        marks, clause, outer = self.marks, self.current, self.current.outer()
        before = marks.before_adverbs(at)
        joints = self.joints_after_verb(8)
        if outer[-1].verb is not None and joints:
            is_bare = clause.verb is None and joints[-1] == before  # "before eating | and are"
            is_new_rule = at in marks.modals and clause.verb not in marks.modals
            if marks.has(at, "weak_modal") and (joints[-1] != before or before - 1 == clause.verb):
                is_new_rule = False  # "that staff and guests can", "who are or may be"
            if is_bare or (is_new_rule and clause.kind != "subordinate"):
                self.move(joints[-1], outer[-1])
                return
        waiting = next((c for c in outer if c.verb is None), None)
        if waiting is None or before in marks.joints:
            return
        if self._is_waited_for(at, waiting, bool(joints)):
            if (
                not self._verb_follows(at)
                and outer[-1].verb is None
                and not self._introduces(outer[-1])
            ):
                waiting = outer[-1]
            self.move(self._subject_start(at, waiting), waiting)

    def _is_waited_for(self, at: int, waiting: Clause, joined: bool) -> bool:
        clause = self.current
        if clause.verb is not None:
            return not joined or not self._verb_follows(at)
        if self._verb_follows(at) or self._introduces(waiting):
            return False
        if clause.kind in ("relative", "time"):
            return True
        if self._is_empty(waiting) and clause.kind != "question":
            return "," not in self.words[at : at + LOOKAHEAD]
        return self.marks.has(at, "binding") or clause.places[0] in self.marks.verbless

    def _is_empty(self, clause: Clause) -> bool:
        words = filter(self.marks.tokens.is_word, clause.places[:8])
        return all(self.marks.has(at, "coordinator", "contrast", "adverb") for at in words)

    def _subject_start(self, at: int, waiting: Clause) -> int:
        """Where the main clause begins in "if it rains the driver shall"."""
        marks = self.marks
        if marks.language.word_order == "subject_first" and self._is_empty(waiting):
            for place in reversed(self.current.places[2:][-12:]):
                opens = marks.has(place, "determiner", "negative_subject", "pronoun", "person")
                if opens and not marks.has(place - 1, "stop", "preposition"):
                    return place
        return at

    def _introduces(self, clause: Clause) -> bool:
        """Whether a clause has a verb of its own that takes "that": "the rule says that"."""
        line = self.current.line()
        below = line[line.index(clause) - 1]
        return below.kind in ("subordinate", "purpose", "question") and not self._is_empty(clause)

    def _verb_follows(self, at: int) -> bool:
        """Whether a later verb could be that of the clause above."""
        marks = self.marks
        for later in range(at + 1, min(at + LOOKAHEAD, len(self.words))):
            if later in marks.openers or self.words[later] in (";", ":"):
                return False
            if later in marks.conjunctions and self.words[later - 1] == ",":
                return False
            if later in marks.verbs:
                return marks.conjunctions.isdisjoint(range(max(at, later - 4), later))
        return False
