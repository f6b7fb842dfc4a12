import pytest

from sqa_prompts import preset_experiment, run_experiment, write_report
from tests.experiments.stage import (
    PLAIN,
    VOCAB,
    Stage,
    completion,
    leaning,
    number_of,
    rows,
    write_rows,
)

MARKUP = '</script><img src=x onerror="document.title=1"> {{ 7*7 }} <!-- 🔧 $x^$'
FORMULA = '=HYPERLINK("x")'


@pytest.fixture(scope="package")
def folder(tmp_path_factory):
    """A reported run of four methods, in which rows 1 and 3 hold text that must stay text."""
    out = tmp_path_factory.mktemp("report")
    listed = list(rows())
    listed[1] |= {
        "id": "$<b>^$",
        "group": MARKUP,
        "passages": [f"{MARKUP} Valve 1 should be shut."],
    }
    listed[3] |= {"id": "@sum", "answer": "-1+1 should"}
    odd = {
        1: completion(f"1. Answer: {MARKUP} It should.\n2. Confidence: 90"),
        3: completion(f"1. Answer: {FORMULA} should\n2. Confidence: 90"),
        5: completion("1. Answer: It", "length"),
    }
    with Stage() as stage:
        stage.script = lambda body: odd.get(number_of(body)) or leaning(body)
        experiment = preset_experiment(
            write_rows(out / "rows.jsonl", listed),
            [],
            methods=["M((-),(R_Ans,R_Conf))", PLAIN, VOCAB, "M((Pssg),(R_Ans,R_Conf,R_Expl))"],
            repeats=2,
            metrics=["keyword", "check"],
            endpoints={"local": {"base_url": stage.url}},
        )
        write_report(run_experiment(experiment, out), out)
        stage.shutdown()
    return out
