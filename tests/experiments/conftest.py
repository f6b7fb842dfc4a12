from collections import defaultdict

import pytest
import yaml

from sqa_prompts import load_experiment, run_experiment
from tests.experiments.stage import PLAIN, Stage, rows, write_rows


@pytest.fixture
def stage(monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    with Stage() as server:
        yield server
        server.shutdown()


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing takes most of a small run's time, and tests/report covers it."""
    target = "sqa_prompts.experiments.report.page.write_figures"
    monkeypatch.setattr(target, lambda *_: defaultdict(list))


@pytest.fixture
def dataset(tmp_path):
    return write_rows(tmp_path / "rows.jsonl", rows())


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def experiment_file(tmp_path, stage, dataset):
    def write(**settings):
        endpoints = {"local": {"base_url": stage.url, "concurrency": 4, "retries": 0}}
        usual = {"dataset": dataset.name, "endpoints": endpoints, "methods": [PLAIN]}
        path = tmp_path / "experiment.yaml"
        path.write_text(yaml.safe_dump(usual | settings, sort_keys=False))
        return path

    return write


@pytest.fixture
def run(experiment_file, out):
    def run(offline=False, **settings):
        return run_experiment(load_experiment(experiment_file(**settings)), out, offline=offline)

    return run
