"""Jounce's physics engine. It knows no window, no OpenGL and no file format."""

from sim.geometry.shapes import Box, Capsule, Plane, Shape, Sphere
from sim.jit.pool import precompile
from sim.maths.rotation import Quat
from sim.maths.vector import Vec3
from sim.parameters.paths import ParameterError
from sim.scene.core import Snapshot, UnknownActorError
from sim.scene.edits import (
    AddActor,
    ApplyImpulse,
    Configure,
    Edit,
    RemoveActor,
    SetPose,
    SetVelocity,
)
from sim.scene.gate import SceneBusyError
from sim.scene.handles import Actor
from sim.scene.reports import ACTOR_CHANNELS, CONTACT_CHANNELS
from sim.scene.scene import RayHit, Scene
from sim.scene.specs import ActorSpec
from sim.state.settings import BodyOptions, Contacts, Material, Settings, Solver

__all__ = [
    "ACTOR_CHANNELS",
    "CONTACT_CHANNELS",
    "Actor",
    "ActorSpec",
    "AddActor",
    "ApplyImpulse",
    "BodyOptions",
    "Box",
    "Capsule",
    "Configure",
    "Contacts",
    "Edit",
    "Material",
    "ParameterError",
    "Plane",
    "Quat",
    "RayHit",
    "RemoveActor",
    "Scene",
    "SceneBusyError",
    "SetPose",
    "SetVelocity",
    "Settings",
    "Shape",
    "Snapshot",
    "Solver",
    "Sphere",
    "UnknownActorError",
    "Vec3",
    "precompile",
]
