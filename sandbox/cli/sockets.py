"""What ``serve`` and ``join`` share."""

from types import ModuleType

from sandbox.errors import InputError


def quic() -> ModuleType:
    """Return ``sim.network.quic``, or say how to get what it needs."""
    try:
        from sim.network import quic
    except ImportError:
        raise InputError('this command needs an extra: pip install "jounce[network]"') from None
    return quic
