"""The stated limits on what a caller may send."""

MEGABYTE = 1024**2
# By the last step of the path. Any other route takes one megabyte.
BODY_BYTES = {
    "datasets": 200 * MEGABYTE,
    "observations": 16 * MEGABYTE,
    "search": 16 * MEGABYTE,
    "predict-batch": 64 * MEGABYTE,
}
