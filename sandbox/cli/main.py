"""Gathers the subcommands, and turns a user's mistake into a message and an exit status."""

import difflib
import io
import os
import sys
from collections.abc import Callable, Sequence
from typing import cast

import typer

from sandbox.cli import (
    bench,
    compile_kernels,
    diff,
    doctor,
    drive,
    export,
    import_files,
    info,
    join,
    measure,
    migrate,
    new,
    replay,
    run,
    serve,
    shot,
    sweep,
    tune,
    verify,
)
from sandbox.errors import InputError

COMMANDS: dict[str, Callable[..., None]] = {
    "drive": drive.drive,
    "replay": replay.replay,
    "run": run.run,
    "serve": serve.serve,
    "join": join.join,
    "shot": shot.shot,
    "bench": bench.bench,
    "measure": measure.measure,
    "verify": verify.verify,
    "info": info.info,
    "diff": diff.diff,
    "doctor": doctor.doctor,
    "import": import_files.import_files,
    "export": export.export,
    "migrate": migrate.migrate,
    "new": new.new,
    "sweep": sweep.sweep,
    "tune": tune.tune,
    "compile": compile_kernels.compile_kernels,
}

app = typer.Typer(
    help="A sandbox and visual debugger for vehicle and rigid-body physics.\n\n"
    "With no command, `jounce SCENE` is `jounce drive SCENE`, and the scene is playground.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _name, _command in COMMANDS.items():
    app.command(_name)(_command)


def spelled_out(arguments: Sequence[str]) -> list[str]:
    """Add the default command, and repeat ``--vehicle`` for a further JSON file after it."""
    words: list[str] = []
    for word in arguments:
        follows_vehicle = words[-2:-1] == ["--vehicle"] or "".join(words[-1:]).startswith(
            "--vehicle="
        )
        if follows_vehicle and word.lower().endswith(".json") and not word.startswith("-"):
            words.append("--vehicle")
        words.append(word)
    if (
        len(words) > 1
        and not words[1].startswith("-")
        and difflib.get_close_matches(words[0], COMMANDS)
    ):
        return words  # A misspelt command, which the parser explains.
    return words if words and words[0] in (*COMMANDS, "-h", "--help") else ["drive", *words]


def main() -> None:
    """Run the command line."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads would spin on our cores.
    cast(io.TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")
    try:
        app(spelled_out(sys.argv[1:]), prog_name="jounce")
    except InputError as error:
        sys.exit(f"jounce: error: {error}")
