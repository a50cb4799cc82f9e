"""Keys, known by their hashes."""

import sqlalchemy as sa

from jointwise.contract.keys import Key, Role
from jointwise.store.database import insert_if_new
from jointwise.store.processes import count_change
from jointwise.store.tables import keys, now


def add(connection: sa.Connection, digest: bytes, name: str, role: Role, by: str) -> bool:
    """False if the name or the key is there already."""
    insert = insert_if_new(connection, keys).values(digest=digest, name=name, role=role, key_name=by)
    if added := connection.execute(insert.returning(keys.c.name)).first() is not None:
        count_change(connection)
    return added


def revoke(connection: sa.Connection, name: str, by: str) -> None:
    unrevoked = keys.update().where(keys.c.name == name, keys.c.revoked_at.is_(None))
    connection.execute(unrevoked.values(revoked_at=now(), revoked_by=by))
    count_change(connection)


def by_digest(connection: sa.Connection) -> dict[bytes, Key]:
    """Oldest first."""
    rows = connection.execute(keys.select().order_by(keys.c.created_at))
    return {row.digest: Key.model_validate({**row._mapping, "created_by": row.key_name}) for row in rows}
