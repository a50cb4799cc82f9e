"""The demo's and the manual's commands, run as they are written, and the manual's links."""

import json
import os
import re
import shlex
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
import pytest
import typer

from benchmarks.public_data import SHEAR_CUTTING_FILE
from benchmarks.service import Service
from jointwise import Client
from jointwise.cli import app
from jointwise.cli.exits import Exit
from jointwise.examples.riveting import RIVETING

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
LAUNCHER = "python3 run.py "
posix_shell = pytest.mark.skipif(os.name == "nt", reason="the commands are written for a POSIX shell")


def text_of(page):
    return (ROOT / page).read_text("utf-8")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """By the README's first command. Its launcher has already made the environment that runs these tests."""
    first = FENCED.search(text_of("README.md"))[2].splitlines()[0]
    arguments = shlex.split(first.removeprefix(LAUNCHER), comments=True)
    with Service(tmp_path_factory.mktemp("manual"), arguments, JOINTWISE_ADMIN_KEY="") as service:
        service.api.headers["X-API-Key"] = service.printed("Admin key: ").split()[-1]
        service.printed("Open http")
        yield service


def test_the_first_start_keeps_its_key_in_a_private_file(demo):
    file = demo.directory / "admin.key"
    assert file.read_text().strip() == demo.api.headers["X-API-Key"]
    assert sys.platform == "win32" or stat.S_IMODE(file.stat().st_mode) == 0o600
    demo.call("GET", "/processes", headers={"X-API-Key": ""}, expect=401)


def test_the_printed_request_gets_a_synthetic_ok(demo):
    _, _, header, _, body, url = shlex.split(demo.printed("curl"))
    reply = httpx.post(url, headers=[header.split(": ")], content=body, trust_env=False).json()
    assert (reply["verdict"], reply["synthetic"]) == ("ok", True)


def test_riveting_is_live_and_follows_the_papers_trends(demo):
    def values(**change):
        outputs = demo.predict(RIVETING.name, RIVETING.good_joint | change)["outputs"]
        return {name: output["value"] for name, output in outputs.items()}

    nominal, longer, deeper = values(), values(rivet_length=5.5), values(die_depth=2)
    assert longer["interlock"] > nominal["interlock"] > deeper["interlock"]
    assert longer["force"] > nominal["force"] > deeper["force"]
    assert longer["min_thickness"] < nominal["min_thickness"]
    assert demo.predict(RIVETING.name, RIVETING.good_joint)["verdict"] == "ok"
    top_heavy = RIVETING.good_joint | {"top_thickness": 2.15, "bottom_thickness": 1.05}
    assert demo.predict(RIVETING.name, top_heavy)["verdict"] != "ok"


def test_every_example_in_the_docs_succeeds(demo):
    tried = 0
    for path, operations in demo.call("GET", f"{demo.url}/openapi.json")["paths"].items():
        for method, operation in operations.items():
            values = {
                p["name"]: p["examples"]["example"]["value"] for p in operation.get("parameters", []) if "examples" in p
            }
            if "/decisions/{id}" in path:
                values["id"] = demo.call("GET", "/decisions")["items"][0]["decision_id"]
            content = operation.get("requestBody", {}).get("content", {}).get("application/json")
            # These need a file, a file's hash, an adapted version or a key to revoke.
            needs_more = path.endswith(("/prune", "/before-after")) or method == "delete"
            if needs_more or ("requestBody" in operation and not content):
                continue
            body = content and json.dumps(content["examples"]["example"]["value"])
            reply = demo.api.request(method, demo.url + path.format(**values), content=body)
            assert str(reply.status_code) in operation["responses"], (path, reply.text)
            tried += 1
    assert tried > 20
    assert {demo.finished(job["id"])["status"] for job in demo.call("GET", "/jobs")["items"]} == {"succeeded"}


def shape(text):
    """Last digits differ between machines, and with them the columns' widths."""
    return [" ".join(re.sub(r"-?\d[\d.,]*", "0", line).split()) for line in text.splitlines()]


def follow(page, service, folder):
    """Runs a page's blocks, on the service's port. A `text` block is what the command before it prints."""
    programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = service.environment | {"JOINTWISE_URL": service.url, "PATH": programs}
    printed = []

    def run(command, expect=0):
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
        assert done.returncode == expect, f"{command}\n{done.stdout}{done.stderr}"
        printed.append(done.stdout)

    for language, block in FENCED.findall(text_of(page).replace("http://127.0.0.1:8000", service.url)):
        if language == "python":
            run([sys.executable, "-c", block])
        elif language == "text":
            assert not set(shape(block)) - {"...", *shape(printed[-1])}, printed[-1]
        elif not block.startswith(LAUNCHER):
            for line in block.splitlines():
                run(["sh", "-c", line], int(code[1]) if (code := re.search(r"# exit code (\d+)", line)) else 0)
    return printed


@pytest.fixture
def runs():
    depth = np.linspace(1, 1.8, 30)
    interlock = 0.25 - (depth - 1.45) ** 2 + np.random.default_rng(0).normal(0, 0.005, 30)
    return pd.DataFrame({"material": ["steel", "aluminium"] * 15, "die_depth": depth, "interlock": interlock})


@posix_shell
def test_the_readme(demo, runs, tmp_path):
    runs.set_axis(["material", "die_depth [mm]", "interlock [mm]"], axis=1).to_csv(tmp_path / "runs.csv", index=False)
    verdict, interlock = follow("README.md", demo, tmp_path)[-1].split()
    assert verdict == "ok" and float(interlock) == pytest.approx(0.2475, abs=0.01)


@posix_shell
@pytest.mark.public_data
def test_the_tutorial(demo, tmp_path):
    shutil.copy(Path(os.environ["JOINTWISE_PUBLIC_DATA"], SHEAR_CUTTING_FILE), tmp_path)
    follow("docs/tutorial.md", demo, tmp_path)
    judged = pd.read_excel(tmp_path / "judged.xlsx", engine="openpyxl")
    assert set(judged.verdict[judged.WS == "DP800"]) == {"not_decidable"}
    called_ok = judged[judged.verdict == "ok"]
    assert len(called_ok) > 80 and ((called_ok.KEA <= 10) & (called_ok.GSA >= 55)).mean() > 0.97


def test_the_clients_example(demo, runs, monkeypatch):
    monkeypatch.setenv("JOINTWISE_KEY", (demo.directory / "admin.key").read_text())
    (example,) = [block for language, block in FENCED.findall(text_of("docs/clients.md")) if language == "python"]
    exec(example.replace("http://127.0.0.1:8000", demo.url), names := {"runs": runs})
    assert names["reply"].verdict == "ok" and runs["verdict"][0] == "not_ok"


def test_every_command_method_and_exit_code_is_documented():
    page = text_of("docs/clients.md")
    manual = page + text_of("docs/operations.md") + text_of("docs/archive.md")
    commands = typer.main.get_command(app).commands
    assert not [name for name in commands if not re.search(rf"(`|jointwise ){name}[ `]", manual)]
    assert not [name for name in dir(Client) if not name.startswith("_") and f"`{name}`" not in page]
    assert {int(code) for code in re.findall(r"^\| (\d+) \|", page, re.MULTILINE)} == set(Exit)


def test_the_readme_lists_every_page():
    assert not [page.name for page in PAGES[2:] if f"](docs/{page.name}) |" not in text_of("README.md")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", FENCED.sub("", text_of(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(link)
    assert not broken


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}
