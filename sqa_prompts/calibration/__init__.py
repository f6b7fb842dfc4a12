"""Fit a calibration from a finished run and a person's labels.

`labels` keeps the sheets, `risk` is the statistical test, and `fitting` joins the two.
`sqa_prompts.answers.acceptance` applies the result.
"""

from sqa_prompts.calibration.fitting import calibrate

__all__ = ["calibrate"]
