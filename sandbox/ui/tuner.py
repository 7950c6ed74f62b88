"""``Tuner``: every tuning panel's way to the simulation, with undo and the reasons for refusals."""

from collections import deque
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sandbox.documents.changes import Roster
from sandbox.timeline.amendment import SCENE, Amendment, parameters_of
from sandbox.timeline.frame import Frame, Tuning
from sandbox.timeline.source import Source
from sandbox.timeline.what_if.alterations import Alteration
from sandbox.timeline.what_if.variant import Variant
from sim import ActorSpec, Change, Configure, JointSpec, Settings
from sim.parameters.paths import ParameterError, with_value
from sim.parameters.validation import changed, plain, validated
from sim.vehicle import Tune, VehicleParams, running_order

MOST_STEPS = 500


@dataclass(eq=False)
class Step:
    """Something that can be undone. ``place`` is the widget at which a refusal is shown."""

    owner: int
    place: str
    do: Alteration
    undo: Alteration


class _Sent(NamedTuple):
    step: Step
    outcome: Future[int | None]
    replaced: Step | None  # What the step was before a drag took it further.


class Tuner:
    """Frames lag behind edits, so it answers with what it has sent until they catch up."""

    def __init__(self, source: Source | Variant, frame: Frame) -> None:
        self.done: deque[Step] = deque(maxlen=MOST_STEPS)
        self.undone: list[Step] = []
        self.firsts: dict[int, ActorSpec | JointSpec] = {}  # Of what no document has, to reset to.
        self.last_id = 0  # The greatest that a step has given or taken away.
        self.scope = "all"  # Of edits to wheels; see ``wheel_scope``.
        self._source, self._frame = source, frame
        self._roster = Roster(source.cast)
        self._dragged: Step | None = None
        self._refusal: tuple[int, dict[str, str]] = SCENE, {}
        self._sent: deque[_Sent] = deque()
        self._expected: dict[int, Any] = {}
        self._shown_by = 0  # The step whose frame is sure to have all that was sent.

    def advance(self, frame: Frame, dragging: bool) -> None:
        """Begin a picture. While ``dragging`` lasts, changes at one place are one step."""
        self._frame = frame
        if not dragging:
            self._dragged = None
        while self._sent and self._sent[0].outcome.done():
            self._shown_by = self._source.steps.stop + 1
            self._settle(self._sent.popleft())
        if self._expected and not self._sent:
            self._expected = {
                owner: params
                for owner, params in self._expected.items()
                if frame.step < self._shown_by and params != self._shown(owner)
            }

    def _settle(self, sent: _Sent) -> None:
        step, error = sent.step, sent.outcome.exception()
        if not error:
            return
        self.refuse(step.owner, step.place, error)
        self._expected.pop(step.owner, None)
        if sent.replaced:
            step.do, step.undo = sent.replaced.do, sent.replaced.undo
        elif step in self.done:
            self.done.remove(step)
            self._dragged = None

    def _shown(self, owner: int) -> Any:
        tuning = self._frame.tuning
        if self._roster.changes is not tuning.changes:
            self._roster = Roster(self._source.cast, tuning.changes)
        return parameters_of(owner, tuning, self._roster)

    def present(self, owner: int) -> Any:
        """Return any owner's parameters, with the edits that are on their way."""
        return self._expected.get(owner) or self._shown(owner)

    @property
    def tuning(self) -> Tuning:
        """All that is in force, without the edits that are on their way."""
        return self._frame.tuning

    @property
    def settings(self) -> Settings:
        """The scene's settings, with the edits that are on their way."""
        settings: Settings = self.present(SCENE)
        return settings

    def params(self, vehicle: int) -> VehicleParams:
        """Return a vehicle's parameters, with the edits that are on their way."""
        params: VehicleParams = self.present(vehicle)
        return params

    def spec(self, owner: int) -> ActorSpec | JointSpec:
        """Return an actor's or a joint's spec, with the edits that are on their way."""
        spec: ActorSpec | JointSpec = self.present(owner)
        return spec

    def refusals(self, owner: int) -> Mapping[str, str]:
        """Return the reason by its place, if the last change was refused and was the owner's."""
        return self._refusal[1] if self._refusal[0] == owner else {}

    def refuse(self, owner: int, place: str, error: BaseException) -> None:
        """Have a reason shown at a place, until the next change."""
        near = isinstance(error, ParameterError) and error.path == place
        self._refusal = owner, {place: getattr(error, "reason", "") if near else str(error)}

    def change(self, owner: int, path: str, value: Any) -> None:
        """Change one parameter of a vehicle, an actor or a joint, or one setting."""
        self.change_all(owner, path, {path: value})

    def change_all(self, owner: int, place: str, values: Mapping[str, Any]) -> None:
        """Change the parameters at some paths in one edit, so that all are made or none."""
        if not values:
            return
        present = self.present(owner)
        after = plain(present)
        try:
            for path, value in values.items():
                after = with_value(after, path, plain(value))
            tuned = validated(after, type(present))
            if isinstance(tuned, VehicleParams):
                running_order(tuned)
        except ParameterError as error:
            self.refuse(owner, place, error)
            return
        self._refusal = SCENE, {}
        if tuned != present:
            amendment = Amendment.between(owner, present, tuned)
            self._perform(Step(owner, place, amendment, amendment.undone), tuned)

    def perform(self, step: Step) -> None:
        """Make any edit, given the one that undoes it."""
        self._perform(step, None)

    def _perform(self, step: Step, tuned: Any) -> None:
        dragged, change, replaced = self._dragged, step.do, None
        if dragged and (dragged.owner, dragged.place) == (step.owner, step.place):
            replaced, step = replace(dragged), dragged
            if isinstance(step.do, Amendment) and isinstance(change, Amendment):
                step.do = step.do.then(change)
                step.undo = step.do.undone
            else:
                step.do = change
        else:
            self.done.append(step)
        self._dragged, self._refusal = step, (SCENE, {})
        self.undone.clear()
        self._send(step, change, tuned, replaced)

    def _send(self, step: Step, change: Alteration, tuned: Any, replaced: Step | None) -> None:
        """Send a change, with the parameters that it leads to if it sets any."""
        if tuned:
            self._expected[step.owner] = tuned
        source = self._source
        if isinstance(source, Variant):  # It makes the change at another time.
            outcome: Future[int | None] | None = source.submit(change)
        else:
            outcome = source.submit(
                change.edit_to(tuned) if isinstance(change, Amendment) else change
            )
        if outcome:
            self._sent.append(_Sent(step, outcome, replaced))

    @property
    def can_undo(self) -> bool:
        """Whether there is a step to take back."""
        return bool(self.done)

    @property
    def can_redo(self) -> bool:
        """Whether a step that was taken back can be made again."""
        return bool(self.undone)

    def undo(self) -> None:
        """Take back the last step."""
        if self.can_undo:
            self.undone.append(step := self.done.pop())
            self._repeat(step, step.undo)

    def redo(self) -> None:
        """Make the step that was last taken back."""
        if self.can_redo:
            self.done.append(step := self.undone.pop())
            self._repeat(step, step.do)

    def _repeat(self, step: Step, change: Alteration) -> None:
        self._dragged, self._refusal = None, (SCENE, {})
        present, tuned = self.present(step.owner), None
        try:
            if present and isinstance(change, Amendment):
                tuned = change.made_to(present)
            elif present and isinstance(change, Tune | Configure | Change):
                tuned = changed(present, change.path, change.value)
        except ParameterError as error:  # Something else has changed it since.
            self.refuse(step.owner, step.place, error)
            return
        if tuned or not isinstance(change, Amendment):  # Or else its owner has gone.
            self._send(step, change, tuned, None)
