"""What users keep must open in every later release, and a later format must say that it is one.

The samples are frozen: add new ones, and never write these again.
"""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import sqa_prompts as sqa
from sqa_prompts.calibration.labels import load_labels
from sqa_prompts.experiments.journal import peek_journal
from sqa_prompts.experiments.overlap import english, load_keywords
from sqa_prompts.experiments.plan import Plan
from tests.calibration.conftest import edit
from vllm_rcd.guarding.rules import read_rules
from vllm_rcd.stores.store import load_store

TESTS = Path(__file__).parent
RUN = TESTS / "experiments/frozen_run"


def store(manifest):
    opened = load_store(manifest.parent)
    return opened.manifest.values, len(opened.entries.keys)


def run(manifest):
    return [result.scores.get("keyword") for result in sqa.load_run(manifest.parent).results]


def calls(file):
    with peek_journal(file.parent) as journal:
        return [journal[result.call].status for result in sqa.load_run(RUN).results]


def index(file):
    opened = sqa.open_index(file.parent)
    return opened.documents, opened.document("canteen").passages[0].section


def calibration(file):
    made = sqa.load_calibration(file)
    return made.signal, made.risk, made.threshold


def labels(file):
    frozen = sqa.load_run(RUN)
    answered = [
        pair for pair in zip(frozen.instances, frozen.results, strict=True) if pair[1].answer
    ]
    found = load_labels(answered, english(), file.parent)
    return [(label.correct, label.reviewed) for label in found.values()]


def words(file):
    return sqa.read_forces(
        "Droids will bow. Fietsen moeten hier op slot.", lexicon=sqa.Lexicon.load(file)
    )


def sections(file):
    lexicon, rule = sqa.Lexicon.load(file), "The log shall be signed within 20 days."
    asked = "Is signing the log a gate item?", [rule]
    responses = "That is a golden rule.", "The log must be signed within 30 sols."
    found = [sqa.check(*asked, each, lexicon=lexicon, meaning=False).findings for each in responses]
    return (
        [[each.kind for each in kinds] for kinds in found],
        "Yes, it is required" in sqa.guard_rules(*asked, decision="yes", lexicon=lexicon),
        "The handbook says" in sqa.guard_rules(*asked, lexicon=lexicon),
    )


def guard(file):
    return read_rules(file.read_text()) is not None


def experiment(file):
    stated = sqa.load_experiment(file, words=[])
    return Plan(stated).size, stated.decodings["shaped"].alpha, stated.gate[0].at_least


def library(file):
    method = "M((Pssg,S_Units),(R_Ans,R_Clause))"
    [message] = sqa.render(method, "Who?", ["Cooks."], library=sqa.Library.load(file.parent))
    return [each in message["content"] for each in ("pump house", "metric", "Clause")]


def keywords(file):
    return [load_keywords(file).force(text) for text in ("on the hook to pay", "a must stock item")]


FORMATS = [
    ("rcd/frozen/store-v1/store.json", store, ("logits", 12)),
    ("rcd/frozen/store-v2/store.json", store, ("corrections", 18)),
    ("experiments/frozen_run/run.json", run, [0.0, 1.0, None]),
    ("experiments/frozen_run/calls.jsonl", calls, ["ok", "ok", "cut_off"]),
    ("search/frozen_index/index.sqlite", index, (("canteen.md",), "1.1")),
    ("calibration/frozen/calibration.json", calibration, ("logprobs", 0.05, 72.5)),
    ("frozen/labels.xlsx", labels, [(False, True), (True, True)]),
    ("forces/words-v1.yaml", words, ["obligation", "obligation"]),
    ("frozen/words.yaml", sections, ([[], ["wrong_number"]], True, True)),
    ("frozen/guard.json", guard, True),
    ("frozen/experiment.yaml", experiment, (4, 0.3, 0.9)),
    ("frozen/library/library.yaml", library, [True, True, True]),
    ("frozen/keywords.yaml", keywords, ["obligation", None]),
]
each_format = pytest.mark.parametrize(
    ("sample", "read", "held"), FORMATS, ids=[sample for sample, *_ in FORMATS]
)


@pytest.fixture
def copy(sample, tmp_path):
    return shutil.copytree((TESTS / sample).parent, tmp_path / "copy") / Path(sample).name


def make_later(file):
    if file.suffix == ".sqlite":
        with closing(sqlite3.connect(file)) as database:
            database.execute("PRAGMA user_version = 99")
    elif file.suffix == ".xlsx":
        edit(file, lambda row: {"key": row["key"].replace("v1-", "v99-")})
    else:
        file.write_text(
            re.sub(r'(version"?: )\d', r"\g<1>99", file.read_text("utf-8"), count=1), "utf-8"
        )


@each_format
def test_a_frozen_sample_is_read(copy, read, held):
    assert read(copy) == held


@each_format
def test_a_later_version_is_refused_and_left_alone(copy, read, held):
    make_later(copy)
    later = copy.read_bytes()
    with pytest.raises(sqa.InputError, match=r"version 99\b.* reads (up to version )?\d"):
        read(copy)
    assert copy.read_bytes() == later


def test_a_draft_is_a_dataset():
    """It has no version: people edit it, and a column that is not known is kept."""
    first, second = sqa.load_dataset(TESTS / "frozen/draft.xlsx")
    assert first.passages == ("1.1 The fitter shall grease the bearings every 30 days.",)
    assert "should grease" in first.canard
    assert (second.group, second.extra["origin"]) == ("recommendation", "model-made")
