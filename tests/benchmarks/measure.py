"""python -m tests.benchmarks.measure [VEHICLE...]: time the whole of ``jounce measure``.

It prints a JSON line for each vehicle, and exits with 1 if one is over the budget. The kernels are
compiled beforehand, and the time includes starting Python. The median of some runs counts.
"""

import json
import sys

from tests.benchmarks.worlds import measured
from tests.benchmarks.yardstick import yardstick_ms

CARS = "hatchback", "coupe", "saloon", "offroader", "trike", "kart"
BUDGET_CPU_S, RUNS = 5.0, 3


def main():
    measured("compile")
    over = []
    for vehicle in sys.argv[1:] or CARS:
        runs = [measured("measure", vehicle, "--json") for _ in range(RUNS)]
        output, costs = sorted(runs, key=lambda it: it[1]["cpu_s"])[RUNS // 2]
        figures = json.loads(output)["vehicles"][0]["figures"].values()
        line = {"vehicle": vehicle, "figures": sum(it is not None for it in figures)} | costs
        print(json.dumps(line | {"yardstick_ms": round(yardstick_ms(), 2)}), flush=True)
        if costs["cpu_s"] > BUDGET_CPU_S:
            over.append(f"{vehicle} is over {BUDGET_CPU_S:g} s")
    sys.exit("\n".join(over) or 0)


if __name__ == "__main__":
    main()
