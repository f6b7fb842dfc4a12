"""Questions about rules: prompts, endpoints, documents, and answers that keep a rule's force."""

from importlib import import_module
from typing import Any

# All that is public, imported on first use so that commands start quickly.
# __init__.pyi says the same to type checkers.
_PUBLIC = {
    "rcd_io.errors": ("InputError"),
    "sqa_prompts.answers": ("Answer Question ask ask_many write_pairs"),
    "sqa_prompts.answers.acceptance": ("Calibration load_calibration"),
    "sqa_prompts.calibration": ("calibrate"),
    "sqa_prompts.checks": ("Check Finding Verdict check"),
    "sqa_prompts.datasets": ("Instance load_dataset"),
    "sqa_prompts.documents": (
        "Document Passage Statement Unread read_document read_documents read_statements"
    ),
    "sqa_prompts.experiments.drafts": ("draft_dataset"),
    "sqa_prompts.endpoints": ("Endpoint EndpointError EndpointSpec Reply Request open_endpoint"),
    "sqa_prompts.experiments.experiment": ("Experiment load_experiment preset_experiment"),
    "sqa_prompts.experiments.results": ("Run load_run"),
    "sqa_prompts.experiments.runner": ("Cost dry_run run_experiment"),
    "sqa_prompts.experiments.selection": ("Selection select_method"),
    "sqa_prompts.experiments.summary": ("Summary summarise"),
    "sqa_prompts.forces": ("Force Lexicon Provision read_forces read_provisions"),
    "sqa_prompts.answers.guard": ("guard_body guard_rules"),
    "sqa_prompts.prompts": (
        "Constraint Library Method Response constraint_for parse_response render"
    ),
    "sqa_prompts.documents.citations": ("Citation"),
    "sqa_prompts.experiments.report.page": ("write_report"),
    "sqa_prompts.search": ("Evidence Hit Index build_index cached_index open_index"),
}
_HOMES = {name: home for home, names in _PUBLIC.items() for name in names.split()}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
