"""Model files, and exports of decisions."""

import os
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Literal

import httpx

from jointwise.client.connection import Connection, route
from jointwise.client.errors import InvalidInput, Unreachable
from jointwise.client.values import File
from jointwise.contract.archive import DecisionExport, ExportFormat, ImportedModel, Pruned
from jointwise.contract.paging import Page

_EXPORTS = "decision-exports"


class ArchiveCalls(Connection):
    def export_model(self, process: str, version: int) -> bytes:
        """The contents of a file that `import_model` takes on another service."""
        return self._send("GET", route("processes", process, "models", version, "export")).content

    def import_model(
        self,
        file: File,
        *,
        name: str | None = None,
        promote: bool = False,
        process: Literal["keep", "replace"] | None = None,
    ) -> ImportedModel:
        """`process` says whose limits hold, where the process exists here and differs from the file's."""
        query = {"name": name, "promote": promote, "process": process}
        return self._read(ImportedModel, self._send_file(route("models", "import"), file, query))

    def create_export(
        self, start: datetime | str | None = None, end: datetime | str | None = None, *, process: str | None = None
    ) -> DecisionExport:
        """Of the decisions from `start` up to `end`. Times need their zone."""
        return self._post(DecisionExport, route(_EXPORTS), **{"from": start, "to": end, "process": process})

    def exports(self, limit: int | None = None) -> list[DecisionExport]:
        return self._list(Page[DecisionExport], route(_EXPORTS), limit)

    def export(self, export: int) -> DecisionExport:
        return self._get(DecisionExport, route(_EXPORTS, export))

    def download_export(
        self, export: int, file: File, *, format: ExportFormat = "jsonl", reference: str | None = None
    ) -> None:
        """The file appears once it is whole and on the disk. One that exists is never replaced."""
        if (target := Path(file)).exists():
            raise InvalidInput(f"{target} exists, and may be the only copy of its decisions. Name another file.")
        request = self._request("GET", route(_EXPORTS, export, "file"), {"format": format, "reference": reference})
        part = target.with_name(f"{target.name}.{os.getpid()}.part")
        try:
            with part.open("wb") as saved, closing(self._transport.handle_request(request)) as response:
                if not response.is_success:
                    response.read()
                    raise self._fault(response)
                saved.writelines(response.iter_bytes())
                saved.flush()
                os.fsync(saved)
            part.rename(target)
        except httpx.RequestError as error:
            raise Unreachable(f"The download from {self.url} broke off ({error}). Nothing was saved.") from error
        finally:
            part.unlink(missing_ok=True)

    def prune(self, export: int, sha256: str) -> Pruned:
        """Deletes for good the decisions in the export's `jsonl` file. `sha256` is the hash of your copy."""
        return self._post(Pruned, route(_EXPORTS, export, "prune"), sha256=sha256)
