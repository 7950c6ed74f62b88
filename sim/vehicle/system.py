"""The system that adds vehicles to a scene's step, and keeps their rows."""

import math
from collections.abc import Iterable

import numpy as np

from sim.jit import Component, Span, clear, part_of
from sim.maths.vector import ZERO, Vec3, dot
from sim.parameters.paths import ParameterError
from sim.scene import actors
from sim.scene.core import Core, System, UnknownIdError
from sim.vehicle.chassis_actor import chassis_spec
from sim.vehicle.commands import Commands
from sim.vehicle.parameters.layout import enabled_wheels
from sim.vehicle.parameters.vehicle import VehicleParams
from sim.vehicle.plans import Plan, plan_of
from sim.vehicle.sequence import run_sequences
from sim.vehicle.stages.reading import observe_actors, observe_new, read_actors
from sim.vehicle.stages.taping import copy_watched, play_tape
from sim.vehicle.stages.writing import write_actors
from sim.vehicle.start import Start
from sim.vehicle.state import Fleet, VehicleState, Wheel

_LASTING = ("id", "body", "model", "first_wheel", "first_word", "leader", "leader_row")
_GIVEN_ROAD = tuple(
    f"road_{it}" for it in ("found", "normal", "level", "point", "friction", "velocity")
)


class VehicleSystem(System):
    """A vehicle has the id of its chassis actor."""

    root: Fleet

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.root = fleet = Fleet()
        self.stages_before = [
            Component(it, fleet) for it in (play_tape, read_actors, run_sequences, write_actors)
        ]
        self.stages_after = [Component(it, fleet) for it in (observe_actors, copy_watched)]
        self._plans: list[Plan] = []
        self._model_rows: dict[VehicleParams, int] = {}
        self._indices: dict[int, int] = {}

    def saved(self) -> tuple[VehicleParams, ...]:
        return tuple(plan.params for plan in self._plans)

    def resolved(self, saved: Iterable[VehicleParams]) -> list[Plan]:
        return [self._plan_for(params) for params in saved]

    def restored(self, saved: list[Plan]) -> None:
        old, models = self._plans, self.root.models
        self._plans = saved
        models.make_room(len(self._plans))
        models.count = len(self._plans)
        for row, plan in enumerate(self._plans):
            if row >= len(old) or old[row] is not plan:
                models[row] = plan.model
        self._model_rows = {plan.params: row for row, plan in enumerate(self._plans)}
        self._index_vehicles()

    def _index_vehicles(self) -> None:
        self._indices = {
            actor: i for i, actor in enumerate(self.root.vehicles.array["id"].tolist())
        }

    def index_of(self, vehicle: int) -> int:
        """Return a vehicle's row."""
        if vehicle not in self._indices:
            raise UnknownIdError(f"vehicle {vehicle} is not in the scene; it may have been removed")
        return self._indices[vehicle]

    def state_of(self, vehicle: int) -> VehicleState:
        """Return a vehicle's record."""
        return self.root.vehicles[self.index_of(vehicle)]

    def plan_of(self, vehicle: int) -> Plan:
        """Return a vehicle's parameters with all that is derived from them."""
        return self._plans[self.state_of(vehicle).model]

    def params_of(self, vehicle: int) -> VehicleParams:
        """Return a vehicle's parameters."""
        return self.plan_of(vehicle).params

    def wheels_of(self, vehicle: int) -> Span[Wheel]:
        """Return a vehicle's wheels."""
        count = len(self.params_of(vehicle).wheels)
        return part_of(self.root.wheels, self.state_of(vehicle).first_wheel, count)

    def memory_of(self, vehicle: int, component: str) -> Span[int]:
        """Return the words that hold the record of one of a vehicle's components."""
        _, first, words = self.plan_of(vehicle).memories[component]
        return part_of(self.root.memories, self.state_of(vehicle).first_word + first, words)

    def add(self, params: VehicleParams, start: Start) -> int:
        """Create a vehicle with its chassis actor, and return their id."""
        plan, fleet = self._plan_for(params), self.root
        vehicle = actors.add_actor(self.core, chassis_spec(params, self.core.settings))
        model, self._indices[vehicle] = self._model_row(plan), fleet.vehicles.add()
        state = self.state_of(vehicle)
        state.id, state.body, state.model = vehicle, self.core.row_of(vehicle), model
        state.first_wheel = fleet.wheels.add(len(params.wheels))
        state.first_word = fleet.memories.add(plan.words)
        self.restart(vehicle, start)
        return vehicle

    def restart(self, vehicle: int, start: Start) -> None:
        """Forget all that has happened to a vehicle, but not its tuning, leader or given road."""
        state, plan, wheels = self.state_of(vehicle), self.plan_of(vehicle), self.wheels_of(vehicle)
        params, pose = plan.params, actors.transform(start.position, start.rotation)
        actors.place_actor(self.core, vehicle, pose)
        body = self.core.world.bodies[state.body]
        body.velocity, body.spin = Vec3(*start.velocity), Vec3(*start.spin)

        lasting = {name: getattr(state, name) for name in _LASTING}
        clear(self.root.vehicles, self.index_of(vehicle))
        for name, value in lasting.items():
            setattr(state, name, value)
        part_of(self.root.memories, state.first_word, plan.words).array[:] = 0
        reversing = Commands(automatic=False, gear_request=start.gear)  # An autobox would leave it.
        state.commands, state.autobox_timer = reversing if start.gear < 0 else Commands(), math.inf
        state.gear = state.target_gear = start.gear
        if params.drive == "engine":
            state.engine_speed = max(start.engine_speed, params.engine.idle_speed)
        given = _GIVEN_ROAD if params.suspension_model.query == "given" else ()
        for i in range(len(wheels)):
            road = {name: getattr(wheels[i], name) for name in given}
            clear(wheels, i)
            for name, value in road.items():
                setattr(wheels[i], name, value)
        self._enable_wheels(vehicle)
        for i in enabled_wheels(params) if start.wheel_spins else ():
            wheels[i].spin = start.wheel_spins[i]
        start.put_under_way(state, wheels)
        observe_new(self.core.world, self.root, self.index_of(vehicle))

    def retune(self, vehicle: int, params: VehicleParams) -> None:
        """Give a vehicle other parameters. It keeps its motion, and wakes."""
        state, old = self.state_of(vehicle), self.plan_of(vehicle)
        if len(params.wheels) != len(old.params.wheels):
            raise ParameterError("wheels", "their number cannot change; disable some in axles")
        plan, spec = self._plan_for(params), chassis_spec(params, self.core.settings)
        kept = {name: bytes(self.memory_of(vehicle, name).bytes) for name in old.memories}
        state.model = self._model_row(plan, self.index_of(vehicle))
        if plan.memories != old.memories:
            self._resize_memory(self.index_of(vehicle), old.words, plan.words)
            for name in kept.keys() & plan.memories.keys():
                self.memory_of(vehicle, name).bytes[:] = kept[name]
        if spec != self.core.spec_of(vehicle):
            actors.rebuild_actor(self.core, vehicle, spec)
        self._enable_wheels(vehicle)
        actors.wake_actor(self.core, vehicle)

    def _enable_wheels(self, vehicle: int) -> None:
        """Follow the axles. A wheel that is enabled begins by rolling with the road."""
        params, wheels = self.params_of(vehicle), self.wheels_of(vehicle)
        body, enabled = self.core.world.bodies[self.core.row_of(vehicle)], enabled_wheels(params)
        speed = dot(body.velocity, body.pose.rotation @ Vec3(*params.chassis.forward))
        for i, wheel in enumerate(params.wheels):
            if wheels[i].enabled != (i in enabled):
                wheels[i].enabled, wheels[i].jounce_known = i in enabled, False
                wheels[i].spin = speed / wheel.radius if i in enabled else 0.0
                wheels[i].tire_force = ZERO
            wheels[i].leader, wheels[i].speed_ratio, wheels[i].hub_known = i, 1.0, False

    def _resize_memory(self, index: int, old: int, new: int) -> None:
        """Replace a vehicle's words by zeros."""
        memories, firsts = self.root.memories, self.root.vehicles.array["first_word"]
        words, first = memories.array, firsts[index]
        memories.assign(
            np.r_[words[:first], np.zeros(new, np.int64), words[first + old :]].tobytes()
        )
        firsts[index + 1 :] += new - old

    def owns(self, actor: int) -> bool:
        return actor in self._indices

    def disturb(self, actor: int) -> None:
        vehicles = self.root.vehicles.array
        standing = np.flatnonzero(self.root.wheels.array["road_actor"] == actor)
        for vehicle in np.unique(
            vehicles["id"][np.searchsorted(vehicles["first_wheel"], standing, "right") - 1]
        ).tolist():
            actors.wake_actor(self.core, vehicle)

    def forget_actor(self, actor: int) -> None:
        if actor not in self._indices:
            return
        fleet, index, count = self.root, self.index_of(actor), len(self.wheels_of(actor))
        self._resize_memory(index, self.plan_of(actor).words, 0)
        fleet.wheels.delete(self.state_of(actor).first_wheel, count)
        fleet.vehicles.delete(index)
        vehicles = fleet.vehicles.array
        vehicles["first_wheel"][index:] -= count
        vehicles["leader"][vehicles["leader"] == actor] = 0
        vehicles["leader_row"][vehicles["leader_row"] > index] -= 1
        self._index_vehicles()

    def _plan_for(self, params: VehicleParams) -> Plan:
        row = self._model_rows.get(params)
        return plan_of(params) if row is None else self._plans[row]

    def _model_row(self, plan: Plan, leaving: int | None = None) -> int:
        """Return the row that holds a plan's model, storing it if there is none.

        The row of a vehicle that is ``leaving`` it is free, unless another shares it.
        """
        if plan.params not in self._model_rows:
            fleet = self.root
            used = np.delete(fleet.vehicles.array["model"], [] if leaving is None else leaving)
            unused = set(range(len(self._plans))).difference(used.tolist())
            if unused:
                row = min(unused)
                del self._model_rows[self._plans[row].params]
            else:
                row = fleet.models.add()
                fleet.digests.add()
            fleet.models[row], fleet.digests[row] = plan.model, plan.digest
            self._plans[row : row + 1], self._model_rows[plan.params] = [plan], row
        return self._model_rows[plan.params]
