"""One reader for benchmarks as people have them.

A source (`folder`, `hub`, `formats`) gives tables of rows. `layout` finds what each column holds, `drafts`
takes the texts out of each row, `answers` settles how the answers are written, and `assembly` makes items.
"""

from leaklab.data.reading.benchmark import Benchmark
from leaklab.data.reading.options import ReadOptions
from leaklab.data.reading.sources import read_benchmark

__all__ = ["Benchmark", "ReadOptions", "read_benchmark"]
