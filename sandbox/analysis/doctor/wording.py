"""Findings, fixes and figures as text, for the panel and the terminal alike."""

import json
import shlex

from sandbox.analysis.doctor.finding import Finding, Fix
from sandbox.analysis.figures.sheet import Figure

_SHOWN_AS = {"sag": ("mm", 1e3), "gear_speed": ("km/h", 3.6)}


def number_of(value: float | None) -> str:
    """Return three significant digits, or all the whole ones."""
    if value is None:
        return "-"
    return f"{value:,.0f}" if 99.5 <= abs(value) < 1e9 else f"{value:.3g}"


def sentence_of(finding: Finding, subject: str = "") -> str:
    """Return its message. One that is not a whole sentence follows the name of its subject."""
    if finding.message.endswith(".") or not subject:
        return finding.message
    return f"{subject}: {finding.message}{'' if finding.message.endswith('?') else '.'}"


def evidence_of(finding: Finding) -> str:
    """Return its evidence as one line."""
    return "; ".join(
        f"{it.name} {number_of(it.value)} {it.unit}".rstrip() for it in finding.evidence
    )


def values_of(fix: Fix) -> list[str]:
    """Return a PATH=VALUE for each of its values."""
    return [
        f"{path}={it if isinstance(it, str) else json.dumps(it, separators=(',', '='))}"
        for path, it in fix.values.items()
    ]


def as_options(assignments: list[str]) -> str:
    """Return them as they are typed on a command line."""
    return " ".join(f"--set {shlex.quote(it)}" for it in assignments)


def cells_of(figure: Figure) -> tuple[str, list[str]]:
    """Return a figure's title, with the unit that people read it in, and its values."""
    unit, scale = _SHOWN_AS.get(figure.name, (figure.unit, 1.0))
    values = figure.value if isinstance(figure.value, list) else [figure.value]
    title = figure.name.replace("_", " ").capitalize() + f", {unit}" * bool(unit)
    return title, [number_of(it and it * scale) for it in values]
