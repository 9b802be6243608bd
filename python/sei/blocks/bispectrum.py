"""The `bispectrum` block."""

from typing import Any

import numpy as np
import pmt

from ..dsp.bispectrum import Bispectrum
from ..dsp.framing import Framing
from ..errors import SeiError
from ..files import PathLike
from ..models.identifier import Identifier
from .buffers import WideBlock, buffer_items, keep_large, vector
from .failures import WORK_DONE, guarded
from .messages import BISPECTRUM


class bispectrum(WideBlock):
    """Each frame's bispectrum magnitude, as nfft rows of nfft floats with zero frequency in the middle.

    Keywords are the fields of `Bispectrum`. With a bispectrum `model`, those not given are the model's,
    and one that contradicts it is refused.
    """

    def __init__(
        self,
        frame_length: int | None = None,
        nfft: int | None = None,
        *,
        model: PathLike | Identifier | None = None,
        **settings: Any,
    ) -> None:
        identifier = Identifier.of(model) if model else None
        framing = (identifier.framing if identifier else Framing()).replace(frame_length=frame_length)
        self.settings = (identifier.bispectrum if identifier else Bispectrum()).replace(nfft=nfft, **settings)
        self.settings.check_length(framing.frame_length)
        if identifier:
            identifier.framing.check_framer(framing)
            check_images(self.settings, identifier)
        frame, image = vector(np.complex64, framing.frame_length), vector(np.float32, self.settings.nfft**2)
        self.settings.into(np.zeros(1, frame), np.empty(1, image))  # compiles now, not while a radio waits
        super().__init__("sei_bispectrum", frame, image, min(buffer_items(frame), 4 * buffer_items(image)))
        self.set_min_output_buffer(0, 4 * buffer_items(image))

    def stop(self) -> bool:
        keep_large(self)
        return super().stop()

    @guarded(WORK_DONE)
    def work(self, inputs: list[np.ndarray], outputs: list[np.ndarray]) -> int:
        if self.nitems_written(0) == 0:
            self.add_item_tag(0, 0, pmt.intern(BISPECTRUM), pmt.intern(self.settings.model_dump_json()))
        self.settings.into(inputs[0], outputs[0])
        return len(outputs[0])


def check_images(settings: Bispectrum, identifier: Identifier) -> None:
    for name, theirs in settings:
        if theirs != (ours := getattr(identifier.bispectrum, name)):
            raise SeiError(f"the bispectrum's {name} is {theirs}, but the model's is {ours}")
