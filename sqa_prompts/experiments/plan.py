"""An experiment with its dataset, methods and metrics loaded, and the calls that it stands for."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING

from rcd_io.errors import InputError
from sqa_prompts.answers.asking import refuse_bad_question
from sqa_prompts.answers.question import Question
from sqa_prompts.datasets import Instance, load_dataset, stratified
from sqa_prompts.endpoints import EndpointSpec, Request
from sqa_prompts.experiments.cell import Cell
from sqa_prompts.experiments.experiment import Experiment, Threshold
from sqa_prompts.experiments.grounds import Grounds
from sqa_prompts.experiments.searching import search_for
from sqa_prompts.experiments.source import digest
from sqa_prompts.forces import Lexicon
from sqa_prompts.metrics.catalogue import CHECK, CHECK_PARTS, load_metrics, short_name
from sqa_prompts.metrics.keywords import english, load_keywords
from sqa_prompts.prompts import Library, Method

if TYPE_CHECKING:
    from sqa_prompts.search import Index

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
