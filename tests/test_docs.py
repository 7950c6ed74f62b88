import re

import pytest

from sandbox.documents.scene_file import load_scene
from sandbox.timeline.run import Run
from tests.places import ROOT
from tests.reference import REFERENCE_PAGE, reference_text

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks_of(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def test_the_reference_is_up_to_date():
    assert REFERENCE_PAGE.read_text(encoding="utf-8") == reference_text(), "run: make docs"


@pytest.mark.parametrize(
    "page",
    [
        "library",
        "vehicles",
        "components",
        "driver",
        "physx",
        "cloth",
        "fluids",
        "characters",
        "navigation",
        "networking",
    ],
)
def test_a_page_of_examples_runs_from_top_to_bottom(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples, names = blocks_of(ROOT / "docs" / f"{page}.md", "python"), {"__name__": page}
    assert any("assert" in example for example in examples)
    for example in examples:
        exec(example, names)


def test_the_example_scenes_run(tmp_path):
    whole, part = blocks_of(ROOT / "docs" / "files.md", "toml")
    frames = []
    for text in (whole, whole.split("[[")[0] + part):
        (tmp_path / "example.toml").write_text(text)
        run = Run(load_scene(tmp_path / "example.toml"))
        run.advance(120)
        frames.append(run.frame())
    assert frames[0].vehicles["speed"][0] > 3
    assert frames[1].hits["distance"] == pytest.approx([5.9], abs=1e-3)
    assert not frames[1].joints["broken"].any()


def test_the_example_cloth_hangs_from_its_rail(tmp_path):
    (text,) = blocks_of(ROOT / "docs" / "cloth.md", "toml")
    (tmp_path / "example.toml").write_text(text)
    run = Run(load_scene(tmp_path / "example.toml"))
    run.advance(60)
    assert run.frame().table("cloth_points")["position"][:, 1].max() == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize(
    ("page", "table", "channel", "least", "most"),
    [
        ("characters", "characters", "position", 2.52, 2.54),
        ("navigation", "bots", "reached", 1, 1),
        ("networking", "networks", "claims", 1, 1),
    ],
)
def test_the_example_scene_of_a_system_does_its_thing(page, table, channel, least, most, tmp_path):
    (text,) = blocks_of(ROOT / "docs" / f"{page}.md", "toml")
    (tmp_path / "example.toml").write_text(text)
    run = Run(load_scene(tmp_path / "example.toml"))
    run.advance(300)
    assert least <= run.frame().table(table)[channel].max() <= most


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [it for it in targets if not (page.parent / it).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_page_has_the_marks_of_a_merge(page):
    assert not re.findall(r"^[<>]{7} .*", page.read_text(encoding="utf-8"), re.MULTILINE)
