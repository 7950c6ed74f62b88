"""A virtual screen, and the real application on it, worked through xdotool."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time

PATIENCE = 120  # s; only a failure waits this long.


def missing_tools():
    return [tool for tool in ("Xvfb", "xdotool") if not shutil.which(tool)]


@contextlib.contextmanager
def virtual_screen():
    """Yield an environment whose DISPLAY is a new Xvfb."""
    read_end, write_end = os.pipe()
    command = ["Xvfb", "-displayfd", str(write_end), "-screen", "0", "1920x1080x24", "-noreset"]
    server = subprocess.Popen(command, pass_fds=[write_end], stderr=subprocess.DEVNULL)
    os.close(write_end)
    try:
        with os.fdopen(read_end) as announcement:
            yield os.environ | {"DISPLAY": f":{int(announcement.readline())}"}
    finally:
        server.terminate()
        server.wait()


def wait_for(condition, what, interval=0.05):
    """Return the first true result of ``condition``."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(interval)
    return result


class RealWindow:
    """``jounce ARGUMENTS`` in its own process, from its first picture of the scene on."""

    def __init__(self, environment, *arguments, program=("-m", "sandbox")):
        self._preferences = tempfile.TemporaryDirectory()  # Never the user's own.
        self.environment = environment = {"JOUNCE_CONFIG_DIR": self._preferences.name} | environment
        command = [sys.executable, *map(str, (*program, *arguments))]
        self.process = subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)

    def __enter__(self):
        try:
            self.id = wait_for(self._find, "the window")
            self.xdotool("windowfocus", "--sync", self.id)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.process.stderr.close()

    def _find(self):
        assert self.process.poll() is None, self.process.stderr.read()
        return self.xdotool("search", "--name", ". - Jounce$").strip()  # Named once it has drawn.

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True).stdout

    def point_at(self, x, y):
        self.xdotool("mousemove", "--window", self.id, round(x), round(y))

    @property
    def title(self):
        return self.xdotool("getwindowname", self.id).strip()

    def quit(self):
        """Close it as a user would, less any unsaved changes, and return what it printed."""
        unsaved = "*" in self.title
        self.xdotool("keydown", "ctrl", "sleep", 0.3, "keydown", "q")
        if unsaved:
            discard = "keydown", "d", "sleep", 0.3, "keyup", "d"
            wait_for(lambda: self.xdotool(*discard) or self.process.poll() is not None, "the end")
        _, printed = self.process.communicate(timeout=PATIENCE)
        self.xdotool("keyup", "q", "keyup", "ctrl")
        assert self.process.returncode == 0, printed
        return printed
