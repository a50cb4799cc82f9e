"""Sets up `.venv` beside this file, then runs Jointwise or its tests. Needs only Python 3.11 or later.

python run.py demo     also `serve`, `worker` or any other arguments of `jointwise`
python run.py test     further arguments go to pytest
python run.py lint     ruff, mypy and the import rules
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if sys.platform == "win32" else "bin")
PYTHON = str(PROGRAMS / "python")
LINTERS = (["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"], ["lint-imports"])


def install(target: str) -> None:
    """Skipped while nothing has changed, so that later starts need no network."""
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.lock"))
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(recipe + f'{ROOT}{target}'.encode()).hexdigest()[:16]}"
    if stamp.exists():
        return
    print("Installing into .venv. This takes a minute, once.", flush=True)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=sys.platform != "win32")
    subprocess.run(
        [PYTHON, "-m", "pip", "install", "-q", "-c", "requirements.lock", "-e", target], cwd=ROOT, check=True
    )
    stamp.touch()


def main(arguments: list[str]) -> int:
    if tuple(sys.version_info) < (3, 11):
        sys.exit("Jointwise needs Python 3.11 or later.")
    if not arguments:
        sys.exit(__doc__)
    install(".[dev]" if arguments[0] in ("test", "lint") else ".")
    if arguments[0] == "lint":
        return max(subprocess.call([PROGRAMS / program, *rest], cwd=ROOT) for program, *rest in LINTERS)
    if arguments[0] == "test":
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    command = [PYTHON, "-m", "jointwise", *arguments]
    if sys.platform != "win32":
        # Become the service, so that signals reach it.
        os.execv(PYTHON, command)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
