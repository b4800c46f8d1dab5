"""The only modules that import PyTorch. Everything else reaches them through `app.unet.runs.train_fold`."""

import os

# Read when PyTorch is imported. On a busy machine, a thread that spins for long starves the one that it waits for.
os.environ.setdefault("GOMP_SPINCOUNT", "10000")
