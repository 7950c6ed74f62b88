"""Finds, reads and writes files, and words every failure for the user."""

import contextlib
import itertools
import os
import shutil
from collections.abc import Iterator
from importlib import resources
from pathlib import Path

from sandbox.errors import InputError
from sim.parameters.paths import ParameterError, unknown_name

MAX_TEXT_BYTES = 32 * 2**20
MAX_NESTING = 32
TOO_DEEP = f"it is nested too deeply, beyond the limit of {MAX_NESTING} levels"

SCENES = Path(str(resources.files("jounce_scenes")))
ASSETS = Path(str(resources.files("jounce_assets")))
VEHICLES = ASSETS / "vehicles"


def is_bundled(path: Path) -> bool:
    """Tell whether a file is in a folder of those that ship with Jounce."""
    return path.resolve().parent in (SCENES.resolve(), VEHICLES.resolve())


def bundled_names(folder: Path) -> list[str]:
    """Return the names of the documents that ship in a folder."""
    return sorted(path.stem for path in folder.glob("*.toml"))


def locate(name: str | Path, folder: Path, what: str, beside: Path = Path()) -> Path:
    """Return the user's file of that name or, for a bare name, the bundled one."""
    path = beside / name
    with blaming(path):
        if path.is_file() or path.suffix or len(Path(name).parts) != 1:
            return path
    if str(name).lower() not in bundled_names(folder):
        known = unknown_name(str(name), bundled_names(folder), f"bundled {what}")
        raise InputError(f"there is no file {str(path)!r}, and it is an {known}")
    return folder / f"{str(name).lower()}.toml"


@contextlib.contextmanager
def blaming(source: object) -> Iterator[None]:
    """Turn a refused value or a failed file operation into an error that names its source."""
    try:
        yield
    except ParameterError as error:
        raise InputError(f"{source}: {error}") from None
    except OSError as error:
        raise InputError(f"{source}: {error.strerror or error}") from None
    except UnicodeError:
        raise InputError(f"{source}: this is not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise InputError(f"{source}: {TOO_DEEP}") from None


def read_text(path: Path, keep_mark: bool = False, limit: int = MAX_TEXT_BYTES) -> str:
    """Return the text of a user's file, as a rule without its byte order mark."""
    with blaming(path), path.open("rb") as file:
        contents = file.read(limit + 1)
        refuse_larger(path, len(contents), limit)
        refuse_pointer(path, contents)
        return contents.decode("utf-8" if keep_mark else "utf-8-sig")


def refuse_larger(path: Path, size: int, limit: int) -> None:
    """Refuse a file of more than a limit of bytes."""
    if size > limit:
        raise InputError(f"{path}: it is larger than the limit of {limit >> 20} MB")


def refuse_pointer(source: object, head: bytes) -> None:
    """Refuse a file that begins as those do which Git LFS leaves in place of the real ones."""
    if head[:26].removeprefix(b"\xef\xbb\xbf").startswith(b"version https://git-lfs"):
        raise InputError(f"{source}: this is a Git LFS pointer, not the file; run git lfs pull")


def refuse_newer(source: object, version: float, newest: int, key: str = "version") -> None:
    """Refuse a file whose format is of a later version than is known."""
    if version > newest:
        raise InputError(
            f"{source}: {key}: {version} is newer than {newest}, the newest that this Jounce reads"
        )


def refuse_replacing(path: Path, remedy: str = "--force") -> None:
    """Refuse to write where there is a file with contents."""
    with blaming(path):
        if path.is_file() and path.stat().st_size:
            raise InputError(f"{path}: the file exists; name another, or replace it with {remedy}")


def unused(path: Path) -> Path:
    """Return a path or, if it is taken, the first free one with -2, -3 and so on in its name."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(it for it in itertools.chain([path], numbered) if not os.path.lexists(it))


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a file to write, which becomes ``path`` only if the block succeeds."""
    partial = path.parent / f".{path.name}.{os.getpid()}.partial"
    with blaming(path):
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: it is not a regular file, and will not be replaced")
        partial.touch()
        try:
            yield partial
            with partial.open("ab") as written:
                os.fsync(written.fileno())  # Or a power cut could leave the name with no contents.
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


@contextlib.contextmanager
def rewriting(path: Path) -> Iterator[Path]:
    """Do the same for a file that its user keeps. A link to it, and its permissions, stay."""
    if is_bundled(path):
        raise InputError(f"{path}: this folder is Jounce's own; save to one of yours")
    target = path.resolve() if path.is_symlink() else path
    with replacing(target) as partial:
        yield partial
        if target.exists():
            shutil.copymode(target, partial)
