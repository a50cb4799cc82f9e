"""The read-only routes behind the workbench's charts."""

import time
from uuid import UUID

import numpy as np
import pytest
from sklearn.metrics import r2_score

from jointwise.contract.process import ProcessSpec
from jointwise.contract.trends import TrendQuery
from jointwise.services import processes, trends
from jointwise.settings import Settings
from jointwise.store import trends as stored_trends
from jointwise.store.database import Database
from jointwise.store.migrate import migrate
from jointwise.store.tables import DECISION_COUNTS, decisions
from tests import plate


@pytest.mark.only_on("sqlite")
def test_held_out_points_are_the_files_rows_and_give_the_cards_score(service, name):
    dataset, rows = plate.live(service, name), plate.rows()
    points = service.call("GET", f"/processes/{name}/models/1/held-out")["outputs"]["force"]
    assert points["actual"] == [rows[number - 1]["force"] for number in points["row"]]
    assert (points["rows"], points["unit"], set(points["dataset"])) == (len(rows), "kN", {dataset["id"]})
    card = service.call("GET", f"/processes/{name}/models/1")["outputs"]["force"]
    assert r2_score(points["actual"], points["predicted"]) == pytest.approx(card["metrics"]["r2"], abs=1e-3)
    assert "not adapted" in service.call("GET", f"/processes/{name}/models/1/before-after", expect=404)["detail"]

    service.adapt(name, plate.rows(24, seed=1, shift=0.2), "experiment", strategy="classic")
    moved = service.call("GET", f"/processes/{name}/models/2/before-after")["outputs"]["interlock"]
    before, after = (np.mean(np.subtract(moved["actual"], moved[when])) for when in ("before", "predicted"))
    assert (moved["rows"], before, after) == (24, pytest.approx(0.2, abs=0.01), pytest.approx(0, abs=0.01))

    regions = service.call("GET", f"/processes/{name}/models/1/domain")["regions"]
    assert {region["categories"]["material"] for region in regions} == {"steel", "alu"}
    for region in regions:
        depths = [row["depth"] for row in rows if row["material"] == region["categories"]["material"]]
        assert region["ranges"]["depth"] == {"min": min(depths), "max": max(depths)}
        assert region["typical"]["depth"] in depths
        assert service.predict(name, region["typical"], version=1)["verdict"] == "ok"


def test_trends_count_joints_and_leave_out_what_is_withdrawn_or_outside(service, name):
    plate.live(service, name)
    service.predict_batch(name, plate.columns(plate.GOOD, plate.GOOD, plate.BAD))
    good, mistyped, outside = (service.predict(name, plate.GOOD | {"depth": depth}) for depth in (1.7, 1.8, 9))
    periods = service.call("GET", f"/processes/{name}/verdict-trend?hours=1&periods=6")["periods"]
    totals = [sum(period["counts"][own] for period in periods) for own in ("joints", "ok", "not_ok", "outside")]
    assert (len(periods), totals) == (6, [6, 4, 1, 1])
    assert not any(period["estimated"] for period in periods)

    made = [service.observe(each, {"interlock": 0.44}, source="production") for each in (good, mistyped, outside)]
    service.call("POST", f"/observations/{made[1]['id']}/withdrawal", {})
    outputs = service.call("GET", f"/processes/{name}/production-results")["outputs"]
    assert (outputs["interlock"]["observation"], outputs["force"]["measured"]) == ([made[0]["id"]], [])
    assert outputs["interlock"]["lower"] == [pytest.approx(good["outputs"]["interlock"]["lower"])]


def test_a_busy_period_is_estimated_and_says_so_while_a_quiet_one_stays_exact(tmp_path, database_url, monkeypatch):
    monkeypatch.setattr(trends, "MOST_DECISIONS_READ", 400)
    monkeypatch.setattr(stored_trends, "MOST_COUNTED", 150)
    database = Database(Settings(data_dir=tmp_path, database_url=database_url or None))
    migrate(database)
    processes.define(database, "line", ProcessSpec.model_validate(plate.SPEC), "admin")
    hour = time.time_ns() // 1_000_000 // 3_600_000 * 3_600_000
    moments = [hour - 3 * 3_600_000 + 1800 * step for step in range(2000)] + [hour - 5000 + step for step in range(7)]

    asked = {"process_id": 1, "revision": 1, "version": 1, "key_name": "admin", "batch": False, "format": 1}
    asked |= {"request": b"{}", "reply": b"{}", **dict.fromkeys(DECISION_COUNTS, 0), "joints": 1}
    rows = [asked | {"id": UUID(int=at << 80).bytes, "ok" if n % 4 else "not_ok": 1} for n, at in enumerate(moments)]
    with database.writing() as connection:
        connection.execute(decisions.insert(), rows)
    trend = trends.verdict_trend(database, "line", TrendQuery(hours=6, periods=6))
    database.close()
    busy, quiet = (period for period in trend.periods if period.counts["joints"])
    assert (busy.estimated, busy.start.timestamp()) == (True, hour / 1000 - 3 * 3600)
    assert (busy.counts["joints"], busy.counts["not_ok"]) == pytest.approx((2000, 500), rel=0.03)
    assert (quiet.estimated, quiet.counts["joints"], quiet.counts["not_ok"]) == (False, 7, 2)
