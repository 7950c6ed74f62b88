"""What a value of parameters holds, as a tree of nodes that is made from its declarations."""

import inspect
import math
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property
from types import NoneType
from typing import Any, Literal, TypeAlias, get_args, get_origin

import msgspec

from sandbox.ui.widgets import label_of
from sim.jit.layout import is_subclass, split_notes
from sim.parameters.declare import Declaration, Rotation, declaration_of
from sim.parameters.paths import alternatives, fields_of, join

Kind: TypeAlias = Literal[
    "group",  # Named parts.
    "items",  # A list of anything but numbers.
    "table",  # A list of lists of numbers, such as a curve.
    "numbers",  # A list of numbers of any length.
    "vector",  # One of a fixed length.
    "rotation",
    "number",
    "flag",
    "choice",
    "text",
    "fixed",  # Nothing that a widget can change.
]
Version: TypeAlias = tuple[Any, Any]  # A value now, and as it was loaded.

ABSENT: Any = object()  # The loaded value of a part that has been added since.
_SIMPLE: dict[Any, Kind] = {float: "number", int: "number", bool: "flag", str: "text"}


def is_list(hint: Any) -> bool:
    """Tell whether a hint is of a tuple of any length."""
    return get_origin(hint) is tuple and get_args(hint)[-1] is Ellipsis


def item_of(hint: Any, index: int = 0) -> Any:
    """Return the annotation of a tuple's item."""
    return get_args(hint)[0 if is_list(hint) else index]


def _kind_of(hint: Any) -> Kind:
    if is_subclass(hint, msgspec.Struct) or dict in (hint, get_origin(hint)):
        return "group"
    if get_origin(hint) is Literal:
        return "choice"
    if get_origin(hint) is not tuple:
        return _SIMPLE.get(hint, "fixed")
    inner = _kind_of(split_notes(item_of(hint))[0])
    if inner == "number":
        return "numbers" if is_list(hint) else "rotation" if hint == Rotation else "vector"
    return "table" if inner in ("vector", "rotation", "numbers") else "items"


@cache
def _describe(annotation: Any, cls: type) -> tuple[Declaration, Kind, list[Any], bool]:
    """Return a value's declaration and kind, the classes it may take, and if it may be None."""
    outer, members = declaration_of(annotation), alternatives(annotation)
    hints = [split_notes(it)[0] for it in members]
    own = next((i for i, it in enumerate(hints) if (get_origin(it) or it) is cls), 0)
    declared = declaration_of(members[own])
    if declared.hint is Any:
        declared = declared._replace(hint=cls)
    if not declared.meaning:
        declared = declared._replace(meaning=outer.meaning, unit=outer.unit)
    if is_subclass(declared.hint, msgspec.Struct) and not declared.meaning:
        declared = declared._replace(meaning=inspect.cleandoc(declared.hint.__doc__ or ""))
    classes = [it for it in hints if is_subclass(it, msgspec.Struct)]
    kind = "fixed" if cls is NoneType else _kind_of(declared.hint)
    return declared, kind, classes if len(classes) > 1 else [], NoneType in get_args(outer.hint)


def _part(value: Any, key: Any) -> Any:
    if isinstance(value, msgspec.Struct):
        return getattr(value, str(key), ABSENT)
    if isinstance(value, dict):
        return value.get(key, ABSENT)
    is_there = isinstance(value, tuple | list) and isinstance(key, int) and key < len(value)
    return value[key] if is_there else ABSENT


class Node:
    """A part of some parameters. The first version is shown, and an edit is for them all."""

    def __init__(
        self,
        path: str,
        annotation: Any,
        versions: Sequence[Version],
        parent: "Node | None" = None,
        hidden: Collection[str] = (),
    ) -> None:
        self.path, self.annotation, self.versions = path, annotation, versions
        self.parent, self._hidden = parent, hidden
        self.value, self.loaded = versions[0]
        self.key = path.rpartition(".")[2]
        self.label = label_of(self.key)
        cls: type = type(self.value)
        self.declared, self.kind, self.classes, self.optional = _describe(annotation, cls)
        if self.kind == "rotation" and parent and parent.kind == "table":
            self.kind = "vector"

    @cached_property
    def children(self) -> list["Node"]:
        """Its parts, which are made only when they are first asked for."""
        parts: dict[Any, Any] = {}
        if isinstance(self.value, msgspec.Struct):
            parts = fields_of(type(self.value))
        elif self.kind == "group":
            parts = dict.fromkeys(self.value, Any)
        elif self.kind in ("items", "table"):
            parts = {i: item_of(self.declared.hint, i) for i in range(len(self.value))}
        return [
            Node(
                join(self.path, key),
                annotation,
                [(_part(now, key), _part(loaded, key)) for now, loaded in self.versions],
                self,
            )
            for key, annotation in parts.items()
            if key not in self._hidden
        ]

    @cached_property
    def changed(self) -> bool:
        """Whether any version differs from what was loaded."""
        if self._hidden:
            return any(child.changed for child in self.children)
        return any(_differs(now, loaded) for now, loaded in self.versions)

    @cached_property
    def mixed(self) -> bool:
        """Whether it is a single number that the versions disagree on."""
        return self.kind == "number" and any(now != self.value for now, _ in self.versions)

    @property
    def is_item(self) -> bool:
        """Whether it is in a list whose length may change."""
        return bool(self.parent and is_list(self.parent.declared.hint))

    def search(self, words: Sequence[str], only_changed: bool) -> Iterator[str]:
        """Yield the paths of the parts that match, and of the branches that lead to them."""
        if only_changed and not self.changed:
            return
        inner = [path for child in self.children for path in child.search(words, only_changed)]
        meaning = self.declared.meaning if self.kind != "group" else ""
        text = f"{self.path} {self.path.replace('_', ' ')} {meaning}".lower()
        if inner or all(word in text for word in words):
            yield self.path
            yield from inner


def blank(annotation: Any, place: int = 0) -> Any:
    """Return a first value for something that is added. ``place`` is its index in a tuple."""
    declared = declaration_of(alternatives(annotation)[0])
    hint, kind = declared.hint, _kind_of(declared.hint)
    if is_subclass(hint, msgspec.Struct):
        config, fields = hint.__struct_config__, msgspec.structs.fields(hint)
        tag = {config.tag_field: config.tag} if config.tag_field else {}
        return tag | {it.encode_name: blank(it.type) for it in fields if it.required}
    if get_origin(hint) is tuple:
        return [] if is_list(hint) else [blank(it, i) for i, it in enumerate(get_args(hint))]
    if kind == "number":  # Whole numbers count up, as a pair of them often must differ.
        low, high = declared.slider or declared.limits or (-math.inf, math.inf)
        return hint(min(max(place if hint is int else 1.0 if low > 0 else 0.0, low), high))
    return get_args(hint)[0] if kind == "choice" else hint()


def _differs(now: Any, loaded: Any) -> bool:
    """Ignore rounding, with which a derived number such as a damping ratio comes back."""
    if isinstance(now, float) and isinstance(loaded, float):
        return not math.isclose(now, loaded, rel_tol=1e-8)
    return bool(now != loaded)
