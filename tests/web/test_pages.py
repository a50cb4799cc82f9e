"""Every page on synthetic data, checked against the formula behind it and against the API."""

import csv
import re

import openpyxl
import pytest

from benchmarks.service import KEY
from tests import plate
from tests.web.browser import Visit

# A material whose name is a link, to a browser and to plotly.js alike.
MARKUP = '<a href="x">alu</a>'
NAME = "plate pages"
AT = f"/p/{NAME}"
SPEC = {
    "synthetic": True,
    "inputs": plate.SPEC["inputs"],
    "outputs": [*plate.SPEC["outputs"], {"name": "look", "kind": "class", "ok": ["fine"]}],
}


def runs(count=120, seed=0, shift=0.0):
    return [
        row | {"material": row["material"].replace("alu", MARKUP), "look": "fine" if row["width"] < 5.6 else "torn"}
        for row in plate.rows(count, seed, shift)
    ]


def table(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    return path


@pytest.fixture(scope="module", autouse=True)
def process(browser, service):
    service.call("PUT", f"/processes/{NAME}", SPEC)
    service.upload(NAME, runs())
    service.train(NAME, method="fuzzy", options={"classes": 2, "classifier": "logistic"})


def enter(visit, **joint):
    for name, value in joint.items():
        visit.control(name).select_option(value) if name == "material" else visit.control(name).fill(str(value))


def traces(visit, chart):
    return visit.page.get_by_role("figure", name=chart).evaluate("chart => chart.data")


def test_the_model_pages_show_what_was_learned(visit, service):
    card = service.call("GET", f"/processes/{NAME}/models/1")
    visit.follow(NAME)
    assert "Synthetic data" in visit.text
    assert f"{card['outputs']['force']['metrics']['r2']:.3f}" in visit.text
    drawn = [x for trace in traces(visit, "Predicted against actual: force") for x in trace["x"]]
    assert sorted(drawn) == sorted(row["force"] for row in runs())
    assert "Predicted torn" in visit.text

    visit.follow("Methods compared")
    assert "Fuzzy pattern model" in visit.text
    visit.follow("Sensitivity")
    interlock, force = visit.page.get_by_role("row", name="depth").locator(".heat").all_inner_texts()[:2]
    assert re.fullmatch(r"9\d%↑", interlock) and force.endswith("↓")

    visit.follow("Fuzzy rules")
    for rule, curve in zip(card["outputs"]["interlock"]["rules"], traces(visit, "functions of depth"), strict=True):
        own, points = rule["if"]["depth"], list(zip(curve["x"], curve["y"], strict=True))
        assert all((y >= 0.3) == (own["from"] < x < own["to"]) for x, y in points if abs(y - 0.3) > 1e-6)

    visit.follow("Report")
    visit.page.emulate_media(media="print")
    assert not visit.page.get_by_role("navigation").is_visible()
    assert all(said in visit.text for said in ("Never design a joint", "≥ 0.3 mm", "Signature", MARKUP))


def test_only_a_good_joint_looks_good(visit):
    visit.open(f"{AT}/try")
    enter(visit, material="steel", depth="1,7", width=5)
    visit.control("width").press("Enter")
    visit.settle()
    assert visit.verdict == "OK"
    lower, upper = map(float, re.search(r"([\d.]+) to ([\d.]+) \(90%\)", visit.text).groups())
    assert lower < plate.truth(**plate.GOOD)["interlock"] < upper

    for depth, verdict in ((1.15, "Not OK"), (1.4, "Cannot decide"), (9, "Cannot decide")):
        enter(visit, depth=depth)
        assert visit.page.locator(".banner").count() == 0
        visit.press("Check this joint")
        assert visit.verdict == verdict
        assert visit.page.locator("main .ok").count() == 0
        assert visit.page.locator(".next :is(a, button)").count() == 1
    assert "Extrapolated: unreliable" in visit.text

    for typed, complaint in (("1,700", "could be either"), ("1.7 mm", "without its unit")):
        enter(visit, depth=typed)
        visit.press("Check this joint")
        assert complaint in visit.control("depth").evaluate("box => box.validationMessage")
        assert visit.page.locator(".banner").count() == 0


def test_sweeps_and_the_window_draw_the_limit_where_the_formula_has_it(visit):
    visit.open(f"{AT}/try/sweep")
    enter(visit, **plate.GOOD)
    visit.press("Draw")
    depths = {trace["name"]: trace["x"] for trace in traces(visit, "The verdict along depth")}
    assert 1.3 < max(depths["Not OK"]) < 1.4 < min(depths["OK"]) < 1.5

    visit.control("Vary").select_option("material")
    visit.settle()
    assert MARKUP in visit.page.locator(".xtick").all_text_contents()
    assert visit.page.locator("svg a").count() == 0

    visit.follow("Process window")
    (good,) = [trace for trace in traces(visit, "The verdict over depth and width") if trace.get("name") == "OK"]
    assert all(plate.truth("steel", x, y)["interlock"] > 0.3 for x, y in zip(good["x"], good["y"], strict=True))
    box = visit.page.locator(".scatterlayer .point").first.bounding_box()
    visit.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=50)
    visit.settle()
    assert float(visit.control("depth").input_value()) == pytest.approx(good["x"][0], abs=1e-3)
    # A style of ours that reached into a chart could move its points.
    assert not visit.page.evaluate("""() => [...document.styleSheets].filter((sheet) => sheet.href)
        .flatMap((sheet) => [...sheet.cssRules]).map((rule) => rule.selectorText)
        .filter((selector) => selector?.includes(".") && document.querySelector(`.main-svg :is(${selector})`))""")


def test_a_die_is_chosen_from_a_catalogue_and_its_tolerances_are_studied(visit, tmp_path):
    dies = [{"die": "D-11", "depth": 1.1}, {"die": "D-18", "depth": 1.8}, {"die": "D-13", "depth": 1.3}]
    visit.open(f"{AT}/design")
    visit.control("How width may vary").select_option("fixed")
    enter(visit, material="steel", width=5)
    visit.page.get_by_text("Choose among the tools that you own").click()
    visit.choose_file("A catalogue: one tool a row", table(tmp_path / "dies.csv", dies))
    visit.press("Search")
    assert re.search(r"die\s+D-18\s", visit.text)
    visit.page.get_by_role("button", name="Try it").first.click()
    visit.settle()
    assert (visit.control("depth").input_value(), visit.verdict) == ("1.8", "OK")

    visit.follow("Check tolerances")
    visit.control("Tolerance of depth").fill("0.1")
    visit.control("Tolerance of width").fill("")
    visit.press("Simulate the scatter")
    cpk = (plate.truth("steel", 1.8, 5)["interlock"] - 0.3) / (0.5 * 0.1)
    assert float(re.search(r"Cpk of scatter\n([\d.]+)", visit.text)[1]) == pytest.approx(cpk, rel=0.15)


def test_a_table_of_joints_comes_back_and_is_found_on_the_line_page(visit, tmp_path):
    joints = [plate.GOOD | {"reference": "CAR-7", "joint": "a"}, plate.BAD | {"reference": "CAR-7", "joint": "b"}]
    visit.open(f"{AT}/try/file")
    visit.choose_file("A table of joints", table(tmp_path / "joints.csv", joints))
    header, *rows = openpyxl.load_workbook(visit.download("Check them", tmp_path)).active.values
    assert [row[header.index("verdict")] for row in rows] == ["ok", "not_ok"]

    visit.follow("Line")
    assert sum(traces(visit, "Joints by verdict over time")[2]["y"]) >= 1
    visit.follow("Decisions")
    visit.control("Part reference").fill("CAR-7")
    visit.press("Find")
    visit.page.locator("td a").click()
    visit.settle()
    visit.press("Open joint 2")
    assert visit.verdict == "Not OK"

    visit.press("Enter the result")
    visit.control("interlock [mm]").fill("0.275")
    visit.press("Record it")
    visit.follow("Drift")
    (offset,) = [
        y for trace in traces(visit, "predicted interlock") if trace.get("name") == "Beyond it" for y in trace["y"]
    ]
    assert offset == pytest.approx(0.275 - plate.truth(**plate.BAD)["interlock"], abs=0.01)


def test_data_is_added_limits_change_and_a_version_is_promoted_and_rolled_back(visit, service, name, tmp_path):
    service.call("PUT", f"/processes/{name}", plate.SPEC)
    visit.open(f"/p/{name}/design")
    visit.follow("Add data and train")
    visit.choose_file("A table of runs", table(tmp_path / "wrong.csv", [plate.rows(1)[0] | {"depth": "deep"}]))
    visit.press("Upload")
    visit.refused(422)
    assert "depth" in visit.page.get_by_role("alert").inner_text()
    visit.choose_file(
        "A table of runs", table(tmp_path / "runs.csv", [*plate.rows(40), plate.GOOD | {"a": "", "b": ""}])
    )
    visit.press("Upload")
    assert re.search(r"42\s+Unusable", visit.text)
    for version in (1, 2):
        visit.follow("Data and limits")
        visit.control("Method").select_option("linear")
        visit.press("Train a model")
        visit.until(f"Version {version} is {'live' if version == 1 else 'not live'}")

    visit.follow("Versions")
    assert "Version 1 (live)\tVersion 2" in visit.text
    for offer, consent, live in (
        ("Make version 2 live", "Make it live", 2),
        ("Roll back to version 1", "Roll back", 1),
    ):
        visit.press(offer)
        visit.press(consent)
        assert service.call("GET", f"/processes/{name}")["live_version"] == live

    visit.open(f"/p/{name}/data/limits")
    visit.control("Highest acceptable interlock").fill("0.1")
    visit.press("Save")
    assert "is above the highest" in visit.text
    visit.control("Highest acceptable interlock").fill("0,35")
    visit.press("Save")
    assert service.predict(name, plate.GOOD)["outputs"]["interlock"]["limits"] == {"min": 0.3, "max": 0.35}


def test_a_new_process_never_overwrites_an_old_one(visit, service, tmp_path):
    visit.follow("New process")
    visit.choose_file("Your table of runs", table(tmp_path / f"{NAME}.csv", runs(30)))
    assert visit.control("Process name").input_value() == f"{NAME} 2"
    visit.control("Process name").fill(NAME)
    visit.press("Continue")
    assert "already" in visit.page.get_by_role("alert").inner_text()
    assert service.call("GET", f"/processes/{NAME}")["revision"] == 1


def test_pages_fit_the_key_and_a_revoked_one_is_signed_out(visit, browser, service):
    assert KEY not in visit.page.url
    visit.follow("Keys")
    visit.control("Name").fill("press-line")
    visit.control("Role").select_option("line")
    visit.press("Issue key")
    key = visit.control("The new key").input_value()
    asked = {"inputs": plate.GOOD, "reference": MARKUP}
    service.call("POST", f"/processes/{NAME}/predict", asked, headers={"X-API-Key": key})

    line = Visit(browser, service.url)
    line.open("/keys")
    line.control("Key").fill("a guess")
    line.press("Sign in")
    line.refused(401)
    assert "not valid" in line.text
    line.control("Key").fill(key)
    line.press("Sign in")
    assert line.page.get_by_role("navigation").get_by_role("link").all_inner_texts() == ["Decisions", "API reference"]
    assert line.page.locator("tbody tr").count() == 1 and MARKUP in line.text

    visit.press("Revoke press-line")
    visit.press("Revoke")
    line.press("Find")
    line.refused(401)
    assert "not accepted" in line.text and line.faults == []
    visit.press("Sign out")
    visit.control("Key").wait_for()


def test_it_works_behind_a_path_prefix(browser, service):
    visit = Visit(browser, f"{service.url}/plant/jointwise")
    visit.page.route(
        "**", lambda route: route.fulfill(response=route.fetch(url=route.request.url.replace("/plant/jointwise", "")))
    )
    visit.open(f"key={KEY}")
    visit.follow(NAME)
    assert visit.page.locator(".scatterlayer .point").count() > 0
    assert visit.faults == []


def test_an_exported_model_is_imported_under_another_name(visit, service, name, tmp_path):
    visit.open(f"{AT}/model")
    exported = visit.download("Export", tmp_path)
    visit.follow("All processes")
    visit.press("Import a model")
    visit.choose_file("The model's file", exported)
    visit.control("Process name").fill(name)
    visit.press("Import")
    visit.follow("Open the model")
    assert name in visit.text and "Version 1 is live" in visit.text
    visit.follow("Versions")
    assert "Imported" in visit.text
    assert service.predict(name, plate.GOOD)["outputs"] == service.predict(NAME, plate.GOOD)["outputs"]


def test_a_new_range_is_planned_and_adapted_to_with_a_class_output(visit, service, tmp_path):
    service.predict(NAME, plate.GOOD | {"depth": 2.6})
    visit.open(f"{AT}/adapt")
    visit.page.get_by_role("row", name="depth is").get_by_role("link").first.click()
    visit.settle()
    visit.control("Highest depth").fill("2.8")
    visit.control("Runs").fill("14")
    visit.press("Make the plan")
    plan = list(csv.DictReader(visit.download("Download the plan", tmp_path).read_text("utf-8-sig").splitlines()))
    assert len(plan) == 14 and 2.7 < max(float(row["depth"]) for row in plan) <= 2.8
    done = [
        row | plate.truth("steel", float(row["depth"]) + 0.4, float(row["width"])) | {"look": "fine"} for row in plan
    ]

    visit.follow("upload it")
    visit.choose_file("A table of runs", table(tmp_path / "done.csv", done))
    visit.press("Upload")
    visit.control("Strategy").select_option("classic")
    visit.press("Adapt the model")
    visit.until("Log loss, before → after")
    assert "Recalibrate" in visit.page.get_by_role("row", name="interlock").inner_text()
    before, after = (
        max(abs(y - x) for x, y in zip(own["x"], own["y"], strict=True))
        for own in traces(visit, "Before and after: interlock")
    )
    assert after < 0.05 < 0.15 < before
