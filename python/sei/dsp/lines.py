"""What shows a modulation, whoever sends it: the lines in a signal's powers, and its envelope's flatness."""

from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F

from .power import power_spectrum, unit_power

ORDERS = range(2, 6)
STRENGTHS = 2 * len(ORDERS) + 1
SEGMENT = 8  # points, over which a line turns little
_MOST_POINTS = 256
_FINER = 8  # than the frame resolves, in the searches for the symbol rate and the carrier
FEWEST_SYMBOLS = 4  # that a frame is taken to hold


def symbol_period(frames: torch.Tensor) -> float:
    """In samples. The rate is the sharpest line in the envelope's spectrum, near the signal's bandwidth."""
    spectra, length = torch.fft.fft(unit_power(frames)).cpu(), frames.shape[1]
    power, frequencies = spectra.abs().square().mean(0), torch.fft.fftfreq(length).abs()
    within = (power - power.quantile(0.25)).clamp(min=0)[order := frequencies.argsort()].cumsum(0)
    width = max(2 * frequencies[order][torch.searchsorted(within, 0.85 * within[-1])].item(), 1 / length)
    envelopes = torch.fft.ifft(spectra * (frequencies <= width)).abs().square()
    envelopes -= envelopes.mean(1, keepdim=True)
    levels = sum(power_spectrum(some, _FINER * length).sum(0).numpy() for some in envelopes.split(32))
    sharpness = levels / (np.roll(levels, 2 * _FINER) + np.roll(levels, -2 * _FINER) + 1e-12)
    rates = np.arange(_FINER * length) / (_FINER * length)
    near = (rates >= min(0.6 * width, 0.5)) & (rates <= min(1.6 * width, 0.5))
    return min(float(1 / rates[near][sharpness[near].argmax()]), length / FEWEST_SYMBOLS)


class Layout(NamedTuple):
    run: int  # the samples from one point to the next
    overlap: int  # the runs that are summed to a point
    points: int
    weights: np.ndarray  # (3, segments, SEGMENT): ones, and the symbol clock's cosine and sine
    angles: np.ndarray  # (orders, segments, offsets): of a line, at each carrier offset that is tried either way


def layout(period: float, samples: int) -> Layout:
    run = max(round(period / 4), 1)
    points = min(samples // run, _MOST_POINTS)
    clock = 2 * np.pi * np.arange(points + -points % SEGMENT).reshape(-1, SEGMENT) * run / period
    weights = np.stack([np.ones_like(clock), 2**0.5 * np.cos(clock), 2**0.5 * np.sin(clock)])
    steps = np.arange(len(clock))
    angles = 2 * np.pi * np.einsum("k,s,f->ksf", np.array(ORDERS), steps / len(steps), steps / _FINER)
    return Layout(run, max(int(0.75 * period / run + 0.25), 1), points, weights, angles)


def differentiable_strengths(frames: torch.Tensor, period: float) -> torch.Tensor:
    """The plain definition: (frames, samples) -> (frames, STRENGTHS).

    The frame's opening is summed over about 3/4 of a symbol, four times a symbol, to the points y. For each order,
    |y| sgn(y)^order has a line at that multiple of the carrier offset, and a pair at the symbol rate to each side. The
    strengths are those of the lines and of the pairs, at the offset where together they are strongest, and then the
    mean of |y|. All are over the RMS of y.
    """
    run, overlap, points, weights, angles = layout(period, frames.shape[1])
    runs = unit_power(frames)[:, : points * run].unflatten(1, (points, -1)).sum(2)
    y = F.pad(runs, (0, -points % SEGMENT + overlap - 1)).unfold(1, overlap, 1).sum(2)
    sizes = y.abs().clamp(min=1e-15)
    raised = torch.stack([sizes * (y / sizes) ** order for order in ORDERS], 1).unflatten(2, (-1, SEGMENT))
    turns = torch.from_numpy(np.exp(1j * np.concatenate([-angles, angles], 2))).to(y)
    lines = torch.einsum("nkse,wse->nkws", raised, torch.from_numpy(weights).to(y)) @ turns
    powers = lines.real.square() + lines.imag.square()
    powers = torch.cat([powers[:, :, 0], powers[:, :, 1:].sum(2)], 1)
    best = powers.take_along_dim(powers.sum(1, keepdim=True).argmax(2, keepdim=True), 2)[..., 0]
    totals = torch.cat([(best + 1e-36).sqrt(), sizes.sum(1, keepdim=True)], 1)
    return totals / (points * sizes.square().sum(1, keepdim=True)).sqrt()
