"""Jounce's physics engine. It knows no window, no OpenGL and no file format."""

from sim.geometry.bvh import Bvh
from sim.geometry.cooking import cook_convex_hull, cook_heightfield, cook_triangle_mesh
from sim.geometry.custom import register
from sim.geometry.extents import geometry_bounds
from sim.geometry.mass import MassProperties, principal_inertia
from sim.geometry.shapes import (
    Box,
    Capsule,
    ConvexHull,
    Custom,
    Cylinder,
    Geometry,
    Heightfield,
    Plane,
    Shape,
    Sphere,
    TriangleMesh,
)
from sim.jit import kernel
from sim.jit.pool import precompile
from sim.maths.rotation import Quat, Transform, turn_about
from sim.maths.vector import Vec3, cross, dot, length, unit
from sim.parameters.declare import Rotation, Vector
from sim.parameters.paths import ParameterError
from sim.scene.batch_query import BatchQuery
from sim.scene.core import Snapshot, UnknownIdError
from sim.scene.edits import (
    AddActor,
    AddJoint,
    ApplyForce,
    ApplyImpulse,
    BreakJoint,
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
    JointKind,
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
from sim.scene.queries import Hit, Query
from sim.scene.ragdoll import Ragdoll, RagdollParts, add_ragdoll
from sim.scene.results import Event, Results
from sim.scene.scene import Scene
from sim.scene.specs import ActorSpec
from sim.state.bodies import Bounds
from sim.state.events import EventKind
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
    "Actor",
    "ActorSpec",
    "AddActor",
    "AddJoint",
    "ApplyForce",
    "ApplyImpulse",
    "BatchQuery",
    "BodyOptions",
    "Bounds",
    "Box",
    "BreakJoint",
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
    "EventKind",
    "Fixed",
    "Freedom",
    "Geometry",
    "Heightfield",
    "Hit",
    "Joint",
    "JointKind",
    "JointSpec",
    "Limit",
    "MassProperties",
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
    "RagdollParts",
    "RemoveActor",
    "RemoveJoint",
    "Results",
    "Revolute",
    "Rotation",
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
    "Transform",
    "TriangleMesh",
    "UnknownIdError",
    "Vec3",
    "Vector",
    "add_ragdoll",
    "cook_convex_hull",
    "cook_heightfield",
    "cook_triangle_mesh",
    "cross",
    "dot",
    "geometry_bounds",
    "kernel",
    "length",
    "precompile",
    "principal_inertia",
    "register",
    "turn_about",
    "unit",
]
