import csv
import json
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import norm, qmc

from jointwise.contract.studies import Grid, Search, Sensitivity, Tolerance
from jointwise.core.studies.search import fewest_tools
from tests import plate
from tests.plate import GOOD

CENTRE = GOOD | {"depth": 1.5}
WINDOW = {"interlock": {"min": 0.3, "max": 0.42}}


@pytest.fixture(scope="module")
def process(service):
    plate.live(service, "studied", table=plate.rows(1000))
    return "studied"


def as_csv(service, study):
    reply = service.api.get(f"/studies/{study['study_id']}?format=csv")
    return list(csv.DictReader(reply.content.decode("utf-8-sig").splitlines()))


@pytest.mark.parametrize("samples", [4000, 100_000])
def test_cpk_and_ppm_match_the_closed_form(service, process, samples):
    scatter = {"depth": {"tolerance": 0.12}, "width": {"sd": 0.2}}
    study = Tolerance(**service.study(process, "tolerance", inputs=CENTRE, scatter=scatter, samples=samples))
    interlock, sd = study.outputs["interlock"], np.hypot(0.5 * 0.04, 0.01 * 0.2)
    assert (interlock.mean, interlock.sd, interlock.cpk) == pytest.approx((0.35, sd, 0.05 / (3 * sd)), rel=0.03)
    assert interlock.cpk_with_model_error == pytest.approx(0.05 / (3 * np.hypot(sd, 0.01)), rel=0.03)
    assert interlock.ppm == pytest.approx(1e6 * norm.cdf(-0.05 / np.hypot(sd, 0.01)), rel=0.25)
    assert interlock.variance_shares["depth"] == pytest.approx(0.02**2 / sd**2, abs=0.005)
    assert (sum(interlock.histogram.counts), study.outputs["force"].ppm) == (samples, None)
    assert study.p_ok == pytest.approx(1 - interlock.ppm / 1e6)


def test_uniform_and_correlated_scatter(service, process):
    def force_sd(scatter, **more):
        return service.study(process, "tolerance", inputs=CENTRE, scatter=scatter, **more)["outputs"]["force"]["sd"]

    assert force_sd({"width": {"tolerance": 0.3, "distribution": "uniform"}}) == pytest.approx(3 / 3**0.5, rel=0.01)
    together = force_sd(
        {"width": {"sd": 0.04}, "depth": {"sd": 0.1}}, correlations=[{"between": ["depth", "width"], "r": -0.5}]
    )
    assert together == pytest.approx(0.4 * 3**0.5, rel=0.02)


def test_a_sample_outside_the_domain_never_counts_as_good(service, process):
    study = service.study(process, "tolerance", inputs=GOOD | {"depth": 2}, scatter={"depth": {"sd": 0.2}})
    assert study["share_outside"] > 0.1
    assert study["p_ok"] == pytest.approx(1 - study["share_outside"], abs=0.005)
    unseen = service.study(process, "tolerance", inputs=GOOD | {"material": "wood"})
    assert (unseen["p_ok"], unseen["outputs"]["interlock"]["ppm"], unseen["outputs"]["force"]["mean"]) == (0, 1e6, None)


def test_a_study_is_recorded_repeatable_and_exported(service, name):
    plate.live(service, name)
    first = service.study(name, "tolerance", inputs=CENTRE, scatter={"depth": {"sd": 0.05}}, seed=7)
    service.train(name, method="fuzzy", promote=True)
    service.call("PUT", f"/processes/{name}", plate.SPEC | {"outputs": [{"name": "interlock", "unit": "mm"}]})
    assert service.call("GET", f"/studies/{first['study_id']}") == first
    again = service.study(name, "tolerance", **first["request"])
    assert (again["version"], again["seed"], again["outputs"]) == (1, 7, first["outputs"])
    assert len(service.call("GET", f"/processes/{name}/studies")["items"]) == 2
    assert float(as_csv(service, first)[0]["cpk"]) == first["outputs"]["interlock"]["cpk"]


@pytest.mark.parametrize(
    ("kind", "body", "named"),
    [
        ("tolerance", {"inputs": {"depth": 1}}, "material, width"),
        ("tolerance", {"inputs": GOOD, "scatter": {"material": {"sd": 1}}}, "not a numeric input"),
        ("tolerance", {"inputs": GOOD, "scatter": {"depth": {}}}, "either `sd` or `tolerance`"),
        ("tolerance", {"inputs": GOOD, "samples": 10**7}, "samples"),
        ("tolerance", {"inputs": GOOD, "limits": {"neck": {"min": 1}}}, "limits.neck"),
        (
            "search",
            {"fixed": {"material": "steel"}, "free": {"depth": {"min": 1, "max": 2}}},
            "No value is given for width",
        ),
        ("search", {"fixed": GOOD, "free": {"depth": {"choices": [1]}}}, "given twice"),
        ("search", {"fixed": GOOD, "limits": {"interlock": None}}, "No output has a limit"),
        ("search", {"fixed": {"material": "alu", "width": 5}, "catalogue": [{"depth": 1}, {}]}, "catalogue.1"),
        ("sensitivity", {"fixed": GOOD}, "No input is left"),
        ("map", {"inputs": GOOD, "x": {"input": "depth"}, "y": {"input": "depth"}}, "different"),
    ],
)
def test_a_bad_study_names_its_fault(service, process, kind, body, named):
    assert named in service.study(process, kind, 422, **body)["detail"]


def test_search_finds_the_middle_of_the_window_and_stays_within_the_domain(service, process):
    request = {"fixed": {"material": "steel", "width": 5}, "free": {"depth": {"min": 0, "max": 9}}}
    study = Search(**service.study(process, "search", **request, limits=WINDOW, count=3))
    assert (study.feasible, study.candidates[0].verdict) == (True, "ok")
    assert study.candidates[0].inputs["depth"] == pytest.approx(1.52, abs=0.01)
    assert [each.p_ok for each in study.candidates] == sorted((each.p_ok for each in study.candidates), reverse=True)
    deepest = service.study(process, "search", **request)["candidates"][0]["inputs"]
    assert deepest["depth"] > 2
    assert service.predict(process, deepest)["domain"]["status"] != "outside"
    shaky = service.study(process, "search", **request, limits=WINDOW, scatter={"depth": {"sd": 0.1}})
    assert (shaky["feasible"], shaky["candidates"][0]["p_ok"]) == (
        False,
        pytest.approx(2 * norm.cdf(0.06 / 0.051) - 1, abs=0.03),
    )


def test_an_infeasible_search_says_which_limit_blocks(service, process):
    free = {"depth": {"min": 1, "max": 2}, "width": {"choices": [4.5, 5]}}
    study = service.study(process, "search", fixed={"material": "steel"}, free=free, limits={"force": {"max": 20}})
    assert (study["feasible"], study["blocking"]) == (False, ["force"])
    wide = {name: {"min": -100, "max": 100} for name in ("depth", "width")}
    assert service.study(process, "search", fixed={"material": "steel"}, free=wide)["feasible"]
    nowhere = service.study(process, "search", fixed={"material": "wood"}, free=free)
    assert (nowhere["candidates"], "outside" in nowhere["detail"]) == ([], True)


def test_a_catalogue_may_be_uploaded_and_its_names_stay_text(service, process):
    table = b"Die;Depth [mm]\n=D1;1,2\n=D2;1,5\n=D3;1,9\n"
    request = json.dumps({"fixed": {"material": "steel", "width": 5}, "limits": WINDOW})
    study = service.call(
        "POST", f"/processes/{process}/studies/search", files={"file": ("dies.csv", table)}, data={"request": request}
    )
    assert study["candidates"][0]["tool"] == {"depth": 1.5, "Die": "=D2"}
    assert as_csv(service, study)[0]["tool.Die"] == "'=D2"


def test_the_fewest_tools_join_every_stack_that_any_can(service, process):
    stacks = [{"material": material, "width": width} for material in ("steel", "alu") for width in (4.2, 5.8)]
    dies = [{"name": f"D{step}", "depth": 1.3 + step / 50} for step in range(25)]

    def search(most, **tools):
        return Search(**service.study(process, "search", limits={"interlock": {"min": 0.3, "max": most}}, **tools))

    for tools in ({"catalogue": dies}, {"free": {"depth": {"min": 1, "max": 2}}}):
        assert [len(search(most, stacks=stacks, **tools).tool_sets) for most in (0.43, 0.365)] == [1, 2]
    study = search(0.365, stacks=[*stacks, {"material": "wood", "width": 5}], catalogue=dies)
    assert (study.feasible, study.unjoinable, sorted(each.stacks for each in study.tool_sets)) == (
        False,
        [4],
        [[0, 1], [2, 3]],
    )
    assert all(0.3 < plate.truth(**each.inputs)["interlock"] < 0.365 for each in study.candidates)


@pytest.mark.parametrize("seed", range(20))
def test_the_tool_count_equals_brute_force(seed):
    random = np.random.default_rng(seed)
    joins = random.random((9, 10)) < 0.25
    chosen, needed = fewest_tools(joins, random.random(10)), joins[joins.any(axis=1)]
    assert needed[:, chosen].any(axis=1).all()
    assert not any(needed[:, list(fewer)].any(axis=1).all() for fewer in combinations(range(10), len(chosen) - 1))


@pytest.mark.only_on("sqlite")
def test_sobol_indices_match_ishigamis(service, name):
    x = np.pi * (2 * qmc.LatinHypercube(3, rng=0).random(400) - 1)
    rows = [{"a": a, "b": b, "c": c, "y": np.sin(a) + 7 * np.sin(b) ** 2 + 0.1 * c**4 * np.sin(a)} for a, b, c in x]
    plate.live(service, name, {"inputs": [{"name": key} for key in "abc"], "outputs": [{"name": "y"}]}, rows, "auto")
    effects = Sensitivity(**service.study(name, "sensitivity")).outputs["y"]
    found = [(effect.first, effect.total) for effect in effects.values()]
    np.testing.assert_allclose(found, [(0.3139, 0.5576), (0.4424, 0.4424), (0, 0.2437)], atol=0.03)
    assert effects["b"].direction == "mixed"


def test_sensitivity_gives_each_effects_direction(service, process):
    study = service.study(process, "sensitivity")
    force = study["outputs"]["force"]
    assert [force[key]["direction"] for key in GOOD] == [None, "decreasing", "increasing"]
    assert force["material"]["first"] == pytest.approx(16 / (16 + 16 / 12 + 400 / 12), abs=0.01)
    assert len(as_csv(service, study)) == 6


def test_a_lone_input_has_all_of_the_variance(service, name):
    plate.live(service, name, {"inputs": [{"name": "width"}], "outputs": [{"name": "force"}]})
    assert service.study(name, "sensitivity")["outputs"]["force"]["width"]["total"] == pytest.approx(1, abs=0.01)


def test_a_map_shows_the_window_and_the_domains_edge(service, process):
    axes = {"x": {"input": "depth", "min": 1, "max": 3, "steps": 5}, "y": {"input": "material"}}
    study = service.study(process, "map", inputs={"width": 5}, **axes)
    grid = Grid(**study)
    assert grid.axes == {"depth": [1, 1.5, 2, 2.5, 3], "material": ["alu", "steel"]}
    assert grid.verdict[5:] == ["not_ok", "ok", "ok", "not_decidable", "not_decidable"]
    assert grid.domain["status"][8:] == ["outside", "outside"]
    single = service.predict(process, CENTRE)["outputs"]["force"]
    assert float(as_csv(service, study)[6]["force.upper"]) == pytest.approx(single["upper"])
    assert len(service.study(process, "sweep", inputs=GOOD, x={"input": "width"})["outputs"]["force"]["lower"]) == 50
