"""Experiments: many calls, kept on disk, then scored and compared."""

from sqa_prompts.experiments.experiment import Experiment, load_experiment, preset_experiment
from sqa_prompts.experiments.results import Run, load_run
from sqa_prompts.experiments.runner import Cost, dry_run, run_experiment
from sqa_prompts.experiments.selection import Selection, select_method
from sqa_prompts.experiments.summary import Summary, summarise

__all__ = [
    "Cost",
    "Experiment",
    "Run",
    "Selection",
    "Summary",
    "dry_run",
    "load_experiment",
    "load_run",
    "preset_experiment",
    "run_experiment",
    "select_method",
    "summarise",
]
