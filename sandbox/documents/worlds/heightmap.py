"""A world from a picture whose brightness is height."""

import math
from pathlib import Path

import numpy as np

from sandbox.documents.axes import Numbers
from sandbox.documents.files import blaming
from sandbox.documents.scene_file import CameraSetup, Prop, SceneDocument
from sandbox.documents.worlds.footing import stood_on
from sandbox.documents.worlds.height_files import Heightmap, read_heightmap
from sandbox.documents.worlds.surfaces import materials_for
from sandbox.documents.worlds.world import SURROUND_DEPTH, Choices, World, name_of, surround
from sandbox.errors import InputError
from sim import Shape, cook_heightfield

MOST_SAMPLES = 1025**2  # A larger picture is thinned out.
_ROCKY = 0.6  # Rise for each metre.
_COLOURS = {"ground": "#6f8a5b", "rock": "#8c8578"}


def import_heightmap(path: Path, choices: Choices) -> World:
    """Return a scene with a heightfield whose top edge is ahead, and a vehicle on it."""
    choices.progress("Reading", 0.0)
    return heightmap_world(read_heightmap(path), choices)


def heightmap_world(heightmap: Heightmap, choices: Choices) -> World:
    """Do the same for a file that has been read."""
    path, pixels, kind, mark, white = heightmap
    rows, columns = pixels.shape
    width = choices.width or heightmap.usual_width
    height = choices.height or heightmap.usual_height(width)
    stride = math.ceil(math.sqrt(pixels.size / MOST_SAMPLES) - 1e-9)
    if min(rows, columns) <= stride:
        raise InputError(f"{path}: it is {columns} by {rows} pixels, which is too narrow")
    # Seen from above with +z at the top, +x is on the left.
    heights: Numbers = (
        pixels[::stride, ::stride][::-1, ::-1].T.astype(float) * height / (white or 1)
    )
    spacing = stride * width / (columns - 1)
    report = [
        f"A heightmap of {columns} by {rows} {kind} pixels, {width:g} m wide"
        + " (--width changes this)" * (not choices.width),
        f"{mark} is {height:g} m high"
        + " (--height changes this)" * (not choices.height)
        + f", so the ground lies from {heights.min():.2f} to {heights.max():.2f} m",
    ]
    if stride > 1:
        report.append(f"One pixel in {stride} each way is used, {spacing:.3g} m apart")
    materials = materials_for(_COLOURS, choices.frictions, report)
    choices.progress("Cooking", 0.3)
    steep = (
        np.hypot(np.diff(heights, axis=0)[:, 1:], np.diff(heights, axis=1)[1:]) > _ROCKY * spacing
    )
    with blaming(path):
        field = cook_heightfield(heights, (spacing, spacing), [*materials.values()], steep.ravel())
    choices.progress("Placing the vehicle", 0.8)
    floor, colours = float(heights.min()) - SURROUND_DEPTH, tuple(_COLOURS.values())
    terrain = Prop((Shape(field),), name="terrain", motion="static", look="ground", colours=colours)
    scene = SceneDocument(
        name_of(path),
        camera=CameraSetup(yaw=20.0, pitch=9.0, distance=12.0),
        actors=(terrain, surround(floor, materials["ground"], colours[0])),
        vehicles=(stood_on(field, choices.vehicle, floor, report),),
    )
    return World(scene, report)
