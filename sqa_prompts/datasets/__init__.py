"""Datasets: questions with their passages and reference answers, from a file or the shipped set."""

from sqa_prompts.datasets.instance import Instance, stratified
from sqa_prompts.datasets.loading import RULEBOOK, load_dataset

__all__ = ["RULEBOOK", "Instance", "load_dataset", "stratified"]
