"""What the window remembers between starts: a JSON file with a section for each of its parts."""

import json
import os
from pathlib import Path
from typing import Any, TypeVar

from platformdirs import user_config_path

from sandbox.documents.files import blaming, read_text, replacing
from sandbox.errors import InputError
from sim.parameters.declare import Params
from sim.parameters.paths import ParameterError, join
from sim.parameters.validation import plain, validated

VERSION = 1

Section = TypeVar("Section", bound=Params)


def preferences_path() -> Path:
    """Return where the user's preferences are kept."""
    folder = os.environ.get("JOUNCE_CONFIG_DIR") or user_config_path("jounce")
    return Path(folder) / "preferences.json"


class Preferences:
    """With no path, nothing is read or kept. What cannot be read gives defaults, and a problem."""

    def __init__(self, path: Path | None = None) -> None:
        self.problems: list[str] = []
        self._path, self._folder = path, path.parent if path else None
        self._sections: dict[str, Params] = {}
        self._changed: set[str] = set()
        self._stored = self._read()

    def _read(self) -> dict[str, Any]:
        if not (self._path and self._path.is_file()):
            return {}
        try:
            with blaming(self._path):
                stored = json.loads(read_text(self._path))
            if isinstance(stored, dict) and stored.get("version") == VERSION:
                return stored
            problem = f"{self._path}: version: this Jounce reads only {VERSION}"
        except InputError as error:
            problem = str(error)
        except ValueError as error:
            problem = f"{self._path}: this is not valid JSON: {error}"
        self.problems.append(f"{problem}. It is left alone, and no preferences will be kept")
        self._path = None
        return {}

    def folder_for(self, name: str) -> Path | None:
        """Return a folder beside the preferences, for what else is kept between starts."""
        return self._folder / name if self._folder else None

    def get(self, name: str, kind: type[Section]) -> Section:
        """Return a section. All the fields of its class have defaults."""
        if name not in self._sections:
            try:
                self._sections[name] = validated(self._stored.get(name, {}), kind)
            except ParameterError as error:
                self.problems.append(f"{self._path}: {join(name, error.path)}: {error.reason}")
                self._sections[name] = kind()
        section = self._sections[name]
        assert isinstance(section, kind)
        return section

    def set(self, name: str, section: Params) -> None:
        """Replace a section. It reaches the file at the next ``save``."""
        if self._sections.get(name) != section:
            self._sections[name] = section
            self._changed.add(name)

    def save(self) -> None:
        """Write the sections that have changed, beside whatever another window has written."""
        changed, self._changed = self._changed, set()
        stored = self._read() if changed else {}
        if not (self._path and changed):
            return
        stored |= {"version": VERSION} | {name: plain(self._sections[name]) for name in changed}
        try:
            with blaming(self._path):
                self._path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(self._path) as partial:
                partial.write_text(json.dumps(stored, indent=1), encoding="utf-8")
        except InputError as error:
            self.problems.append(str(error))
