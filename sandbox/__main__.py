"""``python -m sandbox`` is the ``jounce`` command."""

from sandbox.cli.main import main

main()
