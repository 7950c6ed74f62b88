"""The driver model as a scene file sets it up: a line, and how fast to take it."""

from functools import lru_cache
from typing import Annotated

from sim.parameters.declare import Finite, Params, Vector, about
from sim.vehicle import Line, Pace, line_paced, line_through
from sim.vehicle.driver.line import MAX_POINTS


class Driver(Params, frozen=True):
    """Follows a line, in place of a script."""

    points: Annotated[
        tuple[Vector, ...], about("m", "The line, in the world.", least=2, most=MAX_POINTS)
    ]
    closed: Annotated[bool, about("", "Whether it drives laps.")] = False
    speeds: Annotated[
        tuple[Finite, ...],
        about("m/s", "One, or one for each point. If empty, pace decides.", most=MAX_POINTS),
    ] = ()
    pace: Pace = Pace()

    def __post_init__(self) -> None:
        if len(self.speeds) not in (0, 1, len(self.points)):
            raise ValueError(f"speeds has {len(self.speeds)} numbers for {len(self.points)} points")


@lru_cache(16)
def line_of(driver: Driver) -> Line:
    """Return the line that a driver follows."""
    if not driver.speeds:
        return line_paced(driver.points, driver.pace, driver.closed)
    speeds = driver.speeds if len(driver.speeds) > 1 else driver.speeds[0]
    return line_through(driver.points, speeds, closed=driver.closed)
