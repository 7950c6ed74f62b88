"""Makes a run the client of a twin of itself, over a simulated link."""

import contextlib
from collections import deque

from sandbox.timeline.network.sides import network_of, note, server_for, step_served, sync_params
from sandbox.timeline.run import Run
from sim import AddActor, Edit, SetTarget
from sim.network import NoteNetwork, Rehearsal
from sim.scene.taps import last_id, observe_edits, stop_observing
from sim.vehicle import Drive, Follow


class Rehearser:
    """The user's edits, other than driving, are made on the server too, at the same tick."""

    def __init__(self, run: Run) -> None:
        self._run, self._served = run, run.twin()
        self._served.restore(run.checkpoint())
        self._server = server_for(self._served)
        link = run.tuning.member_params(network_of(run)).link
        self._rehearsal = Rehearsal(self._server, run.scene, link, self._step_server)
        self._client = self._rehearsal.client
        self.vehicle, self._tuned = self._client.car.id, run.tuning.members
        self._shared, self._is_exchanging = deque[tuple[int, Edit]](), False
        self._last_id = last_id(run.scene)
        observe_edits(run.scene, self._share)

    def _share(self, _: int, edit: Edit) -> None:
        is_driving = isinstance(edit, Drive | Follow) and edit.vehicle == self.vehicle
        if not (self._is_exchanging or is_driving or isinstance(edit, SetTarget | NoteNetwork)):
            self._shared.append((self._client.tick, edit))
            if isinstance(edit, AddActor):
                before, self._last_id = self._last_id, last_id(self._run.scene)
                for actor in range(before + 1, self._last_id + 1):
                    self._client.follower.share(actor)

    def _step_server(self) -> None:
        while self._shared and self._shared[0][0] < self._server.tick:
            with contextlib.suppress(ValueError, LookupError):  # The two scenes may differ.
                self._served.scene.apply(self._shared.popleft()[1])
            self._server.chronicle.take_as_told()
        step_served(self._served, self._server)

    def exchange(self) -> None:
        """Bring the server along, and correct the run."""
        run = self._run
        if self._tuned is not run.tuning.members:
            self._tuned = run.tuning.members
            self._server.params = self._client.params = sync_params(run)
            self._rehearsal.link.impairment.params = run.tuning.member_params(network_of(run)).link
        self._is_exchanging = True
        try:
            self._rehearsal.exchange()
            note(run, self._client)
        finally:
            self._is_exchanging = False

    def close(self) -> None:
        """Let go of the run."""
        stop_observing(self._run.scene, self._share)
        self._client.close()
