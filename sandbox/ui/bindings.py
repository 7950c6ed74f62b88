"""Which keys and pad inputs work what. Only what the user has changed is kept."""

import string
from collections.abc import Iterable
from functools import cache
from typing import Literal, Protocol, TypeAlias

from imgui_bundle import imgui

from sandbox.documents.preferences import Preferences
from sandbox.ui.gamepads import PAD_NAMES
from sim.parameters.declare import Params

Device: TypeAlias = Literal["keys", "pad"]

SECTION = "bindings"
MODIFIERS = {
    name: int(getattr(imgui.Key, f"mod_{name.lower()}").value)
    for name in ("Ctrl", "Alt", "Shift", "Super")
}
_WORDS = "space tab enter escape backspace delete insert home end page_up page_down"
_MARKS = "comma period minus equal slash backslash semicolon apostrophe grave_accent"
_OURS = {it: it.upper() for it in string.ascii_lowercase}
_OURS |= {f"_{it}": it for it in string.digits} | {f"keypad{it}": f"Num {it}" for it in range(10)}
_OURS |= {f"f{it}": f"F{it}" for it in range(1, 13)} | {"keypad_enter": "Num enter"}
_OURS |= {f"{it}_arrow": it.capitalize() for it in ("left", "right", "up", "down")}
_OURS |= {
    it: it.replace("_", " ").capitalize() for it in (*_WORDS.split(), "left_shift", "right_shift")
}
_OURS |= dict(zip((*_MARKS.split(), "left_bracket", "right_bracket"), ",.-=/\\;'`[]", strict=True))
KEY_NAMES = {int(getattr(imgui.Key, theirs).value): ours for theirs, ours in _OURS.items()}
_KEYS = {name: key for key, name in KEY_NAMES.items()}


class Bindable(Protocol):
    """Something that can be bound, with what works it until it is."""

    @property
    def label(self) -> str: ...

    @property
    def keys(self) -> tuple[int, ...]: ...

    @property
    def pad(self) -> tuple[str, ...]: ...


class Rebound(Params, frozen=True):
    """By label: chords such as "Ctrl+P", and the inputs of a pad."""

    keys: dict[str, tuple[str, ...]] = {}  # noqa: RUF012
    pad: dict[str, tuple[str, ...]] = {}  # noqa: RUF012


@cache
def chord_name(chord: int) -> str:
    """Return a key and its modifiers as the user reads them."""
    key = chord & ~imgui.Key.mod_mask_.value
    name = KEY_NAMES.get(key) or imgui.get_key_name(imgui.Key(key))
    return "+".join([*(it for it, bit in MODIFIERS.items() if chord & bit), name])


def chord_of(name: str) -> int | None:
    """Return the chord that has a name, if any has."""
    *modifiers, key = name.split("+")
    if key not in _KEYS or not MODIFIERS.keys() >= {*modifiers}:
        return None
    return _KEYS[key] + sum(MODIFIERS[it] for it in {*modifiers})


class Bindings:
    """A key or an input works one thing: the user's choice takes it from whatever had it."""

    def __init__(self, preferences: Preferences) -> None:
        self._preferences = preferences
        kept = preferences.get(SECTION, Rebound)
        for device, known in (("keys", chord_of), ("pad", PAD_NAMES.get)):
            preferences.problems += [
                f"{SECTION}.{device}.{label}: nothing is called {name!r}, so it is not bound"
                for label, names in getattr(kept, device).items()
                for name in names
                if not known(name)
            ]
        self._use(kept)

    def _use(self, kept: Rebound) -> None:
        self._kept = kept
        self._keys = {it: tuple(filter(None, map(chord_of, kept.keys[it]))) for it in kept.keys}
        self._pad = {it: tuple(filter(PAD_NAMES.get, kept.pad[it])) for it in kept.pad}
        self._taken = {it for group in (*self._keys.values(), *self._pad.values()) for it in group}

    @property
    def changed(self) -> bool:
        """Whether anything has been rebound."""
        return self._kept != Rebound()

    def keys(self, item: Bindable) -> tuple[int, ...]:
        """Return the chords in force. Each picture asks for them all, so they are kept."""
        if item.label not in self._keys:
            self._keys[item.label] = tuple(it for it in item.keys if it not in self._taken)
        return self._keys[item.label]

    def pad(self, item: Bindable) -> tuple[str, ...]:
        """Return the pad's inputs in force."""
        if item.label in self._pad:
            return self._pad[item.label]
        return tuple(it for it in item.pad if it not in self._taken) if self._taken else item.pad

    def key_name(self, item: Bindable) -> str:
        """Return the name of the first chord in force, if there is one."""
        return chord_name(keys[0]) if (keys := self.keys(item)) else ""

    def stored(self, item: Bindable, device: Device) -> tuple[str, ...]:
        """Return what is in force, as it is kept."""
        return tuple(map(chord_name, self.keys(item))) if device == "keys" else self.pad(item)

    def bind(
        self, item: Bindable, device: Device, slot: int, name: str, others: Iterable[Bindable] = ()
    ) -> list[str]:
        """Fill a slot, or with no name empty it. Return the labels of the others that lose it."""
        changes = {
            it.label: tuple(other for other in names if other != name)
            for it in others
            if it.label != item.label and name in (names := self.stored(it, device))
        }
        losers, names = list(changes), self.stored(item, device)
        changes[item.label] = tuple(
            dict.fromkeys(filter(None, (*names[:slot], name, *names[slot + 1 :])))
        )
        kept = {"keys": self._kept.keys, "pad": self._kept.pad}
        self._keep(Rebound(**kept | {device: kept[device] | changes}))
        return losers

    def reset(self) -> None:
        """Go back to the first bindings."""
        self._keep(Rebound())

    def _keep(self, kept: Rebound) -> None:
        self._use(kept)
        self._preferences.set(SECTION, kept)
