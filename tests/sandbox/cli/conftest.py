import sys

import pytest

from sandbox.cli.main import main


@pytest.fixture
def jounce(monkeypatch, capsys, tmp_path):
    """Run the command here, and return its exit status and what it printed to each stream."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["jounce", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        out, err = capsys.readouterr()
        status = ending.value.code
        return (1, out, err + status) if isinstance(status, str) else (status or 0, out, err)

    return run
