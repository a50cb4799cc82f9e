import pandas as pd
import pytest

from tests.plate import GOOD

FIXED = {"material": "steel", "width": 5.0}


@pytest.mark.parametrize(
    ("words", "kind", "request_", "shown"),
    [
        (
            "depth=1.7 --tolerance depth=0.1 --sd width=0.1 --uniform depth "
            "--correlation depth,width=0.5 --samples 500",
            "tolerance",
            {
                "inputs": GOOD,
                "scatter": {"depth": {"tolerance": 0.1, "distribution": "uniform"}, "width": {"sd": 0.1}},
                "correlations": [{"between": ["depth", "width"], "r": 0.5}],
                "samples": 500,
            },
            "Cpk",
        ),
        (
            "depth=1.2..1.8 --count 2 --max force=60",
            "search",
            {"fixed": FIXED, "free": {"depth": {"min": 1.2, "max": 1.8}}, "count": 2, "limits": {"force": {"max": 60}}},
            "All with material=steel",
        ),
        ("depth=1.2 depth=1.8", "search", {"fixed": FIXED, "free": {"depth": {"choices": [1.2, 1.8]}}}, "not_ok"),
        ("--samples 64", "sensitivity", {"fixed": FIXED, "samples": 64}, "increasing"),
        ("depth --steps 3", "sweep", {"inputs": FIXED, "x": {"input": "depth", "steps": 3}}, "interlock [mm]"),
    ],
)
def test_a_study_finds_what_the_same_request_over_http_does(shell, service, live, words, kind, request_, shown):
    found, bare = shell.json(f"{kind} plate material=steel width=5 {words}"), service.study(live, kind, **request_)
    compared = "candidates" if kind == "search" else "outputs"
    assert found[compared] == bare[compared]
    assert shown in shell(f"studies plate {found['study_id']}")


def test_the_map_draws_each_verdict_where_it_lies_and_saves_its_table(shell, live):
    said = shell("map plate material=steel depth=1.1..1.9 width=5 width=9 --steps 6 --to window.xlsx")
    # The interlock is 0.23 at a depth of 1.26, and 0.31 at 1.42.
    top, bottom = ("".join(line.split()) for line in said.splitlines()[2:4])
    assert top == "9......" and bottom in ("5xx?###", "5xx####")
    assert len(pd.read_excel("window.xlsx", engine="openpyxl")) == 12
    assert "map" in shell("studies plate")


def test_a_search_takes_a_catalogue_and_stacks_and_exits_with_13_if_nothing_will_do(shell, live):
    shell.save("dies.csv", [{"die": "shallow", "depth": 1.1}, {"die": "deep", "depth": 1.8}])
    stacks = "--stack 'material=steel width=5' --stack 'material=alu width=4.5'"
    assert "depth=1.8 die=deep joins stacks 1, 2" in shell(f"search plate --catalogue dies.csv {stacks}")
    assert "never overwritten" in shell(f"search plate --catalogue dies.csv {stacks} --to dies.csv --overwrite", 2)
    assert "limit on interlock" in shell("search plate material depth width --min interlock=5", 13)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("sweep plate material=steel depth width", "One input must vary, not 2"),
        ("search plate material=steel depth width=5,6", "decimal mark or a list"),
        ("plan plate depth=1...2", "two dots"),
        ("plan plate height", "not an input"),
        ("plan plate --to plan.txt", ".csv or .xlsx"),
    ],
)
def test_an_unclear_setting_is_refused(shell, live, line, said):
    assert said in shell(line, 2)
