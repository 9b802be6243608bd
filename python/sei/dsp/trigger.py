"""Finding bursts against a noise floor that is tracked between them."""

import math

import numpy as np
from numba import njit

from .framing import Framing
from .power import db_to_power

_WARM_UP_CELLS = 2048  # looked at before the first decision, in case the stream opens on a burst
_STEADY_CELLS = 64  # for a level to count as lasting: a shorter dip or plateau leaves the floor alone
_FLOOR, _ONSET, _LAST_LOUD, _LOUD_SUM, _DIP_CELLS, _LAST_QUIET = range(6)  # the state; _ONSET is -1 between bursts


class Trigger:
    """Judges the mean power of short cells of a stream, then places each edge on its sample."""

    def __init__(self, framing: Framing, floor: float = math.nan) -> None:
        """The `floor` is a power. Unless it is given, the stream's opening shows it."""
        # A narrow band has fewer independent samples, so its cells are longer.
        self.cell = 16 * math.ceil(0.5 / framing.band_fraction)
        self._limits = (db_to_power(framing.threshold_db), framing.hold, framing.max_burst)
        self._state = np.array([floor, -1, 0, 0, 0, 0])
        self.judged = 0  # samples before this have been judged
        _scan(
            np.empty(0, np.complex64), 0, 0, 0, self.cell, self._state, *self._limits
        )  # compiles now, not while a radio waits

    @property
    def open_burst(self) -> tuple[int, int] | None:
        """The start of the burst in progress, and how far it is known to reach."""
        onset, last_loud = self._state[_ONSET], self._state[_LAST_LOUD]
        return (int(onset), int(last_loud)) if onset >= 0 else None

    def restart(self, position: int) -> None:
        """Go on after a gap, with the same floor."""
        self.judged, self._state[_ONSET] = position, -1

    def scan(self, samples: np.ndarray, first: int, final: bool) -> list[tuple[int, int]]:
        """Judge what is new in `samples`, which starts at `first` and includes the last judged cell.

        Returns the start and stop of each burst that has ended.
        """
        cells = (first + len(samples) - self.judged) // self.cell
        if math.isnan(self._state[_FLOOR]):
            if cells == 0 or (cells < _WARM_UP_CELLS and not final):
                return []
            opening = samples[self.judged - first :][: min(cells, _WARM_UP_CELLS) * self.cell]
            self._state[_FLOOR] = _opening_floor(opening.reshape(-1, self.cell))
        ended = _scan(samples, first, self.judged, cells, self.cell, self._state, *self._limits)
        self.judged += cells * self.cell
        bursts = [(start, stop) for start, stop in ended.tolist()]
        if final and (burst := self.open_burst):
            bursts.append((burst[0], first + len(samples) if burst[1] == self.judged else burst[1]))
        return bursts


def _opening_floor(cells: np.ndarray) -> float:
    """The typical power of the quietest cells, however few of them the bursts leave."""
    powers = np.mean(np.abs(cells.astype(np.complex128)) ** 2, axis=1)
    powers = powers[np.isfinite(powers)]
    if len(powers) == 0:
        return 0.0
    # Zeros ahead of noise are padding, not a floor. Zeros between bursts are the floor.
    powers = powers[np.argmax(powers > 0) :]
    return float(np.median(powers[powers <= 4 * np.quantile(powers, 0.02)]))


@njit(inline="always")
def _power(sample: np.complex64) -> float:
    return float(np.float64(sample.real) ** 2 + np.float64(sample.imag) ** 2)


@njit(cache=True, nogil=True, fastmath={"contract", "reassoc"})
def _mean_powers(parts: np.ndarray, cells: int, size: int) -> np.ndarray:
    """A cell's `size` is a multiple of 32 parts, and the fixed inner loop becomes vector instructions."""
    powers = np.zeros(cells)
    for n in range(cells):
        for at in range(n * size, (n + 1) * size, 32):
            total = 0.0
            for k in range(32):
                total += float(np.float64(parts[np.uint64(at + k)]) ** 2)
            powers[n] += total * (2 / size)
    return powers


@njit(cache=True, nogil=True)
def _scan(
    x: np.ndarray,
    first: int,
    judged: int,
    cells: int,
    cell: int,
    state: np.ndarray,
    ratio: float,
    hold: int,
    max_burst: int,
) -> np.ndarray:
    floor, onset, last_loud, loud_sum = (
        state[_FLOOR],
        int(state[_ONSET]),
        int(state[_LAST_LOUD]),
        state[_LOUD_SUM],
    )
    ended, count = np.empty((2 * cells, 2), np.int64), 0
    powers = _mean_powers(x[judged - first :].view(np.float32), cells, 2 * cell)
    dip, last_quiet = state[_DIP_CELLS], int(state[_LAST_QUIET])
    for start in range(judged, judged + cells * cell, cell):
        stop, power = start + cell, powers[(start - judged) // cell]
        if not np.isfinite(power):
            continue
        if power < 2 * floor:  # amid dense traffic, this shows that the floor is where it was
            last_quiet = stop
        steady = onset >= 0 and last_quiet <= onset + cell and start - onset >= _STEADY_CELLS * cell
        if steady and power > max(ratio, 20) * loud_sum / (start - onset):
            # A burst on top of a long, steady one: that one was the floor, which had risen.
            ended[count, 0], ended[count, 1] = onset, last_loud
            floor, count, onset = loud_sum / (start - onset), count + 1, -1
        level = floor * ratio
        if onset < 0 and power > level:
            onset, loud_sum = max(start - cell, first, last_loud), 0.0
            # A noise peak in the cell before must not pass for the edge.
            edge = max(level, power / 100)
            while onset < stop - 1 and not _power(x[onset - first]) > edge:
                onset += 1
        if onset < 0:
            dip = dip + 1 if power < floor / 2 else 0
            if power < 3 * floor or start - last_quiet >= _STEADY_CELLS * cell:  # and not a pulse too weak to trigger
                floor += (power - floor) / (8 if dip > _STEADY_CELLS else 256)
        elif power > level / 2:
            last_loud, loud_sum = stop, loud_sum + power * cell
            edge = max(level / 2, loud_sum / (stop - onset) / 100)
            while last_loud > start + 1 and not _power(x[last_loud - 1 - first]) > edge:
                last_loud -= 1
        if onset >= 0 and (stop - last_loud >= max(hold, cell) or stop - onset >= max_burst):
            if stop - onset >= max_burst:
                floor = loud_sum / (stop - onset)
            ended[count, 0], ended[count, 1] = onset, last_loud
            count, onset = count + 1, -1
    state[_FLOOR], state[_ONSET], state[_LAST_LOUD], state[_LOUD_SUM] = floor, onset, last_loud, loud_sum
    state[_DIP_CELLS], state[_LAST_QUIET] = dip, last_quiet
    return ended[:count]
