"""The air between simulated radios: ZMQ on loopback, carrying samples stamped with the host's monotonic clock."""

import math
import os
import struct
from collections import deque
from dataclasses import dataclass

import numpy as np
import zmq

from ..dsp.b210 import resampled
from ..dsp.oscillator import Oscillator
from ..errors import SeiError, whole

DEFAULT_PORT = 5590
SLOTS = 4  # transmitters at once, each on its own port
OVERLAP = 3  # samples that a packet repeats from the last, for interpolation
_HEADER = struct.Struct("<4s4xddd")  # a mark, then the first sample's time, the true rate and the true carrier
_MARK, _MAX_BYTES = b"SEI1", 1 << 20
_PACKETS_WAITING, _PACKETS_AT_HAND = 256, 4  # in a transmitter's queue, and in a receiver's
_REFILL_MS = 10  # for the next packet to pass from one to the other
_FURTHEST_SECONDS = 2


def _addresses(port: int | None) -> list[str]:
    text = os.environ.get("SEI_SIM_PORT", str(DEFAULT_PORT))
    first = whole("the simulator's port", port or (int(text) if text.isdecimal() else text), 1024)
    if first + SLOTS > 65536:
        raise SeiError(f"the simulator's port must be below {65536 - SLOTS} (got {first})")
    return [f"tcp://127.0.0.1:{first + slot}" for slot in range(SLOTS)]


def _socket(kind: int, packets: int) -> zmq.Socket[bytes]:
    socket: zmq.Socket[bytes] = zmq.Context.instance().socket(kind)
    socket.linger, socket.maxmsgsize, socket.reconnect_ivl, socket.hwm = 0, _MAX_BYTES, 20, packets
    return socket


class Aerial:
    """A transmitter's end. It takes the first free port."""

    def __init__(self, port: int | None) -> None:
        self._addresses = _addresses(port)
        self._socket: zmq.Socket[bytes] | None = None
        self.open()

    def open(self) -> None:
        if self._socket is not None:
            return
        socket = _socket(zmq.PUB, _PACKETS_WAITING)
        for address in self._addresses:
            try:
                socket.bind(address)
            except zmq.ZMQError:
                continue
            self._socket = socket
            return
        socket.close()
        raise SeiError(
            f"the simulator's ports, {self._addresses[0]} and the next {SLOTS - 1}, are in use; set SEI_SIM_PORT"
        )

    def send(self, samples: np.ndarray, time: float, rate: float, carrier: float) -> None:
        assert self._socket is not None
        self._socket.send(_HEADER.pack(_MARK, time, rate, carrier) + samples.tobytes(), copy=False)

    def close(self) -> None:
        if self._socket is not None:
            self._socket.close()
        self._socket = None


@dataclass
class _Packet:
    samples: np.ndarray
    time: float
    rate: float
    carrier: float

    @property
    def end(self) -> float:
        """It answers for the times from its sample 1 to its last but one."""
        return self.time + (len(self.samples) - 2) / self.rate


class _Slot:
    """One port, as a receiver hears it. Packets are left with their sender until their time comes."""

    def __init__(self, address: str) -> None:
        self.socket = _socket(zmq.SUB, _PACKETS_AT_HAND)
        self.socket.subscribe(_MARK)
        self.socket.connect(address)
        self.oscillator, self.packets = Oscillator(0, np.random.default_rng().random()), deque[_Packet]()
        self._flowing = False

    def gather(self, start: float, stop: float) -> None:
        """Hold the packets of this stretch of time, and no earlier one."""
        while self.packets and self.packets[0].end < start:
            self.packets.popleft()
        while not self.packets or self.packets[-1].end < stop:
            self._flowing = bool(self.socket.poll(_REFILL_MS * self._flowing))
            if not self._flowing:
                return
            data = self.socket.recv(copy=False).buffer
            if len(data) >= _HEADER.size + 8 * (OVERLAP + 1) and len(data) % 8 == 0:
                _, time, rate, carrier = _HEADER.unpack_from(data)
                packet = _Packet(np.frombuffer(data, np.complex64, offset=_HEADER.size), time, rate, carrier)
                if math.isfinite(rate + carrier) and rate > 0 and start <= packet.end < stop + _FURTHEST_SECONDS:
                    self.packets.append(packet)


class Ear:
    """A receiver's end: the sum of all that is on the air, on its own sample clock and carrier."""

    def __init__(self, port: int | None) -> None:
        self._addresses = _addresses(port)
        self._slots: list[_Slot] = []
        resampled(np.zeros(4, np.complex64), 1.0, 1.0, 1)  # compiles now, not in real time

    def open(self) -> None:
        self._slots = [_Slot(address) for address in self._addresses]

    def close(self) -> None:
        while self._slots:
            self._slots.pop().socket.close()

    def listen(self, time: float, count: int, rate: float, carrier: float) -> np.ndarray:
        """`count` samples from `time`."""
        heard = np.zeros(count, np.complex64)
        for slot in self._slots:
            slot.gather(time, time + count / rate)
            for packet in slot.packets:
                step, first = packet.rate / rate, (time - packet.time) * packet.rate
                start, stop = (
                    min(max(math.ceil((edge - first) / step), 0), count) for edge in (1, len(packet.samples) - 2)
                )
                if start < stop and abs(packet.carrier - carrier) < rate / 2:
                    slot.oscillator.retune((packet.carrier - carrier) / rate)
                    heard[start:stop] += slot.oscillator.mix(
                        resampled(packet.samples, first + start * step, step, stop - start)
                    )
        return heard
