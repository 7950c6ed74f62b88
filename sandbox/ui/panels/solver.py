"""The solver's type and iterations."""

from sandbox.ui.desk import Desk
from sandbox.ui.widgets import edit_fields
from sim import Configure


def solver_panel(desk: Desk) -> None:
    """Show the solver's settings. A change acts on the next step."""
    solver = desk.frame.tuning.settings.solver
    edit_fields(desk, solver, "solver", lambda *change: desk.source.submit(Configure(*change)))
