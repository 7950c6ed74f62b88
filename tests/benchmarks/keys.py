"""python -m tests.benchmarks.keys: how many steps a key takes to reach the simulation.

The real window runs ``playground`` in real time on a virtual screen. At random moments another
thread has the X server press or release the handbrake's key, and notes the step that the run has
finished. The latency is the number of steps from there to the first frame that shows the change, so
1 is the least. It prints a JSON line, and exits with 1 if a key took more than the goal.

Mesa's null driver stands in for a graphics card. With ``GALLIUM_NOOP=0`` the CPU draws instead.
"""

import ctypes
import json
import os
import random
import signal
import sys
import tempfile
import threading
import time
from collections import Counter

from tests.display import virtual_screen, wait_for

os.environ.setdefault("GALLIUM_NOOP", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

EVENTS, GOAL_STEPS = 200, 2
PAUSE = 0.1, 0.2  # s between events, which thus fall anywhere in a step and in a picture.
SPACE = 0x20


class Keyboard:
    """Keys through XTEST, as xdotool sends them but without a process to start for each."""

    def __init__(self):
        # PyDLL keeps the GIL, so no step can end between noting the step and sending the key.
        self._x, self._test = ctypes.PyDLL("libX11.so.6"), ctypes.PyDLL("libXtst.so.6")
        self._x.XOpenDisplay.restype = ctypes.c_void_p
        self._display = ctypes.c_void_p(self._x.XOpenDisplay(None))
        self._x.XAutoRepeatOff(self._display)
        self._test.XTestFakeMotionEvent(self._display, -1, 400, 300, 0)  # The focus follows it.

    def send(self, symbol, down):
        code = self._x.XKeysymToKeycode(self._display, symbol) & 0xFF
        self._test.XTestFakeKeyEvent(self._display, code, down, 0)
        self._x.XFlush(self._display)


def latency_of(live, keyboard, down):
    """Return the steps until a frame's handbrake is as the key."""

    def first_showing():
        steps = range(sent + 1, live.latest.step + 1)
        return next((it for it in steps if live.frame(it).vehicles[0]["handbrake"] == down), None)

    sent = live.latest.step
    keyboard.send(SPACE, down)
    return wait_for(first_showing, "the key to show", PAUSE[0]) - sent


def measure(live, line):
    """Work the keys, and then close the window."""
    try:
        wait_for(lambda: live.latest.step > 60, "the run to start")
        keyboard, chance, counts = Keyboard(), random.Random(1), Counter()
        first, began = live.latest.step, time.perf_counter()
        for event in range(EVENTS):
            time.sleep(chance.uniform(*PAUSE) - PAUSE[0])
            counts[latency_of(live, keyboard, event % 2 == 0)] += 1
        rate = (live.latest.step - first) / (time.perf_counter() - began)
        line["events_by_steps"] = dict(sorted(counts.items()))
        line |= {"worst_steps": max(counts), "steps_per_second": round(rate, 1)}
    finally:
        signal.raise_signal(signal.SIGINT)


def main():
    with virtual_screen() as environment, tempfile.TemporaryDirectory() as preferences:
        os.environ.update(environment, JOUNCE_CONFIG_DIR=preferences)
        import sim
        from sandbox.documents.scene_file import load_scene
        from sandbox.timeline.live import Live
        from sandbox.timeline.run import Run
        from sandbox.ui.window import Window

        sim.precompile()
        live, line = Live(Run(load_scene("playground"))), {}
        window = Window((1920, 1080))
        threading.Thread(target=measure, args=(live, line), daemon=True).start()
        window.run(lambda _: live)
    print(json.dumps({"scene": "playground", **line, "goal_steps": GOAL_STEPS}))
    sys.exit(line["worst_steps"] > GOAL_STEPS)


if __name__ == "__main__":
    main()
