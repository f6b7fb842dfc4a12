"""Experiments: many calls, kept on disk, then scored and compared."""

from sqa_prompts.experiments.cost import Cost, dry_run
from sqa_prompts.experiments.experiment import Experiment
from sqa_prompts.experiments.loading import load_experiment, preset_experiment
from sqa_prompts.experiments.run import Run, load_run
from sqa_prompts.experiments.runner import run_experiment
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
