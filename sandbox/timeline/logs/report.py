"""What an import did with a log."""

from dataclasses import dataclass, field


@dataclass
class Report:
    """Each list is of phrases for the user."""

    used: list[str] = field(default_factory=list)  # Channels; those of wheels begin "wheel ".
    derived: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        """Return it as text."""
        return [
            *self.notes,
            f"Used: {', '.join(self.used)}",
            "Derived:" if self.derived else "Derived: nothing",
            *(f"  - {it}" for it in self.derived),
            f"Ignored: {', '.join(self.ignored) or 'nothing'}",
            *(f"Warning: {it}" for it in self.warnings),
        ]
