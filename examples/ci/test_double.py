"""A test that passes on any driver, although its kernel writes past the end of the buffer."""
import numpy as np
import pyopencl as cl

SOURCE = """
kernel void twice(global float *x) {
    x[get_global_id(0)] *= 2;
}
"""


def test_double():
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    x = np.arange(100, dtype=np.float32)
    buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=x)
    cl.Program(context, SOURCE).build().twice(queue, (128,), (64,), buffer)
    cl.enqueue_copy(queue, x, buffer)
    assert x[99] == 198
