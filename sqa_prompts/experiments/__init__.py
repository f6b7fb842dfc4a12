"""Experiments: many calls, kept on disk, then scored and compared."""

from sqa_prompts.experiments.cost import dry_run
from sqa_prompts.experiments.experiment import Experiment
from sqa_prompts.experiments.loading import load_experiment, preset_experiment
from sqa_prompts.experiments.run import Run, read_run
from sqa_prompts.experiments.runner import run_experiment
from sqa_prompts.experiments.selection import select_method
from sqa_prompts.experiments.summary import Summary, summarise

__all__ = [
    "Experiment",
    "Run",
    "Summary",
    "dry_run",
    "load_experiment",
    "preset_experiment",
    "read_run",
    "run_experiment",
    "select_method",
    "summarise",
]
