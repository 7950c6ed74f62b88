"""``Finding``: one thing that the doctor has to say."""

from typing import Any, Literal, TypeAlias

import msgspec

Severity: TypeAlias = Literal["error", "warning", "note"]
Kind: TypeAlias = Literal[
    # Of parameters.
    "unit_mistake",
    "sprung_masses",
    "inertia",
    "stale_inertia",
    "force_points",
    "ackermann",
    "cannot_stand",
    "bottomed_at_rest",
    "tips_before_sliding",
    "no_brake",
    "no_handbrake",
    "autobox_hunts",
    "unstable_spring",
    "eased_damper",
    "wheel_chatter",
    "slope_creep",
    "not_driven",
    "not_steered",
    "stays_in_neutral",
    "missing_gear",
    "other_rate",
    "unlike_its_game",
    "mass_ratio",
    "few_iterations",
    "no_ccd",
    "undamped",
    "weak_brake",
    "gearing",
    "opposed_steering",
    "oversteer",
    "on_its_belly",
    "uneven_cloth",
    "cloth_too_stiff",
    "cloth_variable_steps",
    "fluid_long_steps",
    "fluid_variable_steps",
    # Of a drive.
    "bottoming_out",
    "wheel_lift",
    "rollover_by_grip",
    "rollover_by_kerb",
    "rollover_by_bump_stop",
    "rollover_by_chassis_hit",
    "rollover_by_flight",
    "rollover_by_slope",
    "rollover_by_other",
    "lock_up",
    "wheelspin",
    "hard_coasting",
    "gear_hunting",
    "chatter",
    "creep",
    "tunnelling",
    "deep_penetration",
    "energy_gain",
    "cap_reached",
    "small_packets",
    "large_packets",
    "cut_off",
    "blow_up",
    "force_budget",
    "not_examined",
]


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

    kind: Kind
    severity: Severity
    message: str
    evidence: tuple[Evidence, ...] = ()
    owner: int = 0  # The id of what it is about, or 0 for the scene.
    parameter: str = ""  # The path, among the owner's, that has most to do with it.
    step: int | None = None  # Where it began, if it is something that happened.
    last_step: int | None = None
    fix: Fix | None = None
