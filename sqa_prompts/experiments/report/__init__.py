"""A run as one HTML page, with its figures and tables beside it."""

from sqa_prompts.experiments.report.page import write_report

__all__ = ["write_report"]
