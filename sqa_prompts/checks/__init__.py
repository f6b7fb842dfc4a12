"""Check that a response keeps the force and the meaning of its passages.

Start at `checking.check`. `response` splits the response into clauses, and `claims` links each
stated force to a provision. `verdict` and `decision` compare the forces. `numbers` and `content`
look for other faults by word rules, and `meaning` asks an entailment model.
"""

from sqa_prompts.checks.checking import check
from sqa_prompts.checks.findings import VERDICTS, Check, Finding, Verdict

__all__ = ["VERDICTS", "Check", "Finding", "Verdict", "check"]
