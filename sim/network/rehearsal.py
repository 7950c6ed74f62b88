"""``Rehearsal``: a server and one client in one thread, over a simulated link."""

import math
from collections.abc import Callable

from sim.network.channels import Impairment, Link
from sim.network.client import Client, await_welcome, say_hello
from sim.network.params import LinkParams
from sim.network.server import Server
from sim.scene.scene import Scene


class Rehearsal:
    """Call ``exchange`` before each step of the client's scene. It steps the server's itself."""

    def __init__(
        self,
        server: Server,
        scene: Scene,
        link: LinkParams,
        step: Callable[[], object] | None = None,
    ) -> None:
        """Both scenes must be alike. ``step`` stands in for a plain step of the server's."""
        self.server, self.link = server, Link()
        near, far = self.link.ends
        server.admit(far)
        say_hello(near)
        self.link.advance(0.0)
        server.greet_now()
        self.link.advance(0.0)
        welcome = await_welcome(near, 0.0)
        self.client, self._dt = Client(scene, near, welcome), 1.0 / welcome.rate
        self.client.tick, self.client.is_in_step = server.tick, True
        self.link.impairment = Impairment(link)
        self._step = step or (lambda: server.scene.step(self._dt))
        self._owed = 0.0
        self._waiting = (
            math.ceil((link.delay + link.jitter) * welcome.rate) + self.client.margin + 1
        )

    def exchange(self) -> None:
        """Have the client exchange, and the server take the steps that fit in one of its."""
        self.client.exchange()
        self._owed += 1.0 / self.client.pace
        while self._owed >= 1.0:
            self._owed -= 1.0
            self.link.advance(self._dt)
            if self._waiting:  # The client begins with its lead.
                self._waiting -= 1
            else:
                self.server.exchange()
                self._step()
