"""What the links and buttons of a finding do."""

import re

from sandbox.analysis.doctor.finding import Fix
from sandbox.timeline.amendment import SCENE
from sandbox.ui.desk import Desk
from sandbox.ui.time_travel import go_to_end

_OF_A_WHEEL = re.compile(r"wheels\.(\d+|\*)\.(.*)")


def show_frame(desk: Desk, step: int, owner: int) -> None:
    """Pause at a step, with an actor selected."""
    desk.source.seek(step)
    if desk.stage.has(owner):
        desk.selected = owner


def show_parameter(desk: Desk, owner: int, path: str) -> None:
    """Open the panel that has a parameter, searching for it."""
    wheel = _OF_A_WHEEL.fullmatch(path)
    if owner == SCENE or (desk.player and owner == desk.player.id):
        title = "Tuning"
        if wheel:
            desk.tuner.scope = "all" if wheel[1] == "*" else f"wheel {wheel[1]}"
            path = f"wheels.{wheel[2]}"
    elif member := desk.stage.member(owner):
        title = member.system.title
    else:
        title, joint = "Inspector", desk.stage.joint(owner)
        desk.selected = joint.second if joint else owner
        path = path.replace(".*.", ". .")
    desk.wanted_searches[title] = path
    desk.wanted_panels.append(title)


def preview(desk: Desk, fix: Fix, step: int | None = None) -> None:
    """Simulate the drive again with a fix, as a variant, around a step or the one on show."""
    discard(desk)
    source = desk.source
    if step is not None:
        source.seek(step)
        if step not in (source.stretch or ()):
            source.marked = None
    if variant := desk.what_if.begin():
        variant.name, desk.previewed = fix.label, (variant, fix)
        desk.choose_tuner()
        desk.tuner.change_all(fix.owner, next(iter(fix.values)), fix.values)
        desk.wanted_panels.append("What if")


def discard(desk: Desk) -> None:
    """Forget the variant that previews a fix."""
    if desk.previewed and desk.previewed[0] in desk.what_if.ghosts:
        desk.what_if.remove(desk.previewed[0])
    desk.previewed = None


def apply(desk: Desk, fix: Fix) -> None:
    """Make a fix in the present of a live run, as one step that can be undone."""
    discard(desk)
    if not desk.source.editable:
        desk.source.marked = None
        go_to_end(desk)
    desk.choose_tuner()
    desk.tuner.change_all(fix.owner, place := next(iter(fix.values)), fix.values)
    if reason := desk.tuner.refusals(fix.owner).get(place):
        desk.source.notices.append(f"The fix was refused: {reason}")
