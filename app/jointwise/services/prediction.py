"""Answering requests: live model, predict, check, record, reply."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import orjson

from jointwise.contract.errors import JointwiseError, Unavailable
from jointwise.contract.prediction import BatchRequest
from jointwise.services.catalogue import Catalogue, Serving
from jointwise.services.plan_calls import plan_call
from jointwise.services.questions import AnyRequest, Question, lay_out, read_question, request_digest
from jointwise.services.replies import Columns, pick, reply_columns, withhold
from jointwise.store import decisions
from jointwise.store.database import Database
from jointwise.store.decisions import EVERY_ROW, NewDecision, PartName, RetryKey


class Ask(NamedTuple):
    process: str
    key: str
    request: AnyRequest


class _Pending(NamedTuple):
    position: int
    ask: Ask
    question: Question
    digest: bytes | None


def answer(database: Database, catalogue: Catalogue, asks: Sequence[Ask]) -> list[bytes | Exception]:
    """Each request's JSON reply or its own fault. All are scored together and committed before any returns."""
    outcomes: dict[int, bytes | Exception] = {}
    groups: defaultdict[tuple[Serving, frozenset[str]], list[_Pending]] = defaultdict(list)
    with database.reading() as connection:
        catalogue.refresh(connection)
        for position, ask in enumerate(asks):
            request, digest = ask.request, None
            try:
                serving = catalogue.serving(connection, ask.process, request.version)
                if request.request_id is not None:
                    digest = request_digest(request)
                    retry = RetryKey(serving.process_id, ask.key, request.request_id)
                    # Before validation: a version promoted since may want other inputs.
                    if first := decisions.first_reply(connection, retry, digest):
                        outcomes[position] = first
                        continue
                question = read_question(request, serving)
                groups[serving, question.unjudged_classes].append(_Pending(position, ask, question, digest))
            except JointwiseError as error:
                outcomes[position] = error

    made: dict[int, NewDecision] = {}
    for (serving, _), pending in groups.items():
        for waiting, decided in zip(pending, _decide_apart_on_fault(pending, serving), strict=True):
            if isinstance(decided, Exception):
                outcomes[waiting.position] = decided
            else:
                made[waiting.position] = decided
    overtaken = decisions.commit(database, list(made.values())) if made else set()
    for position, decision in made.items():
        outcomes[position] = _winners_reply(database, decision) if decision.id in overtaken else decision.reply
    return [outcomes[position] for position in range(len(asks))]


def _decide_apart_on_fault(pending: list[_Pending], serving: Serving) -> Sequence[NewDecision | Exception]:
    """Even a fault that nobody foresaw stays with the request that caused it."""
    try:
        return _decide(pending, serving)
    except Exception as error:
        if len(pending) == 1:
            return [error]
        return [_decide_apart_on_fault([waiting], serving)[0] for waiting in pending]


def _decide(pending: list[_Pending], serving: Serving) -> list[NewDecision]:
    points, bands = lay_out([waiting.question for waiting in pending], serving)
    acceptable = {
        name: own for name, own in serving.acceptable.items() if name not in pending[0].question.unjudged_classes
    }
    columns = reply_columns(serving.version.model.check(points, bands, serving.process.confidence, acceptable), serving)
    name, domain = serving.process.name, serving.version.model.domain
    columns["plan"] = [plan_call(name, domain, points, row, action) for row, action in enumerate(columns["action"])]
    made, start = [], 0
    for waiting in pending:
        count, errors = waiting.question.count, waiting.question.errors
        if isinstance(waiting.ask.request, BatchRequest):
            fields = pick(columns, slice(start, start + count))
            withhold(fields, list(errors))
            fields["errors"] = [errors.get(row) for row in range(count)]
            counts = dict(Counter(filter(None, fields["verdict"] + fields["action"] + fields["domain"]["status"])))
        else:
            fields = pick(columns, start)
            counts = {fields["verdict"]: 1, fields["action"]: 1, fields["domain"]["status"]: 1}
        made.append(_decision(waiting, serving, fields, counts | {"joints": count}))
        start += count
    return made


def _decision(waiting: _Pending, serving: Serving, fields: Columns, counts: dict[str, int]) -> NewDecision:
    decision_id, request = decisions.new_id(), waiting.ask.request
    reply = {
        "decision_id": decision_id,
        "version": serving.version.number,
        **fields,
        "confidence": serving.process.confidence,
        "synthetic": serving.synthetic,
        "warnings": serving.warnings,
    }
    return NewDecision(
        id=decision_id,
        process_id=serving.process_id,
        revision=serving.process.revision,
        version=serving.version.number,
        key_name=waiting.ask.key,
        request_id=request.request_id,
        request_digest=waiting.digest,
        batch=isinstance(request, BatchRequest),
        counts=counts,
        request=request.model_dump_json(exclude_unset=True).encode(),
        reply=orjson.dumps(reply),
        parts=_part_names(request, waiting.question.count),
    )


def _part_names(request: AnyRequest, count: int) -> list[PartName]:
    reference, joint = request.reference, request.joint
    if not isinstance(reference, list) and not isinstance(joint, list):
        return [PartName(EVERY_ROW, reference, joint)] if reference or joint else []
    references, joints = (given if isinstance(given, list) else [given] * count for given in (reference, joint))
    return [PartName(row, *names) for row, names in enumerate(zip(references, joints, strict=True)) if any(names)]


def _winners_reply(database: Database, loser: NewDecision) -> bytes | Exception:
    """A retry that raced its original gets the reply that was recorded."""
    retry = RetryKey(loser.process_id, loser.key_name, loser.request_id or "")
    try:
        with database.reading() as connection:
            reply = decisions.first_reply(connection, retry, loser.request_digest or b"")
    except JointwiseError as error:
        return error
    return reply or Unavailable("The decision could not be recorded. Send the request again.")
