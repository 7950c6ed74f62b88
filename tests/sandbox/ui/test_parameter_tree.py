"""The tree on parameters that are not a vehicle's, and on all that a vehicle has."""

import numpy as np
import pytest
from imgui_bundle import imgui

from sandbox.documents.patterns import turn_of
from sandbox.documents.scene_file import load_scene
from sandbox.documents.vehicle_file import load_vehicle
from sandbox.timeline.live import Live
from sandbox.timeline.run import Run
from sandbox.ui.entries import angles_of
from sandbox.ui.outline import Node
from sandbox.ui.panels import help as help_module
from sandbox.ui.parameter_tree import ParameterTree, Search
from sim import ActorSpec, Settings
from sim.parameters.validation import changed, plain, validated
from sim.scene.joint_specs import JointSpec, Revolute
from tests.places import ROOT, SAMPLES
from tests.sandbox.ui.hands import hands_on
from tests.sandbox.ui.test_tuning import drawn, enter

BUNDLED = sorted(it.stem for it in (ROOT / "assets" / "vehicles").glob("*.toml"))
HINGE = JointSpec(kind=Revolute(), anchor=(0, 0, 0), second=1)


class Inspector:
    """Stands in for the Help panel, with every branch open."""

    def __init__(self, params):
        self.params = self.loaded = params
        self.tree = ParameterTree("it")

    def __call__(self, desk):
        imgui.set_window_pos((0, 0))
        imgui.set_window_size((500, 720))
        self.tree.show(self.params, self.loaded, Search(("",)))
        self.tree.draw(desk, self.change)

    def change(self, path, value):
        self.params = changed(self.params, path, value)


@pytest.fixture
def inspect(monkeypatch):
    with hands_on(Live(Run(load_scene(SAMPLES / "scene_v1.toml")))) as hands:

        def start(params):
            monkeypatch.setattr(help_module, "help_panel", inspector := Inspector(params))
            hands.open("Help")
            return hands, inspector

        yield start


def test_a_joint_gains_a_limit_and_changes_its_kind(inspect):
    hands, it = inspect(HINGE)
    hands.click("it:kind.limit:present")
    enter(hands, "it:kind.limit.high", "0.5")
    enter(hands, "it:kind.limit.low", "2")
    assert (it.params.kind.limit.low, it.params.kind.limit.high) == (0, 0.5)
    assert "it:kind.limit.low:refusal" in drawn(hands)
    hands.click("it:kind")
    hands.click("it:kind=spring")
    enter(hands, "it:kind.stiffness", "300")
    assert (plain(it.params.kind)["type"], it.params.kind.stiffness) == ("spring", 300)
    enter(hands, "it:axis.2", "1")
    assert it.params.axis == pytest.approx((0.5**0.5, 0, 0.5**0.5))
    for field in "kind", "axis":
        hands.click(f"it:{field}:reset")
    assert it.params == HINGE


def test_an_actors_shape_is_edited_and_a_mass_is_given(inspect):
    shape = {"geometry": {"type": "sphere", "radius": 1}}
    hands, it = inspect(validated({"shapes": [shape]}, ActorSpec))
    enter(hands, "it:shapes.0.geometry.radius", "2")
    hands.click("it:shapes.0.mass:present")
    enter(hands, "it:shapes.0.mass", "7")
    assert (it.params.shapes[0].geometry.radius, it.params.shapes[0].mass) == (2, 7)


def leaves(data, path=""):
    if not isinstance(data, dict | list | tuple):
        yield path[1:]
    else:
        for key, part in data.items() if isinstance(data, dict) else enumerate(data):
            yield from leaves(part, f"{path}.{key}")


def widgets(node):
    if node.kind not in ("group", "items", "fixed"):
        yield node.path
    for child in node.children:
        yield from widgets(child)


@pytest.mark.parametrize("name", [*BUNDLED, "settings"])
def test_every_value_has_a_widget(name):
    params = Settings() if name == "settings" else load_vehicle(name).params
    paths = set(widgets(Node("", type(params), [(params, params)])))
    assert [it for it in leaves(plain(params)) if not paths & holders(it)] == []


def holders(path):
    """A number in a list, or in a list of lists, has the list's widget."""
    return {path.rsplit(".", cuts)[0] for cuts in range(3)}


def test_angles_lead_back_to_their_rotation():
    for angles in [
        *np.random.default_rng(1).uniform(-180, 180, (50, 3)),
        (90, 30, 20),
        (-90, 5, 9),
    ]:
        rotation = turn_of(angles)
        assert abs(np.dot(turn_of(angles_of(rotation)), rotation)) == pytest.approx(1, abs=1e-9)
