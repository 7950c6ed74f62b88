"""What is checked of a whole scene once it has been read."""

import contextlib
from collections.abc import Iterator

import sim
from sandbox.documents.cast import cast_of
from sandbox.documents.member import within
from sandbox.documents.scene_file import SceneDocument
from sandbox.documents.systems import systems_in
from sim.geometry.custom import UnknownKernelError, outline_of, registered
from sim.parameters.paths import join, unknown_name


def check_names(scene: SceneDocument) -> None:
    """Refuse a name that stands for nothing, while its file and its entry are still known.

    The systems that it uses are imported, so that they are compiled with the rest.
    """
    for i, prop in enumerate(scene.actors):
        for k, shape in enumerate(prop.shapes):
            if isinstance(shape.geometry, sim.Custom):
                with _at(f"actors.{i}.shapes.{k}.geometry"):
                    outline_of(shape.geometry)
    for i, probe in enumerate(scene.probes):
        if isinstance(probe.geometry, sim.Custom):
            with _at(f"probes.{i}.geometry"):
                outline_of(probe.geometry)
        for field in ("pre_filter", "post_filter"):
            if kernel := getattr(probe, field):
                with _at(f"probes.{i}.{field}"):
                    registered(kernel, sim.Candidate)
    triggers = [it.name for it in scene.actors if any(shape.trigger for shape in it.shapes)]
    for i, gate in enumerate(scene.circuit.gates if scene.circuit else ()):
        if gate not in triggers:
            raise sim.ParameterError(f"circuit.gates.{i}", unknown_name(gate, triggers, "trigger"))
    for member in cast_of(scene).members if systems_in(scene) or scene.joints else ():
        with within(member.system.section, member.place):
            member.system.load().require_buildable(member.making)


@contextlib.contextmanager
def _at(entry: str) -> Iterator[None]:
    try:
        yield
    except sim.ParameterError as error:
        hint = " (--plugin FILE.py registers your own)" * isinstance(error, UnknownKernelError)
        raise sim.ParameterError(join(entry, error.path), error.reason + hint) from None
