import json
import shlex
from pathlib import Path

import pandas as pd

from jointwise.client import Client
from tests import plate

JOINT = "material=steel depth=1.7 width=5"


def train(shell, name, more="", expect=0):
    return shell.json(f"train runs.csv -p {name} {more}", expect)


def first_training(shell, name, rows=60):
    shell.save("runs.csv", plate.rows(rows))
    return train(shell, name, "--outputs interlock,force --min interlock=0.3 --method linear")


def in_use(shell, name):
    return [own["rows"] for own in shell.json(f"datasets {name}") if not own["archived"]]


def test_one_command_makes_a_live_model_and_suggests_a_prediction_that_runs(shell):
    shell.save("my (first) runs.csv", plate.rows(60))
    assert "--outputs interlock,force" in shell("inspect 'my (first) runs.csv'")
    assert "--outputs" in shell("train 'my (first) runs.csv'", 2)
    said = shell(
        "train 'my (first) runs.csv' --outputs interlock --outputs FORCE --min interlock=0,3 --max force=70 "
        "--valid-min force=1 --unit force=kN --method fuzzy --option classes=2"
    )
    process = shell.json("processes 'my -first- runs'")
    assert [(own["name"], own["unit"]) for own in process["inputs"]] == [
        ("material", None),
        ("depth", "mm"),
        ("width", None),
    ]
    assert [own["limits"] for own in process["outputs"]] == [{"min": 0.3, "max": None}, {"min": None, "max": 70}]
    assert "force [kN]" in said and shell.json("models 'my -first- runs' 1")["options"] == {"classes": 2}
    assert shell(said.split("Try it: jointwise ")[1]).startswith("ok")


def test_the_same_file_again_trains_nothing_and_new_limits_apply_at_once(shell, name):
    first_training(shell, name)
    again = train(shell, name, "--min interlock=0.6")
    assert again["model"]["version"] == 1 and len(shell.json(f"jobs -p {name}")) == 1
    shell(f"predict {name} {JOINT}", 10)
    shell(f"limits {name} --min interlock=0.3")
    shell(f"predict {name} {JOINT}")


def test_a_grown_and_corrected_file_replaces_its_upload_and_keeps_limits_and_method(shell, name):
    first_training(shell, name)
    grown = plate.rows(80)[::-1]
    grown[-1]["force"] += 0.5
    shell.save("runs.csv", grown)
    again = train(shell, name, "--outputs interlock,force")
    assert [again["model"][key] for key in ("version", "rows", "method", "live")] == [2, 80, "linear", True]
    assert again["process"]["revision"] == 1 and in_use(shell, name) == [80]


def test_a_file_of_several_pages_is_recognised_when_appended_to_and_when_sorted(shell, service, name):
    service.call("PUT", f"/processes/{name}", plate.SPEC)
    rows = plate.rows(3600)
    for state in (rows[:3200], rows[:3400], sorted(rows, key=lambda row: row["depth"])):
        shell.save("runs.csv", state)
        shell(f"upload {name} runs.csv")
        assert in_use(shell, name) == [len(state)]


def test_other_rows_under_the_same_name_need_a_word_and_change_nothing_without_it(shell, name):
    first = first_training(shell, name)
    shell.save("runs.csv", plate.rows(30, seed=1))
    assert "--add" in shell(f"train runs.csv -p {name} --min interlock=0.1", 2)
    assert in_use(shell, name) == [60] and shell.json(f"processes {name}")["outputs"] == first["process"]["outputs"]
    assert train(shell, name, "--add --no-promote")["model"]["rows"] == 90
    assert shell.json(f"processes {name}")["live_version"] == 1
    shell.save("runs.csv", plate.rows(20, seed=2))
    shell(f"upload {name} runs.csv --replace")
    assert in_use(shell, name) == [60, 20]


def test_a_live_processes_limited_output_is_never_dropped_in_passing(shell, name):
    first_training(shell, name)
    assert "limits on interlock" in shell(f"train runs.csv -p {name} --outputs force", 2)
    fewer = train(shell, name, "--outputs interlock --inputs material,depth")
    assert (list(fewer["model"]["inputs"]), list(fewer["model"]["outputs"])) == (["material", "depth"], ["interlock"])


def test_a_failed_training_exits_with_1_and_its_job_says_why(shell, name):
    shell.save("runs.csv", plate.rows(3))
    said = shell(f"train runs.csv -p {name} --outputs interlock --inputs depth", 1)
    (job,) = shell.json(f"jobs -p {name}")
    assert job["error"] in said and job["error"] in shell(f"jobs {job['id']}")
    shell(f"jobs {job['id']} --wait", 1)


def test_ctrl_c_cancels_the_training(shell, name, monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(Client, "wait", interrupted)
    shell.save("runs.csv", plate.rows(60))
    shell(
        f"train runs.csv -p {name} --outputs interlock --method neural --option epochs=5000 --option hidden=64,64", 130
    )
    assert [job["status"] for job in shell.json(f"jobs -p {name}")] == ["cancelled"]


def test_a_class_is_trained_judged_and_studied(shell, name):
    shell.save("runs.csv", [row | {"interlock": "Good" if row["interlock"] > 0.3 else "Bad"} for row in plate.rows(80)])
    said = shell(f"train runs.csv -p {name} --outputs interlock --ok interlock=good --option classifier=logistic")
    assert "F-score" in said and "ok: good" in said
    assert "Good (" in shell(f"predict {name} material=steel depth=1.9 width=5")
    assert "Bad" in shell(f"sweep {name} material=steel depth width=5 --steps 3")
    assert "Good joints" in shell(f"tolerance {name} {JOINT} --sd depth=0.01 --samples 100")


def test_a_process_that_was_printed_as_json_can_be_defined_again(shell, live, name):
    Path("spec.json").write_text(json.dumps(original := shell.json("processes plate")), "utf-16")
    assert shell.json(f"define {name} spec.json")["outputs"] == original["outputs"]
    Path("spec.json").write_text('{"inputs": []}')
    assert "outputs: Field required" in shell(f"define {name} spec.json", 2)


def test_from_a_refusal_through_its_plan_to_an_adapted_version_and_back(shell, name):
    first_training(shell, name)
    copper = f"predict {name} material=copper depth=1.7 width=5"
    planning = shell(copper, 11).split("jointwise ")[1].splitlines()[0]
    assert planning in shell(f"backlog {name}")
    shell(planning)
    runs = pd.read_csv("plan.csv")
    results = plate.truth("copper", runs.iloc[:, 1], runs["width"])
    runs.assign(interlock=results["interlock"] + 0.1, force=results["force"]).to_csv("plan.csv", index=False)
    assert "exists" in shell(planning, 2)
    assert "passed the gate, and is live" in shell(f"adapt {name} plan.csv --promote")
    shell(copper)
    shell(f"promote {name} 1 --reason {shlex.quote('Not signed off')}")
    shell(copper, 11)
    assert [line.split()[0] for line in shell(f"models {name}").splitlines()[2:4]] == ["2", "1"]


def test_a_version_that_fails_the_gate_exits_with_13_and_stays_off_the_line(shell, name):
    first_training(shell, name)
    shell.save("contradicting.csv", plate.rows(24, seed=1, shift=0.2))
    assert "failed the gate" in shell(f"adapt {name} contradicting.csv --promote --strategy classic", 13)
    assert shell.json(f"processes {name}")["live_version"] == 1
    dataset = shell.json(f"datasets {name}")[-1]["id"]
    assert shell.json(f"evaluate {name} {dataset}")["outputs"]["interlock"]["metrics"]["me"] < -0.15
    assert "(archived)" in shell(f"datasets {name} {dataset} --archive") and in_use(shell, name) == [60]
