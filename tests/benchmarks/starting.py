"""How long the command and the real window take to start, by the wall clock, under Xvfb."""

import subprocess
import sys
import tempfile
import time

from tests.benchmarks.figures import Figure
from tests.display import RealWindow, missing_tools, virtual_screen, wait_for


def launch(environment):
    """Return the seconds until the first picture of progress, and until the first of the scene."""
    began, window = time.perf_counter(), RealWindow(environment)
    wait_for(lambda: window.xdotool("search", "--name", ". Jounce$"), "a picture")
    shown = time.perf_counter() - began
    with window:
        return shown, time.perf_counter() - began


def answer_to_help():
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "sandbox", "--help"], check=True, capture_output=True)
    return time.perf_counter() - began


def starting(rounds):
    yield Figure("jounce --help, s", [answer_to_help() for _ in range(rounds)], 0.3)
    if missing_tools():
        return
    with virtual_screen() as screen, tempfile.TemporaryDirectory() as cache:
        launch(screen)  # This fills the system's caches of files and shaders.
        environment = screen | {"JOUNCE_CACHE_DIR": cache}
        shown, drivable = launch(environment)
        yield Figure("first start: progress shows, s", [round(shown, 2)], 2)
        yield Figure("  drivable, s", [round(drivable, 1)], 60)
        yield Figure(
            "later starts: drivable, s", [launch(environment)[1] for _ in range(rounds)], 2
        )
