"""The vehicles that the user has taken over: one has the controls, and the rest park."""

from collections import deque
from collections.abc import Set

from sandbox.documents.cast import PlacedVehicle, row_of, train_of
from sandbox.timeline.frame import Frame
from sandbox.timeline.keyboard_driver import NO_LEVELS, Action, KeyboardDriver, Levels
from sandbox.timeline.run import Run
from sim.vehicle import Commands


class Drivers:
    """The worker calls ``take_controls`` and ``commands``, and the window's thread all else."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._seats: dict[int, tuple[PlacedVehicle, KeyboardDriver]] = {}
        self._controls: tuple[Set[Action], Levels] = frozenset(), NO_LEVELS
        # Each waits for a step, so that a tap between two steps is not lost.
        self._presses: deque[tuple[Set[Action], Levels]] = deque(maxlen=1)

    def of(self, vehicle: PlacedVehicle) -> KeyboardDriver | None:
        """Return a vehicle's driver, if it has been taken over."""
        seat = self._seats.get(vehicle.id)
        return seat[1] if seat else None

    def take_over(self, vehicle: PlacedVehicle) -> KeyboardDriver:
        """Give a vehicle a fresh driver, who shifts as the last one did."""
        driver = KeyboardDriver([it.params for it in train_of(self._run.cast, vehicle)[1:]])
        if last := self.of(vehicle):
            driver.manual = last.manual
        self._seats = self._seats | {vehicle.id: (vehicle, driver)}  # The worker may be reading.
        return driver

    def reseat(self, player: PlacedVehicle | None) -> None:
        """After a jump in time, seat only those whose scripts had ended by then, and a player."""
        run = self._run
        seated = [it for it in run.cast.vehicles if it is player or it.id in run.course.ended]
        self._seats = {it.id: (it, self.take_over(it)) for it in seated}

    def hold(self, actions: Set[Action], levels: Levels) -> None:
        """Say how the controls now stand."""
        held, moved = self._controls
        if actions - held or levels.keys() - moved.keys():
            self._presses.append((actions, levels))
        self._controls = actions, levels

    def forget_taps(self) -> None:
        """Drop what has been pressed and let go, as no step is coming for it."""
        self._presses.clear()

    def take_controls(self) -> tuple[Set[Action], Levels]:
        """Return how the controls stand for the next step, with any tap since the last."""
        held, levels = self._controls
        if self._presses:
            tapped, flicked = self._presses.pop()
            held, levels = held | tapped, {**flicked, **levels}
        return held, levels

    def commands(
        self, latest: Frame, player: PlacedVehicle | None, held: Set[Action], levels: Levels
    ) -> dict[int, Commands]:
        """Return the commands of each vehicle, by id, for that step."""
        found, dt = {}, self._run.dt
        for vehicle, driver in self._seats.values():
            car = latest.vehicles[row_of(self._run.cast, vehicle)]
            params = latest.tuning.params_of(vehicle)
            found[vehicle.id] = (
                driver.commands(held, car, params, dt, levels)
                if vehicle is player
                else driver.parking(car, params, dt)
            )
        return found
