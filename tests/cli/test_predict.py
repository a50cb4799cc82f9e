from pathlib import Path

import pandas as pd
import pytest

from tests import plate
from tests.plate import BAD, GOOD

JOINT = "material=steel depth=1.7 width=5"
COPPER = GOOD | {"material": "copper"}


@pytest.mark.parametrize("form", ["", "--json"])
@pytest.mark.parametrize(
    ("words", "verdict", "code"),
    [
        (JOINT, "ok", 0),
        ("material=steel depth=1.15 width=5", "not_ok", 10),
        (f"{JOINT} --max force=20", "not_ok", 10),
        ("material=copper depth=1.7 width=5", "not_decidable", 11),
        (f"{JOINT} --min interlock=none", "undefined", 12),
    ],
)
def test_only_ok_exits_with_0(shell, live, words, verdict, code, form):
    said = shell(f"predict plate {words} {form}", code)
    assert f'"verdict": "{verdict}"' in said if form else said.startswith(f"{verdict}:")


def test_the_table_has_the_services_figures_with_units(shell, service, live):
    own = service.predict(live, GOOD)["outputs"]["interlock"]
    (row,) = [line.split() for line in shell(f"predict plate {JOINT}").splitlines() if line.startswith("interlock")]
    assert [float(row[place]) for place in (1, 3, 5)] == pytest.approx([own["value"], own["lower"], own["upper"]], 1e-3)
    assert (row[2], row[6:8], row[-1]) == ("mm", ["min", "0.3"], "ok")


def test_values_are_read_as_people_type_them(shell, live):
    typed = shell.json("predict plate MATERIAL=Steel 'Depth = 1,7 mm' width=.5e1")
    assert typed["outputs"] == shell.json(f"predict plate {JOINT}")["outputs"]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("material=steel depth=1,700 width=5", "could mean 1.700 or 1700"),
        ("material=steel depth=1.7in width=5", "needs a number in mm"),
        ("material=steel depth=nan width=5", "needs a number"),
        ("material=steel depth = 1.7 width=5", "has no value"),
        (f"{JOINT} depth=1.2", "given twice"),
        ("material=steel dept=1.7 width=5", "Did you mean 'depth'"),
        (f"{JOINT} --min interlok=0.9", "not an output"),
        ("absent.csv", "neither a file nor"),
    ],
)
def test_a_slip_is_refused_with_its_cause(shell, live, words, said):
    assert said in shell(f"predict plate {words}", 2)


def test_a_lines_key_can_predict_and_observe_but_not_train(shell, live, name):
    key = shell.result(f"keys create {name} --role line").stdout.strip()
    assert shell(f"predict plate {JOINT} --reference {name} --key {key}").startswith("ok")
    (decision,) = shell.json(f"decisions --reference {name}")
    shell(f"observe plate interlock=0.44 --decision {decision['decision_id']} --source production", JOINTWISE_KEY=key)
    assert "interlock=0.44" in shell(f"decisions {decision['decision_id']}")
    assert f"{name} (line)" in shell("keys whoami", JOINTWISE_KEY=key)
    shell("promote plate 1", 4, JOINTWISE_KEY=key)
    shell(f"keys revoke {name}")
    shell(f"predict plate {JOINT}", 4, JOINTWISE_KEY=key)
    assert key not in (listed := shell("keys list")) and name in listed


@pytest.mark.parametrize(
    ("rows", "verdicts", "code"),
    [
        ([GOOD, GOOD], ["ok", "ok"], 0),
        ([GOOD, COPPER, BAD], ["ok", "not_decidable", "not_ok"], 10),
        ([GOOD, COPPER], ["ok", "not_decidable"], 11),
        ([GOOD, GOOD | {"width": None}], ["ok", "not_decidable"], 11),
    ],
)
def test_a_file_exits_with_its_worst_verdict(shell, live, rows, verdicts, code):
    shell.save("joints.csv", rows)
    answer = shell.json("predict plate joints.csv", code)
    assert pd.read_csv("joints-predicted.csv")["verdict"].tolist() == verdicts
    assert all(word in shell(f"decisions {answer['decision_id']}") for word in verdicts)


def test_a_file_of_results_is_recorded_and_one_can_be_withdrawn(shell, live, name):
    shell.save("joints.csv", [GOOD | {"joint": "a"}, BAD | {"joint": "b"}])
    asked = shell.json(f"predict plate joints.csv --reference {name}", 10)["decision_id"]
    shell.save("measured.csv", [{"reference": name, "joint": "b", "interlock": 0.18}])
    (observation,) = shell.json("observe plate measured.csv --source production")["ids"]
    shell(f"withdraw {observation} --reason Mistyped")
    (recorded,) = shell.json(f"decisions {asked}")["observations"]
    assert (recorded["row"], recorded["outputs"], recorded["withdrawn"]["reason"]) == (
        1,
        {"interlock": 0.18},
        "Mistyped",
    )


def test_a_line_without_alerts_says_so(shell, service, name):
    plate.live(service, name)
    assert "no alert" in shell(f"alerts {name} --close Checked")


def test_neither_the_input_nor_an_earlier_result_is_overwritten(shell, live, name):
    shell.save("joints.csv", [GOOD])
    original, command = Path("joints.csv").read_bytes(), f"predict plate joints.csv --reference {name}"
    Path("twin.csv").hardlink_to("joints.csv")
    for target in ("joints.csv", "../" + Path.cwd().name + "/joints.csv", "twin.csv"):
        assert "never overwritten" in shell(f"{command} --to {target} --overwrite", 2)
    Path("out.xlsx").write_text("mine")
    assert "--overwrite" in shell(f"{command} --to out.xlsx", 2)
    assert "does not exist" in shell(f"{command} --to absent/out.csv", 2)
    assert (Path("joints.csv").read_bytes(), Path("out.xlsx").read_text()) == (original, "mine")
    assert shell.json(f"decisions --reference {name}") == []
    shell(f"{command} --to out.xlsx --overwrite")
    assert pd.read_excel("out.xlsx", engine="openpyxl")["verdict"].tolist() == ["ok"]


def test_users_text_is_never_markup_or_a_terminals_command(shell, service, name):
    hostile = "[bold red]x[/] [/oops] :smile: \x1b]0;title\x07 \x9b2J \u202e"
    shown = r"[bold red]x[/] [/oops] :smile: \x1b]0;title\x07 \x9b2J \u202e"
    plate.live(service, name, plate.SPEC | {"description": hostile})
    service.predict(name, GOOD | {"material": hostile}, reference=hostile)
    for line, code in [
        (f"processes {name}", 0),
        (f"decisions -p {name}", 0),
        (f"backlog {name}", 0),
        (f"predict {name} {JOINT} '{hostile}=1'", 2),
    ]:
        said = shell(line, code)
        assert shown in said and all(letter.isprintable() for letter in said.replace("\n", ""))
    assert shell.json(f"processes {name}")["description"] == hostile
