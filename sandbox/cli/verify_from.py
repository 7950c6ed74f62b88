"""``jounce verify --from``, which is also how an imported log is verified."""

from itertools import islice

from sandbox.cli.options import steps_in
from sandbox.errors import InputError
from sandbox.timeline.log_parting import TOLERANCES, Parting, partings
from sandbox.timeline.recording import Recording
from sandbox.timeline.resume import simulated_on


def stays_with(
    recording: Recording, start: float | None, seconds: float | None, looseness: float
) -> bool:
    """Simulate on from a stored frame, print how each channel compares, and tell if none parts."""
    steps, document = recording.steps, recording.document
    rate, what = document.rate, "log" if document.logged else "recording"
    first = steps[0] if start is None else max(steps_in(start, rate, "--from"), steps[0])
    if first >= steps[-1]:
        span = f"{steps[0] / rate:g} to {steps[-1] / rate:g} s"
        raise InputError(f"--from: nothing follows {first / rate:g} s; the {what} runs from {span}")
    if not 0.0 < looseness < 1e9:
        raise InputError(f"--loosen: it must be above 0, not {looseness:g}")
    if not document.vehicles:
        raise InputError(f"{recording.path}: --from compares vehicles, and the scene has none")
    last = (
        steps[-1] if seconds is None else min(first + steps_in(seconds, rate, "--for"), steps[-1])
    )
    stored = map(recording.frame, range(first, last + 1))
    simulated = islice(simulated_on(recording, first), last + 1 - first)
    found = partings(
        recording.cast, stored, simulated, rate, document.logged or TOLERANCES, looseness
    )
    head, lead = found[0], f"{recording.path}: simulated from {first / rate:.3f} s, it"
    if head.step is None:
        print(f"{lead} stays with the {what} to {last / rate:.3f} s")
    else:
        was, now = (", ".join(f"{it:.4g}" for it in values) for values in head.values)
        print(
            f"{lead} parts from the {what} at {head.step / rate:.3f} s, in "
            f"{_place(head, len(recording.cast.vehicles))}: {now}, where the {what} has {was}"
        )
    print(f"  {'channel':18}{'parts at':>10}{'greatest difference':>22}")
    for it in found:
        when = "never" if it.step is None else f"{it.step / rate:.3f} s"
        print(
            f"  {it.channel:18}{when:>10}{it.greatest:16.4g} {TOLERANCES[it.channel][1]}".rstrip()
        )
    return head.step is None


def _place(found: Parting, vehicles: int) -> str:
    name = found.channel.replace("wheel ", f"wheel {found.wheel}'s ")
    return name + (f" of vehicle {found.vehicle}" if vehicles > 1 else "")
