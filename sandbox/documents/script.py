"""Scripts: cues that work a vehicle's controls with nobody at the keys."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec

from sim.parameters.declare import Params, about, quantity
from sim.parameters.paths import fields_of
from sim.vehicle import Commands

MAX_CUES = 1_000_000
ANALOGUE = tuple(name for name in fields_of(Commands) if type(getattr(Commands(), name)) is float)


class _Timing(Params, frozen=True):
    time: Annotated[float, quantity("s", "When the cue takes effect.", 0, 1e6)]
    ramp: Annotated[float, quantity("s", "How long its values take to be reached.", 0, 600)] = 0.0
    gear: (
        Annotated[int, quantity("", 'A gear (-1 is reverse, 0 neutral), or "auto".', -31, 31)]
        | Literal["auto"]
        | None
    ) = None


if TYPE_CHECKING:
    Cue = _Timing
else:
    Cue = msgspec.defstruct(
        "Cue",
        [(name, fields_of(Commands)[name] | None, None) for name in ANALOGUE],
        bases=(_Timing,),
        module=__name__,
        namespace={"__doc__": "Sets some controls. The others hold."},
    )

Script = Annotated[tuple[Cue, ...], about("", "Its cues, in order of time.", most=MAX_CUES)]


def play(script: Sequence[Cue], rate: float) -> Iterator[tuple[int, Commands]]:
    """Yield the commands that a script gives, each with the number of steps taken by then.

    A ramp that is still under way at the next cue ends there, at its full value.
    """
    commands = Commands()
    starts = [round(cue.time * rate) for cue in script]
    for i, cue in enumerate(script):
        given: dict[str, Any] = {name: getattr(cue, name) for name in (*ANALOGUE, "gear")}
        goal = commands.changed(**{name: it for name, it in given.items() if it is not None})
        steps = round(cue.ramp * rate)
        if i + 1 < len(script):
            steps = min(steps, starts[i + 1] - starts[i])
        for done in range(1, steps):
            yield starts[i] + done - 1, _between(commands, goal, done / steps)
        yield starts[i] + max(steps - 1, 0), goal
        commands = goal


def _between(start: Commands, goal: Commands, share: float) -> Commands:
    pairs = {name: (getattr(start, name), getattr(goal, name)) for name in ANALOGUE}
    return msgspec.structs.replace(goal, **{n: a + (b - a) * share for n, (a, b) in pairs.items()})
