"""A frame's carrier offset, whatever its waveform."""

import math

import torch

from .power import unit_power


def carrier_offset(frames: torch.Tensor) -> torch.Tensor:
    """The centre of each frame's spectrum: complex (..., samples) -> (...), in cycles a sample, from -0.5 to 0.5.

    Shifting a frame by f moves it by exactly f. It also holds what the frame's own symbols add to the centre.
    """
    frames = unit_power(frames)
    return (frames[..., 1:] * frames[..., :-1].conj()).sum(-1).angle() / (2 * math.pi)


def without_offset(frames: torch.Tensor) -> torch.Tensor:
    """Each frame with its spectrum centred, so that the result is the same for any carrier offset."""
    return shifted(frames, -carrier_offset(frames))


def shifted(frames: torch.Tensor, cycles_per_sample: torch.Tensor) -> torch.Tensor:
    """Each frame moved up by its own frequency."""
    steps = torch.arange(frames.shape[-1], dtype=torch.float64, device=frames.device)
    return frames * phasor((cycles_per_sample.unsqueeze(-1) * steps % 1).to(frames.real.dtype))


def phasor(cycles: torch.Tensor) -> torch.Tensor:
    angle = 2 * math.pi * cycles
    return torch.complex(angle.cos(), angle.sin())
