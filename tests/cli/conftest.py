import json
import shlex

import pandas as pd
import pytest
from typer.testing import CliRunner

from benchmarks.service import KEY
from jointwise.cli import app
from tests import plate


class Shell:
    """Runs commands within this process, against the real service."""

    def __init__(self, url):
        self.environment = {"JOINTWISE_URL": url, "JOINTWISE_KEY": KEY, "JOINTWISE_ADMIN_KEY": None}

    def result(self, line, expect=0, **environment):
        done = CliRunner().invoke(app, shlex.split(line), env=self.environment | environment, catch_exceptions=False)
        assert done.exit_code == expect, done.output
        return done

    def __call__(self, line, expect=0, **environment):
        return self.result(line, expect, **environment).output

    def json(self, line, expect=0):
        return json.loads(self.result(f"{line} --json", expect).stdout)

    @staticmethod
    def save(name, rows):
        pd.DataFrame(rows).rename(columns={"depth": "depth [mm]"}).to_csv(name, index=False)


@pytest.fixture
def shell(service, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Shell(service.url)


@pytest.fixture(scope="session")
def live(service):
    plate.live(service, "plate")
    return "plate"
