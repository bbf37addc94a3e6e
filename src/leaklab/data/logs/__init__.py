"""Other tools' logs, and our own prediction files, read into one record.

`sources` tells the kinds of file apart, and each kind has its reader. `metrics` picks the grades to read,
and `comparing` puts logs side by side.
"""

from leaklab.data.logs.log import Log
from leaklab.data.logs.matching import aligned, require_same_protocol
from leaklab.data.logs.metrics import by_one_metric
from leaklab.data.logs.sources import find_logs, read_logs

__all__ = ["Log", "aligned", "by_one_metric", "find_logs", "read_logs", "require_same_protocol"]
