from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "tests" / "samples"
OWN_CASES = ROOT / "tests" / "parity" / "cases"
HATCHBACK = [OWN_CASES / "vehicles" / f"hatchback_{part}.json" for part in ("Base", "EngineDrive")]
SHARED_CASES = ROOT.parent / "shared" / "physx" / "cases"
SHARED_FILES = ROOT.parent / "shared" / "files"

needs_shared = pytest.mark.skipif(
    not SHARED_CASES.is_dir(), reason="NVIDIA's sample car is not part of the project"
)
