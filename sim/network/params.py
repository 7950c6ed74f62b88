"""The parameters of a networked scene, and of a simulated link."""

from typing import Annotated, Literal

from sim.parameters.declare import Params, about, quantity
from sim.scene.members import MemberParams


class LinkParams(Params, frozen=True, kw_only=True):
    """What a link does to packets, in each direction."""

    delay: Annotated[float, quantity("s", "The mean time on the way.", 0, 1, (0, 0.3))] = 0.0
    jitter: Annotated[float, quantity("s", "The most that it varies by.", 0, 0.5, (0, 0.1))] = 0.0
    loss: Annotated[float, quantity("", "The share of packets that is lost.", 0, 1, (0, 0.5))] = 0.0
    seed: Annotated[int, quantity("", "For which those are.", 0, 2**32, (0, 100))] = 0


class SyncParams(MemberParams, frozen=True, kw_only=True):
    """What the server sends, and how its clients correct themselves."""

    scheme: Annotated[
        Literal["prediction", "authority"],
        about("", "Whether the server decides all, or a client decides what its car touches."),
    ] = "prediction"
    budget: Annotated[
        float, quantity("kbit/s", "For each client, with all headers.", 32, 1e5, (32, 1024))
    ] = 256.0
    send_rate: Annotated[float, quantity("Hz", "How often the server sends.", 5, 120)] = 30.0
    least_rate: Annotated[
        float,
        quantity("Hz", "A moving body goes first once it falls below this.", 0.1, 60, (1, 10)),
    ] = 3.0
    small: Annotated[
        float, quantity("m", "Bodies under this size are debris, and stay local.", slider=(0, 2))
    ] = 0.4
    snap_distance: Annotated[
        float, quantity("m", "A greater error is corrected at once.", 1e-3, slider=(0.05, 2))
    ] = 0.5
    snap_angle: Annotated[float, quantity("rad", "Likewise.", 1e-3, 2, (0.1, 2))] = 1.0
    smoothing: Annotated[
        float, quantity("s", "The time constant with which a smaller one fades.", 0, 10, (0, 1))
    ] = 0.1
    overrule_distance: Annotated[
        float,
        quantity("m", "The server refuses a claim that is further from its own.", slider=(0.1, 5)),
    ] = 1.0
    claim_reach: Annotated[
        float, quantity("m", "Or one this far from the client's car.", slider=(5, 100))
    ] = 30.0


class NetworkParams(SyncParams, frozen=True, kw_only=True):
    """Those, with the link over which the sandbox rehearses them."""

    link: LinkParams = LinkParams(delay=0.1, jitter=0.01, loss=0.05)
