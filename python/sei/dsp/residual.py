"""What is left of a frame once its ideal signal has been rebuilt: a fit of the usual distortions, and the rest."""

import math

import torch

from . import demodulation as demod
from .offset import phasor
from .waveform import Waveform

# How each fitted term turns with the carrier, which is known only up to the constellation's symmetry.
# They are: two of the filter's, two of the amplifier's envelope, the image, the leakage, the square and the cube.
TURNS = (0, 0, 0, 0, -2, -1, 1, 2)
_RIDGE = 1e-5  # BPSK cannot tell some of the terms apart


def fit_distortions(rows: torch.Tensor, waveform: Waveform) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """(stretches, samples) at unit power -> the terms of TURNS, the rest, and the offset in cycles a symbol.

    The first two are relative to the signal. Synchronisation and the symbols are held constant for the gradient: the
    symbols truly are, and the fit has terms that take up a small change of timing, phase or offset.
    """
    points = demod.resampled(rows, waveform.sps)
    count, device = points.shape[1] // demod.POINTS, rows.device
    time = demod.times(count, demod.POINTS, device)
    weights = demod.edge_weights(time, count)
    inside = slice(int((weights == 0)[: len(time) // 2].sum()), len(time) - int((weights == 0)[len(time) // 2 :].sum()))
    time, weights = time[inside], weights[inside]
    with torch.no_grad():
        lock = demod.synchronise(points, waveform)
        spectrum = demod.ideal_spectrum(lock.symbols, lock.delay, waveform, demod.POINTS)
        rate = (
            2j * math.pi * demod.pulse_spectrum(waveform, spectrum.shape[1] // demod.POINTS, demod.POINTS)[0].to(device)
        )
        shapes = torch.stack([rate**0, rate / 2, (rate / 2) ** 2 + 0.8, (rate / 2) ** 3 + 1.5 * rate / 2])
        s, slope, second, third = torch.fft.ifft(spectrum[:, None] * shapes)[..., inside].unbind(1)
        excess = torch.view_as_real(s).square()
        excess = (excess[..., 0] + excess[..., 1]).sqrt() - 1
        square, weighed = s * s, s * weights
        bent = weighed * excess
        terms = [second * weights, third * weights, bent, bent * excess, weighed.conj(), weights.expand_as(s) + 0j]
        terms += [square * weights, square * weighed]
        basis = torch.stack([*terms, weighed, slope * weights, weighed * (2 * time / count)], 1)
        adjoint = basis.conj().resolve_conj()
        gram = adjoint @ basis.mT + _RIDGE * len(time) * torch.eye(basis.shape[1], device=device)
        unturn = phasor(-lock.offset * time) * (weights * lock.gain.reciprocal())
    error = points[:, inside] * unturn - weighed
    fitted = torch.linalg.solve_ex(gram, (error[:, None] @ adjoint.mT).mT)[0]
    rest = error - (fitted.mT @ basis)[:, 0]
    gain = 1 + fitted[:, len(TURNS)]
    relative = torch.where(gain.abs() > 0.1, gain, 1).reciprocal()
    offset = lock.offset + fitted[:, -1].imag / (math.pi * count)
    return fitted[:, : len(TURNS), 0] * relative, rest * relative, offset
