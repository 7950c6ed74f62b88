"""Loads that the solver cannot hold: large mass ratios, tall stacks and long chains."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
from msgspec.structs import asdict, replace

from sandbox.analysis.doctor.bearing import Bodies, Floats, Rows, bodies_of, resting, whole_mass
from sandbox.analysis.doctor.bodies import name_of
from sandbox.analysis.doctor.finding import Evidence, Finding, Fix
from sandbox.analysis.doctor.fixes import MOST_ITERATIONS
from sandbox.documents.changes import Roster
from sim import Settings, Solver, Spring

Bond: TypeAlias = Literal["rests on", "is jointed to"]

LARGE_RATIO = 10.0
MOST_SAG = 0.01  # As a share of the light actor's size.
_MOST_PILE_SAG = 0.008  # As a share of the length of a stack or a chain.
_REMEDY_MARGIN = 4.0  # The sags in a stack or a chain add up.
# From this ratio on, a stack under TGS creeps unless it has these velocity iterations.
_CREEPING_RATIO, _STEADYING_ITERATIONS = 99.5, 2
_LEAST_PILE = 4


def _sag(solver: str, iterations: int, bond: Bond) -> float:
    """Return how far a light actor yields, in units of ratio * gravity * step^2. It is a fit."""
    if solver == "tgs":
        return (1.5 if bond == "rests on" else 1.0) / iterations**2
    # The joints of PGS give a little however well they converge.
    return 3.25 / (iterations * math.sqrt(iterations)) + (0.0 if bond == "rests on" else 0.016)


def _stiff_enough(solver: Solver, bond: Bond, bearable: float) -> Solver | None:
    # Under PGS a long chain with a heavy end flies apart at any number of iterations.
    for choice in (solver.type, "tgs") if bond == "rests on" else ("tgs",):
        for iterations in range(1, MOST_ITERATIONS + 1):
            if _sag(choice, iterations, bond) <= bearable:
                most = max(iterations, solver.position_iterations)
                return replace(solver, type=choice, position_iterations=most)
    return None


class Loads:
    """The dynamic actors of a scene as it begins, and what they ask of its solver."""

    def __init__(self, roster: Roster, settings: Settings, step: float) -> None:
        self._roster, self._settings, self._solver = roster, settings, settings.solver
        self._dynamic = [it for it in roster.actors if it.spec.motion == "dynamic"]
        self._fall = math.hypot(*settings.gravity) * step**2

    @cached_property
    def _bodies(self) -> Bodies:
        return bodies_of(self._dynamic, self._settings.gravity)

    def _sizes(self, bond: Bond) -> Floats:
        extents = self._bodies.boxes.high - self._bodies.boxes.low
        return extents[:, 2] if bond == "rests on" else extents.max(1)

    @cached_property
    def _ends(self) -> Rows:
        """The ids that each joint holds together. A vehicle stands on its own wheels."""
        rigid = [
            (it.first, it.second) for it in self._roster.joints if not isinstance(it.kind, Spring)
        ]
        ends = np.array(rigid, np.int64).reshape(-1, 2)
        return ends[(ends < len(self._bodies.mass)).all(1)]

    def on_mass_ratios(self) -> Iterator[Finding]:
        """Yield the worst pair that rests and the worst that is jointed, if they will sag."""
        masses = [whole_mass(it) for it in {id(it.prop): it.spec for it in self._dynamic}.values()]
        if max(masses, default=0) >= LARGE_RATIO * min(masses, default=1):
            yield from self._on_pairs("rests on", self._resting(LARGE_RATIO))
            yield from self._on_pairs("is jointed to", self._jointed())

    def _resting(self, ratio: float) -> Rows:
        """Return the lower ids, then the upper. The links of a chain hang, though they touch."""
        pairs, keys = resting(self._bodies, ratio), np.array([len(self._bodies.mass), 1])
        return pairs[:, ~np.isin(np.sort(pairs.T) @ keys, np.sort(self._ends) @ keys)]

    def _jointed(self) -> Rows:
        """Return the light ids, then the heavy. One that is merely carried bears no load."""
        bodies = self._bodies
        light, heavy = pairs = np.concatenate([self._ends, self._ends[:, ::-1]]).T
        passes_it_on = np.bincount(light, minlength=len(bodies.mass))[light] > 1
        stands_under = bodies.boxes.low[light, 2] < bodies.boxes.low[heavy, 2]
        depths = self._chain_depths
        stands_under &= (depths[heavy] == 0) | (depths[light] <= depths[heavy])  # Or it dangles.
        large = bodies.mass[heavy] >= LARGE_RATIO * bodies.mass[light]
        return np.asarray(pairs[:, large & (passes_it_on | stands_under)])

    def _on_pairs(self, bond: Bond, pairs: Rows) -> Iterator[Finding]:
        sizes, bodies, solver = self._sizes(bond), self._bodies, self._solver
        lights, heavies = pairs[:, sizes[pairs[0]] > 0.0]
        if not len(lights):
            return
        ratios = bodies.mass[heavies] / bodies.mass[lights]
        strains = ratios * bodies.gravity_scale[heavies] * self._fall / sizes[lights]
        worst, is_huge = strains.argmax(), ratios.max() >= _CREEPING_RATIO
        bearable = MOST_SAG / max(strains[worst], 1e-30)
        is_stack = bond == "rests on"
        creeps = is_stack and is_huge and self._fall > 0.0
        creeps = creeps and solver.velocity_iterations < _STEADYING_ITERATIONS
        holds = False
        if _sag(solver.type, solver.position_iterations, bond) > bearable:
            cure = _stiff_enough(solver, bond, bearable / _REMEDY_MARGIN)
        elif creeps and solver.type == "tgs":
            worst, cure = ratios.argmax(), solver
        elif is_huge and not is_stack:
            worst, cure, holds = ratios.argmax(), None, True
        else:
            return
        if cure and creeps and cure.type == "tgs":
            cure = replace(cure, velocity_iterations=_STEADYING_ITERATIONS)
        light, heavy = int(lights[worst]), int(heavies[worst])
        names = [f"{name_of(self._roster, it)} ({bodies.mass[it]:g} kg)" for it in (heavy, light)]
        verdict = (
            "holds at rest, but will stretch under a jerk"
            if holds
            else f"is too much for {self._described()}"
        )
        yield Finding(
            kind="mass_ratio",
            severity="note" if holds else "warning",
            message=f"{names[0]} {bond} {names[1]}{'' if is_stack else ', which bears its load'}: "
            f"a mass ratio of {ratios[worst]:,.0f}:1 {verdict}; bring the masses closer"
            + ("" if cure or holds else ", or raise the rate as well as the iterations"),
            evidence=(Evidence("mass ratio", float(ratios[worst])),),
            owner=light,
            parameter="mass",
            fix=self._fix(cure),
        )

    def on_iterations(self) -> Iterator[Finding]:
        """Yield the stack and the chain that sag most, where each bears all that are beyond it."""
        if len(self._dynamic) >= _LEAST_PILE:
            yield from self._on_pile("rests on", "stack", self._stack_depths())
            yield from self._on_pile("is jointed to", "chain", self._chain_depths)

    def _stack_depths(self) -> Rows:
        lower, upper = self._resting(1.0 / LARGE_RATIO)
        depths = [1] * len(self._bodies.mass)
        order = np.argsort(self._bodies.boxes.low[upper, 2])
        for under, over in zip(lower[order].tolist(), upper[order].tolist(), strict=True):
            depths[over] = max(depths[over], depths[under] + 1)
        return np.array(depths)

    @cached_property
    def _chain_depths(self) -> Rows:
        """Return how many joints each actor is from something that cannot fall."""
        neighbours, depths = defaultdict(list), np.zeros(len(self._bodies.mass), np.int64)
        for first, second in self._ends.tolist():
            neighbours[first].append(second)
            neighbours[second].append(first)
        reached = [it for it in neighbours if math.isnan(self._bodies.mass[it])]
        seen = {*reached}
        for actor in reached:
            for other in sorted({*neighbours[actor]} - seen):
                seen.add(other)
                reached.append(other)
                depths[other] = depths[actor] + 1
        return depths

    def _on_pile(self, bond: Bond, noun: str, depths: Rows) -> Iterator[Finding]:
        last, solver = int(depths.argmax()), self._solver
        count, size = int(depths[last]), float(self._sizes(bond)[last])
        if count < _LEAST_PILE or not size:
            return
        strain = (count - 1) / 2 * float(self._bodies.gravity_scale[last]) * self._fall / size
        if (share := strain * _sag(solver.type, solver.position_iterations, bond)) > _MOST_PILE_SAG:
            yield Finding(
                kind="few_iterations",
                severity="warning",
                message=f"the {noun} of {count} actors that ends in {name_of(self._roster, last)} "
                f"is too long for {self._described()}, and will give by about "
                f"{share * count * size:.2g} m or fail",
                evidence=(Evidence("actors", count), Evidence("sag", share * count * size, "m")),
                parameter="solver.position_iterations",
                fix=self._fix(
                    _stiff_enough(solver, bond, _MOST_PILE_SAG / strain / _REMEDY_MARGIN)
                ),
            )

    def _described(self) -> str:
        solver = self._solver
        return (
            f"{solver.type.upper()} with {solver.position_iterations} position and "
            f"{solver.velocity_iterations} velocity iterations"
        )

    def _fix(self, cure: Solver | None) -> Fix | None:
        if not cure:
            return None
        changed = asdict(cure).items() - asdict(self._solver).items()
        return Fix("Solve it harder", 0, {f"solver.{name}": it for name, it in sorted(changed)})
