"""Issuing and revoking keys, and recognising them."""

from contextlib import suppress
from hashlib import scrypt, sha256
from typing import NamedTuple

import sqlalchemy as sa

from jointwise.contract.errors import Conflict, NotFound, Unauthorized
from jointwise.contract.keys import Caller, IssuedKey, Key, KeyRequest
from jointwise.services.admin_key import new_secret
from jointwise.store import keys, processes
from jointwise.store.database import Database
from jointwise.store.direct import WouldWait

ADMIN = "admin"


def issue(database: Database, request: KeyRequest, by: str) -> IssuedKey:
    secret = new_secret()
    digest = sha256(secret.encode()).digest()
    with database.writing() as connection:
        if request.name == ADMIN or not keys.add(connection, digest, request.name, request.role, by):
            raise Conflict(f"The name '{request.name}' is taken. Records name their key, so no name is used twice.")
        return IssuedKey(**keys.by_digest(connection)[digest].model_dump(), key=secret)


def revoke(database: Database, name: str, by: str) -> Key:
    if name == by:
        raise Conflict("A key cannot revoke itself. Issue another admin key, and revoke this one with it.")
    with database.writing() as connection:
        keys.revoke(connection, name, by)
        if (key := _by_name(connection).get(name)) is None:
            raise NotFound(f"There is no key named '{name}'.")
    return key


def every(database: Database) -> list[Key]:
    with database.reading() as connection:
        return list(_by_name(connection).values())


def _by_name(connection: sa.Connection) -> dict[str, Key]:
    return {key.name: key for key in keys.by_digest(connection).values()}


def register_admin(database: Database, secret: str) -> bool:
    """So that it can be revoked like any other key. False if it has been."""
    digest = _admin_digest(secret)
    with database.writing() as connection:
        keys.add(connection, digest, ADMIN, "admin", ADMIN)
        return keys.by_digest(connection)[digest].revoked_at is None


def _admin_digest(secret: str) -> bytes:
    """A person may have chosen this key, so guessing it from a backup must be slow."""
    return scrypt(secret.encode(), salt=b"jointwise admin key", n=2**14, r=8, p=1, dklen=32)


class _Known(NamedTuple):
    change_count: int
    by_hash: dict[bytes, Caller]
    names: frozenset[str]


class Keyring:
    """The keys that hold on this replica: those issued, and the admin key of its own settings."""

    def __init__(self, admin_secret: str) -> None:
        self._own_admin = {_admin_digest(admin_secret): sha256(admin_secret.encode()).digest()}
        self._known = _Known(-1, {}, frozenset())

    def identify(self, database: Database, offered: list[bytes]) -> Caller:
        with database.reading() as connection:
            count = processes.change_count(connection)
        if (caller := _match(self._at(database, count), offered)) is None:
            raise Unauthorized
        return caller

    def remembered(self, offered: list[bytes]) -> Caller | None:
        """As of the last look at the database, so it must be confirmed by `names_at`."""
        return _match(self._known, offered)

    def confirmed(self, database: Database, offered: list[bytes]) -> Caller | None:
        """A remembered caller, if SQLite says without waiting that nothing has changed."""
        known = self._known
        with suppress(WouldWait):
            if database.is_sqlite and database.direct().change_count() == known.change_count:
                return _match(known, offered)
        return None

    def names_at(self, database: Database, change_count: int) -> frozenset[str]:
        return self._at(database, change_count).names

    def _at(self, database: Database, change_count: int) -> _Known:
        if (known := self._known).change_count != change_count:
            with database.reading() as connection:
                stored = keys.by_digest(connection)
            by_hash = {
                self._own_admin.get(digest, digest): Caller(name=key.name, role=key.role)
                for digest, key in stored.items()
                if key.revoked_at is None and (key.name != ADMIN or digest in self._own_admin)
            }
            self._known = known = _Known(change_count, by_hash, frozenset(own.name for own in by_hash.values()))
        return known


def _match(known: _Known, offered: list[bytes]) -> Caller | None:
    for secret in offered:
        if caller := known.by_hash.get(sha256(secret).digest()):
            return caller
    return None
