"""A model version as one file: a ZIP of `model.json` and `arrays/SHA256.npy`. It is read as data, never run."""

import json
import math
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from hashlib import sha256
from io import BytesIO
from typing import Any, Literal
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from jointwise.contract.errors import InvalidInput
from jointwise.contract.fields import Count, Text
from jointwise.contract.limits import MEGABYTE
from jointwise.contract.process import ProcessSpec

FORMAT = 1
MAX_UNPACKED_BYTES = 500 * MEGABYTE
_MAX_DESCRIPTION_BYTES = 32 * MEGABYTE
_DESCRIPTION = "model.json"


class Origin(BaseModel):
    process: Text
    version: Count
    key: Text
    created_at: datetime


class Description(BaseModel):
    """`process` is the revision at the export, whose limits hold. `answers` are what `model` gave on its own runs."""

    kind: Literal["jointwise model"] = "jointwise model"
    format: int = FORMAT
    origin: Origin
    process: ProcessSpec
    trained_under: ProcessSpec
    card: dict[str, Any]
    model: dict[str, Any]
    answers: dict[str, list[float | None]]


def damaged(why: str) -> InvalidInput:
    return InvalidInput(f"This is not a whole Jointwise model file: {why}. Export it again.")


def write(description: Description, arrays: Mapping[str, bytes]) -> bytes:
    members = {_DESCRIPTION: description.model_dump_json().encode()}
    members |= {_member(digest): data for digest, data in arrays.items()}
    file = BytesIO()
    with ZipFile(file, "w") as archive:
        for name, data in members.items():
            # With no date, one version always gives the same bytes.
            archive.writestr(ZipInfo(name), data, ZIP_DEFLATED)
    return file.getvalue()


def _member(digest: str) -> str:
    return f"arrays/{digest}.npy"


@contextmanager
def _unzipping() -> Iterator[None]:
    try:
        yield
    except (BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError) as error:
        raise damaged(f"it is damaged, cut short or no ZIP archive ({str(error)[:200]})") from error


class ModelFile:
    def __init__(self, data: bytes) -> None:
        with _unzipping():
            self._archive = ZipFile(BytesIO(data))
        self._bytes_left = MAX_UNPACKED_BYTES
        self.description = self._description()

    def _description(self) -> Description:
        text = self._read(_DESCRIPTION, _MAX_DESCRIPTION_BYTES)
        try:
            given = from_json(text)
            # A number too large for a float would be stored as something that cannot be read back.
            json.dumps(given, allow_nan=False)
        except ValueError as error:
            raise damaged(f"{_DESCRIPTION} is not JSON ({error})") from error
        if not isinstance(given, dict) or type(given.get("format")) is not int or given["format"] < 1:
            raise damaged(f"{_DESCRIPTION} has no format number")
        if given["format"] > FORMAT:
            raise InvalidInput(
                f"This file is in format {given['format']}, which a newer release wrote. Upgrade Jointwise."
            )
        try:
            return Description.model_validate(given)
        except ValidationError as error:
            fault = error.errors()[0]
            raise damaged(f"{'.'.join(map(str, fault['loc']))[:200]}: {fault['msg']}") from error

    def _read(self, name: str, most_bytes: int = MAX_UNPACKED_BYTES) -> bytes:
        """An array that is named twice is held twice, so it counts twice."""
        try:
            member = self._archive.getinfo(name)
        except KeyError:
            raise damaged(f"it lacks {name[:200]}") from None
        self._bytes_left -= member.file_size
        if member.file_size > most_bytes or self._bytes_left < 0:
            raise InvalidInput(
                f"Unpacked, a model file may have {MAX_UNPACKED_BYTES // MEGABYTE} MB, "
                f"and its {_DESCRIPTION} {_MAX_DESCRIPTION_BYTES // MEGABYTE} MB. This one is larger."
            )
        # Only these two are unpacked no further than they are read, whatever size they claim.
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise damaged("it is packed by a method other than Deflate")
        with _unzipping(), self._archive.open(member) as file:
            return file.read(member.file_size)

    def array(self, digest: str) -> NDArray[Any]:
        data = self._read(_member(digest))
        if sha256(data).hexdigest() != digest:
            raise damaged(f"array {digest[:12]} does not match its hash")
        file = BytesIO(data)
        npy.read_magic(file)
        shape, _, kind = npy.read_array_header_1_0(file)
        if kind.kind not in "biufU" or not kind.itemsize:
            raise damaged(f"array {digest[:12]} holds something other than numbers or text")
        if math.prod(shape) * kind.itemsize != len(data) - file.tell() or max(shape, default=0) > MAX_UNPACKED_BYTES:
            raise damaged(f"array {digest[:12]} is not of the size that it states")
        array: NDArray[Any] = np.load(BytesIO(data), allow_pickle=False)
        return array
