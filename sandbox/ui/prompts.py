"""What the user is yet to answer. Any panel can ask, through ``desk.prompts``."""

from collections import deque
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeAlias

from sandbox.errors import InputError

Then: TypeAlias = Callable[[], object]


class Question(NamedTuple):
    """Enter gives the first answer, and Escape the last."""

    title: str
    text: str
    answers: Mapping[str, Then | None]
    body: Then | None = None  # Draws more, between the text and the answers.


class PathRequest(NamedTuple):
    """A file for the user to choose."""

    title: str
    suffixes: tuple[str, ...]  # With none, it is a folder.
    then: Callable[[Path], object]
    suggestion: Path | None  # Only for a file to write.


class Prompts:
    """One is shown at a time. An InputError from what an answer does is shown as a message."""

    def __init__(self) -> None:
        self.questions: deque[Question] = deque()
        self.request: PathRequest | None = None

    @property
    def waiting(self) -> bool:
        """Whether something is to be answered."""
        return bool(self.questions or self.request)

    def ask(
        self, title: str, text: str, answers: Mapping[str, Then | None], body: Then | None = None
    ) -> None:
        """Have the user press one of some buttons."""
        if all((it.title, it.text) != (title, text) for it in self.questions):
            self.questions.append(Question(title, text, answers, body))

    def tell(self, title: str, text: str) -> None:
        """Show a message until the user has seen it."""
        self.ask(title, text, {"OK": None})

    def path_to_open(
        self, title: str, suffixes: tuple[str, ...], then: Callable[[Path], object]
    ) -> None:
        """Have the user choose a file. If they cancel, nothing is called."""
        self.request = PathRequest(title, suffixes, then, None)

    def path_to_save(
        self, title: str, suggestion: str | Path, then: Callable[[Path], object]
    ) -> None:
        """Have the user name a file with the suggestion's suffix, and agree to replace any."""
        self.request = PathRequest(title, (Path(suggestion).suffix,), then, Path(suggestion))

    def folder_to_write(self, title: str, name: str, then: Callable[[Path], object]) -> None:
        """Have the user choose a folder, or name a new one."""
        self.request = PathRequest(title, (), then, Path(name))

    def attempt(self, action: Then | None) -> None:
        """Do something with files, and tell of its refusal."""
        try:
            if action:
                action()
        except InputError as error:
            self.tell("That could not be done", str(error))
