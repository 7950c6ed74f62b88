import hypothesis
import pytest

import sim
import sim.vehicle

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def compiled_engine():
    sim.precompile()
