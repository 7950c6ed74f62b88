"""A commented file of old parameters to start from. It lists the schema, so it misses none."""

from typing import Any, Literal, get_args, get_origin

import msgspec
import tomlkit

from sandbox.documents.migration import schema
from sim.parameters.declare import Params, declaration_of
from sim.parameters.paths import alternatives, struct_for
from sim.parameters.validation import plain

_OPENING = f"""\
# A vehicle of PhysX 3 or 4, for `jounce migrate THIS_FILE -o car.toml`.
#
# Replace the example's values by your game's. A key that is commented out shows the old default.
# Where a unit says m, use your game's unit of length, and set `scale`. Of the defaults, only
# {", ".join(schema.SCALED_DEFAULTS)} follow it.
format = "{schema.FORMAT}"
version = {schema.VERSION}
"""
_WHEEL_ORDER = "front left", "front right", "rear left", "rear right"
_UNSET = {"latency": 2.0, "wheelShapeMapping": -1}  # What leaving them out comes to.
_EXAMPLE: dict[str, dict[str, Any]] = {
    "": {"drive": "4W"},
    "chassis": {"mMOI": [2400, 2700, 650]},
    "ackermann": {"mFrontWidth": 1.6, "mRearWidth": 1.6, "mAxleSeparation": 2.8},
    "anti_roll_bars": {"mWheel0": 0, "mWheel1": 1, "mStiffness": 10000},
    "friction_pairs": {"surface": "ice", "friction": 0.1},
    "wheels": {
        "mRadius": 0.36,
        "mWidth": 0.24,
        "mMOI": 1.3,
        "mSpringStrength": 32000,
        "mSprungMass": "computed",
        "mSpringDamperRate": 3800,
        "mMaxCompression": 0.14,
        "suspTravelDirection": [0, -1, 0],
    },
}


def template_text() -> str:
    """Return the template, which is a whole car as it stands."""
    lines = [_OPENING, *_key_lines(schema.OldVehicle, _EXAMPLE[""])]
    for field in msgspec.structs.fields(schema.OldVehicle):
        example = _EXAMPLE.get(field.name, {})
        if cls := struct_for(field.type, {}):
            lines += ["", f"[{field.name}]  # {cls.__doc__}", *_key_lines(cls, example)]
        elif example and field.name != "wheels":
            cls = get_args(declaration_of(field.type).hint)[0]
            lines += ["", f"# [[{field.name}]]  # {cls.__doc__} Repeat it for each."]
            lines += ["# " + it.removeprefix("# ") for it in _key_lines(cls, example)]
    lines += ["", f"# {schema.Wheel.__doc__}"]
    lines += ["[every_wheel]  # Each of [[wheels]] can set any of these for itself."]
    lines += _key_lines(schema.Wheel, _EXAMPLE["wheels"])
    lines += [
        "",
        "# The old left is the negative side of up x forward. A tank's even wheels are left.",
    ]
    for i, place in enumerate(_WHEEL_ORDER):
        x, z = (-0.8, 0.8)[i % 2], (1.3, -1.5)[i // 2]
        own = {"wheelCentreOffset": [x, -0.2, z]}
        own |= {f"{it}ForceAppPointOffset": [x, -0.3, z] for it in ("susp", "tire")}
        lines += [f"[[wheels]]  # {place.capitalize()}.", *_key_lines(schema.Wheel, own, False)]
        lines += ["mMaxSteer = 0.6" if i < 2 else "mMaxHandBrakeTorque = 4000", ""]
    return "\n".join(lines)


def _key_lines(
    cls: type[msgspec.Struct], example: dict[str, Any], with_defaults: bool = True
) -> list[str]:
    lines = []
    for field in msgspec.structs.fields(cls):
        key, is_table = field.encode_name, isinstance(field.default, Params)
        if key in example:
            lines += _line(key, example[key], field)
        elif with_defaults and not (field.required or is_table or field.name in _EXAMPLE):
            usual = _UNSET[key] if field.default is None else plain(field.default)
            *above, line = _line(key, usual, field)
            lines += [*above, f"# {line}"]
    return lines


def _line(key: str, value: Any, field: msgspec.structs.FieldInfo) -> list[str]:
    """Return a key's line, after one for each choice that is too long to follow it."""
    declared = declaration_of(alternatives(field.type)[0])
    hint = get_args(declared.hint)[0] if get_origin(declared.hint) is tuple else declared.hint
    words = get_args(hint) if get_origin(hint) is Literal else ()
    choices, above = ", ".join(words), []
    if len(choices) > 60:
        choices, above = "", [f"# The choices of {key}:", *(f"#     {it}" for it in words)]
    notes = [declared.unit, declared.meaning, choices, "Required" * field.required]
    comment = ". ".join(it.rstrip(".") for it in notes if it)
    return [*above, f"{key} = {tomlkit.item(value).as_string()}" + f"  # {comment}" * bool(comment)]
