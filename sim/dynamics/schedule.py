"""What sets the two solvers apart: how a step is divided, and how firmly contacts push."""

import math
from typing import NamedTuple

from sim.jit import inline, sqrt
from sim.state.settings import Solver

# TGS contacts are stiff springs. Their frequency is a share of the substep rate, at which they
# are still stable, and those against the fixed world can take more.
SPRING_FREQUENCY = 0.16
FIXED_SPRING_FREQUENCY = 0.32
SPRING_DAMPING_RATIO = 4.0
JOINT_FREQUENCY = 0.32
JOINT_DAMPING_RATIO = 1.0
# PGS removes a share of an error in each step, and gives a little. With less give, or a greater
# share in contacts, warm starting feeds the sway of a stack until it rattles.
BAUMGARTE = 0.05
PGS_GIVE = 0.04  # Shared among the iterations: the better they converge, the less is needed.
JOINT_BAUMGARTE, JOINT_PGS_FIRMNESS = 0.2, 0.997
# A sweep passes on only a little of a heavy load through a light body, and the next much the same
# again. So beyond a few sweeps, PGS carries on a share of each one's change (Nesterov's momentum).
PLAIN_SWEEPS, MAX_MOMENTUM = 4, 0.95


class Softness(NamedTuple):
    """A contact takes a share ``firmness`` of the impulse that gives it the speed ``-rate * s``."""

    rate: float  # 1/s
    firmness: float  # 1 for a rigid contact.


class Schedule(NamedTuple):
    """A step is ``substeps`` times: push, move the bodies, relax."""

    substeps: int
    substep: float  # s
    pushes: int
    relaxations: int
    softness: Softness
    fixed_softness: Softness
    joint_softness: Softness
    momentum: float  # The share of a sweep's change to the contacts that is added again.


@inline
def _spring(frequency: float, damping_ratio: float, substep: float) -> Softness:
    """Return the implicit step of a damped spring whose mass is that of the row.

    With stiffness k = m w^2 and damping c = 2 m z w, the impulse over a substep h obeys
    impulse = -h (k (s + h v) + c v), where v is the speed after it. Writing a = h w (2 z + h w),
    that is a share a / (1 + a) of the rigid impulse towards the speed -s w / (2 z + h w).
    """
    turn = math.tau * frequency
    stiffness = turn * (2.0 * damping_ratio + turn)
    return Softness(turn / (2.0 * damping_ratio + turn) / substep, stiffness / (1.0 + stiffness))


@inline
def schedule_of(solver: Solver, dt: float) -> Schedule:
    """TGS spends each position iteration on a substep. PGS spends them all on one."""
    iterations, relaxations = solver.position_iterations, solver.velocity_iterations
    if solver.type == "pgs":
        momentum = min(max(1.0 - PLAIN_SWEEPS / iterations, 0.0), MAX_MOMENTUM)
        # Momentum repeats the give too. To undo all of that would let tall columns sway.
        give = PGS_GIVE / iterations * sqrt(1.0 - momentum)
        contacts = Softness(BAUMGARTE / dt, 1.0 - give)
        joints = Softness(JOINT_BAUMGARTE / dt, JOINT_PGS_FIRMNESS)
        return Schedule(1, dt, iterations, relaxations, contacts, contacts, joints, momentum)
    substep = dt / iterations
    moving = _spring(SPRING_FREQUENCY, SPRING_DAMPING_RATIO, substep)
    fixed = _spring(FIXED_SPRING_FREQUENCY, SPRING_DAMPING_RATIO, substep)
    joints = _spring(JOINT_FREQUENCY, JOINT_DAMPING_RATIO, substep)
    return Schedule(iterations, substep, 1, relaxations, moving, fixed, joints, 0.0)
