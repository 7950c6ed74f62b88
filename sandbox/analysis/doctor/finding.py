"""``Finding``: one thing that the doctor has to say."""

from typing import Any, Literal, TypeAlias

import msgspec

Severity: TypeAlias = Literal["error", "warning", "note"]


class Evidence(msgspec.Struct, frozen=True):
    """A number that a finding rests on."""

    name: str
    value: float
    unit: str = ""


class Fix(msgspec.Struct, frozen=True):
    """Values that would mend it, by path. ``owner`` is an object's id, or 0 for the settings."""

    label: str
    owner: int
    values: dict[str, Any]


class Finding(msgspec.Struct, frozen=True, kw_only=True):
    """``kind`` never changes, so that a script can go by it. ``message`` is a plain sentence."""

    kind: str
    severity: Severity
    message: str
    evidence: tuple[Evidence, ...] = ()
    owner: int = 0  # The id of what it is about, or 0 for the scene.
    parameter: str = ""  # The path, among the owner's, that has most to do with it.
    step: int | None = None  # Where it began, if it is something that happened.
    last_step: int | None = None
    fix: Fix | None = None
