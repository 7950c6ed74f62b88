"""``Joined``: a live run that is a client of a real server."""

from concurrent.futures import Future

from sandbox.documents.changes import Roster
from sandbox.errors import InputError
from sandbox.timeline.live import Live
from sandbox.timeline.network.sides import note
from sandbox.timeline.recorder import Recorder
from sandbox.timeline.run import Checkpoint, Run
from sim import Edit
from sim.network import Channel, Client, Welcome
from sim.network.facts import free_cloths

_NOT_YOURS = "The server owns this scene. Change it there, or rewind and take over to go on alone"


class _Guest:
    def __init__(self, run: Run, client: Client) -> None:
        self._run, self.client, self.vehicle = run, client, client.car.id

    def exchange(self) -> None:
        self.client.exchange()
        note(self._run, self.client)

    def close(self) -> None:
        self.client.close()


class Joined(Live):
    """It keeps the server's time, and takes no edits. Without the server it is a ``Live``."""

    def __init__(
        self,
        run: Run,
        channel: Channel,
        welcome: Welcome,
        recorder: Recorder | None = None,
        driving: bool = True,
    ) -> None:
        car = Roster(run.cast).vehicle(welcome.vehicle)
        if not car:
            raise InputError("the server has given a vehicle that its scene does not have")
        self.client = Client(run.scene, channel, welcome)
        run.peer = _Guest(run, self.client)
        super().__init__(run, recorder)
        self.player = car
        if driving:  # Or else its script does.
            self._take_controls()

    @property
    def _is_joined(self) -> bool:
        return not self.client.channel.closed

    @property
    def can_switch(self) -> bool:
        return not self._is_joined

    @property
    def status(self) -> str:
        alone = f"On your own: {self.client.channel.closed}" * (not self._is_joined)
        return super().status or alone

    def close(self) -> None:
        super().close()
        self.client.channel.close("the client has left")

    def change_speed(self, notches: int) -> None:
        super().change_speed(0 if self._is_joined and self.editable else notches)

    def submit(self, edit: Edit) -> Future[int | None] | None:
        if not self._is_joined:
            return super().submit(edit)
        self.notices.append(_NOT_YOURS)
        return None

    def set_upright(self) -> None:
        if self._is_joined:
            self.reset(everything=False)
        else:
            super().set_upright()

    def reset(self, everything: bool) -> None:
        if not self._is_joined:
            super().reset(everything)
        elif everything:
            self.notices.append(_NOT_YOURS)
        else:
            self.client.ask_restart()

    def _restore(self, checkpoint: Checkpoint) -> None:
        super()._restore(checkpoint)
        free_cloths(self._run.scene)

    def _period(self) -> float:
        return self._run.dt / self.client.pace if self._is_joined else super()._period()
