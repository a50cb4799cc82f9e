"""Answering requests: live model, predict, check, record, reply."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import orjson

from jointwise.contract.errors import InvalidInput, JointwiseError, Unauthorized, Unavailable
from jointwise.contract.prediction import BatchRequest
from jointwise.services import tally
from jointwise.services.catalogue import Catalogue, Serving
from jointwise.services.keys import Keyring
from jointwise.services.plan_calls import plan_calls
from jointwise.services.questions import AnyRequest, Question, lay_out, read_question
from jointwise.services.replies import Columns, as_list, as_short_array, pick, reply_columns, withhold
from jointwise.services.retries import first_reply
from jointwise.store import recording
from jointwise.store.database import Database
from jointwise.store.decisions import EVERY_ROW, RetryKey
from jointwise.store.recording import NewDecision, PartName
from jointwise.store.tables import DECISION_COUNTS

_MANY_ROWS = 200


class Ask(NamedTuple):
    process: str
    key: str
    request: AnyRequest


class _Pending(NamedTuple):
    position: int
    ask: Ask
    question: Question


def answer(
    database: Database, catalogue: Catalogue, asks: Sequence[Ask], keyring: Keyring | None = None
) -> list[bytes | Exception]:
    """Each request's JSON reply or its own fault. All are scored together and committed before any returns.

    With a keyring, each request's key is confirmed as well.
    """
    change_count = database.direct().change_count()
    catalogue.follow(change_count)
    valid_keys = keyring.names_at(database, change_count) if keyring else None
    outcomes: dict[int, bytes | Exception] = {}
    groups: defaultdict[tuple[Serving, frozenset[str]], list[_Pending]] = defaultdict(list)
    for position, ask in enumerate(asks):
        try:
            if valid_keys is not None and ask.key not in valid_keys:
                raise Unauthorized
            serving = catalogue.fetch(database, ask.process, ask.request.version)
            try:
                question = read_question(ask.request, serving)
                groups[serving, question.unjudged_classes].append(_Pending(position, ask, question))
            except InvalidInput as error:
                # A version promoted since the first try may want other inputs.
                outcomes[position] = _recorded_reply(database, serving.process_id, ask) or error
        except JointwiseError as error:
            outcomes[position] = error

    made: dict[int, NewDecision] = {}
    for (serving, _), pending in groups.items():
        for waiting, decided in zip(pending, _decide_apart_on_fault(pending, serving), strict=True):
            if isinstance(decided, Exception):
                outcomes[waiting.position] = decided
            else:
                made[waiting.position] = decided
    repeats = recording.commit(database, list(made.values())) if made else set()
    for position, decision in made.items():
        if repeats and decision.id in repeats:
            lost = Unavailable("The decision could not be recorded. Send the request again.")
            outcomes[position] = _recorded_reply(database, decision.process_id, asks[position]) or lost
        else:
            outcomes[position] = decision.reply
            tally.add(asks[position].process, decision.counts)
    return [outcomes[position] for position in range(len(asks))]


def _recorded_reply(database: Database, process_id: int, ask: Ask) -> bytes | Exception | None:
    if ask.request.request_id is None:
        return None
    try:
        return first_reply(database, RetryKey(process_id, ask.key, ask.request.request_id), _as_recorded(ask.request))
    except JointwiseError as error:
        return error


def _as_recorded(request: AnyRequest) -> bytes:
    return request.__pydantic_serializer__.to_json(request, exclude_unset=True)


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
    model, process = serving.version.model, serving.process
    columns: Columns = {"decision_id": None, "version": serving.version.number}
    write = as_short_array if len(pending) == 1 and len(points) > _MANY_ROWS else as_list
    columns |= reply_columns(model.check(points, bands, process.confidence, acceptable), serving, write)
    columns["plan"] = plan_calls(process.name, model.domain, points, columns["action"])
    columns |= {"confidence": process.confidence, "synthetic": serving.synthetic, "warnings": tuple(serving.warnings)}
    made, start = [], 0
    for _, ask, question in pending:
        count, errors = question.rows, question.errors
        if type(ask.request) is BatchRequest:
            reply = pick(columns, slice(start, start + count))
            if errors:
                withhold(reply, list(errors))
            reply["errors"] = list(map(errors.get, range(count)))
            words = Counter(reply["verdict"] + reply["action"] + reply["domain"]["status"])
            counts = _counts(count, words)
        else:
            reply = pick(columns, start)
            counts = _counts_of_one(reply["verdict"], reply["action"], reply["domain"]["status"])
        made.append(_decision(ask, count, serving, reply, counts))
        start += count
    return made


def _counts(joints: int, words: Counter[str]) -> tuple[int, ...]:
    return joints, *(words[word] for word in DECISION_COUNTS[1:])


@cache
def _counts_of_one(*words: str) -> tuple[int, ...]:
    return _counts(1, Counter(words))


def _decision(ask: Ask, count: int, serving: Serving, reply: Columns, counts: Sequence[int]) -> NewDecision:
    reply["decision_id"] = decision_id = recording.new_id()
    request = ask.request
    return NewDecision(
        decision_id,
        serving.process_id,
        serving.process.revision,
        serving.version.number,
        ask.key,
        request.request_id,
        type(request) is BatchRequest,
        counts,
        _as_recorded(request),
        orjson.dumps(reply, option=orjson.OPT_SERIALIZE_NUMPY),
        _part_names(request, count),
    )


def _part_names(request: AnyRequest, count: int) -> list[PartName]:
    reference, joint = request.reference, request.joint
    if not isinstance(reference, list) and not isinstance(joint, list):
        return [(EVERY_ROW, reference, joint)] if reference or joint else []
    references, joints = (given if isinstance(given, list) else [given] * count for given in (reference, joint))
    return [named for named in zip(range(count), references, joints, strict=True) if named[1] or named[2]]
