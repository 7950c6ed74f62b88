"""Channels over UDP, by QUIC. It needs the ``network`` extra. Each socket has a thread."""

import asyncio
import datetime
import ipaddress
import secrets
import socket
import ssl
import struct
import threading
import time
from collections import deque
from collections.abc import Callable, Coroutine, Iterable
from typing import Any, Self, TypeVar, cast

from aioquic.asyncio.protocol import QuicConnectionProtocol
from aioquic.asyncio.server import QuicServer
from aioquic.quic import events
from aioquic.quic.configuration import QuicConfiguration
from aioquic.quic.congestion.base import register_congestion_control
from aioquic.quic.congestion.reno import RenoCongestionControl
from aioquic.quic.connection import QuicConnection
from aioquic.quic.packet_builder import QuicSentPacket
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

from sim.network.channels import Impairment, taken
from sim.network.client import JoinError, await_welcome, say_hello
from sim.network.messages import MAX_NEWS, MAX_REQUEST, Welcome
from sim.network.params import LinkParams

DEFAULT_PORT = 47810
MAX_CONNECTIONS = 256
IDLE_TIME = 10.0  # s without a packet, after which the other end has vanished.
_UDP_HEADERS = 28
_WINDOW = 256 * 1024  # Bytes in flight.
_ACK_DELAY = 0.024  # s; so that acknowledgements mostly ride on the next datagram.
_MOST_WAITING = 1024  # Datagrams, or a client's messages, that nobody has taken.
_LENGTH = struct.Struct("<I")
_TOKEN_PART = 20  # Hexadecimal digits, of the secret and of the certificate's fingerprint.

Result = TypeVar("Result")


class _FixedWindow(RenoCongestionControl):
    """The budget limits what is sent. Reno takes loss for congestion, and queues stale states."""

    def on_packet_sent(self, *, packet: QuicSentPacket) -> None:
        super().on_packet_sent(packet=packet)
        self.congestion_window = _WINDOW

    def on_packets_lost(self, *, now: float, packets: Iterable[QuicSentPacket]) -> None:
        super().on_packets_lost(now=now, packets=packets)
        self.congestion_window = _WINDOW


register_congestion_control("jounce", _FixedWindow)


def _configuration(**settings: Any) -> QuicConfiguration:
    return QuicConfiguration(
        alpn_protocols=["jounce"],
        congestion_control_algorithm="jounce",
        idle_timeout=IDLE_TIME,
        max_datagram_frame_size=2048,
        max_datagram_size=1200,
        **settings,
    )


def _fingerprint(certificate: x509.Certificate) -> str:
    return certificate.fingerprint(hashes.SHA256()).hex()[:_TOKEN_PART]


def is_loopback(host: str) -> bool:
    """Tell whether a numeric address can be reached only from this machine."""
    return ipaddress.ip_address(host).is_loopback


class _Wire:
    """Stands for a transport: counts what is sent, and may delay or lose packets both ways."""

    def __init__(self, transport: Any, impairment: Impairment | None) -> None:
        self._transport, self._impairment, self.sent = transport, impairment, 0

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def sendto(self, data: bytes, address: Any) -> None:
        self.sent += len(data) + _UDP_HEADERS
        self.carry(self._send_now, data, address)

    def _send_now(self, data: bytes, address: Any) -> None:
        if not self._transport.is_closing():
            self._transport.sendto(data, address)

    def carry(self, deliver: Callable[[bytes, Any], None], data: bytes, address: Any) -> None:
        if not self._impairment:
            deliver(data, address)
        elif not self._impairment.loses():
            asyncio.get_running_loop().call_later(self._impairment.delay(), deliver, data, address)


class _Connection(QuicConnectionProtocol):
    """The half of a channel that lives on the socket's thread. Messages go on stream 0."""

    def __init__(
        self,
        quic: QuicConnection,
        on_ready: Callable[["_Connection"], object],
        impairment: Impairment | None = None,
    ) -> None:
        super().__init__(quic)
        quic._ack_delay = _ACK_DELAY
        self.quic, self.loop = quic, asyncio.get_running_loop()
        self.received, self.closed, self.fingerprint = 0, "", ""
        self.datagrams, self.messages = deque[bytes](maxlen=_MOST_WAITING), deque[bytes]()
        self._on_ready, self._impairment, self._stream = on_ready, impairment, bytearray()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.wire = _Wire(transport, self._impairment)
        super().connection_made(cast(asyncio.BaseTransport, self.wire))

    def datagram_received(self, data: Any, addr: Any) -> None:
        self.wire.carry(self._arrive, data, addr)

    def _arrive(self, data: bytes, address: Any) -> None:
        self.received += len(data) + _UDP_HEADERS
        super().datagram_received(data, address)

    def quic_event_received(self, event: events.QuicEvent) -> None:
        match event:
            case events.HandshakeCompleted():
                self.fingerprint = "".join(map(_fingerprint, event.peer_certificates[:1]))
                self._on_ready(self)
                self._keep_alive()
            case events.DatagramFrameReceived():
                self.datagrams.append(event.data)
            case events.StreamDataReceived(stream_id=0) if not self.closed:
                self._read(event.data)
            case events.StreamDataReceived():
                self.end("it opened another stream")
            case events.ConnectionTerminated():
                reason = "".join(filter(str.isprintable, event.reason_phrase[:200]))
                silent = reason in ("", "Idle timeout")
                self.closed = self.closed or ("the other end has gone silent" if silent else reason)

    def _read(self, data: bytes) -> None:
        stream, is_client = self._stream, self.quic.configuration.is_client
        stream += data
        while len(stream) >= _LENGTH.size:
            end = _LENGTH.size + _LENGTH.unpack_from(stream)[0]
            is_flood = not is_client and len(self.messages) >= _MOST_WAITING
            if is_flood or end - _LENGTH.size > (MAX_NEWS if is_client else MAX_REQUEST):
                self.end("its messages are too long or too many")
                return
            if len(stream) < end:
                return
            self.messages.append(bytes(stream[_LENGTH.size : end]))
            del stream[:end]

    def _keep_alive(self) -> None:
        """Ping, as a client may spend a minute building its scene."""
        if not self.closed and self.quic.configuration.is_client:
            self.write(self.quic.send_ping, 0)
            self.loop.call_later(0.1 * IDLE_TIME, self._keep_alive)

    def write(self, send: Callable[..., None], *arguments: object) -> None:
        if not self.closed:
            send(*arguments)
            self.transmit()

    def end(self, reason: str) -> None:
        self.closed = self.closed or reason
        self.close(reason_phrase=reason)


class QuicChannel:
    """A ``Channel`` that any one thread may use."""

    def __init__(self, connection: _Connection, thread: "_SocketThread | None" = None) -> None:
        self._connection, self._thread = connection, thread

    @property
    def sent(self) -> int:
        return self._connection.wire.sent

    @property
    def received(self) -> int:
        return self._connection.received

    @property
    def closed(self) -> str:
        return self._connection.closed

    def _soon(self, *call: Any) -> None:
        if not self._connection.loop.is_closed():
            self._connection.loop.call_soon_threadsafe(*call)

    def send(self, datagram: bytes) -> None:
        self._soon(self._connection.write, self._connection.quic.send_datagram_frame, datagram)

    def tell(self, message: bytes) -> None:
        framed = _LENGTH.pack(len(message)) + message
        self._soon(self._connection.write, self._connection.quic.send_stream_data, 0, framed)

    def take_datagrams(self) -> list[bytes]:
        return taken(self._connection.datagrams)

    def take_messages(self) -> list[bytes]:
        return taken(self._connection.messages)

    def close(self, reason: str = "the client has left") -> None:
        self._connection.closed = self.closed or reason
        self._soon(self._connection.end, reason)
        if self._thread:
            self._thread.stop()


class _SocketThread:
    def __init__(self, linger: float = 0.0) -> None:
        self._loop, self._linger = asyncio.new_event_loop(), linger
        self._transport: asyncio.BaseTransport | None = None
        self._thread = threading.Thread(
            target=self._loop.run_forever, name="jounce-socket", daemon=True
        )
        self._thread.start()

    def run(self, job: Coroutine[Any, Any, Result]) -> Result:
        return asyncio.run_coroutine_threadsafe(job, self._loop).result()

    def open(self, make: Callable[[], Any], family: int, local: Any) -> tuple[Any, Any]:
        try:
            self._transport, protocol = self.run(
                self._loop.create_datagram_endpoint(make, local_addr=local, family=family)
            )
        except OSError:
            self.stop()
            raise
        return self._transport, protocol

    def stop(self) -> None:
        async def finish() -> None:
            await asyncio.sleep(0.01 + self._linger)  # For the last word to leave.
            if self._transport:
                self._transport.close()
            await asyncio.sleep(0.0)

        if not self._loop.is_closed():
            self.run(finish())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()


def _resolved(host: str, port: int) -> tuple[int, Any]:
    found = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)
    family, *_, address = min(found, key=lambda it: it[0] != socket.AF_INET)
    return family, address


class _Doorway(QuicServer):
    """Takes no new connection while it has too many."""

    def datagram_received(self, data: Any, addr: Any) -> None:
        is_opening = bool(data) and data[0] & 0x80  # Only a handshake's packets have long headers.
        if not (is_opening and len({*self._protocols.values()}) >= MAX_CONNECTIONS):
            super().datagram_received(data, addr)


class Listener:
    """A server's ``Door``. Off loopback, or if asked, clients need its ``token``."""

    def __init__(
        self, host: str = "127.0.0.1", port: int = DEFAULT_PORT, token: bool = False
    ) -> None:
        """Port 0 is any free one. It raises OSError if it cannot listen."""
        family, local = _resolved(host, port)
        key = ec.generate_private_key(ec.SECP256R1())
        name = x509.Name.from_rfc4514_string("CN=jounce")
        now = datetime.datetime.now(datetime.UTC)
        certificate = x509.CertificateBuilder(
            name,
            name,
            key.public_key(),
            x509.random_serial_number(),
            now,
            now + datetime.timedelta(3650),
        ).sign(key, hashes.SHA256())
        self.secret = secrets.token_hex(_TOKEN_PART // 2) * (token or not is_loopback(local[0]))
        # It also names the certificate, so that a client gives the secret to nobody else.
        self.token = self.secret and self.secret + _fingerprint(certificate)
        self._arrivals = deque[QuicChannel]()

        def connection(quic: QuicConnection, **_: Any) -> _Connection:
            return _Connection(quic, lambda it: self._arrivals.append(QuicChannel(it)))

        settings = _configuration(is_client=False, certificate=certificate, private_key=key)
        self._thread = _SocketThread()
        transport, _ = self._thread.open(
            lambda: _Doorway(configuration=settings, create_protocol=connection, retry=True),
            family,
            local[:2],
        )
        self.host, self.port = transport.get_extra_info("sockname")[:2]

    def take_arrivals(self) -> list[QuicChannel]:
        return [self._arrivals.popleft() for _ in range(len(self._arrivals))]

    def close(self) -> None:
        """Stop listening."""
        self._thread.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def join(
    host: str = "127.0.0.1",
    port: int = DEFAULT_PORT,
    token: str = "",
    link: LinkParams | None = None,
    timeout: float = IDLE_TIME,
) -> tuple[QuicChannel, Welcome]:
    """Get a seat, or raise JoinError. A ``link`` adds its delay and loss to the real one's."""
    token, ready = token.strip().lower(), threading.Event()
    if len(token) not in (0, 2 * _TOKEN_PART):
        raise JoinError(f"a join token has {2 * _TOKEN_PART} digits, and this has {len(token)}")
    try:
        family, address = _resolved(host, port)
    except (OSError, UnicodeError) as error:
        raise JoinError(f"the host cannot be found ({error})") from None

    def make() -> _Connection:
        quic = QuicConnection(configuration=_configuration(verify_mode=ssl.CERT_NONE))
        return _Connection(quic, lambda _: ready.set(), Impairment(link) if link else None)

    thread = _SocketThread(link.delay + link.jitter if link else 0.0)
    anywhere = "0.0.0.0" if family == socket.AF_INET else "::"
    _, connection = thread.open(
        make, family, (address[0] if is_loopback(address[0]) else anywhere, 0)
    )
    channel, end = QuicChannel(connection, thread), time.monotonic() + timeout
    connection.loop.call_soon_threadsafe(connection.connect, address)
    try:
        while not ready.wait(0.05):
            if channel.closed or time.monotonic() > end:
                raise JoinError("no server answers there")
        if token and token[_TOKEN_PART:] != connection.fingerprint:
            raise JoinError("the join token is not this server's")
        say_hello(channel, token[:_TOKEN_PART])
        return channel, await_welcome(channel)
    except BaseException:
        channel.close()
        raise
