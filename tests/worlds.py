"""Files of worlds and bodies, as users would bring them."""

import numpy as np
import trimesh
from trimesh.transformations import rotation_matrix, translation_matrix
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

HEADER = "x,y,right width,left width"


def track_text(points, right=4.0, left=6.0, header=HEADER):
    rows = (",".join(f"{it:.4f}" for it in (*point, right, left)) for point in points)
    return "\n".join([header, *rows]) + "\n"


def circle(radius=40.0, count=60):
    """Anticlockwise from above, with x to the east and y to the north."""
    turns = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return radius * np.c_[np.cos(turns), np.sin(turns)]


def figure_of_eight():
    """It crosses itself by a bridge, 8 m up."""
    turns = np.linspace(0, 2 * np.pi, 160, endpoint=False) + 1.0
    return np.c_[180 * np.sin(turns), 70 * np.sin(2 * turns), 4 + 4 * np.cos(turns)]


def hills(side):
    """Return heights from 0 to 1."""
    u, v = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
    heights = (u * u + v * v) * (1.3 + np.sin(7 * u + 1) * np.cos(6 * v) + 0.2 * np.sin(19 * u * v))
    return heights / heights.max()


def hilly_mesh(side, spacing=0.5):
    i, k = np.indices((side, side)) - side / 2
    vertices = np.stack([i * spacing, hills(side) * side * spacing / 10, k * spacing], -1)
    a = np.arange(side * side).reshape(side, side)[:-1, :-1].ravel()
    triangles = np.c_[a, a + 1, a + side, a + side, a + 1, a + side + 1]
    return trimesh.Trimesh(vertices.reshape(-1, 3), triangles.reshape(-1, 3), process=False)


def painted(mesh, name, colour):
    mesh.visual = TextureVisuals(material=PBRMaterial(name, baseColorFactor=(*colour, 255)))
    return mesh


def slab(size, centre):
    return trimesh.creation.box(size, translation_matrix(centre))


def yard():
    """Asphalt whose top is at y = 2, with ice at x = 30, grass at x = -30 and a hut between."""
    scene = trimesh.Scene()
    scene.graph.update("yard", matrix=translation_matrix((0, 2, 0)))
    for name, colour, size, centre in (
        ("Asphalt", (22, 23, 26), (40, 1, 80), (0, -0.5, 0)),
        ("BlackIce.001", (150, 190, 220), (20, 1, 80), (30, -0.5, 0)),
        ("M_grass", (35, 75, 20), (20, 1, 80), (-30, -0.5, 0)),
        ("police_box", (10, 30, 110), (6, 4, 8), (0, 2, 0)),
    ):
        mesh, place = painted(slab(size, (0, 0, 0)), name, colour), translation_matrix(centre)
        scene.add_geometry(mesh, name, parent_node_name="yard", transform=place)
    return scene


def van():
    """In centimetres, with a wheelbase of 250, and overhangs of 65 ahead and 75 behind."""
    scene, side = trimesh.Scene(), [(200, 25), (200, 75), (130, 90), (-190, 90), (-190, 25)]
    roof = [(125, 90), (70, 150), (-180, 150), (-188, 90)]
    for name, colour, outline, half in (
        ("paint", (230, 130, 8), side, 72),
        ("glass", (8, 14, 22), roof, 66),
    ):
        hull = trimesh.convex.convex_hull([(x, y, z) for z, y in outline for x in (-half, half)])
        scene.add_geometry(painted(hull, name, colour), name)
    for i, (x, z) in enumerate((x, z) for x in (-70, 70) for z in (-115, 135)):
        wheel = trimesh.creation.cylinder(30, 20, transform=rotation_matrix(np.pi / 2, (0, 1, 0)))
        scene.add_geometry(wheel, f"Wheel_{i}", transform=translation_matrix((x, 30, z)))
    return scene
