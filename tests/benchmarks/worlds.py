"""python -m tests.benchmarks.worlds: time jounce import on large meshes, and then a drive."""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

KINDS = {"obj": "obj", "stl": "stl", "text stl": "stl_ascii", "glb": "glb"}
DRIVE = "vehicles.0.script=[{time=0, throttle=0.5}]"
# In a process of its own, as a child's peak memory starts from its parent's.
WRITE = """
import sys
from tests.worlds import hilly_mesh
side, path, kind = sys.argv[1:]
hilly_mesh(int(side)).export(path, kind)
"""


def measured(*arguments):
    """Return the output of a whole command, and its seconds, CPU seconds and peak gigabytes."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "sandbox", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    costs = time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20
    return output, dict(zip(("s", "cpu_s", "gb"), (round(it, 2) for it in costs), strict=True))


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.worlds", description=__doc__)
    parser.add_argument("--triangles", type=int, nargs="+", default=[250_000, 1_000_000])
    parser.add_argument("--kinds", choices=KINDS, nargs="+", default=[*KINDS])
    args = parser.parse_args()
    measured("compile")
    for kind, count in ((kind, count) for kind in args.kinds for count in args.triangles):
        with tempfile.TemporaryDirectory() as folder:
            side = math.ceil(math.sqrt(count / 2)) + 1
            mesh, scene = Path(folder, f"hills.{KINDS[kind][:3]}"), Path(folder, "hills.toml")
            subprocess.run([sys.executable, "-c", WRITE, str(side), mesh, KINDS[kind]], check=True)
            line = {"kind": kind, "triangles": 2 * (side - 1) ** 2}
            line["import"] = measured("import", mesh, "-o", scene)[1]
            output, line["drive"] = measured("run", scene, "--seconds=10", "--json", "--set", DRIVE)
            summary = json.loads(output)
            line["ms_per_step"] = round(summary["ms_per_step"], 3)
            line["speed"] = round(summary["vehicle"]["speed"], 1)
            print(json.dumps(line), flush=True)


if __name__ == "__main__":
    main()
