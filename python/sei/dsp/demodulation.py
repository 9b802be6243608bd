"""Blind synchronisation and symbol decisions for the linear modulations, on short frames and many at once."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy
import torch
import torch.nn.functional as F

from .offset import phasor
from .power import power_spectrum
from .waveform import PULSE_SPAN, Waveform

POINTS = 4  # a symbol, at which the work is done
FEWEST_SYMBOLS, MOST_SYMBOLS = 16, 96  # in a stretch that one timing, phase and offset describe
_REACH = 2  # symbols on each side of the resampling filter
_EDGE = (2.0, 3.5)  # symbols over which a stretch fades in: its ends hold tails of symbols that lie outside it
_REFINEMENTS = 2


@dataclass(frozen=True)
class Lock:
    """A stretch is about gain * exp(2 pi j offset t) * sum over k of symbols[k] pulse(t - k - delay).

    Time is in symbols. For the offset it is counted from the stretch's middle.
    """

    symbols: torch.Tensor  # (stretches, symbols), on the constellation
    delay: torch.Tensor  # (stretches, 1)
    offset: torch.Tensor
    gain: torch.Tensor
    evm: torch.Tensor  # of the matched filter's output


def stretches(frames: torch.Tensor, waveform: Waveform) -> torch.Tensor:
    """(frames, samples) -> (frames, stretches, whole symbols of samples)."""
    symbols = frames.shape[1] // waveform.sps
    count = -(-symbols // MOST_SYMBOLS)
    return frames[:, : symbols // count * count * waveform.sps].unflatten(1, (count, -1))


def resampled(rows: torch.Tensor, sps: int) -> torch.Tensor:
    """To POINTS a symbol; differentiable."""
    parts = F.pad(torch.view_as_real(rows).flatten(1), (2 * _REACH * sps, 2 * _REACH * sps))
    image = parts.unflatten(1, (1, -1, 2 * sps)).permute(0, 3, 1, 2)  # channels last, as it lies
    points = F.conv2d(image, _resampler(sps).to(rows.device)).permute(0, 2, 3, 1)
    return torch.view_as_complex(points.reshape(len(rows), -1, 2).float())


def times(symbols: int, each: int, device: torch.device | None = None) -> torch.Tensor:
    """Of so many points a symbol, from the middle."""
    return torch.arange(symbols * each, device=device) / each - symbols / 2


def edge_weights(time: torch.Tensor, symbols: int) -> torch.Tensor:
    return ((symbols / 2 - time.abs() - _EDGE[0]) / (_EDGE[1] - _EDGE[0])).clamp(0, 1)


def padded_symbols(symbols: int) -> int:
    """The period over which a stretch is transformed, so that no pulse wraps around into it."""
    return scipy.fft.next_fast_len(symbols + PULSE_SPAN + 1, real=True)


@lru_cache(maxsize=16)
def pulse_spectrum(waveform: Waveform, period: int, each: int) -> tuple[torch.Tensor, torch.Tensor]:
    """The frequencies, in symbol rates, of so many points a symbol over so many symbols, and the pulse's gain there."""
    frequencies, pulse = np.fft.fftfreq(period * each, 1 / each), waveform.pulse.double().numpy()
    gains = np.fft.fft(np.roll(np.pad(pulse, (0, period * waveform.sps * 2 - len(pulse))), -(len(pulse) // 2))).real
    gains = gains[np.rint(frequencies * period * 2).astype(int) % len(gains)] * (
        np.abs(frequencies) <= waveform.sps / 2
    )
    return torch.tensor(frequencies, dtype=torch.float32), torch.tensor(gains / waveform.sps, dtype=torch.float32)


def ideal_spectrum(symbols: torch.Tensor, delay: torch.Tensor, waveform: Waveform, each: int) -> torch.Tensor:
    """Its inverse transform opens with the undistorted stretch, at so many points a symbol."""
    period = padded_symbols(symbols.shape[1])
    frequencies, gains = (t.to(symbols.device) for t in pulse_spectrum(waveform, period, each))
    return torch.fft.fft(symbols, period).repeat(1, each) * phasor(-frequencies * delay) * (each * gains)


def worst_evm(waveform: Waveform) -> float:
    """Beyond this share of the distance between neighbouring points, symbols are often misread."""
    return 0.22 * (waveform.constellation[1:] - waveform.constellation[0]).abs().min().item()


def nearest(values: torch.Tensor, waveform: Waveform) -> torch.Tensor:
    """The constellation's closest points."""
    if waveform.modulation == "16qam":
        return torch.view_as_complex(((torch.view_as_real(values) * 2.5**0.5).floor().clamp(-2, 1) + 0.5) / 2.5**0.5)
    if waveform.modulation == "qpsk":
        return torch.view_as_complex(
            torch.full((), 0.5**0.5, device=values.device).copysign(torch.view_as_real(values))
        )
    return phasor((values.angle() * (waveform.symmetry / 2 / math.pi)).round() / waveform.symmetry)


@torch.no_grad()
def synchronise(points: torch.Tensor, waveform: Waveform) -> Lock:
    """From (stretches, POINTS a symbol) near unit power. The phase is found up to the constellation's symmetry."""
    count, device = points.shape[1] // POINTS, points.device
    period, time = padded_symbols(count), times(count, 1, device)
    frequencies, gains = (t.to(device) for t in pulse_spectrum(waveform, period, POINTS))
    spectrum = torch.fft.fft(points, period * POINTS) * gains
    weights = (count / 2 - time.abs() - 0.5).clamp(0, 2) / 2

    # The matched filter's power peaks once a symbol (Oerder and Meyr).
    power = (
        torch.view_as_real(torch.fft.ifft(spectrum)[:, : count * POINTS]).square().flatten(1).unflatten(1, (count, -1))
    )
    phases = (weights @ power).unflatten(1, (POINTS, 2)).sum(2)
    delay = torch.atan2(phases[:, 1:2] - phases[:, 3:], phases[:, :1] - phases[:, 2:3]) / (2 * math.pi)
    band, inner = (
        torch.cat([spectrum[:, :period], spectrum[:, -period:]], 1),
        torch.cat([frequencies[:period], frequencies[-period:]]),
    )

    def sampled(delay: torch.Tensor) -> torch.Tensor:
        shifted = band * phasor(inner * delay)
        return torch.fft.ifft(shifted[:, :period] + shifted[:, period:])[:, :count] * (1 / POINTS)

    values = sampled(delay)
    level = (_dot(values, values, weights).real / weights.sum()).sqrt().clamp(min=1e-12)
    offset, turn = _carrier(values * level.reciprocal(), weights, time, waveform)
    gain = level * phasor(turn)
    slope = _slope_spectrum(waveform, period).to(device)
    for _ in range(_REFINEMENTS):
        values = values * phasor(-offset * time) * gain.reciprocal()
        symbols = nearest(values, waveform)
        energy = _dot(symbols, symbols, weights).real
        fit = _dot(symbols, values, weights) / energy
        fit = torch.where(fit.abs() > 1e-6, fit, 1)
        errors = values * fit.reciprocal() - symbols
        slopes = torch.fft.ifft(torch.fft.fft(symbols, period) * slope)[:, :count]
        delay = delay - (_dot(slopes, errors, weights).real / (_dot(slopes, slopes, weights).real + 1e-3)).clamp(
            -0.2, 0.2
        )
        offset = offset + _dot(symbols, errors, weights * time).imag / _dot(
            symbols, symbols, weights * time**2
        ).real / (2 * math.pi)
        gain, values = gain * fit, sampled(delay)
    values = values * phasor(-offset * time) * gain.reciprocal()
    symbols, inside = nearest(values, waveform), edge_weights(time, count)
    evm = (_dot(values - symbols, values - symbols, inside).real / inside.sum()).sqrt()
    return Lock(symbols, delay, offset, gain * phasor(-offset * delay), evm)


def _dot(a: torch.Tensor, b: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    return (a.conj() * b) @ weights.to(a.dtype)[:, None]


def _carrier(
    values: torch.Tensor, weights: torch.Tensor, time: torch.Tensor, waveform: Waveform
) -> tuple[torch.Tensor, torch.Tensor]:
    """The offset, and the phase in cycles, from the tone that is left when a power strips the modulation."""
    order, points = waveform.symmetry, waveform.constellation.to(values.device)
    radii = values.abs()
    # Each ring of the constellation leaves its own phase, and its own share of a tone.
    rings = points.abs().round(decimals=3).unique()
    usual = torch.stack([(points[(points.abs() - r).abs() < 1e-2].sgn() ** order).mean() for r in rings])
    ring = torch.bucketize(radii, (rings[1:] + rings[:-1]) / 2)
    tone = values * radii.clamp(min=1e-12).reciprocal()
    for _ in range(order.bit_length() - 1):
        tone = tone * tone
    tone = tone * usual.conj()[ring] * (radii.clamp(max=1.5) * weights)
    size = 4 * padded_symbols(len(time))
    cycles = torch.fft.fftfreq(size, device=values.device)[power_spectrum(tone, size).argmax(1, keepdim=True)]
    return cycles / order, (tone * phasor(-cycles * time)).sum(1, keepdim=True).angle() / (2 * math.pi * order)


@lru_cache(maxsize=16)
def _slope_spectrum(waveform: Waveform, period: int) -> torch.Tensor:
    """From symbols to the matched filter's slope at their instants."""
    frequencies, gains = pulse_spectrum(waveform, period, POINTS)
    return (2j * math.pi * frequencies * gains.square()).view(POINTS, period).sum(0)


@lru_cache(maxsize=16)
def _resampler(sps: int) -> torch.Tensor:
    """(2 POINTS, 2 sps, 1, 2 _REACH + 1): from each symbol's interleaved I and Q to its points'."""
    lag = np.arange(-_REACH * sps, (_REACH + 1) * sps) / sps - np.arange(POINTS)[:, None] / POINTS
    band = min(POINTS, sps)
    taps = np.sinc(band * lag) * np.i0(7 * np.sqrt((1 - (lag / _REACH) ** 2).clip(0))) * (np.abs(lag) < _REACH)
    taps = np.kron(taps / taps.sum(1, keepdims=True), np.eye(2)).reshape(2 * POINTS, 1, -1, 2 * sps)
    return torch.tensor(taps, dtype=torch.float32).permute(0, 3, 1, 2)
