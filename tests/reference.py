"""Writes the manual's reference page from the declarations."""

import json
from typing import Literal, get_args, get_origin

import msgspec

from sandbox.documents.scene_file import SceneDocument
from sandbox.documents.systems import SYSTEMS
from sandbox.documents.vehicle_file import VehicleDocument
from sandbox.timeline.frame import tables_with
from sandbox.timeline.series import SCENE_CHANNELS
from sim.jit.layout import is_subclass
from sim.parameters.channels import channels_of
from sim.parameters.declare import declaration_of
from sim.parameters.paths import alternatives
from sim.vehicle import Commands, Road, Start, WheelCommands
from sim.vehicle.handles import PROGRESS_CHANNELS
from sim.vehicle.parameters.sequence import REGISTERED
from tests.places import ROOT

REFERENCE_PAGE = ROOT / "docs" / "reference.md"
INTRODUCTION = """# Reference

Every parameter and channel. `make docs` writes this page from their declarations.
A key without a default must be given. A quaternion is `[x, y, z, w]`.
"""


def classes_in(annotation):
    for member in alternatives(annotation):
        hint = declaration_of(member).hint
        if is_subclass(hint, msgspec.Struct):
            yield hint
        elif get_origin(hint) is tuple:
            yield from classes_in(get_args(hint)[0])


def values_of(field):
    declared, links = declaration_of(alternatives(field.type)[0]), list(classes_in(field.type))
    if links:
        many = "list of " if get_origin(declared.hint) is tuple else ""
        many += "names, " if field.name in ("sequence", "components") else ""
        return many + ", ".join(f"[{it.__name__}](#{it.__name__.lower()})" for it in links)
    if get_origin(declared.hint) is Literal:
        return ", ".join(f"`{word}`" for word in get_args(declared.hint))
    if declared.limits:
        low, high = declared.limits
        return f"{low:g} to {high:g}"
    return f"up to {declared.most:,} items" if declared.most else ""


def describe(cls, done):
    if cls in done:
        return
    done.add(cls)
    yield f"\n### {cls.__name__}\n\n{' '.join(cls.__doc__.split()).replace('``', '`')}"
    if tag := cls.__struct_config__.tag:
        yield f'Chosen by `type = "{tag}"`.'
    fields = msgspec.structs.fields(cls)
    if fields:
        yield "\n| Key | Unit | Values | Default | Meaning |\n|---|---|---|---|---|"
    for field in fields:
        outer, inner = declaration_of(field.type), declaration_of(alternatives(field.type)[0])
        declared = next(
            (it for it in (outer, inner, *map(declaration_of, get_args(field.type))) if it.meaning),
            inner,
        )
        plain = not (field.required or isinstance(field.default, msgspec.Struct))
        value = [] if field.default == b"" else field.default  # A file gives bytes as a list.
        plain = plain and field.name != "sequence"
        value = {} if field.default_factory is dict else value
        default = "unset" if value is None else f"`{json.dumps(value)}`" if plain else ""
        default = default or ("" if field.required else "its defaults")
        cells = f"`{field.name}`", declared.unit, values_of(field), default, declared.meaning
        yield f"| {' | '.join(cells)} |"
    for field in fields:
        for inner_class in classes_in(field.type):
            if inner_class is not VehicleDocument:
                yield from describe(inner_class, done)


def reference_text():
    done = set()
    lines = [INTRODUCTION, "## Scene files", *describe(SceneDocument, done)]
    lines += ["\n## Vehicle files", *describe(VehicleDocument, done), "\n## Components"]
    tables = {"the scene": SCENE_CHANNELS, **tables_with(SYSTEMS), "a driver": PROGRESS_CHANNELS}
    for name, (update, parameters, memory, _) in REGISTERED.items():
        if parameters and update.name.startswith("sim."):
            lines += describe(parameters, done)
            lines.append(f"\nThese go under `components.{name}`.")
            tables |= {name: channels_of(memory)} if memory else {}
    lines.append("\n## Arguments of a vehicle's methods")
    for argument in Start, Commands, WheelCommands, Road:
        lines += describe(argument, done)
    lines.append("\n## Channels")
    for table, channels in tables.items():
        lines.append(
            f"\n### Channels of {table}\n\n| Name | Numbers | Unit | Meaning |\n|---|---|---|---|"
        )
        lines += [
            f"| `{name}` | {size} | {unit} | {meaning} |" for name, size, unit, meaning in channels
        ]
    return "\n".join(lines) + "\n"
