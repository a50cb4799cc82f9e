"""What lines and engineers have asked about that the live model still cannot be trusted on."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa
from scipy.spatial import KDTree

from jointwise.contract.adaptation import BacklogEntry
from jointwise.core.arrays import Floats
from jointwise.core.trust.verdict import ACTIONS
from jointwise.services.asked_joints import AskedJoints
from jointwise.services.catalogue import Catalogue, Serving
from jointwise.services.plan_calls import plan_calls
from jointwise.store import decisions, observations
from jointwise.store.database import Database

_MOST_DECISIONS = 5000
_MOST_JOINTS = 20_000


class _Asked(NamedTuple):
    decision_id: str
    row: int | None
    inputs: dict[str, Any]
    observed: bool


def backlog(database: Database, catalogue: Catalogue, name: str, limit: int) -> list[BacklogEntry]:
    """The most asked first."""
    with database.reading() as connection:
        catalogue.refresh(connection)
        live = catalogue.serving(connection, name, None)
        asked = _doubted_joints(connection, live)
    if not asked:
        return []
    model, points = live.version.model, live.version.points([each.inputs for each in asked])
    check, steps = model.check(points, {}), live.version.in_steps(points)
    calls = plan_calls(name, model.domain, points, [ACTIONS[code] for code in check.action])
    alike = defaultdict[object, list[int]](list)
    for index in np.flatnonzero(check.action).tolist():
        action, call = ACTIONS[check.action[index]], calls[index]
        assert call
        need: object = tuple(points.categories[index])
        if action == "collect_data":
            # One plan serves all that leave the domain by the same inputs in the same direction.
            below = {
                key: asked[index].inputs[key] < (own["min"] + own["max"]) / 2
                for key, own in call["body"]["ranges"].items()
            }
            need = repr((call["body"]["fixed"], below))
        alike[action, need].append(index)
    groups = [
        group
        for members in alike.values()
        for group in (
            _neighbours(members, steps) if ACTIONS[check.action[members[0]]] == "simulate_point" else [members]
        )
        if ACTIONS[check.action[group[0]]] == "collect_data" or not any(asked[index].observed for index in group)
    ]
    return [
        BacklogEntry.model_validate(
            {
                "action": ACTIONS[check.action[latest]],
                "asked": len(others) + 1,
                "inputs": {variable.name: asked[latest].inputs[variable.name] for variable in live.version.spec.inputs},
                "decision_id": asked[latest].decision_id,
                "row": asked[latest].row,
                "reasons": check.domain.reasons.get(latest, []),
                "plan": calls[latest],
            }
        )
        for latest, *others in sorted(groups, key=lambda group: (-len(group), group[0]))[:limit]
    ]


def _doubted_joints(connection: sa.Connection, live: Serving) -> list[_Asked]:
    """Newest first."""
    found = []
    for decision in decisions.newest_doubted(connection, live.process_id, _MOST_DECISIONS):
        joints = AskedJoints(connection, decision)
        for row in joints.rows:
            if joints.action(row) not in (None, "reuse") and live.version.can_read(inputs := joints.inputs(row)):
                found.append((joints.id, row, inputs))
        if len(found) >= _MOST_JOINTS:
            break
    observed = {
        (each.decision_id, each.row)
        for own in observations.of_decisions(connection, list({decision_id for decision_id, _, _ in found})).values()
        for each in own
        if not each.withdrawn and each.source != "production"
    }
    return [_Asked(str(own), row, inputs, (str(own), row) in observed) for own, row, inputs in found[:_MOST_JOINTS]]


def _neighbours(members: list[int], steps: Floats) -> list[list[int]]:
    """Each group is the latest joint left, with all that lie within a step of it in every input."""
    places = np.column_stack([steps[members], np.zeros(len(members))])
    tree, left, groups = KDTree(places), np.ones(len(members), dtype=bool), []
    for first in range(len(members)):
        if left[first]:
            near = [index for index in sorted(tree.query_ball_point(places[first], 1, p=np.inf)) if left[index]]
            left[near] = False
            groups.append([members[index] for index in near])
    return groups
