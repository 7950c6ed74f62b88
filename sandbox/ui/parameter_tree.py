"""``ParameterTree``: rows that show and change any value of parameters."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.ui.desk import Desk
from sandbox.ui.entries import ENTRIES, UNTOUCHED, Mark, pick
from sandbox.ui.gui import ACCENT, MUTED, opaque
from sandbox.ui.offers import Offer
from sandbox.ui.outline import ABSENT, Node, Version, blank, is_list, item_of
from sandbox.ui.widgets import Change, complain, explain, icon_button
from sim.parameters.declare import LARGEST, Params
from sim.parameters.paths import ParameterError

_Flags = imgui.TreeNodeFlags_
_BRANCH = _Flags.frame_padding.value | _Flags.span_avail_width.value
_LEAF = _BRANCH | _Flags.leaf.value | _Flags.no_tree_push_on_open.value
_HOW_TO_TYPE = {
    "numbers": "Type numbers with commas between.",
    "table": "Type rows of numbers, with semicolons between.",
    "rotation": "In degrees about x, y and z. It turns about z, then x, then y.",
}


class Search(NamedTuple):
    """Which rows to show: those whose path or meaning has every word."""

    words: tuple[str, ...] = ()
    only_changed: bool = False

    def __bool__(self) -> bool:
        return bool(self.words or self.only_changed)


EVERYTHING = Search()


class ParameterTree:
    """Give it a value with ``show``, then ``draw`` it. Only open branches cost anything.

    Paths begin with ``path``. The fields in ``hidden`` are left to other widgets.
    """

    def __init__(self, name: str, path: str = "", hidden: Collection[str] = ()) -> None:
        self._name, self._path, self._hidden = name, path, hidden
        self._root = Node(path, Params, [(Params(), Params())])
        self._search, self._searched = EVERYTHING, self._root
        self._found: set[str] = set()
        self._misread: dict[str, str] = {}

    def show(
        self,
        params: Params,
        loaded: Params | None = None,
        search: Search = EVERYTHING,
        others: Sequence[Version] = (),
    ) -> bool:
        """Tell whether any row matches. ``others`` are what an edit would also change."""
        versions = [(params, loaded or params), *others]
        if versions != self._root.versions:
            self._root = Node(self._path, type(params), versions, hidden=self._hidden)
            self._misread = {}
        outdated = self._searched is not self._root and not imgui.is_any_item_active()
        if search != self._search or (search and outdated):
            self._search, self._searched = search, self._root
            rows = self._root.children if search else []
            self._found = {path for row in rows for path in row.search(*search)}
        return bool(self._found or not search)

    @property
    def changed(self) -> bool:
        """Whether any row differs from what was loaded."""
        return self._root.changed

    @property
    def version(self) -> Version:
        """The value that it shows, and that value as it was loaded."""
        return self._root.versions[0]

    def draw(
        self,
        desk: Desk,
        change: Change,
        refusals: Mapping[str, str] | None = None,
        reset: Callable[[str], None] | None = None,
        offers: Mapping[str, Offer] | None = None,
    ) -> None:
        """Draw the rows, with each of ``refusals`` and ``offers`` under the row of its path.

        A ParameterError from ``change`` is shown likewise. A reset is a change to the loaded value,
        unless ``reset`` is given.
        """
        self._desk, self._change, self._reset, self._offers = desk, change, reset, offers or {}
        if self._misread and (imgui.is_mouse_clicked(0) or imgui.get_io().key_ctrl):
            self._misread = {}  # The user has gone on to something else.
        self._refusals = {**(refusals or {}), **self._misread}
        # A search opens its own branches, and leaves the user's as they were.
        name = f"{self._name}:{self._path}{'?' if self._search else ''}"
        if not imgui.begin_table(name, 3):
            return
        columns, self._height = imgui.TableColumnFlags_, imgui.get_frame_height()
        imgui.table_setup_column("name", columns.width_stretch.value, 0.44)
        imgui.table_setup_column("value", columns.width_stretch.value, 0.56)
        imgui.table_setup_column("reset", columns.width_fixed.value, imgui.get_font_size())
        self._draw_children(self._root)
        imgui.end_table()

    def _draw_children(self, parent: Node) -> None:
        for node in parent.children:
            if not self._search or node.path in self._found:
                imgui.push_id(node.key)
                self._draw_row(node)
                imgui.pop_id()

    def _draw_row(self, node: Node) -> None:
        desk, name = self._desk, f"{self._name}:{node.path}"
        imgui.table_next_row(0, self._height)
        imgui.table_next_column()
        is_branch = bool(node.value) and node.kind in ("group", "items", "table")
        flags = _BRANCH if is_branch else _LEAF
        if self._search and node.kind != "table":
            flags |= _Flags.default_open.value
        if node.changed:
            imgui.push_style_color(imgui.Col_.text.value, opaque(ACCENT))
        is_open = imgui.tree_node_ex(node.label, flags) and is_branch
        imgui.pop_style_color(int(node.changed))
        if imgui.is_item_visible() or imgui.get_io().want_text_input:
            desk.mark(f"{name}:name")
            if imgui.is_item_hovered():
                explain(_tooltip(node))
            self._draw_widgets(node, lambda suffix: desk.mark(name + suffix))
        if reason := self._refusals.get(node.path):
            imgui.table_next_row()
            imgui.table_set_column_index(1)
            complain(reason)
            desk.mark(f"{name}:refusal")
        if offer := self._offers.get(node.path):
            imgui.table_next_row()
            imgui.table_set_column_index(1)
            if imgui.button(offer.label):
                self._change(offer.path, offer.value)
            desk.mark(f"{name}:offer")
        if is_open:
            self._draw_children(node)
            imgui.tree_pop()

    def _draw_widgets(self, node: Node, mark: Mark) -> None:
        imgui.table_next_column()
        try:
            self._draw_value(node, mark)
        except ParameterError as error:
            self._misread = {node.path: str(error)}
        imgui.table_next_column()
        if node.changed and node.loaded is not ABSENT:
            if icon_button(icons.ICON_FA_ROTATE_LEFT, "Reset it to what was loaded.", ACCENT):
                try:
                    self._misread = {}
                    self._reset(node.path) if self._reset else self._change(node.path, node.loaded)
                except ParameterError as error:
                    self._misread = {node.path: str(error)}
            mark(":reset")
        elif node.mixed:
            imgui.text_colored(opaque(MUTED), icons.ICON_FA_NOT_EQUAL)
            explain("They differ, and this is the first. An edit makes them equal.")
            mark(":mixed")

    def _set(self, node: Node, value: Any) -> None:
        self._misread = {}
        self._change(node.path, value)

    def _draw_value(self, node: Node, mark: Mark) -> None:
        if node.optional:
            clicked, present = imgui.checkbox("##present", node.value is not None)
            mark(":present")
            if clicked:
                self._set(node, blank(node.annotation) if present else None)
            imgui.same_line()
        if node.is_item and node.parent and node.parent.kind == "items":
            if icon_button(icons.ICON_FA_TRASH_CAN, "Remove it."):
                items, index = node.parent.value, int(node.key)
                self._set(node.parent, [*items[:index], *items[index + 1 :]])
            mark(":remove")
            imgui.same_line()
        if node.kind in ENTRIES:
            if (value := ENTRIES[node.kind](node, mark)) is not UNTOUCHED:
                self._set(node, value)
        elif node.classes:
            classes = {str(it.__struct_config__.tag): it for it in node.classes}
            if tag := pick(list(classes), str(node.value.__struct_config__.tag), mark):
                self._set(node, blank(classes[tag]))
        elif is_list(node.declared.hint):
            if icon_button(icons.ICON_FA_PLUS, "Add one."):
                last = node.value[-1] if node.value else blank(item_of(node.declared.hint))
                self._set(node, [*node.value, last])
            mark(":add")


def _tooltip(node: Node) -> str:
    declared = node.declared
    lines = [declared.meaning, _HOW_TO_TYPE.get(node.kind, "")]
    if node.kind == "table" and declared.unit:
        lines.append(f"Its columns are in {declared.unit}.")
    if declared.limits:
        low, high = declared.limits
        span = f"From {low:g}" + (f" to {high:g}" if high < LARGEST else "")
        lines.append(f"{span} {declared.unit}".rstrip() + "." if low > -LARGEST else "")
    if node.changed and isinstance(node.loaded, int | float | str):
        lines.append(f"It was loaded as {node.loaded}.")
    return "\n".join(filter(None, [*lines, node.path]))
