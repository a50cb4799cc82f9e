"""The files that releases have written. NAME.json.xz holds what that release answered from NAME's database."""

import json
import lzma
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
SQLITE_DATABASES = sorted(FOLDER.glob("*.db.xz"))
# From `pg_dump --inserts --no-owner`, without its backslash commands.
POSTGRESQL_DUMPS = sorted(FOLDER.glob("*.sql.xz"))
# NAME-VERSION.jwmodel is that version of NAME's process.
MODEL_FILES = sorted(FOLDER.glob("*.jwmodel"))
DECISION_FILES = sorted(FOLDER.glob("*.jsonl.gz"))


def unpacked(fixture, directory):
    """A data directory that holds this SQLite database."""
    directory.mkdir(exist_ok=True)
    (directory / "jointwise.db").write_bytes(lzma.decompress(fixture.read_bytes()))
    return directory


def answers_of(name):
    return json.loads(lzma.decompress((FOLDER / f"{name}.json.xz").read_bytes()))
