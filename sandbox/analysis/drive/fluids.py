"""Fluids that stay at their cap, or whose packets are of a wasteful size."""

from collections.abc import Iterator

import numpy as np

from sandbox.analysis.doctor.finding import Evidence, Fix
from sandbox.analysis.drive.clip import Clip, Sign
from sandbox.documents.cast import PlacedMember
from sandbox.timeline.frame import Readings
from sim.fluid.params import MAX_PARTICLES, FluidParams

FLUID_KINDS = "cap_reached", "small_packets", "large_packets"
_FULL = 0.95  # Of the cap, which a fluid may dip below between its emitters' turns.
_MANY_PACKETS, _FEW_PARTICLES = 200, 10.0  # The second is for each packet.
_MANY_OBSTACLES = 150.0  # That each particle must look through.
_VAST_PACKET, _MANY_PARTICLES = 32, 1000


def fluid_traps(clip: Clip) -> Iterator[Sign]:
    """Question each fluid."""
    frame = clip.frames[-1]
    for member in clip.cast.members_of("fluids"):
        params, packets = clip.tuning.member_params(member), frame.table("packets")
        for row in np.flatnonzero(frame.table("fluids")["id"] == member.id).tolist():
            tallies = [it.table("fluids") for it in clip.frames]
            own = np.concatenate([it[it["id"] == member.id] for it in tallies])
            yield from _on_cap(clip, member, params, own)
            if len(own := packets[packets["fluids"].astype(int) >> row & 1 == 1]):
                yield from _on_packets(clip, member, params, own)


def _on_cap(
    clip: Clip, member: PlacedMember, params: FluidParams, tallies: Readings
) -> Iterator[Sign]:
    refused, made = np.diff(tallies["refused"]), np.diff(tallies["emitted"])
    most = params.max_particles - params.reserve * params.priority
    unfilled = 0.0 if params.emitters and tallies["time"][0] else tallies["refused"][0]
    if (tallies["particles"] < _FULL * most).any() or not (refused.sum() > 0.0 or unfilled):
        return
    cap, fix = params.max_particles, None
    if unfilled:
        lost, enough = f"its blocks lack {unfilled:,.0f}", min(cap + int(unfilled), MAX_PARTICLES)
        fix = Fix("Raise the cap, for its next start", member.id, {"max_particles": enough})
    else:
        lost = f"its emitters go without {refused.mean() * clip.rate:,.0f} a second"
        if (burst := int((refused + made).max()) + 1) < cap:
            fix = Fix("Let the oldest make room", member.id, {"reserve": burst, "priority": True})
    yield clip.sign(
        slice(0, len(clip.frames)),
        refused.sum() + unfilled,
        "cap_reached",
        severity="warning",
        message=f"{member.name!r} stays at its cap of {cap:,} particles, and {lost}.",
        evidence=(Evidence("cap", cap), Evidence("refused", float(tallies["refused"][-1]))),
        owner=member.id,
        parameter="reserve" if params.priority else "max_particles",
        fix=fix,
    )


def _on_packets(
    clip: Clip, member: PlacedMember, params: FluidParams, packets: Readings
) -> Iterator[Sign]:
    counts, usual = packets["particles"], FluidParams().packet_size
    obstacles = float(np.average(packets["obstacles"], weights=counts))
    # Smaller packets would gather much the same, once the motion limit is most of their reach.
    is_roomy = params.packet_edge > 4.0 * params.motion_limit * params.spacing
    is_slow = is_roomy and obstacles > _MANY_OBSTACLES
    is_small = len(packets) > _MANY_PACKETS and counts.mean() < _FEW_PARTICLES
    if is_small:
        size = min(max(2 * params.packet_size, usual), 1024)
        trouble = (
            f"each of {len(packets):,} searches the scene for only {counts.mean():.2g} particles"
        )
    elif is_slow or (params.packet_size > _VAST_PACKET and counts.max() > _MANY_PARTICLES):
        size = max(min(params.packet_size, usual) // 2, 1) if is_slow else usual
        trouble = (
            f"one holds {counts.max():,.0f} particles, and a particle must look through "
            f"{obstacles:,.0f} shapes and triangles"
        ) + ", which is cheap only while they are so few" * (not is_slow)
    else:
        return
    yield clip.sign(
        slice(0, len(clip.frames)),
        len(packets) if is_small else obstacles,
        "small_packets" if is_small else "large_packets",
        severity="warning" if is_small or is_slow else "note",
        message=f"The packets of {member.name!r} are too {'small' if is_small else 'large'} at "
        f"{params.packet_edge:.3g} m: {trouble}.",
        evidence=(
            Evidence("packets", len(packets)),
            Evidence("particles in each", float(counts.mean())),
            Evidence("obstacles for each particle", obstacles),
        ),
        owner=member.id,
        parameter="packet_size",
        fix=Fix(f"Make them {size} kernel radii", member.id, {"packet_size": size}),
    )
