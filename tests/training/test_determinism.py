import sys

import pytest

# Each fork is a process that has yet to call tanh. Without the initialisation, about 1% of them differ.
FRESH_PROCESSES = """
import os, numpy, torch
from leaklab.training.process import initialise_vector_maths

weights = torch.from_numpy(numpy.random.default_rng(0).normal(size=(128, 128)).astype("float32"))
differing = 0
for _ in range(300):
    if os.fork() == 0:
        initialise_vector_maths()
        values = weights @ weights * 0.1
        torch.cat([values] * 8).relu()
        os._exit(not torch.equal(values.tanh(), values.tanh()))
    differing += os.wait()[1] != 0
print(differing)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a safe fork")
@pytest.mark.slow
def test_the_first_threaded_tanh_equals_the_second(command):
    threads = {"OMP_NUM_THREADS": "2", "GOMP_SPINCOUNT": "3000"}
    assert command(sys.executable, "-c", FRESH_PROCESSES, **threads).stdout.strip() == "0"
