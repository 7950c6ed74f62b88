"""What the timeline's keys and buttons do."""

from pathlib import Path

from sandbox.timeline.live import Live
from sandbox.timeline.what_if.ghosts import RecordingGhost
from sandbox.ui.desk import Desk

RECORDING = ".mcap"


def go_to_end(desk: Desk) -> None:
    """Show the last step, which in a live run is the present."""
    desk.what_if.choose(None)
    desk.source.seek(desk.source.steps[-1])


def take_over(desk: Desk) -> None:
    """Go on from the step on show."""
    desk.source.seek(desk.source.cursor)
    desk.what_if.take_over(desk.source.cursor)


def ask_what_if(desk: Desk) -> None:
    """Open the panels for it, and begin a variant if there is none."""
    what_if = desk.what_if
    if not what_if.variants:
        what_if.begin()
    elif not what_if.chosen:
        what_if.choose(what_if.variants[-1])
    desk.wanted_panels += ["What if", "Tuning"]


def mark_end(desk: Desk, is_first: bool) -> None:
    """Have the stretch begin, or end, at the step on show."""
    source, step = desk.source, desk.source.cursor
    marked = source.marked or source.steps
    if is_first:
        source.marked = range(step, marked.stop if marked[-1] > step else source.steps.stop)
    else:
        source.marked = range(marked[0] if marked[0] < step else source.steps[0], step + 1)


def toggle_bookmark(desk: Desk) -> None:
    """Give the step on show a bookmark, or take its bookmark away."""
    source, step = desk.source, desk.source.cursor
    is_marked = step in source.bookmarks
    source.bookmark(step, "" if is_marked else f"Bookmark {len(source.bookmarks) + 1}")


def jump(desk: Desk, way: int) -> None:
    """Go to the next bookmark or end of the stretch, forwards or backwards."""
    source, stretch = desk.source, desk.source.stretch
    stops = {source.steps[0], source.steps[-1], *source.bookmarks.copy()}
    stops |= {stretch[0], stretch[-1]} if stretch else set()
    ahead = [it for it in stops if (it - source.cursor) * way > 0 and it in source.steps]
    source.seek(min(ahead, key=lambda it: it * way, default=source.cursor))


def save_past(desk: Desk, only_stretch: bool = False) -> None:
    """Ask for a name, and write the past to a recording. The run waits while the user chooses."""
    source = desk.source
    assert isinstance(source, Live)
    source.seek(source.cursor)
    steps = (only_stretch and source.stretch) or source.steps
    desk.prompts.path_to_save(
        "Save what just happened", f"drive{RECORDING}", lambda path: source.save_past(path, steps)
    )


def compare_with_recording(desk: Desk) -> None:
    """Ask for a recording, and show it as a ghost."""
    from sandbox.timeline.recording import Recording
    from sandbox.timeline.replay import Replay

    def show(replay: Replay) -> None:
        desk.source.notices.extend(replay.notices)
        desk.what_if.add(RecordingGhost(replay))
        desk.source.marked = desk.source.stretch or desk.source.steps  # The figures are of that.
        desk.wanted_panels.append("What if")

    def load(path: Path) -> None:
        desk.files.work(f"Opening {path.name}", lambda: Replay(Recording(path)), show)

    desk.prompts.path_to_open("Compare with a recording", (RECORDING,), load)
