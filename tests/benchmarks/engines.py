"""The engines behind one interface. Actors keep their place in the Setup, and cars follow them."""

import math

import numpy as np

import sim
from sandbox.documents.script import play
from sim.parameters.validation import changed
from sim.vehicle import Drive, add_vehicle
from tests.benchmarks.rulers import to_local
from tests.benchmarks.setups import DT


class Jounce:
    package = "jounce"
    hello = "import sim; s = sim.Scene(); s.add_dynamic(sim.Box((.5, .5, .5))); s.step(1 / 60)"

    def __init__(self, setup):
        self.scene = scene = sim.Scene(sim.Settings(gravity=(0.0, -setup.gravity, 0.0)))
        actors = [
            scene.add(changed(spec, "options.ccd.enabled", setup.ccd)) for spec in setup.actors
        ]
        for actor in () if setup.collides else actors:
            actor.change("shapes.*.mask", 0)
        for parent, child, pivot in setup.joints:
            scene.add_joint(sim.Spherical(), actors[parent], actors[child], pivot)
        if setup.mesh:
            scene.add_static(sim.cook_triangle_mesh(*setup.mesh))
        for car in setup.cars:
            ((_, commands),) = play(car.entrant.script, 1 / DT)
            self.scene.apply(Drive(add_vehicle(self.scene, car.params, car.start).id, commands))

    def step(self):
        self.scene.step(DT)

    def state(self, rows):
        actors = self.scene.read_actors()[list(rows)]
        return np.hstack([actors[name] for name in ("position", "rotation", "velocity", "spin")])

    def cast(self, origins, directions, reach):
        hits = self.scene.raycast_many(origins, directions, reach)
        return np.where(hits["actor"] > 0, hits["distance"], np.nan)


class Rapier:
    package = "rapier3d"
    hello = (
        "import rapier3d as r; w = r.PhysicsWorld(gravity=(0, -9.81, 0));"
        "w.add_body(r.RigidBody.dynamic(), [r.Collider.cuboid(.5, .5, .5)]); w.step()"
    )
    # Its car has no drivetrain. Springs and dampers are per kilogram of chassis.
    WHEEL_MOUNTS = ((0.8, -0.2, 1.4), (-0.8, -0.2, 1.4), (0.8, -0.2, -1.4), (-0.8, -0.2, -1.4))
    WHEEL_REST, WHEEL_RADIUS, STEER, WHEEL_FORCE = 0.3, 0.35, 0.05, 2000.0

    def __init__(self, setup):
        import rapier3d

        self.api, self.setup = rapier3d, setup
        self.world = rapier3d.PhysicsWorld(gravity=(0, -setup.gravity, 0))
        self.world.set_num_threads(1)
        self.world.integration_parameters.dt = DT
        self.handles = [
            self._add(spec) for spec in [*setup.actors, *map(self._chassis, setup.cars)]
        ]
        for parent, child, pivot in setup.joints:
            joint = rapier3d.SphericalJointBuilder().local_anchor1(
                to_local(setup.actors[parent], pivot)
            )
            joint = joint.local_anchor2(to_local(setup.actors[child], pivot))
            self.world.impulse_joints.insert(
                self.handles[parent], self.handles[child], joint.build()
            )
        if setup.mesh:
            self.world.add_collider(rapier3d.Collider.trimesh(*setup.mesh))
        if setup.cars:
            self.world.update_query_pipeline()
        self.cars = [self._add_wheels(handle) for handle in self.handles[len(setup.actors) :]]

    @staticmethod
    def _chassis(car):
        (box,), mass = car.params.chassis.boxes, car.params.chassis.mass
        shape, density = (
            sim.Shape(sim.Box(box.half_extents)),
            mass / (8 * math.prod(box.half_extents)),
        )
        return sim.ActorSpec((shape,), position=tuple(car.start.position), density=density)

    def _add(self, spec):
        api, (shape,) = self.api, spec.shapes
        match shape.geometry:
            case sim.Box(half_extents):
                collider = api.Collider.cuboid(*half_extents)
            case sim.Sphere(radius):
                collider = api.Collider.ball(radius)
            case sim.Capsule(radius, half_length):
                collider = api.Collider.capsule_y(half_length, radius)
        collider = collider.density(spec.density or 1000.0).friction(
            shape.material.dynamic_friction
        )
        collider = collider.restitution(shape.material.restitution)
        if not self.setup.collides:
            collider = collider.collision_groups(api.InteractionGroups.none())
        body = api.RigidBody.dynamic() if spec.motion == "dynamic" else api.RigidBody.fixed()
        x, y, z, w = spec.rotation
        pose = api.Isometry3(tuple(spec.position), api.Rotation3.from_quaternion(w, x, y, z))
        body = (
            body.position(pose).linvel(spec.velocity).can_sleep(False).ccd_enabled(self.setup.ccd)
        )
        return self.world.add_body(body, [collider])

    def _add_wheels(self, chassis):
        car = self.api.DynamicRayCastVehicleController(chassis)
        car.index_up_axis, car.index_forward_axis = 1, 2
        tuning = self.api.WheelTuning(
            suspension_stiffness=30.0,
            suspension_compression=2.5,
            suspension_damping=3.0,
            friction_slip=1.5,
        )
        for wheel, mount in enumerate(self.WHEEL_MOUNTS):
            car.add_wheel(mount, (0, -1, 0), (-1, 0, 0), self.WHEEL_REST, self.WHEEL_RADIUS, tuning)
            if wheel < 2:
                car.set_steering(wheel, self.STEER)
            else:
                car.apply_engine_force(wheel, self.WHEEL_FORCE)
        return car

    def step(self):
        world = self.world
        if self.cars:
            sets = world.rigid_bodies, world.colliders, world.query_pipeline
            for car in self.cars:
                car.update_vehicle(DT, *sets)
        world.step()

    def state(self, rows):
        bodies = self.world.rigid_bodies
        found = (
            (it.translation, it.rotation, it.linvel, it.angvel)
            for it in (bodies[self.handles[row]] for row in rows)
        )
        return np.array(
            [
                (p.x, p.y, p.z, q.i, q.j, q.k, q.w, v.x, v.y, v.z, w.x, w.y, w.z)
                for p, q, v, w in found
            ]
        )

    def cast(self, origins, directions, reach):
        """It has no batch call, so this is a Python loop."""
        cast, ray = self.world.query_pipeline.cast_ray_and_get_normal, self.api.Ray
        rays = zip(map(tuple, origins.tolist()), map(tuple, directions.tolist()), strict=True)
        hits = (cast(ray(*pair), reach, True) for pair in rays)
        return np.array([hit[1].time_of_impact if hit else math.nan for hit in hits])


ENGINES = {"jounce": Jounce, "rapier": Rapier}
