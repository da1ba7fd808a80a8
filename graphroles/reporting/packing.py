"""Columns as compressed text, which the page's script unpacks."""

import gzip
import json
from base64 import b64encode
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..compute.arrays import Array

Packed = dict[str, Any]


def whole_numbers(values: Array) -> Packed:
    """As int32. All first bytes come before all second ones, which compresses far better."""
    planes = np.ascontiguousarray(values, "<i4").reshape(-1, 1).view(np.uint8).T
    return {"planes": _compressed(planes.tobytes())}


def texts(values: Iterable[str]) -> Packed:
    return {"texts": _compressed(json.dumps(list(values), separators=(",", ":")).encode())}


def repeated_texts(values: Iterable[str]) -> Packed:
    """Each distinct text once, and a code for each value."""
    places: dict[str, int] = {}
    codes = np.array([places.setdefault(text, len(places)) for text in values])
    return texts(places) | whole_numbers(codes)


def size_of(columns: Iterable[Packed]) -> int:
    return sum(len(part) for column in columns for part in column.values())


def _compressed(data: bytes) -> str:
    return b64encode(gzip.compress(data, 5, mtime=0)).decode()
