"""Keys, and the service's health."""

from jointwise.client.connection import Connection, route
from jointwise.client.errors import Unavailable
from jointwise.contract.keys import Caller, IssuedKey, Key, Role
from jointwise.contract.paging import Page


class AdministrationCalls(Connection):
    def ready(self) -> bool:
        """Whether the service answers and can read its database."""
        try:
            self._send("GET", "/health/ready")
        except Unavailable:
            return False
        return True

    def metrics(self) -> str:
        """In Prometheus' text format."""
        return self._send("GET", "/metrics").text

    def me(self) -> Caller:
        """The name and role of this client's key."""
        return self._get(Caller, route("me"))

    def create_key(self, name: str, role: Role) -> IssuedKey:
        """The reply's `key` is shown this once."""
        return self._post(IssuedKey, route("keys"), name=name, role=role)

    def keys(self) -> list[Key]:
        return self._list(Page[Key], route("keys"))

    def revoke_key(self, name: str) -> Key:
        return self._read(Key, self._send("DELETE", route("keys", name)))
