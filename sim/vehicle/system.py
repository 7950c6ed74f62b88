"""The system that adds vehicles to a scene's step, and keeps their rows."""

import math

import numpy as np

from sim.geometry.shapes import Box, Shape
from sim.jit import Component, Span, clear, part_of
from sim.maths.vector import Vec3, dot
from sim.parameters.paths import ParameterError
from sim.scene import actors
from sim.scene.core import Core, System, UnknownActorError
from sim.scene.specs import ActorSpec
from sim.vehicle.actor_link import observe_actors, observe_new, read_actors, write_actors
from sim.vehicle.commands import Commands
from sim.vehicle.params import Chassis, VehicleParams
from sim.vehicle.sequence import link_sequence, run_sequences
from sim.vehicle.start import Start
from sim.vehicle.state import Fleet, VehicleState, Wheel


def _chassis_spec(chassis: Chassis) -> ActorSpec:
    shapes = [
        Shape(Box(box.half_extents), box.position, material=chassis.material)
        for box in chassis.boxes
    ]
    # The vehicle applies gravity itself, in its substeps.
    return ActorSpec(
        tuple(shapes),
        mass=chassis.mass,
        inertia=chassis.inertia,
        gravity_scale=0.0,
        options=chassis.options,
    )


class VehicleSystem(System):
    """A vehicle has the id of its chassis actor."""

    root: Fleet

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.root = fleet = Fleet()
        link_sequence(fleet)
        self.stages_before = [
            Component(it, fleet) for it in (read_actors, run_sequences, write_actors)
        ]
        self.stages_after = [Component(observe_actors, fleet)]
        self.restored()

    def restored(self) -> None:
        fleet = self.root
        self._index_vehicles()
        self._models = [fleet.models[row] for row in range(len(fleet.models))]
        self._model_rows = {params: row for row, params in enumerate(self._models)}

    def _index_vehicles(self) -> None:
        self._indices = {
            actor: i for i, actor in enumerate(self.root.vehicles.array["id"].tolist())
        }

    def index_of(self, vehicle: int) -> int:
        """Return a vehicle's row."""
        if vehicle not in self._indices:
            raise UnknownActorError(
                f"vehicle {vehicle} is not in the scene; it may have been removed"
            )
        return self._indices[vehicle]

    def state_of(self, vehicle: int) -> VehicleState:
        """Return a vehicle's record."""
        return self.root.vehicles[self.index_of(vehicle)]

    def params_of(self, vehicle: int) -> VehicleParams:
        """Return a vehicle's parameters."""
        return self._models[self.state_of(vehicle).model]

    def wheels_of(self, vehicle: int) -> Span[Wheel]:
        """Return a vehicle's wheels."""
        count = len(self.params_of(vehicle).wheels)
        return part_of(self.root.wheels, self.state_of(vehicle).first_wheel, count)

    def add(self, params: VehicleParams, start: Start) -> int:
        """Create a vehicle with its chassis actor, and return their id."""
        model, fleet = self._model_row(params), self.root
        vehicle = actors.add_actor(self.core, _chassis_spec(params.chassis))
        self._indices[vehicle] = fleet.vehicles.add()
        state = self.state_of(vehicle)
        state.model, state.first_wheel = model, fleet.wheels.add(len(params.wheels))
        self.restart(vehicle, start)
        return vehicle

    def restart(self, vehicle: int, start: Start) -> None:
        """Forget all that has happened to a vehicle, apart from its tuning."""
        state, params, wheels = (
            self.state_of(vehicle),
            self.params_of(vehicle),
            self.wheels_of(vehicle),
        )
        pose = actors.transform(start.position, start.rotation)
        actors.place_actor(self.core, vehicle, pose)
        body = self.core.world.bodies[self.core.row_of(vehicle)]
        body.velocity, body.spin = Vec3(*start.velocity), Vec3(*start.spin)

        model, first_wheel = state.model, state.first_wheel
        clear(self.root.vehicles, self.index_of(vehicle))
        state.id, state.body, state.model, state.first_wheel = (
            vehicle,
            self.core.row_of(vehicle),
            model,
            first_wheel,
        )
        state.commands, state.autobox_timer = Commands(), math.inf
        state.gear = state.target_gear = start.gear
        if params.drive == "engine":
            state.engine_speed = max(start.engine_speed, params.engine.idle_speed)
        speed = dot(body.velocity, pose.rotation @ Vec3(*params.chassis.forward))
        for i, wheel in enumerate(params.wheels):
            clear(wheels, i)
            wheels[i].spin = start.wheel_spins[i] if start.wheel_spins else speed / wheel.radius
        observe_new(self.core.world, self.root, self.index_of(vehicle))

    def retune(self, vehicle: int, params: VehicleParams) -> None:
        """Give a vehicle other parameters. It keeps its motion, and wakes."""
        state, old = self.state_of(vehicle), self.params_of(vehicle)
        if len(params.wheels) != len(old.wheels):
            raise ParameterError("wheels", "the number of wheels cannot change; add a new vehicle")
        state.model = -1  # Its old model's row is free, unless another vehicle shares it.
        state.model = self._model_row(params)
        if params.chassis != old.chassis:
            actors.rebuild_actor(self.core, vehicle, _chassis_spec(params.chassis))
        actors.wake_actor(self.core, vehicle)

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
        fleet.wheels.delete(self.state_of(actor).first_wheel, count)
        fleet.vehicles.delete(index)
        fleet.vehicles.array["first_wheel"][index:] -= count
        self._index_vehicles()

    def _model_row(self, params: VehicleParams) -> int:
        """Return the row that holds some parameters, storing them if there is none."""
        if params not in self._model_rows:
            fleet = self.root
            unused = set(range(len(fleet.models))).difference(
                fleet.vehicles.array["model"].tolist()
            )
            if unused:
                row = min(unused)
                del self._model_rows[self._models[row]]
            else:
                row = fleet.models.add()
            fleet.models[row], self._models[row : row + 1], self._model_rows[params] = (
                params,
                [params],
                row,
            )
        return self._model_rows[params]
