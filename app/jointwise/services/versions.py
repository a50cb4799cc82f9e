"""Model cards, lineage and the live version."""

from jointwise.contract.fields import MAX_ID
from jointwise.contract.paging import Page
from jointwise.contract.training import Ancestor, ModelCard, Promotion, PromotionRequest
from jointwise.services.publishing import make_live
from jointwise.store import processes, versions
from jointwise.store.database import Database


def card(database: Database, name: str, number: int) -> ModelCard:
    with database.reading() as connection:
        return versions.card(connection, processes.get(connection, name), number)


def cards(database: Database, name: str, before: int | None, limit: int) -> Page[ModelCard]:
    with database.reading() as connection:
        found = versions.cards(connection, processes.get(connection, name), before or MAX_ID, limit + 1)
    return Page[ModelCard].of(found, limit, lambda card: card.version)


def promote(database: Database, name: str, request: PromotionRequest, key: str) -> Promotion:
    with database.writing() as connection:
        processes.lock(connection, name)
        owner = processes.get(connection, name)
        versions.get(connection, owner, request.version)
        make_live(connection, owner.id, request.version, request.reason, key)
        return processes.promotion_history(connection, owner.id)[-1]


def promotions(database: Database, name: str) -> list[Promotion]:
    """Newest first, so the first is the live version."""
    with database.reading() as connection:
        return processes.promotion_history(connection, processes.get(connection, name).id)[::-1]


def lineage(database: Database, name: str, number: int) -> list[Ancestor]:
    """The version, then its parent, and so on back."""
    with database.reading() as connection:
        owner = processes.get(connection, name)
        versions.get(connection, owner, number)
        every = {step.version: step for step in versions.descent(connection, owner.id)}
    line = [every[number]]
    while line[-1].parent:
        line.append(every[line[-1].parent])
    return line
