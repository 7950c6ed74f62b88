"""The manoeuvres and their figures. Each is declared once, here."""

from collections.abc import Iterable
from typing import NamedTuple

from sim.parameters.paths import ParameterError, unknown_name


class Figure(NamedTuple):
    """A number that a manoeuvre gives."""

    name: str
    unit: str
    meaning: str
    manoeuvre: str
    decimals: int

    def shown(self, value: float) -> str:
        """Return a value to the figure's own precision, without the unit."""
        return f"{round(value, self.decimals) + 0.0:.{self.decimals}f}"


class Manoeuvre(NamedTuple):
    """One test of the proving ground."""

    name: str
    title: str
    method: str
    figures: tuple[Figure, ...]


def _manoeuvre(
    name: str, title: str, method: str, *figures: tuple[str, str, int, str]
) -> Manoeuvre:
    made = (Figure(it, unit, meaning, name, decimals) for it, unit, decimals, meaning in figures)
    return Manoeuvre(name, title, method, tuple(made))


MANOEUVRES = {
    it.name: it
    for it in (
        _manoeuvre(
            "acceleration",
            "Acceleration",
            "From rest in first gear. The driver lifts while the wheels spin.",
            ("time_to_60", "s", 2, "From rest to 60 km/h"),
            ("time_to_100", "s", 2, "From rest to 100 km/h"),
        ),
        _manoeuvre(
            "top_speed",
            "Top speed",
            "Flat out, until ten seconds add less than 0.02 m/s.",
            ("top_speed", "km/h", 1, "The most that it keeps for a second"),
            ("peak_power", "kW", 0, "The most that its engine gives on the way"),
        ),
        _manoeuvre(
            "braking",
            "Braking",
            "The whole pedal at once from 100 km/h, with the clutch open.",
            ("braking_distance", "m", 1, "From 100 km/h to rest"),
            ("braking_deceleration", "g", 2, "The mean from 80 to 10 km/h"),
        ),
        _manoeuvre(
            "coast_down",
            "Coast-down",
            "Rolling in neutral from 105 km/h.",
            ("coast_drag", "N", 0, "All that slows it at 90 km/h, in neutral"),
            ("coast_time", "s", 1, "From 100 to 50 km/h"),
            ("coast_distance", "m", 0, "How far it rolls in that time"),
        ),
        _manoeuvre(
            "circle",
            "Steady circle",
            "After ISO 4138: gentle arcs at 80 km/h, then ever faster round a radius of 50 m.",
            ("understeer_gradient", "°/g", 2, "Extra steering for each g, in a gentle turn"),
            ("roll_gradient", "°/g", 2, "Body roll for each g"),
            ("cornering", "g", 2, "The most that it holds on the circle"),
        ),
        _manoeuvre(
            "step_steer",
            "Step steer",
            "After ISO 7401: at 80 km/h, the wheel is turned at once for 0.1 g.",
            ("step_speed", "km/h", 1, "The speed at which the next three hold"),
            ("yaw_gain", "1/s", 2, "Steady yaw rate over the wheels' angle"),
            ("yaw_response_time", "s", 3, "Until 90% of that rate"),
            ("yaw_overshoot", "%", 1, "The peak beyond that rate"),
        ),
        _manoeuvre(
            "lane_change",
            "Double lane change",
            "After ISO 3888-2: the quickest run that keeps the body in lanes sized to it.",
            ("lane_change_speed", "km/h", 1, "The highest entry speed that keeps in the lanes"),
        ),
        _manoeuvre(
            "slope",
            "Slope holding",
            "Parked facing uphill, in neutral.",
            ("slope_creep", "mm/s", 1, "Its slide down 10° with the brake on"),
            ("brake_slope", "°", 1, "The steepest on which the brake holds it"),
            ("handbrake_slope", "°", 1, "The steepest on which the handbrake does"),
        ),
        _manoeuvre(
            "bump",
            "Bump",
            "A round hump, 5 cm high and 1 m long, at 30 km/h.",
            ("bump_acceleration", "g", 2, "The body's hardest jolt, up or down"),
            ("bump_travel", "%", 0, "The most compression, of a suspension's travel"),
            ("bump_settling", "s", 2, "From the last wheel's leaving it until the body is calm"),
        ),
        _manoeuvre(
            "lap",
            "Lap",
            "A circuit of six bends, at the highest pace that stays on the road.",
            ("lap_time", "s", 2, "The best lap that stays on the road, from a standing start"),
        ),
    )
}
FIGURES = {figure.name: figure for it in MANOEUVRES.values() for figure in it.figures}


def manoeuvres_for(names: Iterable[str]) -> list[str]:
    """Return the manoeuvres that some names of manoeuvres or of figures call for, in order."""
    wanted = set()
    for name in names:
        key = name.strip().lower().replace("-", "_")
        if key not in MANOEUVRES and key not in FIGURES:
            raise ParameterError(
                "", unknown_name(name, MANOEUVRES | FIGURES, "manoeuvre or figure")
            )
        wanted.add(key if key in MANOEUVRES else FIGURES[key].manoeuvre)
    return [it for it in MANOEUVRES if it in wanted]
