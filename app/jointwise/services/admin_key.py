"""The admin key: from the settings, or made on the first start and kept in a private file."""

import os
import secrets
from pathlib import Path

from jointwise.contract.errors import InvalidInput
from jointwise.settings import Settings


def new_secret() -> str:
    return f"jw_{secrets.token_hex(24)}"


def key_file(settings: Settings) -> Path:
    return settings.directory / "admin.key"


def create_if_absent(settings: Settings) -> bool:
    """Whether it made one."""
    if settings.admin_key or key_file(settings).exists():
        return False
    with os.fdopen(os.open(key_file(settings), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(f"{new_secret()}\n")
    return True


def read(settings: Settings) -> str:
    key = settings.admin_key.get_secret_value() if settings.admin_key else key_file(settings).read_text("utf-8-sig")
    if not key.strip():
        raise InvalidInput(f"The admin key is blank. Set JOINTWISE_ADMIN_KEY, or delete {key_file(settings)}.")
    return key.strip()
