"""Listings."""

from collections.abc import Callable
from typing import Generic, Self, TypeVar

from pydantic import BaseModel, Field

Item = TypeVar("Item")


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: str | None = Field(default=None, description="Pass as `before` for the next page.")

    @classmethod
    def of(cls, found: list[Item], limit: int, position: Callable[[Item], object]) -> Self:
        """`found` has one item more than `limit` if there is a next page."""
        return cls(items=found[:limit], next=str(position(found[limit - 1])) if len(found) > limit else None)
