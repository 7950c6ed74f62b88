"""pyglet's real ``Controller`` and its mapping, over a device whose raw values a test writes."""

from pyglet.input import base, controller

GUID = "03000000000000000000000000000001"
STICKS, TRIGGERS = ("leftx", "lefty", "rightx", "righty"), ("lefttrigger", "righttrigger")
BUTTONS = ("a", "b", "x", "y", "leftshoulder", "rightshoulder", "start", "dpright", "dpdown")


class Pad(base.Controller):
    def __init__(self):
        self.raw = {it: base.AbsoluteAxis(it, -32768, 32767) for it in STICKS}
        self.raw |= {it: base.AbsoluteAxis(it, 0, 255) for it in TRIGGERS}
        self.raw |= {it: base.Button(it) for it in BUTTONS}
        self.rumbles = []
        device = base.Device(None, "Fake pad")
        device.get_controls = lambda: list(self.raw.values())
        mapping = [f"{it}:a{i}" for i, it in enumerate(STICKS + TRIGGERS)]
        mapping += [f"{it}:b{i}" for i, it in enumerate(BUTTONS)]
        controller.add_mappings_from_string(f"{GUID},Fake pad,{','.join(mapping)},")
        super().__init__(device, controller.get_mapping(GUID))

    def move(self, **values):
        for name, value in values.items():
            self.raw[name].value = value

    def tap(self, button):
        for value in True, False:
            self.raw[button].value = value

    def rumble_play_strong(self, strength=1.0, duration=0.5):
        self.rumbles.append(("strong", strength))

    def rumble_play_weak(self, strength=1.0, duration=0.5):
        self.rumbles.append(("weak", strength))


class Sockets(base.ControllerManager):
    def __init__(self, *present):
        self.present = list(present)

    def get_controllers(self):
        return self.present
