"""Parameters of PhysX 4 for tests to migrate."""

import numpy as np

from sandbox import migrate
from tests.places import ROOT

SAMPLE = ROOT / "tests" / "samples" / "physx4_v1.toml"
G = 9.81


def old_car(wheel=None, count=4, each=None, **rest):
    """Return only what has no default, unless more is given. It rests 0.6 m up."""
    wheels = [
        {
            "wheelCentreOffset": [x, -0.2, z],
            "suspForceAppPointOffset": [x, -0.3, z],
            "tireForceAppPointOffset": [x, -0.4, z],
        }
        for z in np.linspace(1.4, -1.4, count // 2).tolist()
        for x in (-0.8, 0.8)
    ]
    for key, values in (each or {}).items():
        for own, value in zip(wheels, values, strict=True):
            own[key] = value
    shared = {
        "mRadius": 0.4,
        "mWidth": 0.3,
        "mMOI": 1.6,
        "mSpringStrength": 35000,
        "mSprungMass": 1500 / count,
        "suspTravelDirection": [0, -1, 0],
    }
    return {
        "chassis": {"mMOI": [2400, 2700, 700]},
        "ackermann": {"mFrontWidth": 1.6, "mRearWidth": 1.5, "mAxleSeparation": 2.8},
        "every_wheel": shared | (wheel or {}),
        "wheels": wheels,
    } | rest


def migrated(*arguments, **keywords):
    return migrate(old_car(*arguments, **keywords)).vehicle
