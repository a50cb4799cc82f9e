"""Predictions, and the decisions that record them."""

import os
import time
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import RootModel

from jointwise.client.connection import Connection, Reply, route
from jointwise.client.values import Array, Limits, Named, Table, as_columns
from jointwise.contract.paging import Page
from jointwise.contract.prediction import BatchDecision, BatchMatch, BatchReply, Decision, PredictReply

Identifiers = str | int | Sequence[str | int | None] | Array


class PredictionCalls(Connection):
    def predict(
        self,
        process: str,
        inputs: Named,
        *,
        limits: Limits | None = None,
        reference: str | int | None = None,
        joint: str | int | None = None,
        version: int | None = None,
        request_id: str | None = None,
    ) -> PredictReply:
        """One joint. Act on the reply's `verdict`. However often it is retried, one decision is recorded."""
        body = {"inputs": dict(inputs.items()), "limits": limits, "reference": reference, "joint": joint}
        return self._ask(PredictReply, route("processes", process, "predict"), body, version, request_id)

    def predict_batch(
        self,
        process: str,
        inputs: Table,
        *,
        columns: Sequence[str] | None = None,
        limits: Limits | None = None,
        reference: Identifiers | None = None,
        joint: Identifiers | None = None,
        on_error: Literal["reject", "row"] | None = None,
        version: int | None = None,
        request_id: str | None = None,
    ) -> BatchReply:
        """Many joints, as one decision. `columns` picks the table's inputs, or names those of a plain array.

        `reference`, `joint` and each bound may be a column. With `on_error="row"`, only bad rows go unanswered.
        """
        body = {"inputs": as_columns(inputs, columns), "limits": limits, "reference": reference, "joint": joint}
        path = route("processes", process, "predict-batch")
        return self._ask(BatchReply, path, body | {"on_error": on_error}, version, request_id)

    def decision(self, id: str) -> Decision | BatchDecision:
        return self._get(RootModel[Decision | BatchDecision], route("decisions", id)).root

    def decisions(
        self,
        process: str | None = None,
        *,
        reference: str | int | None = None,
        joint: str | int | None = None,
        limit: int | None = 100,
    ) -> list[Decision | BatchMatch]:
        """Newest first. Fetch a batch by its id for the columns."""
        page = Page[Decision | BatchMatch]
        return self._list(page, route("decisions"), limit, process=process, reference=reference, joint=joint)

    def _ask(
        self, model: type[Reply], path: str, body: dict[str, Any], version: int | None, request_id: str | None
    ) -> Reply:
        # In time order, so that the service's index of them grows at one end.
        request_id = request_id or f"{time.time_ns():x}-{os.urandom(8).hex()}"
        body = body | {"version": version, "request_id": request_id}
        return self._read(model, self._send("POST", path, body, repeatable=True))
