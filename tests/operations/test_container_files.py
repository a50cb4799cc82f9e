"""What can be tried of the container files without a Docker engine."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer
import yaml

from benchmarks.service import free_port
from jointwise.cli import app

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "Dockerfile").read_text()
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def instruction(name):
    return json.loads(re.search(rf"^{name} .*?(\[.*\])$", DOCKERFILE, re.MULTILINE)[1])


@pytest.mark.only_on("sqlite")
def test_the_health_check_passes_only_where_a_service_is_ready(service):
    _, option, program = instruction("HEALTHCHECK")
    for port, status in ((service.port, 0), (free_port(), 1)):
        check = subprocess.run([sys.executable, option, program.replace("8000", str(port))], capture_output=True)
        assert check.returncode == status


@pytest.mark.parametrize("command", [instruction("CMD"), SERVICES["api"]["command"], SERVICES["worker"]["command"]])
def test_each_command_is_one_that_the_program_takes(command):
    name, *arguments = command
    options = typer.main.get_command(app).commands[name].make_context(name, arguments).params
    assert name == "worker" or options["host"] == "0.0.0.0"


def test_the_build_is_sent_all_that_it_copies_and_nothing_else():
    copied = {
        name for line in re.findall(r"^COPY (?!--from)(.*) \S+$", DOCKERFILE, re.MULTILINE) for name in line.split()
    }
    assert copied == set(re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
    assert all((ROOT / name).exists() for name in copied)


def test_no_secret_has_a_default():
    settings = [pair for service in SERVICES.values() for pair in service["environment"].items()]
    secrets = [value for name, value in settings if name.endswith(("PASSWORD", "KEY"))]
    assert len(secrets) == 4
    assert all(re.fullmatch(r"\$\{\w+:\?.+\}", value) for value in secrets)
