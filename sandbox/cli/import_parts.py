"""``jounce import`` of an engine's curve or a tire, into a vehicle."""

import functools

from sandbox.cli.import_files import Request
from sandbox.cli.prepare import read_vehicle
from sandbox.documents.files import blaming
from sandbox.documents.overrides import vehicle_overridden
from sandbox.documents.parts.dyno import Choice, Sheet
from sandbox.documents.parts.engine_fit import engine_refit
from sandbox.documents.parts.headings import unit_named
from sandbox.documents.parts.refit import Refit
from sandbox.documents.parts.tir_file import read_tir
from sandbox.documents.project import Project, with_guest
from sandbox.documents.saving import Save
from sandbox.documents.scene_file import Entrant, SceneDocument
from sandbox.documents.seats import seated, with_seated
from sandbox.documents.vehicle_file import VehicleDocument
from sandbox.documents.worlds.centre_line import is_centre_line
from sandbox.errors import InputError


def import_curve(request: Request) -> None:
    """Write the vehicle with its new engine, and print how the curve was read."""
    project = host_of(request, "an engine's curve")
    with blaming("--torque-unit"):
        unit = None if request.torque_unit is None else unit_named(request.torque_unit)
    speed, torque = (
        None if it is None else it - 1 for it in (request.rpm_column, request.torque_column)
    )
    path, choice = request.files[0], Choice(speed, torque, unit)
    try:
        curve = Sheet(path).curve(choice)
    except InputError:
        if choice != Choice() or not is_centre_line(path):
            raise
        raise InputError(
            f"{path}: this looks like a track's centre line, which makes a scene; leave out "
            "--into, and choose its car with --vehicle. If it is a curve, give --rpm-column"
        ) from None
    vehicle = seated(project.clean)[0]
    _write(request, project, engine_refit(curve, vehicle, vehicle.name))


def import_tire(request: Request) -> None:
    """Write the vehicle with its new tires, and print the errors of both models."""
    from sandbox.documents.parts.tires import TireFitting

    project = host_of(request, "a tire")
    fitting = TireFitting(read_tir(request.files[0]), seated(project.clean)[0], request.axles or ())
    refit = fitting.refit(request.tire_model or "magic_formula")
    table = ["{:<15}{:>10}{:>16}{:>16}{:>16}".format(*it) for it in fitting.error_rows()]
    report = [*refit.report, "Error as a share of the peak force, RMS (and worst):", *table]
    if not request.tire_model:
        report.append("To write PhysX's tire instead, add --tire-model physx.")
    _write(request, project, refit._replace(report=report))


def host_of(request: Request, part: str) -> Project:
    """Return the vehicle in a project of its own, which saves it as the window would."""
    path, *others = request.files
    if others:
        raise InputError(f"{others[0]}: import one file at a time; the vehicle goes after --into")
    if not request.into:
        raise InputError(f"{path}: {part} needs a vehicle to go into, as in --into coupe")
    vehicle, home = read_vehicle([request.into])
    scene = SceneDocument(vehicles=(Entrant(vehicle=vehicle),))
    return with_guest(Project(scene, scene), [0], vehicle, home)


def _write(request: Request, project: Project, refit: Refit) -> None:
    with blaming(request.files[0]):
        vehicle = refit.applied(seated(project.clean)[0])
    write_changed(request, project, vehicle, refit.report)


def write_changed(
    request: Request, project: Project, vehicle: VehicleDocument, report: list[str]
) -> None:
    """Write the host as it has become, after any ``--set``, and print how that came about."""
    vehicle = functools.reduce(vehicle_overridden, request.overrides or (), vehicle)
    Save(project, with_seated(project.clean, {0: vehicle})).add_vehicle(0, request.output).write()
    print("\n".join(report))
    print(f"Wrote {request.output}. To drive it: jounce --vehicle {request.output}")
