"""What is the same for all the questions of one call."""

from dataclasses import dataclass, replace

from sqa_prompts.calibration import Calibration
from sqa_prompts.calibration.applying import require_fit
from sqa_prompts.endpoints import Endpoint, Request
from sqa_prompts.endpoints.request import SHAPING
from sqa_prompts.prompts import Method


@dataclass(frozen=True, kw_only=True)
class Procedure:
    method: Method
    settings: Request  # all but the messages and the guard's rules
    enforce: bool  # an answer that fails the check is not given
    steer: bool  # and the endpoint can guard its decoding
    calibration: Calibration | None = None

    def calibrated(
        self, calibration: Calibration, endpoint: Endpoint, searched: bool
    ) -> "Procedure":
        """Refuses a calibration that was made for another way of asking."""
        settings = self.settings
        require_fit(
            calibration,
            model=endpoint.model,
            method=self.method,
            guarded=self.steer,
            store=settings.store,
            store_fingerprint=settings.store and endpoint.store_identity(settings.store),
            indexed=searched,
            **{name: getattr(settings, name) for name in SHAPING},
        )
        settings = replace(settings, logprobs=calibration.signal == "logprobs")
        return replace(self, settings=settings, calibration=calibration)
