"""OpenGL objects: contexts, programs, instanced meshes and the off-screen target."""

import sys
from typing import Any

import moderngl
import numpy as np
import numpy.typing as npt

from sandbox.documents.files import ASSETS
from sandbox.errors import InputError
from sandbox.render.arrays import Floats

BLEND = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA, moderngl.ZERO, moderngl.ONE
_VERTEX = {"vertex": 3, "vertex_normal": 3, "vertex_paint": 4}
_INSTANCE = {"position": 3, "rotation": 4, "scale": 3, "tint": 4, "owner": 1}
_MOST_SORTED = 300_000  # Finding the equal corners among more would hold up the window.


def no_opengl(cause: object) -> InputError:
    """Return the error that says how to get OpenGL on this system."""
    remedy = "Install or update the driver of the graphics card."
    if sys.platform == "linux":
        remedy = "On Debian or Ubuntu: sudo apt install libgl1 libegl1 libgl1-mesa-dri libxrender1"
    return InputError(f"OpenGL 3.3 is not available ({cause}). {remedy}")


def headless_context() -> moderngl.Context:
    """Return a context that needs no display."""
    backend: dict[str, Any] = {"backend": "egl"} if sys.platform == "linux" else {}
    try:
        return moderngl.create_context(require=330, standalone=True, **backend)
    except Exception as error:  # Its loaders raise nothing more specific.
        raise no_opengl(error) from None


def free_dropped(context: moderngl.Context) -> None:
    """Free what Python has dropped. ``Context.gc`` trips over what was released by hand."""
    while context.objects:
        if not isinstance(dropped := context.objects.popleft(), moderngl.InvalidObject):
            dropped.release()


def program(
    context: moderngl.Context, vertex: str, fragment: str, define: str = ""
) -> moderngl.Program:
    """Compile two of the bundled shaders."""
    common = (ASSETS / "shaders" / "common.glsl").read_text() + (
        f"#define {define}\n" if define else ""
    )
    vertex, fragment = (
        common + (ASSETS / "shaders" / name).read_text() for name in (vertex, fragment)
    )
    return context.program(vertex_shader=vertex, fragment_shader=fragment)


def binding(
    shader: moderngl.Program, buffer: moderngl.Buffer, columns: dict[str, int], rate: str = ""
) -> Any:
    """Bind a buffer's columns. Drivers drop the inputs that a program does not use."""
    used = [name for name in columns if shader.get(name, None) is not None]
    layout = " ".join(f"{size}f" if name in used else f"{size}x4" for name, size in columns.items())
    return buffer, layout + rate, *used


def refill(buffer: moderngl.Buffer, rows: npt.NDArray[Any]) -> None:
    """Replace a buffer's contents without waiting for the last picture."""
    buffer.orphan(max(rows.nbytes, 4))
    buffer.write(rows)


class Model:
    """A mesh on the card, and the instances of it that the next picture shows."""

    def __init__(self, context: moderngl.Context, mesh: Floats) -> None:
        rows = np.ascontiguousarray(mesh, np.float32)
        corners, indices = rows, np.arange(len(rows))
        if len(rows) <= _MOST_SORTED:
            corners, indices = np.unique(rows.view(f"V{rows[0].nbytes}"), return_inverse=True)
        self._vertices, self._triangles = (
            context.buffer(corners.tobytes()),
            context.buffer(indices.astype("u4")),
        )
        self._instances, self._count = context.buffer(reserve=4, dynamic=True), 0
        self._arrays: dict[int, moderngl.VertexArray] = {}  # By shader.

    def place(self, instances: Floats | None) -> None:
        """Set the instances, as ``meshes.instances`` lays them out."""
        self._count = 0 if instances is None else len(instances)
        if instances is not None:
            refill(self._instances, instances)

    def reshape(self, corners: Floats, indices: npt.NDArray[np.intp] | None) -> None:
        """Replace the rows of its corners and, if any are given, its triangles among those."""
        refill(self._vertices, corners)
        if indices is not None:
            refill(self._triangles, indices.astype("u4"))
            while self._arrays:  # Each has counted the triangles.
                self._arrays.popitem()[1].release()

    def release(self) -> None:
        """Free the card's memory."""
        for array in self._arrays.values():
            array.release()
        for buffer in (self._vertices, self._triangles, self._instances):
            buffer.release()

    def array_for(self, shader: moderngl.Program, *instances: Any) -> moderngl.VertexArray:
        """Return the mesh, bound to a shader along with some bindings for its instances."""
        vertices = binding(shader, self._vertices, _VERTEX)
        return shader.ctx.vertex_array(shader, [vertices, *instances], self._triangles)

    def draw(self, shader: moderngl.Program) -> None:
        """Draw every instance."""
        if self._count:
            if shader.glo not in self._arrays:
                instances = binding(shader, self._instances, _INSTANCE, "/i")
                self._arrays[shader.glo] = self.array_for(shader, instances)
            self._arrays[shader.glo].render(instances=self._count)


class Models(dict[str, Model]):
    """The models of some meshes, by name."""

    def __init__(self, context: moderngl.Context) -> None:
        self._context, self._meshes = context, dict[str, Floats]()

    def load(self, meshes: dict[str, Floats]) -> None:
        """Have these meshes on the card, and no others."""
        if meshes is self._meshes:
            return
        old = dict(self)
        self.clear()
        for name, mesh in meshes.items():
            self[name] = (
                old.pop(name) if self._meshes.get(name) is mesh else Model(self._context, mesh)
            )
        for model in old.values():
            model.release()
        self._meshes = meshes


class Target:
    """A multisampled picture, and the texture that it is resolved to."""

    def __init__(self, context: moderngl.Context, size: tuple[int, int], samples: int) -> None:
        self.samples, samples = samples, min(samples, context.max_samples)
        self.size, self.texture = size, context.texture(size, 4)
        self.texture.swizzle = "RGB1"  # Its alpha is a mask, and the panel must not show through.
        self._colour = context.renderbuffer(size, samples=samples)
        self._depth = context.depth_renderbuffer(size, samples=samples)
        self.multisampled = context.framebuffer(self._colour, self._depth)
        self.resolved = context.framebuffer(self.texture)

    def release(self) -> None:
        """Free the card's memory, which moderngl does not do by itself."""
        for part in (self.multisampled, self.resolved, self._colour, self._depth, self.texture):
            part.release()
