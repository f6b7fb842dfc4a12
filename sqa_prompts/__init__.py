"""Structured prompts for questions about rules, and the endpoints that answer them."""

# ruff: noqa: F401
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rcd_io.errors import InputError
    from sqa_prompts.answers import Answer, Question, ask, ask_many, write_pairs
    from sqa_prompts.endpoints import Endpoint, EndpointSpec, Reply, Request, open_endpoint
    from sqa_prompts.experiments import (
        Experiment,
        dry_run,
        load_experiment,
        preset_experiment,
        read_run,
        run_experiment,
        select_method,
        summarise,
    )
    from sqa_prompts.prompts import (
        Library,
        Method,
        Response,
        constraint_for,
        parse_response,
        render,
    )
    from sqa_prompts.report import write_report

# Each public name and its sub-package, imported on first use so that commands start quickly.
_HOMES = {
    "InputError": "rcd_io.errors",
    "Library": "sqa_prompts.prompts",
    "Method": "sqa_prompts.prompts",
    "Response": "sqa_prompts.prompts",
    "constraint_for": "sqa_prompts.prompts",
    "parse_response": "sqa_prompts.prompts",
    "render": "sqa_prompts.prompts",
    "Instance": "sqa_prompts.datasets",
    "load_dataset": "sqa_prompts.datasets",
    "Endpoint": "sqa_prompts.endpoints",
    "EndpointSpec": "sqa_prompts.endpoints",
    "Reply": "sqa_prompts.endpoints",
    "Request": "sqa_prompts.endpoints",
    "open_endpoint": "sqa_prompts.endpoints",
    "Experiment": "sqa_prompts.experiments",
    "dry_run": "sqa_prompts.experiments",
    "load_experiment": "sqa_prompts.experiments",
    "preset_experiment": "sqa_prompts.experiments",
    "read_run": "sqa_prompts.experiments",
    "run_experiment": "sqa_prompts.experiments",
    "select_method": "sqa_prompts.experiments",
    "summarise": "sqa_prompts.experiments",
    "write_report": "sqa_prompts.report",
    "Answer": "sqa_prompts.answers",
    "Question": "sqa_prompts.answers",
    "ask": "sqa_prompts.answers",
    "ask_many": "sqa_prompts.answers",
    "write_pairs": "sqa_prompts.answers",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
