"""The PGS and TGS solvers, islands and sleep."""
