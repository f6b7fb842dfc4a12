"""An experiment with its dataset, methods and metrics loaded, and the calls that it stands for."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING

from rcd_io.errors import InputError
from rcd_io.terminal import progress
from sqa_prompts.answers.answer import Question
from sqa_prompts.answers.asking import refuse_bad_question
from sqa_prompts.answers.guard import guard_rules
from sqa_prompts.datasets import Instance, load_dataset, stratified
from sqa_prompts.documents.citations import Citation
from sqa_prompts.endpoints import Endpoint, EndpointSpec, Reply, Request
from sqa_prompts.endpoints.endpoint import FORMAT_BROKEN
from sqa_prompts.experiments.calls import digest
from sqa_prompts.experiments.experiment import Decoding, Experiment, Threshold
from sqa_prompts.experiments.metrics import CHECK, CHECK_PARTS, load_metrics, short_name
from sqa_prompts.experiments.overlap import english, load_keywords
from sqa_prompts.forces import Lexicon
from sqa_prompts.prompts import Constraint, Library, Method, constraint_for, render

if TYPE_CHECKING:
    from sqa_prompts.search import Index


# What an index finds for a question, under the definitions of the document that holds it.


@dataclass(frozen=True)
class Grounds:
    passages: tuple[str, ...]  # none if the documents do not answer the question
    lexicon: Lexicon  # with the meanings that the document defines
    library: Library  # with those meanings as its Vocab
    binds: bool  # False for a note or a non-mandatory annex, even where it says "shall"


def grounds_of(
    index: "Index", citations: Sequence[Citation], lexicon: Lexicon, library: Library
) -> Grounds:
    """The first citation is the one that governs."""
    if not citations:
        return Grounds((), lexicon, library, binds=False)
    source = index.document(citations[0].document or "")
    return Grounds(
        tuple(dict.fromkeys(each.quote for each in citations)),
        lexicon.with_meanings(source.meanings, capitals_only=source.capitals_only),
        replace(library, vocabulary=source.vocabulary) if source.vocabulary else library,
        binds=not citations[0].informative,
    )


# A dataset's questions with the passages that an index finds for them.


def search_for(
    rows: Sequence[Instance], experiment: Experiment, lexicon: Lexicon, library: Library, show: bool
) -> tuple[list[Instance], dict[str, Grounds], "Index"]:
    """A row's own passages give way. One for which nothing is found is left with none."""
    from sqa_prompts.search import cached_index, open_index

    if lacking := next((row for row in rows if not row.answer), None):
        raise InputError(f"question {lacking.id} ({lacking.question[:60]!r}) has no answer")
    if experiment.index is not None:
        index = open_index(experiment.folder / experiment.index, lexicon=lexicon)
    else:
        paths = [experiment.folder / path for path in experiment.docs]
        index = cached_index(paths, progress=show, lexicon=lexicon)
    searched, by_id = [], {}
    with progress("Searching", len(rows), show=show) as advance:
        for row in rows:
            evidence = index.evidence(row.question, lexicon=lexicon)
            cited = [evidence.governing, *evidence.exceptions] if evidence.governing else []
            if experiment.ask and not cited:  # there the model declines, and not the search
                nearest = index.candidates(row.question, lexicon=lexicon)[:1]
                cited = [provision for each in nearest for provision in each.provisions]
            by_id[row.id] = found = grounds_of(index, cited, lexicon, library)
            extra = row.extra | {"retrieval_score": evidence.score}
            searched.append(replace(row, passages=found.passages, extra=extra))
            advance(1)
    if not any(row.passages for row in searched):
        raise InputError(f"the documents answer none of the questions of {experiment.dataset}")
    return searched, by_id, index


# An arm before it has run.


@dataclass(frozen=True)
class Cell:
    name: str
    endpoint: str
    method: Method
    decoding: str
    settings: Decoding
    store: str | None
    lexicon: Lexicon
    grounds: Mapping[str, Grounds]  # by id, where an index is searched
    asks: bool = False  # it answers by the procedure of `sqa ask`
    abilities: Collection[str] = ()  # the "auto" settings that its endpoint can apply

    @cached_property
    def notation(self) -> str:
        return str(self.method)

    @cached_property
    def guarded(self) -> bool:
        """The rules would give the passage away to a method that goes without."""
        return self._is_on("guard") and "Pssg" in self.method

    @property
    def enforced(self) -> bool:
        """As `ask`: whether an answer that fails the check is held back, plugin or no plugin."""
        return self.settings.guard is not False

    @cached_property
    def constraint(self) -> Constraint | None:
        if not self._is_on("constrained"):
            return None
        return constraint_for(self.method, max_chars=self.settings.max_chars)

    def request(self, instance: Instance) -> Request:
        question, method, lexicon, rules = instance.question, self.method, self.lexicon, None
        if found := self.grounds.get(instance.id):
            method, lexicon = replace(method, library=found.library), found.lexicon
            if self.guarded and found.binds:
                rules = guard_rules(question, found.passages, method=method, lexicon=lexicon)
        elif self.guarded:
            rules = guard_rules(question, instance.passages, method=method, lexicon=lexicon)
        messages = render(method, question, instance.passages)
        return replace(self.blank_request, messages=messages, guard=rules)

    @cached_property
    def blank_request(self) -> Request:
        """The decoding's settings, with no messages and no guard."""
        settings = self.settings.model_dump(exclude={"constrained", "max_chars", "store", "guard"})
        return Request((), constraint=self.constraint, store=self.store, **settings)

    def _is_on(self, setting: str) -> bool:
        wanted = getattr(self.settings, setting)
        return setting in self.abilities if wanted == "auto" else wanted


MOST_ARMS, MOST_CALLS = 500, 2_000_000


Place = tuple[Cell, Instance, int]  # with the number of the repeat


class Plan:
    """Making one refuses all that can be refused without an endpoint."""

    def __init__(self, experiment: Experiment, progress: bool = False) -> None:
        self.experiment = experiment
        folder = experiment.folder
        self.library = Library.load(folder / experiment.library if experiment.library else None)
        self.lexicon = Lexicon.load(*(folder / name for name in experiment.words))
        self.indexed = experiment.index is not None or bool(experiment.docs)
        dataset = self._local(experiment.dataset)
        self.instances = load_dataset(dataset, columns=experiment.columns, partial=self.indexed)
        if experiment.rows is not None:
            self.instances = stratified(self.instances, experiment.rows, experiment.seed)
        own_words = experiment.keywords
        self.keywords = load_keywords(folder / own_words) if own_words else english()
        self.metrics = load_metrics(experiment.metrics, self.keywords, folder)
        parts = CHECK_PARTS if CHECK in experiment.metrics else ()
        named = map(short_name, experiment.metrics)
        self.metric_names = [*dict.fromkeys([*named, *parts, *self.metrics])]
        self.methods = [*dict.fromkeys(map(self._method, experiment.methods))]
        arms = len(experiment.endpoints) * len(self.methods) * len(experiment.decodings)
        calls = arms * len(self.instances) * experiment.repeats
        if arms > MOST_ARMS:
            raise InputError(f"{arms:,} arms are more than the limit of {MOST_ARMS} a run")
        if calls > MOST_CALLS:
            raise InputError(f"{calls:,} calls are more than the limit of {MOST_CALLS:,} a run")
        self.gate = [self._threshold(threshold) for threshold in experiment.gate]
        self.grounds: dict[str, Grounds] = {}  # by id, where an index is searched
        self.index: Index | None = None
        for row, method in product(self.instances, self.methods if experiment.ask else ()):
            question = Question(row.question, () if self.indexed else row.passages, row.id)
            refuse_bad_question(question, method, searched=self.indexed)
        if self.indexed:
            self.instances, self.grounds, self.index = search_for(
                self.instances, experiment, self.lexicon, self.library, progress
            )
        self.asked = [each for each in self.instances if each.passages]
        self.size = calls if experiment.ask else arms * len(self.asked) * experiment.repeats

    @cached_property
    def cells(self) -> list[Cell]:
        endpoints, decodings = self.experiment.endpoints, self.experiment.decodings
        cells = []
        for endpoint, method, decoding in product(endpoints, self.methods, decodings):
            parts = [endpoint] * (len(endpoints) > 1) + [str(method)]
            name = " · ".join(parts + [decoding] * (len(decodings) > 1))
            store = decodings[decoding].store
            if store and endpoints[endpoint].base_url is None:
                store = str(self.experiment.folder / store)
            given = (decodings[decoding], store, self.lexicon, self.grounds, self.experiment.ask)
            cells.append(Cell(name, endpoint, method, decoding, *given))
        return cells

    def adapt(self, endpoint: str, abilities: Collection[str]) -> None:
        """Settle the endpoint's "auto" settings."""
        self.cells[:] = [
            replace(cell, abilities=abilities) if cell.endpoint == endpoint else cell
            for cell in self.cells
        ]

    def cells_of(self, endpoint: str) -> list[Cell]:
        return [cell for cell in self.cells if cell.endpoint == endpoint]

    def lexicon_of(self, instance: Instance) -> Lexicon:
        return self.grounds[instance.id].lexicon if self.grounds else self.lexicon

    def spec(self, stated: EndpointSpec) -> EndpointSpec:
        if stated.base_url is not None or stated.model is None:
            return stated
        return stated.model_copy(update={"model": self._local(stated.model)})

    def calls(self, endpoint: str) -> Iterator[tuple[Place, Request, int]]:
        """Like prompts follow each other, which suits a server's prefix cache."""
        for cell, instance in product(self.cells_of(endpoint), self.asked):
            request = cell.request(instance)
            for repeat in range(1, self.experiment.repeats + 1):
                yield (cell, instance, repeat), seeded(request, instance, repeat), repeat

    def _local(self, name: str) -> str:
        """The file beside the experiment's if there is one, else the name as it is."""
        path = self.experiment.folder / name
        is_file_name = path.suffix[1:].lower() in (
            "jsonl",
            "json",
            "yaml",
            "yml",
            "csv",
            "tsv",
            "xlsx",
        )
        return str(path) if is_file_name or (path.exists() and name != "rulebook") else name

    def _method(self, text: str) -> Method:
        method = Method.parse(text, library=self.library)
        if "R_Ans" not in method or "AnAw" in method:
            raise InputError(
                f"{method} does not answer the question; a run needs R_Ans and no AnAw "
                "(`sqa select` compares methods that judge)"
            )
        return method

    def _threshold(self, threshold: Threshold) -> Threshold:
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


def seeded(request: Request, instance: Instance, repeat: int) -> Request:
    """With one seed for all, repeats would be copies and questions would share their luck."""
    if request.seed is None:
        return request
    return replace(request, seed=int(digest([request.seed, instance.question, repeat])[:7], 16))


# Refusal of the settings that an endpoint cannot apply.

_SENT_AS = {
    "temperature": ("temperature",),
    "seed": ("seed",),
    "logprobs": ("logprobs",),
    "max_tokens": ("max_tokens", "max_completion_tokens"),
    "constrained": ("structured_outputs", "grammar", "response_format"),
}


def abilities(endpoint: Endpoint, decodings: Collection[Decoding]) -> list[str]:
    """The settings left to "auto" that it can apply. A server is probed only if one asks."""
    constrains = any(each.constrained == "auto" for each in decodings) and endpoint.enforces_lines
    guards = any(each.guard == "auto" for each in decodings) and endpoint.can_guard
    return ["constrained"] * constrains + ["guard"] * guards


def check_before(cell: Cell, instance: Instance, endpoint: Endpoint) -> None:
    if cell.guarded and not endpoint.can_guard:
        raise _refusal(
            cell,
            "the endpoint does not have the rcd plugin, so it cannot guard; start vLLM as "
            "`vllm serve MODEL --logits-processor rcd`",
        )
    try:
        endpoint.check(cell.request(instance))
    except InputError as error:
        raise _refusal(cell, str(error)) from None
    if (
        cell.constraint
        and cell.settings.demands("max_chars")
        and endpoint.engine in ("openai", "azure")
    ):
        raise _refusal(cell, f"{endpoint.engine} cannot bound a line, so remove max_chars")


def check_after(cell: Cell, reply: Reply) -> None:
    """Some endpoints tell what they do not take only when they are called."""
    if reply.status != "ok":
        return
    try:
        for setting in filter(cell.settings.demands, _SENT_AS):
            # `ask` goes on with a model that takes no temperature.
            if not (cell.asks and setting == "temperature" and cell.settings.temperature == 0):
                require_sent(setting, reply)
    except InputError as error:
        raise _refusal(cell, str(error)) from None
    if cell.settings.demands("logprobs") and reply.logprobs is None:
        raise _refusal(cell, "the endpoint gives no logprobs, so remove that setting")


def require_sent(setting: str, reply: Reply) -> None:
    if reply.status == "ok" and not any(name in reply.sent for name in _SENT_AS[setting]):
        raise InputError(f"the endpoint does not take {setting}, so remove that setting")
    if setting == "constrained" and FORMAT_BROKEN in reply.notes:
        raise InputError("the endpoint ignores constrained, so remove that setting")


def _refusal(cell: Cell, why: str) -> InputError:
    return InputError(f"endpoint {cell.endpoint}, decoding {cell.decoding}: {why}")
