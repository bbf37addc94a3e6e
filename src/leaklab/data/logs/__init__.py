"""Other tools' logs, and our own prediction files, read into one record.

`sources` tells the kinds of file apart, and each kind has its reader. `comparing` puts logs side by side.
"""

from leaklab.data.logs.comparing import aligned, require_same_protocol
from leaklab.data.logs.log import Log
from leaklab.data.logs.sources import read_logs

__all__ = ["Log", "aligned", "read_logs", "require_same_protocol"]
