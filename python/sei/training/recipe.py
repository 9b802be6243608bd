"""The choices that a user can make about training."""

from typing import Literal

from pydantic import Field, model_validator

from ..attacks.budget import Psr
from ..models.spec import Drift, FalseRejectRate
from ..settings import Settings


class Recipe(Settings):
    """Where a value is None, the trainer chooses it from the data and the architecture."""

    method: Literal["standard", "at", "vat", "smoothing"] = "standard"
    psr_db: Psr | None = None
    defence: Literal["default", "paper", "transmit"] = "default"  # the recipe of `at`
    variant: Literal["default", "paper", "plain"] = "default"  # the recipe of `vat`
    labelled_fraction: float | None = Field(None, gt=0, le=1)  # the rest of each emitter's labels are hidden
    attack_steps: int = Field(1, ge=1, le=100)
    coherent: bool = True  # whether a hardened model may rely on frames being synchronised, if they all are
    architecture: str | None = None
    waveform: str | None = None  # what the emitters send, for the waveform-aware front end
    nfft: int | None = None
    depth: int | None = None
    masked: tuple[tuple[int, int], ...] = ()
    remove_offset: bool = False
    false_reject_rate: FalseRejectRate = 0.05
    drift_ppm: Drift = 0.0
    validation: str = "auto"
    augment: bool = True
    epochs: float | None = Field(None, gt=0)
    steps: int | None = Field(None, ge=1)
    max_minutes: float | None = Field(None, gt=0)
    patience: int = Field(5, ge=1)  # validations without a gain
    batch_size: int = Field(64, ge=4, le=1 << 16)
    learning_rate: float | None = Field(None, gt=0, le=1)
    seed: int = Field(0, ge=0, lt=1 << 63)
    device: str = "auto"
    precision: Literal["auto", "float32", "bfloat16"] = "auto"

    @model_validator(mode="after")
    def _consistent(self) -> "Recipe":
        if (self.method in ("at", "smoothing")) == (self.psr_db is None):
            raise ValueError("the methods at and smoothing need a PSR, such as --psr -40, and the others take none")
        if self.method != "vat" and self.variant != "default":
            raise ValueError("a variant is a recipe of --method vat")
        if self.method != "at" and self.defence != "default":
            raise ValueError("a defence is a recipe of --method at")
        if self.attack_steps > 1 and (self.method, self.defence) != ("at", "default"):
            raise ValueError("attack steps are a setting of the default recipe of --method at")
        return self
