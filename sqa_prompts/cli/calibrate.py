"""`sqa calibrate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from rcd_io.terminal import print_json, printable
from sqa_prompts.cli import options


def calibrate(
    folder: Annotated[Path, Argument(metavar="DIR", help="The --out folder of `sqa run`.")],
    risk: Annotated[
        float,
        Option("--risk", metavar="R", help="The share of accepted answers that may be wrong."),
    ] = 0.05,
    confidence: Annotated[
        float, Option("--confidence", metavar="C", help="The chance that the promise holds.")
    ] = 0.95,
    arm: Annotated[
        str | None,
        Option(
            "--arm",
            metavar="ARM",
            help="An arm's number, method, decoding or endpoint. "
            "Default: the one that is most like `sqa ask`.",
        ),
    ] = None,
    signal: Annotated[
        list[str] | None,
        Option(
            "--signal",
            metavar="NAME",
            help="Try only this, which takes fewer labels: verdict, confidence, "
            "logprobs or retrieval. Repeat for several. Default: all that the run has.",
        ),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Choose which answers to accept, so that at most --risk of them are wrong.

    The first time, it writes DIR/labels.xlsx, pre-filled. Correct that, and calibrate again.
    Exits 1 if the labels cannot promise the risk.

    \b
    Example:
      sqa run questions.xlsx --preset ask --docs rules/ --out runs/ask
      sqa calibrate runs/ask --risk 0.05
      sqa ask "Who may sign a permit?" --docs rules/ --calibration runs/ask
    """
    from sqa_prompts import calibrating
    from sqa_prompts.calibrating.labels import sheets_in
    from sqa_prompts.calibrating.plot import PLOT
    from sqa_prompts.calibration.calibration import CALIBRATION
    from sqa_prompts.cli.experiment_output import print_calibration

    made = calibrating.calibrate(
        folder, risk=risk, confidence=confidence, arm=arm, signals=signal or ()
    )
    sheets = [str(path) for path in sheets_in(folder)]
    files = {"plot": str(folder / f"{PLOT}.png"), "calibration": str(folder / CALIBRATION)}
    if as_json:
        print_json(made.model_dump(mode="json") | {"labels": sheets} | files)
    else:
        print_calibration(made)
        for name, path in [*(("labels", sheet) for sheet in sheets), *files.items()]:
            print(printable(f"{name.capitalize()}: {path}"))
    if made.signal is None:
        raise Exit(1)
