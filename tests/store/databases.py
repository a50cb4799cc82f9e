from contextlib import closing, contextmanager

import orjson

from jointwise.settings import Settings
from jointwise.store import blobs, parts
from jointwise.store.database import Database
from jointwise.store.migrate import migrate


@contextmanager
def migrated(directory, url=""):
    with closing(Database(Settings(data_dir=directory, database_url=url or None))) as database:
        migrate(database)
        yield database


def stored_and_loaded(part, directory):
    manifest, contents = parts.flatten(part)
    with migrated(directory) as database:
        blobs.save(database, contents)
        with database.reading() as connection:
            return parts.load(connection, orjson.loads(orjson.dumps(manifest)))
