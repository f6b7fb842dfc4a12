"""Making a calibration: a finished run, an expert's labels, and the promise that they support."""

from sqa_prompts.calibration.fitting import calibrate

__all__ = ["calibrate"]
