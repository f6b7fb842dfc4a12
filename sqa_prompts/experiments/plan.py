"""An experiment with its files loaded and checked: its arms, its rows and their requests."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from rcd_io import terminal
from rcd_io.errors import InputError
from sqa_prompts.answers.answer import Question
from sqa_prompts.answers.asking import refuse_bad_question
from sqa_prompts.answers.guard import guard_rules
from sqa_prompts.datasets import Instance, load_dataset, stratified
from sqa_prompts.documents.citations import Citation
from sqa_prompts.endpoints import EndpointSpec, Request
from sqa_prompts.experiments.calls import digest
from sqa_prompts.experiments.experiment import Decoding, Experiment, Threshold
from sqa_prompts.experiments.metrics import CHECK, CHECK_PARTS, load_metrics, short_name
from sqa_prompts.experiments.overlap import english, load_keywords
from sqa_prompts.forces import Lexicon
from sqa_prompts.prompts import Constraint, Library, Method, constraint_for, render

if TYPE_CHECKING:
    from sqa_prompts.search import Index

MAX_ARMS, MAX_CALLS = 500, 2_000_000
_DATASET_SUFFIXES = (".jsonl", ".json", ".yaml", ".yml", ".csv", ".tsv", ".xlsx")


@dataclass(frozen=True)
class PlannedArm:
    """One combination of endpoint, method and decoding, before it has run."""

    name: str
    endpoint: str
    method: Method
    decoding: str
    settings: Decoding
    store: str | None
    abilities: Collection[str] = ()  # the "auto" settings that the endpoint can apply

    @cached_property
    def notation(self) -> str:
        return str(self.method)

    @cached_property
    def guarded(self) -> bool:
        """A method without Pssg is never guarded, as the guard's rules would reveal the passage."""
        return self._is_on("guard") and "Pssg" in self.method

    @property
    def enforced(self) -> bool:
        """Whether `ask` withholds an answer that fails the check. This needs no plugin."""
        return self.settings.guard is not False

    @cached_property
    def constraint(self) -> Constraint | None:
        if not self._is_on("constrained"):
            return None
        return constraint_for(self.method, max_chars=self.settings.max_chars)

    @cached_property
    def blank_request(self) -> Request:
        """The decoding's settings, with no messages and no guard."""
        settings = self.settings.model_dump(exclude={"constrained", "max_chars", "store", "guard"})
        return Request((), constraint=self.constraint, store=self.store, **settings)

    def _is_on(self, setting: str) -> bool:
        wanted = getattr(self.settings, setting)
        return setting in self.abilities if wanted == "auto" else wanted


class Task(NamedTuple):
    """One repeat of one row in one arm. It gives one result."""

    arm: PlannedArm
    row: Instance
    repeat: int

    def seeded(self, request: Request) -> Request:
        """Give the request its own seed. With one seed for all, the samples would be correlated."""
        if request.seed is None:
            return request
        seed = digest([request.seed, self.row.question, self.repeat])
        return replace(request, seed=int(seed[:7], 16))


@dataclass(frozen=True)
class Context:
    """A row's passages, and the definitions under which they are read."""

    passages: tuple[str, ...]  # empty if the documents do not answer the question
    lexicon: Lexicon  # with the meanings that the passages' document defines
    library: Library  # with those meanings as its Vocab
    binding: bool  # False for a note or an informative annex, even if it says "shall"


class Plan:
    """Everything that a run needs. Making one raises every error that needs no endpoint."""

    def __init__(self, experiment: Experiment, progress: bool = False) -> None:
        self.experiment = experiment
        folder = experiment.folder
        self.library = Library.load(folder / experiment.library if experiment.library else None)
        self.lexicon = Lexicon.load(*(folder / name for name in experiment.words))
        self.indexed = experiment.index is not None or bool(experiment.docs)
        dataset = self._resolve(experiment.dataset)
        self.rows = load_dataset(dataset, columns=experiment.columns, partial=self.indexed)
        if experiment.rows is not None:
            self.rows = stratified(self.rows, experiment.rows, experiment.seed)

        own_keywords = experiment.keywords
        self.keywords = load_keywords(folder / own_keywords) if own_keywords else english()
        self.metrics = load_metrics(experiment.metrics, self.keywords, folder)
        parts = CHECK_PARTS if CHECK in experiment.metrics else ()
        names = [*map(short_name, experiment.metrics), *parts, *self.metrics]
        self.metric_names = [*dict.fromkeys(names)]

        self.methods = [*dict.fromkeys(map(self._parse_method, experiment.methods))]
        self.arms = self._plan_arms()
        self.gate = [self._check_threshold(threshold) for threshold in experiment.gate]
        if experiment.ask:
            for row, method in product(self.rows, self.methods):
                refuse_bad_question(self.question(row), method, searched=self.indexed)

        self.index: Index | None = None
        self._contexts: dict[str, Context] = {}  # by row id, if an index is searched
        if self.indexed:
            self._search(progress)
        self.rows_with_passages = [row for row in self.rows if row.passages]
        # Without `ask`, a row for which the search finds nothing gets no call.
        self.called_rows = self.rows if experiment.ask else self.rows_with_passages
        self.size = len(self.arms) * len(self.called_rows) * experiment.repeats

    def arms_of(self, endpoint: str) -> list[PlannedArm]:
        return [arm for arm in self.arms if arm.endpoint == endpoint]

    def set_abilities(self, endpoint: str, abilities: Collection[str]) -> None:
        """Record which "auto" settings the endpoint can apply."""
        self.arms = [
            replace(arm, abilities=abilities) if arm.endpoint == endpoint else arm
            for arm in self.arms
        ]

    def spec(self, stated: EndpointSpec) -> EndpointSpec:
        """Return the endpoint's settings, with the path of a local model resolved."""
        if stated.base_url is not None or stated.model is None:
            return stated
        return stated.model_copy(update={"model": self._resolve(stated.model)})

    def tasks(self, arms: Sequence[PlannedArm], rows: Sequence[Instance]) -> Iterator[Task]:
        return map(Task._make, product(arms, rows, range(1, self.experiment.repeats + 1)))

    def calls(self, endpoint: str) -> Iterator[tuple[Task, Request, int]]:
        """Yield the endpoint's calls. Similar prompts are adjacent, which helps a prefix cache."""
        for arm, row in product(self.arms_of(endpoint), self.called_rows):
            request = self.request(arm, row)
            for task in self.tasks([arm], [row]):
                yield task, task.seeded(request), task.repeat

    def request(self, arm: PlannedArm, row: Instance) -> Request:
        """Return the one request with which an arm answers a row."""
        context, method, rules = self.context(row), arm.method, None
        if context.library is not method.library:
            method = replace(method, library=context.library)
        if arm.guarded and context.binding:
            rules = guard_rules(row.question, row.passages, method=method, lexicon=context.lexicon)
        messages = render(method, row.question, row.passages)
        return replace(arm.blank_request, messages=messages, guard=rules)

    def question(self, row: Instance) -> Question:
        """Return the row as `ask` gets it: without passages, if it is to search for them."""
        return Question(row.question, () if self.indexed else row.passages, row.id)

    def context(self, row: Instance) -> Context:
        return self._contexts.get(row.id) or Context(row.passages, self.lexicon, self.library, True)

    def cited_context(self, citations: Sequence[Citation]) -> Context:
        """Return the context of citations from the index, of which the first one governs."""
        assert self.index is not None
        lexicon, library = self.lexicon, self.library
        if not citations:
            return Context((), lexicon, library, binding=False)
        source = self.index.document(citations[0].document or "")
        return Context(
            tuple(dict.fromkeys(each.quote for each in citations)),
            lexicon.with_meanings(source.meanings, capitals_only=source.capitals_only),
            replace(library, vocabulary=source.vocabulary) if source.vocabulary else library,
            binding=not citations[0].informative,
        )

    def _search(self, progress: bool) -> None:
        """Open the index, and replace each row's passages with those that it finds."""
        from sqa_prompts.search import cached_index, open_index

        experiment, lexicon = self.experiment, self.lexicon
        if bare := next((row for row in self.rows if not row.answer), None):
            raise InputError(f"question {bare.id} ({bare.question[:60]!r}) has no answer")
        if experiment.index is not None:
            index = open_index(experiment.folder / experiment.index, lexicon=lexicon)
        else:
            paths = [experiment.folder / path for path in experiment.docs]
            index = cached_index(paths, progress=progress, lexicon=lexicon)
        self.index, searched = index, []
        with terminal.progress("Searching", len(self.rows), show=progress) as advance:
            for row in self.rows:
                evidence = index.evidence(row.question, lexicon=lexicon)
                cited = [evidence.governing, *evidence.exceptions] if evidence.governing else []
                if experiment.ask and not cited:  # in `ask` the model declines, not the search
                    nearest = index.candidates(row.question, lexicon=lexicon)[:1]
                    cited = [provision for each in nearest for provision in each.provisions]
                self._contexts[row.id] = context = self.cited_context(cited)
                extra = row.extra | {"retrieval_score": evidence.score}
                searched.append(replace(row, passages=context.passages, extra=extra))
                advance(1)
        if not any(row.passages for row in searched):
            raise InputError(f"the documents answer none of the questions of {experiment.dataset}")
        self.rows = searched

    def _plan_arms(self) -> list[PlannedArm]:
        endpoints, decodings = self.experiment.endpoints, self.experiment.decodings
        count = len(endpoints) * len(self.methods) * len(decodings)
        if count > MAX_ARMS:
            raise InputError(f"{count:,} arms are more than the limit of {MAX_ARMS} a run")
        if (calls := count * len(self.rows) * self.experiment.repeats) > MAX_CALLS:
            raise InputError(f"{calls:,} calls are more than the limit of {MAX_CALLS:,} a run")
        arms = []
        for endpoint, method, decoding in product(endpoints, self.methods, decodings):
            parts = [endpoint] * (len(endpoints) > 1) + [str(method)]
            name = " · ".join(parts + [decoding] * (len(decodings) > 1))
            store = decodings[decoding].store
            if store and endpoints[endpoint].base_url is None:  # in process, a store is a path
                store = str(self.experiment.folder / store)
            arms.append(PlannedArm(name, endpoint, method, decoding, decodings[decoding], store))
        return arms

    def _resolve(self, name: str) -> str:
        """Return a path in the experiment's folder if `name` is a file's name, else `name`."""
        path = self.experiment.folder / name
        is_file = path.suffix.lower() in _DATASET_SUFFIXES or (path.exists() and name != "rulebook")
        return str(path) if is_file else name

    def _parse_method(self, text: str) -> Method:
        method = Method.parse(text, library=self.library)
        if "R_Ans" not in method or "AnAw" in method:
            raise InputError(
                f"{method} does not answer the question; a run needs R_Ans and no AnAw "
                "(`sqa select` compares methods that judge)"
            )
        return method

    def _check_threshold(self, threshold: Threshold) -> Threshold:
        """Return the threshold with its method in standard notation, if the run has its names."""
        method = threshold.method and str(Method.parse(threshold.method, library=self.library))
        for kind, name, known in (
            ("metric", threshold.metric, self.metric_names),
            ("endpoint", threshold.endpoint, [*self.experiment.endpoints]),
            ("method", method, [*map(str, self.methods)]),
            ("decoding", threshold.decoding, [*self.experiment.decodings]),
        ):
            if name is not None and name not in known:
                raise InputError(f"gate: no {kind} {name!r} in this run; it has {', '.join(known)}")
        return threshold.model_copy(update={"method": method})
