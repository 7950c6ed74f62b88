"""The solver's type and iterations."""

from functools import partial

from sandbox.timeline.amendment import SCENE
from sandbox.ui.desk import Desk
from sandbox.ui.widgets import edit_fields


def solver_panel(desk: Desk) -> None:
    """Show the solver's settings. A change acts on the next step."""
    tuner = desk.tuner
    edit_fields(
        desk, tuner.settings.solver, "solver", partial(tuner.change, SCENE), tuner.refusals(SCENE)
    )
