"""Speed and memory, beside peers in the same run. See docs/performance.md."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As the command sets it.
