"""The stated limits on what a caller may send. docs/limits.md lists them."""

from jointwise.contract.errors import TooLarge

MEGABYTE = 1024**2
# By the last step of the path. Any other route takes one megabyte.
BODY_BYTES = {
    "datasets": 400 * MEGABYTE,
    "inspect": 400 * MEGABYTE,
    "import": 200 * MEGABYTE,
    "observations": 16 * MEGABYTE,
    "search": 16 * MEGABYTE,
    "predict-batch": 64 * MEGABYTE,
    "predict-file": 64 * MEGABYTE,
}

# As many as an Excel sheet has, title and empty rows included.
MAX_ROWS = 1_048_576
MAX_COLUMNS = 1000
MAX_CELLS = 40_000_000
MAX_ROW_CHARACTERS = 100_000
MAX_UNPACKED_BYTES = 250 * MEGABYTE
# From A1 to the last filled row and column, over all sheets that are read.
MAX_WORKBOOK_CELLS = 10_000_000
MAX_OBSERVATION_ROWS = 10_000

MAX_INPUTS = 100
MAX_OUTPUTS = 50

MAX_JSON_BYTES = 200 * MEGABYTE
MAX_JSON_VALUES = 6_000_000
# Except in the rows of a table.
MAX_JSON_FIELDS = 400_000


def require_modest_json(body: bytes) -> None:
    """Before it is parsed, when each value takes some 30 times the memory of its shortest text."""
    if len(body) > MEGABYTE and (
        len(body) > MAX_JSON_BYTES or body.count(b",") + 3 * (body.count(b"{") + body.count(b"[")) > MAX_JSON_VALUES
    ):
        raise TooLarge(
            f"A JSON body may have {MAX_JSON_BYTES // MEGABYTE} MB and {MAX_JSON_VALUES:,} values at most. "
            "Split it, or send a table as a file."
        )
