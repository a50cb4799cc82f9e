import pytest

from tests import plate


@pytest.mark.only_on("sqlite")
def test_the_figures_and_objections_of_every_source_are_reported(service, name):
    plate.live(service, name)
    contradicting = service.upload(name, plate.rows(30, seed=1, shift=0.2))["id"]
    forces = [{key: row[key] for key in row if key != "interlock"} for row in plate.rows(24, seed=2)]
    measured = service.upload(name, [row | {"interlock": None} for row in forces], source="experiment")["id"]
    job = service.call("POST", f"/processes/{name}/adaptations", {"datasets": [contradicting, measured]}, 202)
    result = service.finished(job["id"])["result"]

    interlock, force = result["outputs"]["interlock"], result["outputs"]["force"]
    assert (interlock["source"], interlock["rows"]) == ("simulation", 30)
    assert interlock["before"]["me"] == pytest.approx(-0.2, abs=0.01)
    assert not result["passed"] and "old domain" in interlock["objections"][0]
    assert (force["source"], force["rows"]) == ("experiment", 24)
    assert result["by_source"]["simulation"]["force"]["rows"] == 30
