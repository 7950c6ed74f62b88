"""What the sandbox's recorder and profiler need of a scene. None of it is public."""

import contextlib
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from sim.geometry import custom
from sim.jit import call_with_room
from sim.maths.rotation import Transform
from sim.parameters.channels import read_floats
from sim.scene import reports
from sim.scene.census import Census, take_census
from sim.scene.core import Snapshot
from sim.scene.gate import EditObserver
from sim.scene.joint_specs import JointSpec
from sim.scene.queries import Query, run_queries
from sim.scene.results import Results
from sim.scene.scene import Scene
from sim.scene.specs import ActorSpec


def observe_edits(scene: Scene, observer: EditObserver) -> None:
    """Have ``observer(steps, edit)`` called after each edit. It must not raise."""
    scene._gate.observers.append(observer)


def stop_observing(scene: Scene, observer: EditObserver) -> None:
    """Undo that."""
    scene._gate.observers.remove(observer)


@contextlib.contextmanager
def observers_put_back(scene: Scene) -> Iterator[None]:
    """Have the observers that a block adds last no longer than it does."""
    before = list(scene._gate.observers)
    try:
        yield
    finally:
        scene._gate.observers[:] = before


def joint_frames(scene: Scene, joint: int) -> tuple[Transform, Transform]:
    """Return where a joint's two frames are in the world."""
    with scene._gate as core:
        state = core.world.joints[core.joint_rows[joint]]
        first, second = (core.world.bodies[it].pose for it in state.bodies.array.tolist())
        return first * state.frame_a, second * state.frame_b


def is_registered(kernel: str) -> bool:
    """Tell whether a geometry's or a filter's kernel is known, without compiling it."""
    return kernel in custom._registered


def float_tables(scene: Scene) -> tuple[npt.NDArray[Any], npt.NDArray[Any], npt.NDArray[Any]]:
    """Return the actors, contacts and joints as floats. They are too large to convert twice."""
    with scene._gate as core:
        world, found = core.world, core.reports
        call_with_room(reports.report_actors, world, found)
        call_with_room(reports.report_contacts, world, found)
        call_with_room(reports.report_joints, world, found, 1, len(world.joints))
        return (
            read_floats(found.actors, reports.ActorReport),
            read_floats(found.contacts, reports.ContactReport),
            read_floats(found.joints, reports.JointReport),
        )


def hit_rows(scene: Scene, queries: Sequence[Query]) -> npt.NDArray[Any]:
    """Return the hits of some checked queries as ``HIT_CHANNELS``."""
    with scene._gate as core:
        return run_queries(core, queries)


def spec_of(scene: Scene, number: int) -> ActorSpec | JointSpec | None:
    """Return the description of the actor or the joint that has an id, if one does."""
    with scene._gate as core:
        return core.specs.get(number)


def last_id(scene: Scene) -> int:
    """Return the greatest id that has been given."""
    with scene._gate as core:
        return core.world.last_id


def last_step(scene: Scene) -> float:
    """Return the length of the last step, or 0 if the scene has been changed or restored since."""
    with scene._gate as core:
        return core._divided


def tree_nodes(scene: Scene, level: int) -> tuple[npt.NDArray[np.float64], ...]:
    """Return the low and high corners of the nodes at a level of the fixed and the moving tree.

    A leaf stands for itself at every level below its own.
    """
    found = []
    with scene._gate as core:
        for tree in (core.world.fixed_tree, core.world.moving_tree):
            nodes, rows = tree.nodes.array, np.array([tree.root] if tree.root else [], np.intp)
            for _ in range(level):
                branch = nodes["item"][rows] == 0
                below = (nodes[side][rows[branch]] for side in ("left", "right"))
                rows = np.concatenate([rows[~branch], *below])
            found.append(np.array(nodes["bounds"][rows], float).reshape(-1, 2, 3))
    return tuple(found)


def event_rows(results: Results) -> npt.NDArray[Any]:
    """Return the events as ``EVENT_CHANNELS``."""
    return results._rows


def size_of(snapshot: Snapshot) -> int:
    """Return about how many bytes a snapshot shares with no other."""
    return sum(map(len, snapshot._contents)) + 2 * sys.getsizeof(snapshot._specs)


def start_clock(scene: Scene) -> None:
    """Time each stage of the steps from now on. No result changes."""
    with scene._gate as core:
        core.pipeline.start_clock()


def stop_clock(scene: Scene) -> dict[str, float]:
    """Return the seconds spent in each stage since ``start_clock``, in the order of a step."""
    with scene._gate as core:
        return core.pipeline.stop_clock()


def counts(scene: Scene) -> dict[str, int]:
    """Return how many bodies, pairs, contact points, whole joints and islands there are."""
    census = Census()
    with scene._gate as core:
        census.links.make_room(len(core.world.bodies))
        take_census(core.world, census)
    names = "bodies", "awake", "pairs", "contacts", "joints", "islands"
    return {name: getattr(census, name) for name in names}
