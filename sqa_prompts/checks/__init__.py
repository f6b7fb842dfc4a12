"""Whether a response keeps the force of the provisions that it restates."""

from sqa_prompts.checks.checking import check
from sqa_prompts.checks.findings import VERDICTS, Check, Finding, Verdict

__all__ = ["VERDICTS", "Check", "Finding", "Verdict", "check"]
