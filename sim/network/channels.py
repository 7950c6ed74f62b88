"""``Channel``: one end of a connection. ``Link`` simulates a pair of them."""

import heapq
import random
from collections import deque
from itertools import count
from typing import Protocol

from sim.network.params import LinkParams

HEADERS = 60  # Bytes of IP, UDP and QUIC around a datagram.


class Channel(Protocol):
    """Carries datagrams, which may be lost, and messages, which all arrive in order."""

    @property
    def sent(self) -> int:
        """The bytes so far, with all headers."""

    @property
    def received(self) -> int:
        """Likewise."""

    @property
    def closed(self) -> str:
        """Why it has ended, or "" while it is open."""

    def send(self, datagram: bytes) -> None:
        """Send a datagram."""

    def tell(self, message: bytes) -> None:
        """Send a message."""

    def take_datagrams(self) -> list[bytes]:
        """Return those that have come since the last call."""

    def take_messages(self) -> list[bytes]:
        """Likewise."""

    def close(self, reason: str) -> None:
        """End it, and tell the other end why."""


class Impairment:
    """Draws each packet's fate."""

    def __init__(self, params: LinkParams) -> None:
        self.params, self._random = params, random.Random(params.seed)

    def delay(self) -> float:
        """Return how long the next packet takes."""
        params = self.params
        return max(params.delay + params.jitter * (2.0 * self._random.random() - 1.0), 0.0)

    def loses(self) -> bool:
        """Tell whether it is lost."""
        return self._random.random() < self.params.loss


def taken(queue: deque[bytes]) -> list[bytes]:
    """Empty a queue that another thread may be filling."""
    return [queue.popleft() for _ in range(len(queue))]


class Link:
    """Two channels, with a clock of their own. The same seed loses the same packets."""

    def __init__(self, params: LinkParams | None = None) -> None:
        self.impairment, self.time = Impairment(params or LinkParams()), 0.0
        self._flying: list[tuple[float, int, _End, deque[bytes], bytes]] = []
        self._order = count()
        self.ends = near, far = _End(self), _End(self)
        near.other, far.other = far, near

    def advance(self, seconds: float) -> None:
        """Let some time pass, and deliver what is then due."""
        self.time += seconds
        while self._flying and self._flying[0][0] <= self.time + 1e-9:
            *_, end, queue, packet = heapq.heappop(self._flying)
            end.received += len(packet) + HEADERS
            queue.append(packet)

    def _post(self, time: float, end: "_End", queue: deque[bytes], packet: bytes) -> None:
        heapq.heappush(self._flying, (time, next(self._order), end, queue, packet))


class _End:
    other: "_End"

    def __init__(self, link: Link) -> None:
        self.sent = self.received = 0
        self.closed = ""
        self.datagrams, self.messages = deque[bytes](), deque[bytes]()
        self._link, self._last_message = link, 0.0

    def send(self, datagram: bytes) -> None:
        link, self.sent = self._link, self.sent + len(datagram) + HEADERS
        if not (self.closed or link.impairment.loses()):
            link._post(
                link.time + link.impairment.delay(), self.other, self.other.datagrams, datagram
            )

    def tell(self, message: bytes) -> None:
        link, self.sent = self._link, self.sent + len(message) + HEADERS
        self._last_message = max(self._last_message, link.time + link.impairment.delay())
        if not self.closed:
            link._post(self._last_message, self.other, self.other.messages, message)

    def take_datagrams(self) -> list[bytes]:
        return taken(self.datagrams)

    def take_messages(self) -> list[bytes]:
        return taken(self.messages)

    def close(self, reason: str) -> None:
        self.closed = self.other.closed = self.closed or reason
