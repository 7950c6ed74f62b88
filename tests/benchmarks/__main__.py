"""python -m tests.benchmarks ENGINE SCENE: run one scene on one core, and print a JSON line."""

import argparse
import importlib.metadata
import json
import math
import os

for _pool in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "RAYON_NUM_THREADS"):
    os.environ.setdefault(_pool, "1")  # Idle threads of a pool would be billed as CPU time.


def tidy(value):
    if isinstance(value, float):
        return float(f"{value:.5g}") if math.isfinite(value) else None
    return value


def main():
    import sim
    from tests.benchmarks import accuracy, speed
    from tests.benchmarks.engines import ENGINES

    scenes = {scene.__name__: scene for scene in speed.SCENES + accuracy.SCENES}
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("engine", choices=ENGINES)
    parser.add_argument("scene", choices=scenes)
    parser.add_argument("--cpu-limit", type=float, default=speed.CPU_LIMIT, metavar="SECONDS")
    args = parser.parse_args()
    speed.CPU_LIMIT, engine = args.cpu_limit, ENGINES[args.engine]
    try:
        version = f"{engine.package} {importlib.metadata.version(engine.package)}"
    except importlib.metadata.PackageNotFoundError:
        parser.error(f'{engine.package} is not installed; run: pip install -e ".[bench]"')
    if args.engine == "jounce":
        sim.precompile()
    if hasattr(os, "sched_setaffinity"):
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, {cores[os.getpid() % len(cores)]})

    line = {"engine": args.engine, "scene": args.scene, "version": version}
    line |= scenes[args.scene](engine)
    print(json.dumps({key: tidy(value) for key, value in line.items()}))


main()
