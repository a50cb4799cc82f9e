"""Checked, recorded joint-quality predictions."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jointwise.client import Client

__all__ = ["Client"]


def __getattr__(name: str) -> object:
    # On first use, so that neither the server nor `--help` pays for it.
    if name == "Client":
        from jointwise.client import Client

        return Client
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
