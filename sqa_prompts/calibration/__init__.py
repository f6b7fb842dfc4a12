"""Which answers to accept, so that the error among them stays under a stated risk.

This is the stored result, which `ask` applies. `calibrating` makes it.
"""

from sqa_prompts.calibration.calibration import Calibration, load_calibration
from sqa_prompts.calibration.signals import Signals

__all__ = ["Calibration", "Signals", "load_calibration"]
