"""All that a model file holds besides its tensors."""

from statistics import NormalDist
from typing import Annotated, Any

from pydantic import Field, model_validator

from ..dsp.framing import Framing
from ..settings import Settings
from .architectures import Architecture

FalseRejectRate = Annotated[float, Field(ge=0, le=0.5)]
Drift = Annotated[float, Field(ge=0, le=100)]


class Rejection(Settings):
    """When a frame, or a decision, is called unknown."""

    false_reject_rate: FalseRejectRate = 0.05  # of known emitters' frames; 0 names everything
    drift_ppm: Drift = 0.0  # of the carrier, RMS: what a threshold set on one capture allows for
    # Between neighbouring frames: of their novelty, and of the errors in their probabilities.
    novelty_correlation: float = Field(1.0, ge=0, le=1)
    error_correlation: float = Field(1.0, ge=0, le=1)

    @property
    def threshold(self) -> float:
        return -NormalDist().inv_cdf(self.false_reject_rate) if self.false_reject_rate else float("inf")


class ModelSpec(Settings):
    labels: tuple[str, ...]
    framing: Framing
    architecture: Architecture
    masked: tuple[tuple[int, int], ...] = ()  # ranges of each frame's samples that are blanked
    remove_offset: bool = False  # whether each frame's carrier offset is taken out
    trained_labels: tuple[str | None, ...] = ()  # of the network's outputs, once `labels` differ; None if removed
    temperature: float = Field(1.0, gt=0)  # divides the logits, so that confidence is calibrated
    rejection: Rejection = Rejection()
    smoothing_noise_power: float | None = Field(None, gt=0)  # if it was trained for certification
    receiver: dict[str, Any] = Field(default_factory=dict)  # the radio settings that its recordings share
    training: dict[str, Any] = Field(default_factory=dict)  # how it was trained; for people and reports

    @model_validator(mode="after")
    def _consistent(self) -> "ModelSpec":
        if not 2 <= len(set(self.labels)) == len(self.labels):
            raise ValueError("a model needs two or more distinct labels")
        length = self.framing.frame_length
        if not all(0 <= start < stop <= length for start, stop in self.masked):
            raise ValueError(f"a mask is START:STOP within the frame, with 0 <= START < STOP <= {length}")
        if len(set().union(*(range(*span) for span in self.masked))) == length:
            raise ValueError("the masks leave nothing of the frame")
        if self.rejection.drift_ppm and not self.framing.sample_rate:
            raise ValueError("allowing for drift needs the sample rate, which the recordings do not give")
        return self

    @property
    def clear(self) -> slice:
        """The longest stretch of a frame that no mask touches."""
        starts = [0, *(stop for _, stop in self.masked)]
        stops = [min([self.framing.frame_length, *(a for a, b in self.masked if b > start)]) for start in starts]
        return slice(*max(zip(starts, stops, strict=True), key=lambda span: span[1] - span[0]))

    @property
    def outputs(self) -> list[int]:
        """Each label's output of the network, or -1 for one that was enrolled."""
        numbers = {label: n for n, label in enumerate(self.trained_labels or self.labels)}
        return [numbers.get(label, -1) for label in self.labels]
