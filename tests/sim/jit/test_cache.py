import ast
import os
import time

import pytest

from sim.jit import cache
from sim.jit.sources import _imported_names, _parse_imports
from tests.helpers import python
from tests.places import ROOT

KERNELS = """
from middle import scaled
from sim.jit import Record, Table, kernel

class Rows(Record):
    rows: Table[float]

@kernel
def first(x: float) -> float:
    return scaled(x)

@kernel
def second(rows: Rows, index: int) -> float:
    return rows.rows[index]
"""
MIDDLE = """
from constants import SCALE
from sim.jit import inline

@inline
def scaled(x):
    return x * SCALE
"""
USE = "from kernels import first; print(first.needs_compiling(), first(2.0))"


def write_settled(path, text):
    path.write_text(text)
    os.utime(path, (time.time() - 5,) * 2)


@pytest.fixture
def project(tmp_path):
    for name, text in (("kernels", KERNELS), ("middle", MIDDLE), ("constants", "SCALE = 3.0")):
        write_settled(tmp_path / f"{name}.py", text)

    def run(program=USE, **environment):
        environment = {"JOUNCE_CACHE_DIR": str(tmp_path / "cache")} | environment
        done = python("-B", "-c", program, cwd=tmp_path, **environment)
        return done.stdout.strip() or done.stderr

    return run


def test_an_edit_two_imports_away_recompiles_and_undoing_it_does_not(project, tmp_path):
    assert project() == "True 6.0"
    write_settled(tmp_path / "constants.py", "SCALE = 4.0")
    assert project() == "True 8.0"
    write_settled(tmp_path / "constants.py", "SCALE = 3.0")
    assert project() == "False 6.0"


def test_an_edit_during_a_run_leaves_no_stale_entry(project):
    edit = "import middle, time; time.sleep(0.05); open('constants.py', 'w').write('SCALE = 5.0'); "
    assert project(edit + USE) == "True 6.0"
    assert project() == "True 10.0"


def test_a_damaged_entry_is_compiled_again(project, tmp_path):
    project()
    (entry,) = (tmp_path / "cache").iterdir()
    contents = entry.read_bytes()
    entry.write_bytes(contents[:2000] + bytes(200) + contents[2200:])
    assert project().endswith("6.0")
    assert entry.read_bytes()[2000:2200] != bytes(200)


def test_an_unwritable_cache_only_costs_time(project, tmp_path):
    program = (
        "import sim, kernels; print(sim.precompile(kernels=[kernels.first]), kernels.first(2.0))"
    )
    assert project(program, JOUNCE_CACHE_DIR=str(tmp_path / "kernels.py" / "cache")) == "0 6.0"


def test_the_pool_fills_the_cache_from_other_processes_and_reports_progress(project):
    program = (
        "import sim, kernels as k; seen = []; both = [k.first, k.second];"
        "count = sim.precompile(lambda *progress: seen.append(progress), both);"
        "print(count, seen, [it.needs_compiling() for it in both], '_compiled' in vars(k.first))"
    )
    assert project(program) == "2 [(0, 2), (1, 2), (2, 2)] [False, False] False"
    assert project(program) == "0 [] [False, False] False"


def test_bounds_are_checked_on_request(project):
    program = "import kernels; kernels.second(kernels.Rows(), 0)"
    assert "IndexError" in project(program, NUMBA_BOUNDSCHECK="1")


def test_pruning_drops_the_idle_then_the_least_recently_used_and_nothing_else(tmp_path):
    days = {
        "new.kernel": 0,
        "recent.kernel": 1,
        "older.kernel": 2,
        "idle.kernel-partial": 90,
        "notes.txt": 900,
    }
    for name, age in days.items():
        (tmp_path / name).write_bytes(bytes(100))
        os.utime(tmp_path / name, (time.time() - age * 86400,) * 2)
    cache.prune(tmp_path)
    assert {it.name for it in tmp_path.iterdir()} == set(days) - {"idle.kernel-partial"}
    cache.prune(tmp_path, max_bytes=250)
    assert {it.name for it in tmp_path.iterdir()} == {"new.kernel", "recent.kernel", "notes.txt"}


def test_parsing_stops_early_without_missing_an_import():
    sources = [path.read_bytes() for path in (ROOT / "sim").rglob("*.py")]
    sources += [
        b"def f(): ...\nimport late\n",
        b'import a\ntext = """\ndef f(): ...\n"""\n',
        b"import a\n@important\ndef f(): ...\n",
    ]
    for source in sources:
        found, whole = (
            list(_imported_names(parse(source), "sim")) for parse in (_parse_imports, ast.parse)
        )
        assert found == whole


def test_an_import_for_type_checkers_is_no_part_of_a_kernels_source():
    source = "if TYPE_CHECKING:\n import a\nelse:\n import b\nif not TYPE_CHECKING:\n import c\n"
    assert list(_imported_names(ast.parse(source), "sim")) == ["b", "c"]
