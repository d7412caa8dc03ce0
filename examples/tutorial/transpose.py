"""Transposes a matrix with transpose.cl, and checks the result."""
from pathlib import Path

import numpy as np
import pyopencl as cl

TILE = 16


def round_up(size: int) -> int:
    return (size + TILE - 1) // TILE * TILE


def transpose(matrix: np.ndarray) -> np.ndarray:
    height, width = matrix.shape
    result = np.empty((width, height), np.float32)
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    source = Path(__file__).with_name("transpose.cl").read_text()
    kernel = cl.Program(context, source).build(f"-DTILE={TILE}").transpose
    rows = cl.Buffer(context, cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR, hostbuf=matrix)
    columns = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, result.nbytes)
    kernel(queue, (round_up(width), round_up(height)), (TILE, TILE), rows, columns, np.int32(width), np.int32(height))
    cl.enqueue_copy(queue, result, columns)
    return result


def count_wrong(height: int, width: int) -> int:
    matrix = np.arange(height * width, dtype=np.float32).reshape(height, width)
    return np.count_nonzero(transpose(matrix) != matrix.T)


if __name__ == "__main__":
    print(count_wrong(1200, 1800), "elements are wrong")
