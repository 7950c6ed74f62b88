"""python -m tests.benchmarks.compare [PART...]: print the engine's figures beside their goals.

It exits with 1 if one is missed.
"""

import argparse
import os
import sys
from functools import partial

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def main():
    import sim
    from tests.benchmarks import cloth, figures, fluid, peers, scaling, starting

    parts = {scene: partial(peers.beside_rapier, scene) for scene in peers.MOST_TIME}
    alone = scaling.threads, scaling.growth, scaling.one_car, starting.starting
    parts |= {it.__name__: it for it in (peers.jogged_piles, *alone, cloth.cloth, fluid.fluid)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; by default all")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    if unknown := set(args.parts) - set(parts):
        parser.error(f"there is no part {min(unknown)}")
    sim.precompile()
    print(figures.HEADING)
    missed = False
    for name in args.parts or parts:
        for figure in parts[name](args.rounds):
            print(figure, flush=True)
            missed |= not figure.is_met
    sys.exit(missed)


if __name__ == "__main__":
    main()
