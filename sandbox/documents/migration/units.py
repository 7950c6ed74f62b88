"""Notices old parameters that are not in the unit of length that ``scale`` says."""

import math
from collections.abc import Iterator

from sandbox.documents.migration.ledger import Ledger
from sim import ParameterError

_RADII = 0.01, 3.0  # m; a toy's, and more than a mining truck's.
_FURTHEST_WHEEL = 30.0  # m
_GRAVITIES = 0.5, 30.0  # m/s²; in feet, the Earth's is above that.
_WITH_LENGTH = (
    *("mMOI", "mPeakTorque", "mStrength", "mDampingRate", "mMaxBrakeTorque"),
    *("mMaxCompression", "mMaxDroop"),
)  # How the names begin whose defaults suit only metres.


def refuse_forgotten_scale(ledger: Ledger) -> None:
    """Refuse sizes that no vehicle has in metres, unless the file says that they are."""
    if ledger.old_value("scale").is_default and (size := next(_odd_sizes(ledger), None)):
        raise ParameterError(
            "scale",
            f"is missing, and so {size}. Give your game's units in a metre: 100 for centimetres, "
            "or 1 if this is meant",
        )


def doubts_on_units(ledger: Ledger) -> Iterator[str]:
    """Yield what to check, once all is migrated."""
    odd, gravity = [*_odd_sizes(ledger)][:1], ledger.old.gravity
    if not _GRAVITIES[0] <= gravity <= _GRAVITIES[1]:
        odd.append(f"gravity is {gravity:g} m/s²")
    if odd:
        yield f"Check scale: with {ledger.scale:g} units in a metre, {' and '.join(odd)}"
    names = dict.fromkeys(
        name
        for step in ledger.steps
        for it in step.old
        if it.is_default and (name := it.path.rpartition(".")[2]).startswith(_WITH_LENGTH)
    )
    if ledger.scale != 1.0 and names:
        yield (
            f"Check {', '.join(names)}: the old defaults did not follow the scale, so they are "
            f"read in units of 1/{ledger.scale:g} m, as your game did. If it set them, so must you"
        )


def _odd_sizes(ledger: Ledger) -> Iterator[str]:
    for i, wheel in enumerate(ledger.old.wheels):
        if not _RADII[0] <= wheel.radius <= _RADII[1]:
            yield f"wheels.{i}.mRadius is {wheel.radius:g} m"
        if (distance := math.hypot(*wheel.centre)) > _FURTHEST_WHEEL:
            yield f"wheels.{i}.wheelCentreOffset is {distance:.0f} m long"
