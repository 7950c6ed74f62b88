"""A fixed piece of plain Python. A shared processor's speed changes, and this tells by how much."""

import time


def yardstick_ms():
    began = time.thread_time()
    sum(i * i for i in range(10_000))
    return 1e3 * (time.thread_time() - began)
