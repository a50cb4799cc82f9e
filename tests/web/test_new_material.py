"""An engineer's whole round on the public shear-cutting table, by clicking and typing alone."""

import csv
import re

import pytest

from benchmarks.public_data import SHEAR_CUTTING_FILE, public_path

SETTINGS = ["s", "u", "SB", "SW", "SR"]
OUTPUTS = ["KEA", "GSA"]
DESCRIPTION = '<script>alert("cut")</script> & <b>edges</b>'


def write(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def read(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def carry_out(plan, runs):
    """Each planned run is rounded to the nearest one that the table has, and takes its results."""
    spans = {name: max(own := [float(run[name]) for run in runs]) - min(own) for name in SETTINGS}
    for row in plan:
        nearest = min(runs, key=lambda run: sum(abs(float(run[n]) - float(row[n])) / spans[n] for n in SETTINGS))
        row.update({name: nearest[name] for name in SETTINGS + OUTPUTS})
    return plan


@pytest.mark.public_data
def test_dp600_goes_live_and_dc03_is_refused_until_its_plan_has_been_run(visit, service, tmp_path):
    table = read(public_path(SHEAR_CUTTING_FILE))
    dp600, dc03 = ([row for row in table if row["WS"] == steel] for steel in ("DP600", "DC03"))
    middle = {name: (own := sorted({row[name] for row in dc03}, key=float))[len(own) // 2] for name in SETTINGS}
    (asked,) = [row for row in dc03 if middle.items() <= row.items()]
    page = visit.page

    visit.follow("New process")
    visit.choose_file("Your table of runs", write(tmp_path / "cutting.csv", dp600))
    roles = {"WS": "category"} | dict.fromkeys(SETTINGS, "input") | dict.fromkeys(OUTPUTS, "output")
    for column in table[0]:
        visit.control(f"Role of {column}").select_option(roles.get(column, "unused"))
    visit.control("Unit of KEA").fill("%")
    visit.control("Highest acceptable KEA").fill("40")
    visit.control("Description").fill(DESCRIPTION)
    visit.press("Continue")
    assert f"Rows read\n{len(dp600)}" in visit.text
    visit.press("Train a model")
    visit.until("Version 1 is live")
    assert DESCRIPTION in page.locator("header").inner_text()
    assert page.locator("main script").count() == 0
    assert page.get_by_role("figure", name="Predicted against actual: KEA").locator(".point").count() == len(dp600)

    visit.follow("Try a joint")
    visit.control("WS").select_option(label="Another…")
    visit.control("Another WS").fill("DC03")
    for name in SETTINGS:
        visit.control(name).fill(asked[name])
    visit.press("Check this joint")
    assert visit.verdict == "Cannot decide"
    assert "WS is 'DC03'; training saw only DP600." in visit.text
    assert visit.text.count("No prediction") == len(OUTPUTS)

    visit.follow("Plan the runs")
    visit.follow("Plan 20 runs")
    plan = read(visit.download("Download the plan", tmp_path))
    assert [row["WS"] for row in plan] == ["DC03"] * 20
    results = write(tmp_path / "results.csv", carry_out(plan, [row for row in dc03 if row is not asked]))
    visit.follow("upload it")
    visit.choose_file("A table of runs", results)
    visit.press("Upload")
    visit.press("Adapt the model")
    visit.until("Version 2 passed the check")
    assert re.search("Recalibrate|Fine-tune", page.get_by_role("row", name="KEA").inner_text())
    assert page.get_by_role("figure", name="Before and after: KEA").locator(".scatterlayer .point").count() == 2 * 20
    assert service.call("GET", "/processes/cutting")["live_version"] == 1

    visit.press("Make version 2 live")
    visit.control("Reason, for the record").fill("DC03 is now in production")
    visit.press("Make it live")
    assert service.call("GET", "/processes/cutting/live")["reason"] == "DC03 is now in production"

    visit.follow("Try a joint")
    assert visit.control("WS").input_value() == "DC03"
    visit.press("Check this joint")
    assert visit.verdict == "OK"
    lower, upper = map(float, re.search(r"KEA.*?([\d.]+) to ([\d.]+) \(90%\)", visit.text, re.DOTALL).groups())
    assert lower <= float(asked["KEA"]) <= upper
    visit.follow("Adapt")
    assert "Outside the trained region" not in visit.text
