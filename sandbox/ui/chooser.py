"""The scene browser, which is also the way to choose any file to open or to write."""

import contextlib
import os
from pathlib import Path
from typing import NamedTuple

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from msgspec.structs import replace

from sandbox.documents.files import SCENES, VEHICLES, is_bundled
from sandbox.ui.desk import Desk
from sandbox.ui.files import Files
from sandbox.ui.gui import ACCENT, MUTED, TEXT, packed
from sandbox.ui.prompts import PathRequest
from sandbox.ui.widgets import answer_row, complain, explain, icon_button, note

_BUNDLED = {SCENES: "Bundled scenes", VEHICLES: "Bundled vehicles"}


class Entry(NamedTuple):
    """A row of the list."""

    path: Path
    is_folder: bool
    about: str = ""


class Chooser:
    """Shows a folder, or with None the recent files. Typing narrows the list, or gives a path."""

    def __init__(self, files: Files, request: PathRequest) -> None:
        self.request, self._files = request, files
        self._saving = request.suggestion is not None
        self._typed, self._narrowed, self._refusal = "", "", ""
        self._entries: list[Entry] = []
        self._wants_keys = True
        self._bundled = not self._saving and ".toml" in request.suffixes
        recent = [it.parent for it in self._recent()]
        folder = SCENES if self._bundled else files.last_folder or next(iter(recent), Path.cwd())
        if suggestion := request.suggestion:
            self._typed = suggestion.name
            folder = suggestion.parent if suggestion.is_absolute() else folder
        self._folder: Path | None
        self._go(folder)

    def _suits(self, name: str) -> bool:
        return name.lower().endswith(self.request.suffixes)

    def _recent(self) -> list[Path]:
        recent = self._files.places.recent
        return [Path(it) for it in recent if self._suits(it) and os.path.isfile(it)]  # noqa: PTH113

    def _go(self, folder: Path | None) -> None:
        self._folder, self._narrowed, self._refusal, self._wants_keys = folder, "", "", True
        self._typed = self._typed if self._saving else ""
        if folder is None:
            self._entries = [Entry(it, False, str(it.parent)) for it in self._recent()]
            return
        try:
            self._entries = [
                Entry(Path(it), it.is_dir(), _summary(Path(it)) if folder in _BUNDLED else "")
                for it in os.scandir(folder)
                if not it.name.startswith((".", "__")) and (it.is_dir() or self._suits(it.name))
            ]
        except OSError as error:
            self._entries, self._refusal = [], f"{folder}: {error.strerror}"
        self._entries.sort(key=lambda it: (not it.is_folder, it.path.name.casefold()))

    def draw(self, desk: Desk, fresh: bool) -> None:
        """Show the places, the list and the name, and act on a choice."""
        em, row = imgui.get_font_size(), imgui.get_frame_height_with_spacing()
        height = -(2 * row + (3.0 if self._refusal else 0.7) * em)
        imgui.begin_child("places", imgui.ImVec2(11 * em, height))
        self._draw_places(desk)
        imgui.end_child()
        imgui.same_line()
        imgui.begin_child("folder", imgui.ImVec2(0, height))
        self._draw_heading(desk)
        imgui.begin_child("entries", child_flags=imgui.ChildFlags_.frame_style.value)
        chosen = self._draw_entries(desk)
        imgui.end_child()
        imgui.end_child()
        if self._wants_keys and not imgui.is_mouse_down(0):
            imgui.set_keyboard_focus_here()
            self._wants_keys = False
        imgui.set_next_item_width(-1)
        hint = "A name, or a path" if self._saving else "Part of a name, or a path"
        hint = hint if self.request.suffixes else "This folder; or a name in it, or a path"
        edited, self._typed = imgui.input_text_with_hint("##name", hint, self._typed)
        desk.mark("chooser name")
        if edited:
            self._narrowed, self._refusal = "" if self._saving else self._typed.casefold(), ""
        if self._refusal:
            complain(self._refusal)
        answer = answer_row(desk, ["Save" if self._saving else "Open", "Cancel"], not fresh)
        if answer == "Cancel":
            desk.prompts.request = None
        elif chosen or (answer and (self._typed.strip() or not self.request.suffixes)):
            self._wants_keys = True
            try:
                if chosen or self.request.suffixes:
                    self._choose(chosen or self._typed_path())
                else:
                    self._choose_folder(self._typed_path())
            except (OSError, RuntimeError, ValueError) as error:  # Not a name that can be.
                self._refusal = getattr(error, "strerror", None) or str(error)

    def _draw_places(self, desk: Desk) -> None:
        places: dict[Path | None, tuple[str, str]] = {}
        if self._bundled:
            places[SCENES] = icons.ICON_FA_MOUNTAIN, _BUNDLED[SCENES]
            places[VEHICLES] = icons.ICON_FA_CAR_SIDE, _BUNDLED[VEHICLES]
        if not self._saving:
            places[None] = icons.ICON_FA_CLOCK, "Recent"
        places[Path.home()] = icons.ICON_FA_HOUSE, "Home"
        places.setdefault(Path.cwd(), (icons.ICON_FA_TERMINAL, "Working folder"))
        for folder in map(Path, self._files.places.folders):
            places.setdefault(folder, (icons.ICON_FA_STAR, folder.name or str(folder)))
        for i, (place, (icon, name)) in enumerate(places.items()):
            if _row(i, icon, name, "", place == self._folder):
                self._go(place)
            explain("" if place is None or place in _BUNDLED else str(place))
            desk.mark(f"place {name}")

    def _draw_heading(self, desk: Desk) -> None:
        folder, places = self._folder, self._files.places
        if folder is None or folder in _BUNDLED:
            imgui.align_text_to_frame_padding()
            note("A vehicle replaces the one that you drive" if folder == VEHICLES else " ")
            return
        if icon_button(icons.ICON_FA_ARROW_UP, "The folder above"):
            self._go(folder.parent)
        desk.mark("chooser up")
        imgui.same_line()
        kept = str(folder) in places.folders
        if icon_button(icons.ICON_FA_STAR, "Keep it in the list", ACCENT if kept else MUTED):
            folders = {*places.folders} ^ {str(folder)}
            self._files.places = replace(places, folders=tuple(sorted(folders)))
        desk.mark("chooser keep")
        imgui.same_line()
        text, room = str(folder), imgui.get_content_region_avail().x
        while len(text) > 4 and imgui.calc_text_size(text).x > room:
            text = "..." + text[4:]
        imgui.text_unformatted(_printable(text))

    def _listed(self) -> list[Entry]:
        if not self._narrowed:
            return self._entries
        return [it for it in self._entries if self._narrowed in it.path.name.casefold()]

    def _draw_entries(self, desk: Desk) -> Path | None:
        """Return what has been double-clicked."""
        entries, chosen, clipper = self._listed(), None, imgui.ListClipper()
        clipper.begin(len(entries))
        while clipper.step():
            for i in range(clipper.display_start, clipper.display_end):
                path, is_folder, about = entries[i]
                icon = icons.ICON_FA_FOLDER if is_folder else icons.ICON_FA_FILE
                name = path.stem if self._folder in _BUNDLED else path.name
                as_typed = _printable(str(path) if self._folder is None else path.name)
                if _row(i, icon, name, about, as_typed == self._typed):
                    keeps_name = is_folder and self._saving and self.request.suffixes
                    self._typed = self._typed if keeps_name else as_typed
                    chosen = path if imgui.is_mouse_double_clicked(0) else None
                explain(about)
                desk.mark(f"file {name}")
        if not entries:
            note(f"Nothing here {'has that name' if self._narrowed else 'is of this kind'}")
        return chosen

    def _typed_path(self) -> Path:
        path = (self._folder or Path.cwd()) / Path(self._typed.strip().strip('"')).expanduser()
        if not (self._saving or path.exists()) and self._narrowed and self._listed():
            return self._listed()[0].path
        return Path(os.path.normpath(path))

    def _choose(self, path: Path) -> None:
        prompts, suggestion = self._files.prompts, self.request.suggestion
        if path.is_dir():
            self._go(path)
            self._typed = suggestion.name if suggestion and self.request.suffixes else ""
            return
        if self._saving and not self._suits(path.name):
            path = path.with_name(path.name + self.request.suffixes[0])

        if not (path.parent.is_dir() if self._saving else path.exists()):
            self._refusal = f"there is no {path.parent if self._saving else path}"
        elif self._saving and is_bundled(path):
            self._refusal = "this folder is Jounce's own; save to one of yours"
        elif self._saving and path.exists():
            text = f"There is already a file {path}."
            prompts.ask(
                "Replace the file?", text, {"Replace": lambda: self._finish(path), "Cancel": None}
            )
        else:
            self._finish(path)

    def _choose_folder(self, path: Path) -> None:
        if path.is_file():
            self._refusal = f"{path} is a file, not a folder"
        elif not path.parent.is_dir():
            self._refusal = f"there is no {path.parent}"
        else:
            self._finish(path)

    def _finish(self, path: Path) -> None:
        self._files.prompts.request = None
        if not is_bundled(path):
            self._files.last_folder = path.parent
        self._files.prompts.attempt(lambda: self.request.then(path))


def _printable(text: str) -> str:
    """Return a file's name without the bytes that are no text."""
    return text.encode(errors="replace").decode()


def _row(number: int, icon: str, name: str, about: str, selected: bool) -> bool:
    """Show a row whose words are drawn rather than made its label, and tell if it was clicked."""
    em, corner = imgui.get_font_size(), imgui.get_cursor_screen_pos()
    room, draw = imgui.get_content_region_avail().x, imgui.get_window_draw_list()
    flags = imgui.SelectableFlags_
    imgui.push_style_color(imgui.Col_.header.value, packed(ACCENT, 0.25))
    clicked = imgui.selectable(
        f"##{number}",
        selected,
        flags.allow_double_click.value | flags.no_auto_close_popups.value,
        imgui.ImVec2(0, 1.25 * em),
    )[0]
    imgui.pop_style_color()
    name, about = _printable(name), _printable(about)
    across = max(9 * em, imgui.calc_text_size(name).x + 2.6 * em)
    while len(about) > 4 and across + imgui.calc_text_size(about).x > room:
        about = about[:-6].rstrip() + "..."
    for x, text, colour in (0.2 * em, icon, MUTED), (1.6 * em, name, TEXT), (across, about, MUTED):
        draw.add_text(imgui.ImVec2(corner.x + x, corner.y + 0.12 * em), packed(colour), text)
    return clicked


def _summary(path: Path) -> str:
    """Return the first sentence of the comment that a bundled file begins with."""
    with contextlib.suppress(OSError), path.open(encoding="utf-8") as file:
        if (line := file.readline()).startswith("#"):
            return line.lstrip("# ").strip().partition(". ")[0].rstrip(".")
    return ""
