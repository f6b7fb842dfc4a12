import pytest

from rcd_io.errors import InputError
from sqa_prompts import load_experiment, load_run, preset_experiment, run_experiment
from tests.experiments.stage import PLAIN, VOCAB, completion, leaning, refusal, sqa


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"repeat": 3}, "repeat: unknown key; did you mean repeats?"),
        ({"repeats": 0}, "repeats: Input should be greater than or equal to 1"),
        ({"repeats": True}, "repeats: Input should be a number"),
        ({"methods": []}, "methods: "),
        ({"methods": ["M((AnAw),(R_Jdgm))"]}, "a run needs R_Ans"),
        ({"dataset": "absent.csv"}, "absent.csv"),
        ({"decodings": {"a": {"temprature": 1}}}, "did you mean temperature?"),
        ({"decodings": {"a": {"temperature": -1}}}, "decoding a: temperature must be 0 or more"),
        ({"decodings": {"a": {"alpha": 1}}}, "alpha does nothing without a store"),
        ({"decodings": {"a": {"max_chars": 90}}}, "does nothing without constrained"),
        ({"decodings": {"a": {}, "b": {"store": "rules"}}}, "does not have the rcd plugin"),
        ({"decodings": {"a": {}, "b": {"guard": True}}}, "decoding b: the endpoint does not have"),
        ({"decodings": {"a": {"guard": "maybe"}}}, "guard: Input should be true, false or auto"),
        ({"words": "absent.yaml"}, "absent.yaml"),
        ({"index": "index", "docs": "rules"}, "either an index or docs"),
        ({"endpoints": {"a": {"api_key": "sk-secret"}}}, "did you mean api_key_env?"),
        ({"decodings": {f"d{n}": {} for n in range(501)}}, "501 arms are more than"),
        ({"metrics": ["meteor"]}, "unknown metric 'meteor'"),
        ({"metrics": ["math:nothing"]}, "has no function 'nothing'"),
        ({"metrics": ["mine.py:bleu"]}, "the name bleu is taken"),
        ({"metrics": ["judge"]}, "needs a judge section"),
        ({"gate": {"metric": "keyword"}}, "needs at_least or at_most"),
        ({"gate": {"metric": "judge", "at_least": 1}}, "no metric 'judge'"),
        ({"gate": {"metric": "bleu", "at_least": 1, "method": VOCAB}}, "no method"),
        ({"repeats": 1000, "decodings": {f"d{n}": {} for n in range(200)}}, "the limit of"),
    ],
)
def test_a_bad_experiment_is_refused_before_any_call(stage, experiment_file, out, settings, cause):
    status, printed, message = sqa("run", experiment_file(**settings), "--out", out)
    assert (status, printed, message.count("\n")) == (2, "", 1)
    assert cause in message and "sk-secret" not in message
    assert not stage.bodies and not out.exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--model", "other"], "has its own endpoints, so set --model there"),
        (["--store", "rules"], "set --store under decodings"),
        (["--preset", "rq9"], "unknown preset 'rq9'"),
        (["--column", "question"], "OURS=YOURS"),
        (["--dry-run", "--offline"], "cannot go with"),
        (["--offline"], "holds no run"),
    ],
)
def test_bad_options(experiment_file, out, options, cause):
    outcome = sqa("run", experiment_file(), "--out", out, *options)
    assert outcome.status == 2 and cause in outcome.err


def test_a_dataset_needs_a_preset(dataset, out):
    assert "add --preset" in sqa("run", dataset, "--out", out).err


def test_someone_elses_results_are_not_overwritten(run, out):
    out.mkdir()
    (out / "results.jsonl").write_text("mine")
    with pytest.raises(InputError, match="choose another folder"):
        run()
    assert (out / "results.jsonl").read_text() == "mine"


@pytest.mark.parametrize(
    ("field", "setting"),
    [
        ("temperature", {"temperature": 0.7}),
        ("logprobs", {"logprobs": True}),
        ("structured_outputs", {"constrained": True}),
    ],
)
def test_a_default_yields_to_the_endpoint_and_a_stated_setting_does_not(stage, run, field, setting):
    no = refusal(400, f"Unsupported parameter: '{field}'", param=field)
    stage.script = lambda body: no if field in body else leaning(body)
    done = run()
    assert {result.status for result in done.results} == {"ok"}
    assert field not in done.arms[0].sent
    with pytest.raises(InputError, match=f"does not take {next(iter(setting))}"):
        run(decodings={"plain": setting})


def test_a_constraint_that_is_accepted_and_ignored_is_refused(stage, run):
    stage.script = lambda body: completion("Well, it should be shut.")
    with pytest.raises(InputError, match="ignores constrained"):
        run(decodings={"held": {"constrained": True}})


def test_a_selection_with_nothing_to_read_fails(stage, dataset):
    stage.script = lambda body: completion("Hard to say.")
    outcome = sqa("select", dataset, "--method", VOCAB, "--base-url", stage.url)
    assert outcome.status == 2 and "nothing is ranked" in outcome.err


def test_a_file_as_people_type_it(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (path := tmp_path / "a.yaml").write_text(
        "version: 1\ndataset: ~/rows.csv\nmethods: [M((Pssg,Vocab),(R_Ans)), M((Pssg),(R_Ans))]\n"
        "seed: 010\nmetrics: [ROUGE-L, own.py:Score]\ndecodings: {off: {}, on: {guard: yes}}"
    )
    experiment = load_experiment(path)
    assert experiment.dataset == str(tmp_path / "rows.csv")
    assert experiment.methods == ["M((Pssg,Vocab),(R_Ans))", "M((Pssg),(R_Ans))"]
    assert (experiment.seed, experiment.metrics) == (10, ["rouge_l", "own.py:Score"])
    assert {name: d.guard for name, d in experiment.decodings.items()} == {"off": False, "on": True}


def test_a_dataset_whose_name_is_not_utf8(stage, dataset, out):
    path = dataset.rename(dataset.with_name("v\udcf8.jsonl"))
    endpoints = {"local": {"base_url": stage.url}}
    run_experiment(preset_experiment(path, [], methods=[PLAIN], endpoints=endpoints), out)
    assert load_run(out).dataset == "v\\xf8.jsonl"
