"""Run as a module, this prints the hashes of every bundled scene."""

import json

import pytest

from sandbox.documents.files import SCENES, bundled_names
from sandbox.documents.scene_file import load_scene
from sandbox.timeline.run import Run
from tests.helpers import python

SECONDS = 8  # By then each scene's vehicles have met what it was made for.


def hashes_by_scene():
    hashes = {}
    for name in bundled_names(SCENES):
        run = Run(load_scene(name))
        for second in range(1, SECONDS + 1):
            run.advance(round(run.document.rate))
            hashes[f"{name} at {second} s"] = run.scene.state_hash()
    return hashes


@pytest.fixture(scope="module")
def hashes_here():
    return hashes_by_scene()


def hashes_elsewhere(**environment):
    done = python("-m", __name__, **environment)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_another_process_with_cached_kernels_gives_the_same_hashes(hashes_here):
    assert len(set(hashes_here.values())) == len(hashes_here) >= 16 * SECONDS
    assert hashes_elsewhere(PYTHONHASHSEED="7") == hashes_here


def test_so_do_kernels_freshly_compiled_for_the_plainest_processor(hashes_here, tmp_path):
    assert hashes_elsewhere(JOUNCE_CACHE_DIR=str(tmp_path), NUMBA_CPU_NAME="generic") == hashes_here
    assert any(tmp_path.iterdir())


if __name__ == "__main__":
    print(json.dumps(hashes_by_scene()))
