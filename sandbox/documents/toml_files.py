"""What scene and vehicle files share: TOML that begins with its format and version."""

from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypeVar

import msgspec

from sandbox.documents.files import blaming, read_text, refuse_newer
from sandbox.documents.toml_text import toml_data
from sandbox.errors import InputError
from sim.parameters.declare import Params

Base = TypeVar("Base", bound=Params)

Colour: TypeAlias = Annotated[
    str, msgspec.Meta(pattern="^#[0-9a-fA-F]{6}$", extra={"form": "a colour as #rrggbb"})
]
Name: TypeAlias = Annotated[str, msgspec.Meta(max_length=200)]


def read_toml(path: Path) -> dict[str, Any]:
    """Return the contents of any TOML file."""
    with blaming(path):
        return toml_data(read_text(path))


def read_document(path: Path, kind: str, newest: int) -> dict[str, Any]:
    """Return the contents of a file of one format, less the two keys that say so."""
    data = read_toml(path)
    found, version = data.pop("format", None), data.pop("version", None)
    if str(found).lower() != kind:
        problem = "is missing" if found is None else f"is {found!r}"
        raise InputError(f'{path}: format: {problem}, but this file must say format = "{kind}"')
    if type(version) is not int or version < 1:
        raise InputError(f"{path}: version: the file must give one, such as version = {newest}")
    refuse_newer(path, version, newest)
    return data


def as_base(document: Params, base: type[Base]) -> Base:
    """Return the engine's part of a document that extends one of its classes."""
    return base(**{name: getattr(document, name) for name in base.__struct_fields__})
