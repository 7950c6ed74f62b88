"""``jounce compile``."""


def compile_kernels() -> None:
    """Compile the engine now, so that the next start is quick."""
    from sandbox.cli.prepare import compile_engine
    from sandbox.documents.systems import SYSTEMS
    from sandbox.errors import InputError
    from sim.jit import cache

    if not cache.is_writable():
        raise InputError(
            f"{cache.DIRECTORY}: cannot write here; set JOUNCE_CACHE_DIR to another folder"
        )
    for system in SYSTEMS:
        system.load()
    print(f"Compiled {compile_engine()} kernels. The engine is ready in {cache.DIRECTORY}.")
