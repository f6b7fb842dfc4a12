"""The report's page."""

import base64
import hashlib
import os
from pathlib import Path

from rcd_io.atomic import atomic_file
from sqa_prompts.checks import VERDICTS
from sqa_prompts.experiments import Run, summarise
from sqa_prompts.experiments.run import mixed_models
from sqa_prompts.metrics.keywords import FORCES
from sqa_prompts.report.analysis import Analysis
from sqa_prompts.report.answers import answer_lines
from sqa_prompts.report.figures import MOST_BOXES, tau_kind, write_figures
from sqa_prompts.report.finding import TEMPLATES, finding
from sqa_prompts.report.tables import write_tables

_ASSETS = [Path(__file__).with_name("templates") / name for name in ("report.css", "report.js")]


def write_report(run: Run, out: str | os.PathLike[str]) -> Path:
    """Write report.html, figures/ and tables/ into `out`, and return the page's path."""
    folder, analysis, summary = Path(out), Analysis(run), summarise(run)
    write_tables(analysis, summary, folder / "tables")
    style, script = (path.read_text("utf-8") for path in _ASSETS)
    pieces = TEMPLATES.get_template("report.html.j2").generate(
        run=run,
        analysis=analysis,
        summary=summary,
        finding=finding(summary),
        figures=write_figures(analysis, summary, folder / "figures"),
        answer_lines=answer_lines(analysis),
        mixed_models=mixed_models(run),
        tau_kind=tau_kind,
        most_boxes=MOST_BOXES,
        forces=FORCES,
        verdicts=sorted(VERDICTS, key=lambda verdict: verdict != "kept"),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with atomic_file(folder / "report.html") as file:
        file.writelines(piece.encode(errors="replace") for piece in pieces)
    return folder / "report.html"
