"""``Job``: all that a process needs in order to turn some values into some numbers."""

import hashlib
import math
from typing import Protocol

import msgspec

from sandbox.analysis.search.ranges import Range, Values, varied
from sandbox.documents.vehicle_file import VehicleDocument
from sandbox.errors import InputError
from sandbox.timeline.recording_format import engine_version
from sim import ParameterError


class Result(msgspec.Struct, frozen=True, omit_defaults=True):
    """What one run gave. A number that it lacks is None, and one that failed has none at all."""

    numbers: tuple[float | None, ...] = ()
    remark: str = ""  # Why it failed, or lacks some.


class Experiment(Protocol):
    """Something to do with a vehicle. The same vehicle must always give the same result."""

    def __call__(self, vehicle: VehicleDocument) -> Result: ...

    def fingerprint(self) -> bytes:
        """Return what tells it from another experiment."""


class Job(msgspec.Struct, frozen=True):
    """A vehicle, what is varied in it, and what is done with each variant."""

    vehicle: VehicleDocument
    ranges: list[Range]
    experiment: Experiment

    def run(self, values: Values) -> Result:
        """Return the result for some values, or with none for the vehicle as it is. Never raise."""
        try:
            result = self.experiment(varied(self.vehicle, self.ranges if values else (), values))
        except (ParameterError, InputError) as error:
            return Result(remark=str(error))
        except Exception as error:  # A user's component may raise anything.
            return Result(remark=f"{type(error).__name__}: {error}")
        if not all(it is None or math.isfinite(it) for it in result.numbers):
            return Result(remark="the simulation blew up")
        return result

    def digest(self, plugins: list[bytes]) -> str:
        """Return a name that two jobs share only if the same values give the same results."""
        meanings = [(list(it.own), it.is_relative) for it in self.ranges]
        parts = engine_version(), self.vehicle, meanings, self.experiment.fingerprint(), plugins
        return hashlib.sha256(msgspec.json.encode(parts, enc_hook=list)).hexdigest()[:32]
