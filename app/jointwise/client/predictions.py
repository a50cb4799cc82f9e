"""Predictions, and the decisions that record them."""

import json
import os
import time
from collections.abc import Sequence
from typing import Any, Literal, Unpack

from pydantic import BaseModel, Field, RootModel

from jointwise.client.connection import Connection, Reply, route
from jointwise.client.processes import Reading
from jointwise.client.values import Array, File, Limits, Named, Table, as_columns
from jointwise.contract.batch_files import COUNTS_HEADER, DECISION_HEADER, VERSION_HEADER
from jointwise.contract.paging import Page
from jointwise.contract.prediction import BatchDecision, BatchMatch, BatchReply, Decision, PredictReply

Identifiers = str | int | Sequence[str | int | None] | Array


class PredictedFile(BaseModel):
    decision_id: str
    version: int
    counts: dict[str, int] = Field(description="Rows by verdict. `errors` counts those that could not be read.")
    content: bytes = Field(repr=False, description="The table, with the results beside each row.")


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

    def predict_file(
        self,
        process: str,
        file: File,
        *,
        format: str | None = None,
        reference: str | int | None = None,
        on_error: Literal["reject", "row"] | None = None,
        version: int | None = None,
        request_id: str | None = None,
        **reading: Unpack[Reading],
    ) -> PredictedFile:
        """Every row of a file, as one decision. The reply's `format` is `csv` or `xlsx`; as it came when absent."""
        query = {"format": format, "reference": reference, "on_error": on_error, "version": version, **reading}
        query["request_id"] = request_id or _new_request_id()
        response = self._send_file(route("processes", process, "predict-file"), file, query, repeatable=True)
        return PredictedFile(
            decision_id=response.headers[DECISION_HEADER],
            version=response.headers[VERSION_HEADER],
            counts=json.loads(response.headers[COUNTS_HEADER]),
            content=response.content,
        )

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
        body = body | {"version": version, "request_id": request_id or _new_request_id()}
        return self._read(model, self._send("POST", path, body, repeatable=True))


def _new_request_id() -> str:
    # In time order, so that the service's index of them grows at one end.
    return f"{time.time_ns():x}-{os.urandom(8).hex()}"
