"""From a finished run and its labels to a stored calibration."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rcd_io.atomic import write_text
from rcd_io.errors import InputError
from sqa_prompts.calibrating import promise
from sqa_prompts.calibrating.arms import choose_arm
from sqa_prompts.calibrating.caveats import caveats
from sqa_prompts.calibrating.cuts import curves
from sqa_prompts.calibrating.plot import write_plot
from sqa_prompts.calibrating.sample import labelled_cases, signals_to_try
from sqa_prompts.calibration.calibration import CALIBRATION, Calibration
from sqa_prompts.endpoints.request import SHAPING
from sqa_prompts.experiments.run import Arm, Run, load_run


def calibrate(
    folder: str | os.PathLike[str],
    *,
    risk: float = 0.05,
    confidence: float = 0.95,
    arm: str | None = None,
    signals: Sequence[str] = (),
) -> Calibration:
    """Choose what to accept from the run in `folder`, and save that there with its plot.

    Answers that have no label yet are written to a sheet there, pre-filled. The result's `signal`
    is None if the labels cannot promise `risk`.
    """
    if not 0 < risk < 1:
        raise InputError(f"the risk is a share between 0 and 1, such as 0.05, not {risk:g}")
    if not 0.5 <= confidence < 1:
        raise InputError(f"the confidence is a share from 0.5 to under 1, not {confidence:g}")
    run = load_run(folder := Path(folder))
    chosen = choose_arm(run, arm)
    every = labelled_cases(run, chosen, folder)
    tried = signals_to_try(every, signals)
    cases = [case for case in every if case.label.correct is not None or not case.signals.eligible]
    if not cases:
        raise InputError(f"no answer has a yes or a no under 'correct' in {every[0].label.where}")
    found = curves([(case.signals, bool(case.label.correct)) for case in cases], tried)
    cut = promise.choose_cut(found, risk, confidence)
    growth = 1 if cut else promise.growth(found, risk, confidence)
    calibration = Calibration(
        risk=risk,
        confidence=confidence,
        signal=cut.signal if cut else None,
        threshold=cut.threshold if cut else None,
        **_made_for(run, chosen),
        dataset=run.dataset,
        signals=tuple(tried),
        questions=len(cases),
        eligible=int(found[0].accepted[0]),
        eligible_wrong=int(found[0].wrong[0]),
        accepted=cut.accepted if cut else 0,
        wrong=cut.wrong if cut else 0,
        coverage=cut.accepted / len(cases) if cut else 0,
        reviewed=sum(case.label.reviewed and case.signals.eligible for case in cases),
        caveats=tuple(caveats(run, chosen, every, arm is not None)),
        lowest_risk=promise.lowest_risk(found, confidence),
        more_answers=0 if cut else promise.more_answers(found, risk, confidence),
        more_questions=math.ceil(round((growth - 1) * len(cases), 6)) if growth else None,
    )
    write_plot(found, calibration, folder)
    write_text(folder / CALIBRATION, calibration.model_dump_json(indent=1) + "\n")
    return calibration


def _made_for(run: Run, arm: Arm) -> dict[str, Any]:
    endpoint, xargs = run.endpoints[arm.endpoint], arm.sent.get("vllm_xargs", {})
    return {
        "procedure": run.procedure,
        "arm": arm.name,
        "arms": len(run.arms),
        "model": endpoint["model"],
        "method": arm.method,
        "guarded": arm.guarded,
        "enforced": arm.enforced,
        "constrained": arm.constrained,
        "meaning": run.meaning,
        "store": arm.store,
        "store_fingerprint": endpoint["stores"].get(arm.store),
        "indexed": run.indexed,
        **{name: xargs.get(f"rcd_{name}") for name in SHAPING},
    }
