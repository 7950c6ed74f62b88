"""The system that adds drivers to a scene's step, and keeps their rows."""

from collections.abc import Iterable

import numpy as np

from sim.jit import Component, clear, link
from sim.scene.core import Core, System
from sim.state.world import World
from sim.vehicle.driver.following import drive_followers, follow_lines
from sim.vehicle.driver.line import Line
from sim.vehicle.driver.routes import LaidOut, laid_out
from sim.vehicle.driver.state import Followers
from sim.vehicle.state import Fleet
from sim.vehicle.system import VehicleSystem


class DriverSystem(System):
    """Vehicles that follow equal lines share one route."""

    root: Followers

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.root = Followers()
        self.root.code = link(drive_followers, World, Fleet, Followers)
        self.stages_first = [Component(follow_lines, self.root)]
        self._routes: list[LaidOut] = []

    def saved(self) -> tuple[Line, ...]:
        return tuple(route.line for route in self._routes)

    def resolved(self, saved: Iterable[Line]) -> list[LaidOut]:
        known = {route.line: route for route in self._routes}
        return [known.get(line) or laid_out(line) for line in saved]

    def restored(self, saved: list[LaidOut]) -> None:
        root = self.root
        root.fleet = self.core.system(VehicleSystem).root._address
        if [it.digest for it in saved] == [it.digest for it in self._routes]:
            return
        self._routes = saved
        root.routes.count = root.pieces.count = root.legs.count = 0
        for laid in saved:
            route = root.routes[root.routes.add()]
            route.pieces, route.legs = len(laid.pieces), len(laid.legs)
            route.first_piece = root.pieces.add(route.pieces)
            route.first_leg = root.legs.add(route.legs)
            root.pieces.array[route.first_piece :] = laid.pieces
            root.legs.array[route.first_leg :] = laid.legs
            route.length, route.closed, route.endless = laid.length, laid.line.closed, laid.endless

    def row_of(self, vehicle: int) -> int | None:
        """Return the row of a vehicle's driver, if it has one."""
        rows = np.flatnonzero(self.root.rows.array["vehicle"] == vehicle)
        return int(rows[0]) if len(rows) else None

    def line_of(self, row: int) -> Line:
        """Return the line of a driver."""
        return self._routes[self.root.rows[row].route].line

    def follow(self, vehicle: int, line: Line | None) -> None:
        """Give a vehicle a fresh driver, or none. Lines that nobody follows are dropped."""
        rows, routes = self.root.rows, {it.digest: it for it in self._routes}
        laid, row = laid_out(line) if line else None, self.row_of(vehicle)
        if laid:
            row = rows.add() if row is None else row
            clear(rows, row)
            driver, routes[laid.digest] = rows[row], laid
            driver.vehicle, driver.digest, driver.length = vehicle, laid.digest, laid.length
            driver.row = self.core.system(VehicleSystem).index_of(vehicle)
        elif row is not None:
            rows.delete(row)
        digests = rows.array["digest"].tolist()
        places = {digest: i for i, digest in enumerate(dict.fromkeys(digests))}
        rows.array["route"] = [places[it] for it in digests]
        self.restored([routes[it] for it in places])

    def forget_actor(self, actor: int) -> None:
        self.follow(actor, None)
        vehicles, rows = self.core.system(VehicleSystem), self.root.rows.array
        rows["row"] = [vehicles.index_of(it) for it in rows["vehicle"].tolist()]


def driver_row(core: Core, vehicle: int) -> int | None:
    """Return the row of a vehicle's driver, if it has one, without plugging drivers in."""
    return core.system(DriverSystem).row_of(vehicle) if DriverSystem in core.systems else None
