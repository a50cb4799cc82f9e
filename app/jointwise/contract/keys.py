"""Who may call, and what each may do."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from jointwise.contract.fields import Request

Role = Literal["line", "engineer", "admin"]
KeyName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._@-]{0,63}$")]


class KeyRequest(Request):
    name: KeyName = Field(description="Every record made with the key carries it. It is never given out again.")
    role: Role


class Caller(BaseModel):
    name: str
    role: Role


class Key(Caller):
    created_at: datetime
    created_by: str
    revoked_at: datetime | None
    revoked_by: str | None


class IssuedKey(Key):
    key: str = Field(description="Shown this once: only its hash is stored.")
