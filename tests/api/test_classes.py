import pytest

from jointwise.contract.prediction import BatchReply, PredictReply
from tests import plate
from tests.plate import BAD, GOOD

THIN = {
    "name": "thin",
    "kind": "class",
    "column": "interlock",
    "defect_below": {"by": "material", "values": {"Steel": 0.3, "alu": 0.2}},
}
QUALITY = {"name": "quality", "kind": "class", "ok": ["good"]}
SPEC = plate.SPEC | {"outputs": [{"name": "interlock", "unit": "mm"}, THIN, QUALITY]}


def rows(count=150, seed=0):
    return [
        row | {"quality": "Burr" if row["width"] > 5.6 else "Crack" if row["width"] < 4.3 else "Good"}
        for row in plate.rows(count, seed)
    ]


@pytest.fixture(scope="module")
def process(service):
    plate.live(service, "classes", SPEC, rows())
    return "classes"


def test_a_class_output_is_served_with_probabilities_and_a_verdict(service, process):
    reply = PredictReply(**service.predict(process, GOOD))
    assert (reply.verdict, reply.outputs["quality"].value, reply.outputs["thin"].value) == ("ok", "Good", "ok")
    assert sum(reply.outputs["quality"].probabilities.values()) == pytest.approx(1)
    asked = plate.columns(BAD, GOOD | {"width": 5.9}, GOOD | {"width": 5.6}, GOOD | {"material": "wood"})
    batch = BatchReply(**service.predict_batch(process, asked))
    assert batch.verdict == ["not_ok", "not_ok", "not_decidable", "not_decidable"]
    assert (batch.outputs["thin"].value[0], batch.outputs["quality"].value[1::2]) == ("defect", ["Burr", None])
    assert service.predict(process, BAD, limits={"thin": None})["verdict"] == "ok"
    assert "class output" in service.predict(process, BAD, 422, limits={"thin": {"min": 1}})["detail"]


def test_the_card_and_an_evaluation_give_the_classification_scores(service, process):
    outputs = service.call("GET", f"/processes/{process}/models/1")["outputs"]
    metrics = outputs["quality"]["metrics"]
    assert (outputs["thin"]["method"], metrics["scored_labels"]) == ("regress", ["Burr", "Crack"])
    assert min(metrics[name] for name in ("f_score", "precision", "recall", "auc")) > 0.85
    assert sum(map(sum, metrics["confusion_matrix"])) == 150
    dataset = service.upload(process, rows(60, seed=1))["id"]
    assert service.call("GET", f"/datasets/{dataset}/rows")["rows"][0].keys() >= {"thin", "quality"}
    scored = service.call("POST", f"/processes/{process}/models/1/evaluate", {"dataset": dataset})["outputs"]
    assert min(scored[name]["metrics"]["f_score"] for name in ("thin", "quality")) > 0.8


@pytest.mark.parametrize(
    ("output", "named"),
    [
        ({"name": "q", "ok": ["Good"]}, '"kind": "class"'),
        (QUALITY | {"limits": {"min": 1}}, "no limits"),
        (QUALITY | {"defect_above": 1}, "only one of"),
        (THIN | {"defect_below": {"by": "depth", "values": {"1": 1}}}, "no category input"),
    ],
)
def test_a_contradictory_class_output_is_refused(service, name, output, named):
    assert named in service.call("PUT", f"/processes/{name}", plate.SPEC | {"outputs": [output]}, 422)["detail"]


def test_a_new_material_needs_its_threshold_and_is_then_adapted_to(service, name):
    spec = plate.SPEC | {"outputs": [THIN]}
    service.call("PUT", f"/processes/{name}", spec)
    service.upload(name, rows())
    service.train(name, method="linear", options={"classifier": "regress"})
    copper = [row | {"material": "copper"} for row in rows(80, seed=2)[::2]]
    assert "no threshold for material = copper" in service.upload(name, copper, 422)["detail"]
    thresholds = {"by": "material", "values": THIN["defect_below"]["values"] | {"copper": 0.5}}
    service.call("PUT", f"/processes/{name}", spec | {"outputs": [THIN | {"defect_below": thresholds}]})
    result = service.adapt(name, copper, promote=True)
    assert (result["passed"], result["outputs"]["thin"]["applied"]) == (True, "refit")
    verdicts = [service.predict(name, GOOD | {"material": material})["verdict"] for material in ("steel", "copper")]
    assert verdicts == ["ok", "not_ok"]


def test_an_observed_label_is_assimilated(service, name):
    service.call("PUT", f"/processes/{name}", SPEC)
    service.upload(name, rows())
    service.train(name, method="linear", options={"classifier": "logistic"})
    swept = service.study(name, "sweep", inputs=GOOD, x={"input": "width", "min": 5.4, "max": 5.9, "steps": 200})
    doubtful = GOOD | {"width": swept["axes"]["width"][swept["outputs"]["quality"]["action"].index("simulate_point")]}
    asked = service.predict(name, doubtful)
    assert asked["outputs"]["quality"]["action"] == "simulate_point"
    assert "must be a number or" in service.observe(asked, {"thin": "perhaps"}, 422)["detail"]
    version = service.finished(service.observe(asked, {"quality": "BURR", "interlock": 0.456})["job"])["result"][
        "version"
    ]
    assert service.predict(name, doubtful, version=version)["action"] == "reuse"
    outputs = service.call("GET", f"/processes/{name}/models/{version}")["outputs"]
    assert (outputs["thin"]["rows"], outputs["quality"]["metrics"]["labels"]) == (151, ["Burr", "Crack", "Good"])


@pytest.mark.only_on("sqlite")
def test_the_comparison_scores_all_455_candidates(service, process):
    service.call("POST", f"/processes/{process}/comparisons", {"outputs": ["interlock"]}, 422)
    job = service.finished(
        service.call(
            "POST",
            f"/processes/{process}/comparisons",
            {"repeats": 1, "datasets": service.call("GET", f"/processes/{process}/models/1")["datasets"]},
            202,
        )["id"]
    )
    result = job["result"]
    names = [candidate["name"] for candidate in result["outputs"]["thin"]["candidates"]]
    assert [sum(name.startswith(kind) for name in set(names)) for kind in ("", "vote(", "stack(")] == [455, 56, 392]
    assert result["outputs"]["quality"]["candidates"][0]["f_score"] > 0.9
    assert result["outputs"]["thin"]["learning_curves"][-1]["f_scores"]["logistic"] > 0.8
    assert list(result["friedman"]["blocks"]) == ["alu × thin", "steel × thin", "alu × quality", "steel × quality"]


def test_studies_take_class_outputs_into_account(service, process):
    study = service.study(
        process, "tolerance", inputs=GOOD | {"width": 5.6}, scatter={"width": {"sd": 0.1}}, samples=2000
    )
    assert study["p_ok"] == pytest.approx(0.5, abs=0.15)
    assert study["outputs"]["quality"]["ppm"] > 100 * study["outputs"]["thin"]["ppm"]
    (best,) = service.study(
        process, "search", fixed={"material": "alu", "depth": 1.8}, free={"width": {"min": 4, "max": 6}}, count=1
    )["candidates"]
    assert (best["verdict"], 4.4 < best["inputs"]["width"] < 5.5) == ("ok", True)
    assert service.study(process, "sensitivity", samples=256)["outputs"]["quality"]["width"]["total"] > 0.9
