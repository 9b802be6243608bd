"""LoRa's chirps: blind synchronisation, and what is left of a frame without its symbols."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from pydantic import Field

from ..errors import SeiError, choose
from ..settings import Settings
from .offset import carrier_offset, phasor
from .power import mean_power, power_spectrum
from .waveform import Waveform, read_spec

FEWEST_SYMBOLS = 4
MOST_UNEXPLAINED = 0.7  # of a frame of these chirps, at an SNR of about -4 dB in their band
ORDERS = 7  # of the polynomial that describes the response along the sweep
_PHASES, _ALIGNMENTS = 4, 4  # tried within a chip, and within a symbol
_PADDING = 4  # of the transforms that measure a frequency
_NOTCH, _EDGE = 0.06, 0.42  # cycles a chip. Receivers block DC, and the sweep wraps at the band's edge
_SETTLING = 4  # chips on each side of a symbol's start
_REFINEMENTS = 2
_RIDGE = 1e-4


class Chirps(Settings):
    """LoRa, written like `lora:sf=7,sps=8`. `sps` is the sample rate over the bandwidth."""

    sf: int = Field(7, ge=5, le=12)
    sps: int = Field(1, ge=1, le=64)

    def __str__(self) -> str:
        return f"lora:sf={self.sf},sps={self.sps}"

    @property
    def chips(self) -> int:
        """A symbol's."""
        return 1 << self.sf


def parse_waveform(spec: str) -> Chirps | Waveform:
    """Any that a front end can take."""
    modulation, options = read_spec(spec)
    if not modulation.startswith("lora"):
        return Waveform.parse(spec)
    try:
        choose("modulation", modulation, {"lora": None})
        return Chirps(**options)
    except SeiError as error:
        raise SeiError(
            f"waveform {spec!r}: {error}; write it like lora:sf=7,sps=8, where sps is the sample rate over bandwidth"
        ) from None


class ChirpFit(NamedTuple):
    """A row for each frame."""

    offset: torch.Tensor  # in cycles a symbol. Whole cycles cannot be told from other symbols
    terms: torch.Tensor  # complex: ORDERS along the sweep, then two along the frame
    unexplained: torch.Tensor  # as a share of the power
    centre: torch.Tensor  # of the whole symbols' spectrum, in bandwidths. It means nothing at one sample a chip


class _Lock(NamedTuple):
    delay: torch.Tensor  # (frames, 1), within a chip
    offset: torch.Tensor  # (frames, 1), in cycles a symbol
    ideal: torch.Tensor  # (frames, chips)
    sweep: torch.Tensor  # each chip's frequency, counted from the bottom of the band
    usable: torch.Tensor
    whole: torch.Tensor  # the chips of symbols that the frame does not cut


def fit_chirps(frames: torch.Tensor, waveform: Chirps) -> ChirpFit:
    """From (frames, samples) at unit power. As in `fit_distortions`, the lock is held constant for the gradient."""
    size, count = waveform.chips, frames.shape[1] // waveform.sps
    spectrum = torch.fft.fft(frames[:, : count * waveform.sps]) / waveform.sps
    spectrum = torch.cat([spectrum[:, : (count + 1) // 2], spectrum[:, count * waveform.sps - count // 2 :]], 1)
    frequencies, chips = torch.fft.fftfreq(count, device=frames.device), torch.arange(count, device=frames.device)
    time = 2 * chips / count - 1

    def sampled(delay: torch.Tensor) -> torch.Tensor:
        return torch.fft.ifft(spectrum * phasor(frequencies * delay))

    with torch.no_grad():
        delays = torch.arange(_PHASES, device=frames.device) / _PHASES
        delay, offset, ideal, sweep, usable, whole = _synchronise(torch.stack([sampled(d) for d in delays], 1), size)
        shapes = _shapes(size).to(frames.device)
        along = torch.stack([time, time**2 - 1 / 3], 1).expand(len(frames), -1, -1)
        weights = usable * shapes[sweep, 0]
        basis = torch.cat([shapes[sweep, 1:], along], 2)
        weighed = (basis * weights[..., None]).mT
        ridge = _RIDGE * count * torch.eye(basis.shape[2], device=frames.device)
        inverse = torch.linalg.inv_ex(weighed @ basis + ridge)[0]

    for last in [False] * _REFINEMENTS + [True]:
        with torch.set_grad_enabled(last and torch.is_grad_enabled()):
            ratio = sampled(delay) * (ideal * phasor(offset * chips / size)).conj()
            terms = torch.view_as_complex(inverse @ (weighed @ torch.view_as_real(ratio)))
            gain = torch.where(terms[:, :1].abs() > 0.01, terms[:, :1], 1)
            ratio, terms = ratio / gain, terms / gain
            delay = delay - terms[:, 1:2].imag / (2 * math.pi * _EDGE)
            offset = offset + terms[:, -2:-1].imag * size / (math.pi * count)
    rest = ratio - torch.view_as_complex(basis @ torch.view_as_real(terms))
    rest_power, power = (mean_power(x * weights.sqrt()) + 1e-9 for x in (rest, ratio))
    # A whole symbol sweeps the whole band, whatever its value. The constant keeps the angle's gradient finite.
    centre = carrier_offset(frames[:, : count * waveform.sps] * whole.repeat_interleave(waveform.sps, 1) + 1e-6)
    return ChirpFit(offset, terms[:, 1:], rest_power / power, centre[:, None] * waveform.sps)


def _shapes(size: int) -> torch.Tensor:
    """For each chip of the sweep: its weight, then the Legendre polynomials of its frequency."""
    frequency = np.arange(size) / size - 0.5
    weights = ((_EDGE - np.abs(frequency)) / _NOTCH).clip(0, 1) * (np.abs(frequency) / _NOTCH - 0.5).clip(0, 1)
    polynomials = np.polynomial.legendre.legvander(frequency / _EDGE, ORDERS)
    return torch.tensor(np.column_stack([weights, polynomials]), dtype=torch.float32)


def _turns(numerators: torch.Tensor, denominator: int) -> torch.Tensor:
    """`phasor` of exact fractions, whose denominator is a power of two."""
    return phasor(torch.arange(denominator, device=numerators.device) / denominator).take(numerators & denominator - 1)


def _synchronise(candidates: torch.Tensor, size: int) -> _Lock:
    """From (frames, _PHASES, chips). Times the conjugate of a steady sweep, each symbol is a tone."""
    count, device, step = candidates.shape[2], candidates.device, size // _ALIGNMENTS
    frames, chips = torch.arange(len(candidates), device=device), torch.arange(count, device=device)
    base, symbols = _turns(chips * (chips - size), 2 * size), -(-count // size) + 1
    # Window w of alignment a is `size` chips from (w - 1) size + a step, and has a step to spare on each side.
    tones = F.pad(candidates * base.conj(), (size + step, symbols * size - count))
    windows = tones.unfold(2, size + 2 * step, step)[:, :, : symbols * _ALIGNMENTS].unflatten(2, (symbols, -1))
    alignment = power_spectrum(windows[:, ::2, ..., step:-step], 2 * size).amax(4).sqrt().sum((1, 2)).argmax(1)
    windows = windows[frames, :, :, alignment]

    heights, peaks = power_spectrum(windows[..., step:-step], _PADDING * size).max(3)
    fraction = (heights * _turns(peaks, _PADDING)).sum(2, keepdim=True).angle() / (2 * math.pi)
    bins = (peaks / _PADDING - fraction).round().long()

    # A symbol starts at the phase on which the last ended. That tells where they start, and the offset between them.
    within, numbers = torch.arange(size + 2 * step, device=device), torch.arange(symbols, device=device)
    steady = windows * _turns(-bins[..., None] * within, size) * phasor(-fraction * within / size)[:, :, None]
    running = F.pad(steady.cumsum(3), (1, 0))
    sums = (running[..., size:] - running[..., :-size]) * _turns(bins[..., None] * within[: 2 * step + 1], size)
    sums = (sums * phasor(-fraction * numbers)[..., None]).mT
    rates = torch.fft.fftfreq(_PADDING * symbols, device=device)
    scores = power_spectrum(sums, len(rates)) * rates.sinc().square()
    best = scores.flatten(1).argmax(1)
    phase, start, rate = best // scores[0, 0].numel(), best // len(rates) % scores.shape[2], rates[best % len(rates)]

    sums = sums[frames, phase, start] * phasor(-rate[:, None] * numbers)
    total = sums.sum(1, keepdim=True)
    places = chips + (size + step - alignment * step - start)[:, None]
    owners, places = (places // size).clamp(0, symbols - 1), places % size
    visible = torch.zeros_like(sums.real).scatter_add(1, owners, torch.ones_like(candidates[:, 0].real))
    # Silence, down-chirps and symbols of which little is seen are left out.
    sound = ((sums * total.sgn().conj()).real > total.abs() / count * visible / 2) & (visible >= step)
    settled = (torch.minimum(places, size - places) >= _SETTLING) & (torch.minimum(chips, count - chips) >= _SETTLING)
    bins = bins[frames, phase].gather(1, owners)
    ideal, offset = base * _turns(bins * places, size), fraction[frames, phase] + rate[:, None]
    usable, whole = sound.gather(1, owners) & settled, (sound & (visible == size)).gather(1, owners)
    return _Lock(phase[:, None] / _PHASES, offset, ideal, (chips + bins) % size, usable, whole)
