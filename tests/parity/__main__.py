"""python -m tests.parity CASE_DIR OUT.csv: run a PhysX reference case and write our trace."""

import argparse
import csv
import sys
from pathlib import Path

import sim
from sandbox import InputError
from tests.parity.runner import run_case


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.parity", description=__doc__)
    parser.add_argument("case", type=Path, metavar="CASE_DIR")
    parser.add_argument("out", type=Path, metavar="OUT.csv")
    args = parser.parse_args()
    sim.precompile()
    try:
        rows = run_case(args.case)
        with args.out.open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
    except KeyError as key:
        sys.exit(f"error: {args.case / 'case.json'}: {key} is missing or unknown")
    except (InputError, OSError, ValueError) as error:
        sys.exit(f"error: {args.case}: {error}")


main()
