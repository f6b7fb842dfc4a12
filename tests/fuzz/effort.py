"""How long the fuzzers run: briefly and seeded, or `FUZZ_EXAMPLES=20000 pytest tests/fuzz`."""

import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st


def fuzz(examples):
    asked = int(os.environ.get("FUZZ_EXAMPLES", 0))
    return settings(
        max_examples=asked or examples,
        derandomize=not asked,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


@st.composite
def spliced(draw, pieces, most=30, joint=""):
    """Texts of a parser's own vocabulary reach further into it than random characters do."""
    size = draw(st.integers(0, most))
    picks = draw(st.binary(min_size=size, max_size=size))  # far quicker to draw than a list
    return joint.join(pieces[pick % len(pieces)] for pick in picks)
