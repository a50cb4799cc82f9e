"""Accuracy and speed measurements. Run one with `python -m benchmarks.NAME`."""

from jointwise.services.background import use_one_blas_thread

# As the service does, and for the peers too.
use_one_blas_thread()
