"""``Sheet``: a vehicle's outcomes, under the name by which a report knows it."""

from collections.abc import Sequence
from typing import NamedTuple

from sandbox.analysis.plots import Plot
from sandbox.analysis.proving.catalogue import FIGURES
from sandbox.analysis.proving.outcome import Outcome
from sandbox.documents.scene_file import SceneDocument
from sandbox.documents.vehicle_file import VehicleDocument

MISSING = "\N{EN DASH}"


class Sheet(NamedTuple):
    """The outcomes are by the names of their manoeuvres."""

    name: str
    vehicle: VehicleDocument
    outcomes: dict[str, Outcome]

    @property
    def rate(self) -> float:
        """The steps in each second at which it is measured."""
        return self.vehicle.game.rate or SceneDocument().rate

    @property
    def figures(self) -> dict[str, float | None]:
        """The figures of all its outcomes."""
        return {name: value for it in self.outcomes.values() for name, value in it.figures.items()}

    @property
    def remarks(self) -> dict[str, str]:
        """Why a figure is missing, or what qualifies it."""
        return {name: text for it in self.outcomes.values() for name, text in it.remarks.items()}

    def shown(self, figure: str) -> str:
        """Return a figure as a table shows it."""
        value = self.figures.get(figure)
        return MISSING if value is None else FIGURES[figure].shown(value)


def distinct(names: Sequence[str]) -> list[str]:
    """Return names with a number after each that an earlier one has."""
    found: list[str] = []
    for name in names:
        numbered = (f"{name} {i}" if i > 1 else name for i in range(1, len(names) + 1))
        found.append(next(it for it in numbered if it not in found))
    return found


def plots_together(sheets: Sequence[Sheet], manoeuvre: str) -> list[Plot]:
    """Return a manoeuvre's plots with a curve for each vehicle, and the first one's guides."""
    merged: dict[str, Plot] = {}
    for i, sheet in enumerate(sheets):
        for plot in sheet.outcomes[manoeuvre].plots if manoeuvre in sheet.outcomes else ():
            own, *guides = plot.curves
            so_far = merged.get(plot.title, plot._replace(curves=guides))
            curves = *so_far.curves, own._replace(label=sheet.name, colour=i)
            merged[plot.title] = so_far._replace(curves=curves)
    return list(merged.values())
