"""The networks that an Identifier can hold, by name."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from ..dsp.bispectrum import Bispectrum
from ..dsp.chirps import Chirps, parse_waveform
from ..errors import SeiError, choose
from .bispectrum_cnn import BispectrumShape
from .dechirping import DechirpingShape
from .demodulating import DemodulatingShape
from .filterbank import FilterBankShape
from .resnet import ResNetShape

Architecture = Annotated[
    FilterBankShape | ResNetShape | BispectrumShape | DemodulatingShape | DechirpingShape, Field(discriminator="name")
]


def architecture_for(
    name: str | None, frame_length: int, nfft: int | None = None, depth: int | None = None, waveform: str | None = None
) -> Architecture:
    """The named architecture, sized for the frame. Without a name, a `waveform` chooses the one that uses it."""
    stride, span = (16, 3) if frame_length > 512 else (8, 4) if frame_length > 128 else (4, 4)
    size = nfft if nfft is not None else max(8, min(128, 1 << (frame_length.bit_length() - 1)))
    bank = FilterBankShape(stride=stride, span=span).replace(depth=depth)
    choices: dict[str, Callable[[], Architecture]] = {
        "filterbank": lambda: bank,
        "resnet18": ResNetShape,
        "bispectrum": lambda: BispectrumShape(bispectrum=Bispectrum(nfft=size)).replace(depth=depth),
        "demodulating": lambda: _front_end(waveform or "qpsk", bank),
        "dechirping": lambda: _front_end(waveform or "lora", bank),
    }
    chosen = choose("architecture", name or ("demodulating" if waveform else "filterbank"), choices)()
    if nfft is not None and not isinstance(chosen, BispectrumShape):
        raise SeiError(f"nfft is a setting of the bispectrum architecture, not of {chosen.name}")
    if depth is not None and isinstance(chosen, ResNetShape | DechirpingShape):
        raise SeiError(f"{chosen.name} has a fixed depth")
    if bool(waveform) != isinstance(chosen, DemodulatingShape | DechirpingShape):
        raise SeiError("demodulating and dechirping need a --waveform, and no other architecture takes one")
    return chosen


def _front_end(waveform: str, bank: FilterBankShape) -> Architecture:
    parsed = parse_waveform(waveform)
    return (
        DechirpingShape(waveform=parsed)
        if isinstance(parsed, Chirps)
        else DemodulatingShape(waveform=parsed, bank=bank)
    )
