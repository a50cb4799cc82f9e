"""Issuing and revoking keys, and recognising them."""

import secrets
from hashlib import scrypt, sha256

import sqlalchemy as sa

from jointwise.contract.errors import Conflict, NotFound
from jointwise.contract.keys import Caller, IssuedKey, Key, KeyRequest
from jointwise.store import keys, processes
from jointwise.store.database import Database

ADMIN = "admin"


def new_secret() -> str:
    return f"jw_{secrets.token_hex(24)}"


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


class Keyring:
    """The keys that hold on this replica: those issued, and the admin key of its own settings."""

    def __init__(self, admin_secret: str) -> None:
        self._own_admin = {_admin_digest(admin_secret): sha256(admin_secret.encode()).digest()}
        # One value, so that threads never see a count with another count's keys.
        self._known: tuple[int, dict[bytes, Caller]] = -1, {}

    def remembered(self, offered: bytes) -> Caller | None:
        """As of the last look at the database, which may be out of date."""
        return self._known[1].get(sha256(offered).digest())

    def current(self, connection: sa.Connection, change_count: int) -> dict[bytes, Caller]:
        """By each key's SHA-256."""
        if (known := self._known)[0] != change_count:
            callers = {
                self._own_admin.get(digest, digest): Caller(name=key.name, role=key.role)
                for digest, key in keys.by_digest(connection).items()
                if key.revoked_at is None
            }
            self._known = known = change_count, callers
        return known[1]

    def identify(self, database: Database, offered: list[bytes]) -> Caller | None:
        with database.reading() as connection:
            callers = self.current(connection, processes.change_count(connection))
        return next(filter(None, (callers.get(sha256(secret).digest()) for secret in offered)), None)
