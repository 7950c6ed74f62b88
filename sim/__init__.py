"""Jounce's physics engine. It knows no window, no OpenGL and no file format."""

from sim.geometry.bvh import Bvh
from sim.geometry.cooking import cook_convex_hull, cook_heightfield, cook_triangle_mesh
from sim.geometry.custom import register
from sim.geometry.extents import geometry_bounds
from sim.geometry.shapes import (
    Box,
    Capsule,
    ConvexHull,
    Custom,
    Cylinder,
    Heightfield,
    Plane,
    Shape,
    Sphere,
    TriangleMesh,
)
from sim.jit import kernel
from sim.jit.pool import precompile
from sim.maths.rotation import Quat
from sim.maths.vector import Vec3
from sim.parameters.paths import ParameterError
from sim.scene.batch_query import BatchQuery
from sim.scene.core import Snapshot, UnknownActorError
from sim.scene.edits import (
    AddActor,
    AddJoint,
    ApplyForce,
    ApplyImpulse,
    Change,
    Configure,
    Edit,
    MendJoint,
    RemoveActor,
    RemoveJoint,
    SetMomentum,
    SetPose,
    SetTarget,
    SetVelocity,
)
from sim.scene.gate import SceneBusyError
from sim.scene.handles import Actor, Joint
from sim.scene.joint_specs import (
    Distance,
    Fixed,
    Freedom,
    JointSpec,
    Limit,
    Motor,
    Prismatic,
    Projection,
    Revolute,
    SixDegree,
    Spherical,
    Spring,
)
from sim.scene.queries import HIT_CHANNELS, Hit, Query
from sim.scene.ragdoll import Ragdoll, add_ragdoll
from sim.scene.reports import ACTOR_CHANNELS, CONTACT_CHANNELS, JOINT_CHANNELS
from sim.scene.results import EVENT_CHANNELS, Event, Results
from sim.scene.scene import Scene
from sim.scene.specs import ActorSpec
from sim.state.library import Support
from sim.state.queries import Candidate
from sim.state.settings import (
    BodyOptions,
    Capacity,
    Ccd,
    Contacts,
    Material,
    Settings,
    Solver,
    Timing,
)

__all__ = [
    "ACTOR_CHANNELS",
    "CONTACT_CHANNELS",
    "EVENT_CHANNELS",
    "HIT_CHANNELS",
    "JOINT_CHANNELS",
    "Actor",
    "ActorSpec",
    "AddActor",
    "AddJoint",
    "ApplyForce",
    "ApplyImpulse",
    "BatchQuery",
    "BodyOptions",
    "Box",
    "Bvh",
    "Candidate",
    "Capacity",
    "Capsule",
    "Ccd",
    "Change",
    "Configure",
    "Contacts",
    "ConvexHull",
    "Custom",
    "Cylinder",
    "Distance",
    "Edit",
    "Event",
    "Fixed",
    "Freedom",
    "Heightfield",
    "Hit",
    "Joint",
    "JointSpec",
    "Limit",
    "Material",
    "MendJoint",
    "Motor",
    "ParameterError",
    "Plane",
    "Prismatic",
    "Projection",
    "Quat",
    "Query",
    "Ragdoll",
    "RemoveActor",
    "RemoveJoint",
    "Results",
    "Revolute",
    "Scene",
    "SceneBusyError",
    "SetMomentum",
    "SetPose",
    "SetTarget",
    "SetVelocity",
    "Settings",
    "Shape",
    "SixDegree",
    "Snapshot",
    "Solver",
    "Sphere",
    "Spherical",
    "Spring",
    "Support",
    "Timing",
    "TriangleMesh",
    "UnknownActorError",
    "Vec3",
    "add_ragdoll",
    "cook_convex_hull",
    "cook_heightfield",
    "cook_triangle_mesh",
    "geometry_bounds",
    "kernel",
    "precompile",
    "register",
]
