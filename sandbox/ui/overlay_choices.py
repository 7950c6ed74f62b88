"""Which overlays the user wants, and how. They are kept between starts."""

from sandbox.documents.preferences import Preferences
from sandbox.render.overlays import OVERLAYS, Style
from sim.parameters.declare import Params

SECTION = "overlays"
FIRST_STYLES = {it.name: Style(it.scope) for it in OVERLAYS}
_FIRST_ON = {it.name: it.starts_on for it in OVERLAYS}


class KeptOverlays(Params, frozen=True):
    """What differs from the first start, by the overlays' names."""

    on: dict[str, bool] = {}  # noqa: RUF012  # msgspec copies an empty default.
    styles: dict[str, Style] = {}  # noqa: RUF012
    see_through: bool = False


class OverlayChoices:
    """It holds every overlay, so a scene that lacks some does not lose their settings."""

    def __init__(self, preferences: Preferences) -> None:
        self._preferences, kept = preferences, preferences.get(SECTION, KeptOverlays)
        self.on, self.styles = _FIRST_ON | kept.on, FIRST_STYLES | kept.styles
        self.see_through = kept.see_through

    def keep(self) -> None:
        """Put the choices in the preferences."""
        on = {name: it for name, it in self.on.items() if it != _FIRST_ON.get(name)}
        styles = {name: it for name, it in self.styles.items() if it != FIRST_STYLES.get(name)}
        self._preferences.set(SECTION, KeptOverlays(on, styles, self.see_through))
