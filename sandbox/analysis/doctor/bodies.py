"""Actors whose inertia is unlike their shapes, and those that are too fast for their size."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from sandbox.analysis.doctor.finding import Evidence, Finding, Fix
from sandbox.analysis.doctor.masses import rescaled_inertia, unlike
from sandbox.analysis.figures.ride import tidy
from sandbox.documents.cast import PlacedActor
from sandbox.documents.changes import Roster
from sim import ActorSpec, geometry_bounds
from sim.parameters.declare import ORIGIN, UNROTATED
from sim.scene.specs import mass_of

_MOST_THICKNESSES = 2.0  # That a body may travel in one step.


def name_of(roster: Roster, actor: int) -> str:
    """Name an actor as a joint would, or else by its id."""
    placed = roster.actor(actor)
    name = placed.prop.name if placed else ""
    namesakes = [it.id for it in roster.actors if it.prop.name == name]
    if name and len(namesakes) > 1:
        name += f".{namesakes.index(actor)}"
    return repr(name) if name else f"actor {actor}"


def on_bodies(roster: Roster, step: float) -> Iterator[Finding]:
    """Judge one copy of each dynamic actor."""
    firsts = {id(it.prop): it for it in reversed(roster.actors) if it.spec.motion == "dynamic"}
    for actor in reversed(firsts.values()):
        if any(not it.trigger for it in actor.spec.shapes):
            yield from _on_inertia(roster, actor)
            yield from _on_speed(roster, actor, step)


def _on_inertia(roster: Roster, actor: PlacedActor) -> Iterator[Finding]:
    spec, loaded = actor.spec, roster.loaded(actor.id)
    if not spec.inertia:
        return
    if isinstance(loaded, ActorSpec) and (rescaled := rescaled_inertia(spec, loaded)):
        yield Finding(
            kind="stale_inertia",
            severity="note",
            message=f"the mass of {name_of(roster, actor.id)} has changed, but not its inertia",
            evidence=(Evidence("inertia is out by a factor of", rescaled[0] / spec.inertia[0]),),
            owner=actor.id,
            parameter="inertia",
            fix=Fix("Rescale the inertia", actor.id, {"inertia": rescaled}),
        )
    own = mass_of(replace(spec, inertia=None, inertia_rotation=UNROTATED))
    # The two may have other axes, so their moments are matched by size.
    estimate = np.sort(own.inertia)[np.argsort(np.argsort(spec.inertia))]
    if found := unlike(spec.inertia, estimate, "its shapes"):
        values = {"inertia": [*map(tidy, own.inertia)], "inertia_rotation": [*own.frame.rotation]}
        yield Finding(
            kind="inertia",
            severity="warning",
            message=f"for {name_of(roster, actor.id)}, the {found[0]}",
            evidence=tuple(found[1]),
            owner=actor.id,
            parameter="inertia",
            fix=Fix("Use its shapes'", actor.id, values),
        )


def _on_speed(roster: Roster, actor: PlacedActor, step: float) -> Iterator[Finding]:
    spec = actor.spec
    if spec.options.ccd.enabled or not (any(spec.velocity) or any(spec.spin)):
        return
    solid = [it.geometry for it in spec.shapes if not it.trigger]
    sizes = np.array([np.ptp(geometry_bounds(it, ORIGIN, UNROTATED), axis=0) for it in solid])
    speed, spin = (float(np.linalg.norm(it)) for it in (spec.velocity, spec.spin))
    thickness = float(sizes.min())
    travel = step * (speed + spin * (float(sizes.max()) - thickness) / 2.0)
    if travel > _MOST_THICKNESSES * thickness:
        yield Finding(
            kind="no_ccd",
            severity="warning",
            message=f"{name_of(roster, actor.id)} is {thickness:.2g} m thick and moves "
            f"{travel:.2g} m in a step, so without CCD it may pass through thin things",
            evidence=(Evidence("travel", travel, "m"), Evidence("thickness", thickness, "m")),
            owner=actor.id,
            parameter="options.ccd.enabled",
            fix=Fix("Turn on CCD", actor.id, {"options.ccd.enabled": True}),
        )
