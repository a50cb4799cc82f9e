"""Trees of parts as a JSON manifest that names `.npy` blobs. Nothing is ever pickled."""

from collections.abc import Callable
from io import BytesIO
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from jointwise.core.parts import Part
from jointwise.store import blobs

Manifest = dict[str, Any]


def flatten(part: Part) -> tuple[Manifest, list[bytes]]:
    """The manifest, and the blobs to save before it."""
    files = {name: _npy(array) for name, array in part.arrays.items()}
    contents, children = list(files.values()), {}
    for name, child in part.children.items():
        children[name], more = flatten(child)
        contents += more
    manifest = {
        "kind": part.kind,
        "format": part.format,
        "settings": part.settings,
        "arrays": {name: blobs.digest_of(data) for name, data in files.items()},
        "children": children,
    }
    return manifest, contents


def load(connection: sa.Connection, manifest: Manifest) -> Part:
    return assemble(manifest, lambda digest: np.load(BytesIO(blobs.load(connection, digest)), allow_pickle=False))


def assemble(manifest: Manifest, array_of: Callable[[str], NDArray[Any]]) -> Part:
    arrays = {name: array_of(digest) for name, digest in manifest["arrays"].items()}
    children = {name: assemble(child, array_of) for name, child in manifest["children"].items()}
    return Part(manifest["kind"], manifest["format"], manifest["settings"], arrays, children)


def _npy(array: NDArray[Any]) -> bytes:
    file = BytesIO()
    np.save(file, array, allow_pickle=False)
    return file.getvalue()
