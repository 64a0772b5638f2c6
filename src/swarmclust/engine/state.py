"""What compiled code knows of a problem: one record of counters and addresses, passed by reference."""

from typing import Any

import numpy as np

State = Any  # a record of the type below
BATCH = 64  # candidates that share one sweep over the rows

_COUNTS = "n d k objective stripe_rows stripes spent budget cancelled coarse_d improvements trace_room"
_ADDRESSES = "rows tiles coarse_tiles lower upper origin picks best trace coarse_centres limits totals parts"
_FUNCTIONS = "evaluate sum_exact sum_coarse rank"
_CREW = "helpers pause job job_arguments unclaimed finished"
_NUMBERS = "best_cost screen_credit coarse_scale coarse_offset coarse_factor coarse_shrink"

STATE = np.dtype(
    [(name, np.int64) for name in f"{_COUNTS} {_ADDRESSES} {_FUNCTIONS} {_CREW}".split()]
    + [(name, np.float64) for name in _NUMBERS.split()],
    align=True,
)
