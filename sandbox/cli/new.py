"""``jounce new``: from a spec sheet to a vehicle file."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from sandbox.cli import options
from sandbox.documents.units import HORSEPOWER, INCH, METRIC_HORSEPOWER, POUND
from sandbox.errors import InputError

# For each figure, the size of every unit in which it can be given. The first is its own.
_UNITS = {
    "mass": {"kg": 1.0, "lb": POUND},
    "front_weight": {"%": 1.0},
    "wheelbase": {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": INCH},
    "power": {
        "kW": 1.0,
        "hp": HORSEPOWER / 1e3,
        "bhp": HORSEPOWER / 1e3,
        "PS": METRIC_HORSEPOWER / 1e3,
    },
}
_UNITS["track"] = _UNITS["wheelbase"]
_WORDS: dict[str, dict[str, Any]] = {
    "sport": {"comfort": 0.0, "normal": 0.5, "sport": 1.0},
    "drive": {"fwd": "front", "rwd": "rear", "awd": "all", "4wd": "all"},
}


def _figure(metavar: str, meaning: str) -> object:
    return typer.Option(metavar=metavar, help=meaning, show_default=False)


def new(
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="OUT.toml", help="What to write.")
    ],
    mass: Annotated[str | None, _figure("KG", "With its driver: 1400, or as 3090lb.")] = None,
    front_weight: Annotated[str | None, _figure("PERCENT", "The front axle's share: 55.")] = None,
    wheelbase: Annotated[str | None, _figure("M", "2.7, or as 2700mm or 106in.")] = None,
    track: Annotated[str | None, _figure("M", "1.55, or likewise.")] = None,
    tire: Annotated[str | None, _figure("SIZE", "As on its side: 205/55R16.")] = None,
    power: Annotated[str | None, _figure("KW", "110, or as 148hp or 150PS.")] = None,
    drive: Annotated[str | None, _figure("front|rear|all", "The driven wheels: front.")] = None,
    sport: Annotated[str | None, _figure("0..1", "0 or comfort, to 1 or sport: 0.5.")] = None,
    body: Annotated[str | None, _figure("STYLE", "hatchback, saloon, coupe or offroader.")] = None,
    name: Annotated[str | None, _figure("TEXT", "What the window calls it: the file's.")] = None,
    colour: Annotated[str | None, _figure("#RRGGBB", "Its paint.")] = None,
    force: options.Force = False,
) -> None:
    """Make a whole car from a spec sheet. Each option's help shows its default."""
    given = dict(locals())
    options.refuse_as_document(output, [], force)
    from sandbox.documents.new_car.design import choices_for, vehicle_for
    from sandbox.documents.new_car.spec import Spec
    from sandbox.documents.toml_writing import write_document
    from sim.parameters.paths import ParameterError
    from sim.parameters.validation import validated

    figures = {it: _value(it, given[it]) for it in Spec.__struct_fields__ if given[it] is not None}
    try:
        spec = validated({"name": output.stem[:200]} | figures, Spec)
        vehicle = vehicle_for(spec)
    except ParameterError as error:
        raise InputError(f"{_option(error.path)}: {error.reason}") from None
    write_document(output, vehicle, force=force)
    for what, chosen in choices_for(spec).items():
        print(f"{what}: {chosen}")
    print(f"Wrote {output}. Drive it with: jounce --vehicle {output}")


def _option(name: str) -> str:
    return "--" + name.replace("_", "-")


def _value(name: str, text: str) -> Any:
    """Return a figure in the spec's own unit, or a word as the spec has it."""
    word, words = text.strip().lower(), _WORDS.get(name, {})
    if word in words or not (name in _UNITS or name == "sport"):
        return words.get(word, text)
    units = _UNITS.get(name, {})
    sizes = {"": 1.0} | {unit.lower(): size for unit, size in units.items()}
    match = re.fullmatch(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*([a-z%]*)", word)
    if not match or match[2] not in sizes:
        form = f"in {' or '.join(units)}" if units else f"or {', '.join(words)}"
        raise InputError(
            f"{_option(name)}: expected a number such as 0.5 or 1400, {form}, not {text!r}"
        )
    return float(match[1]) * sizes[match[2]]
