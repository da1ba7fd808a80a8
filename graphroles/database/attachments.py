"""Named sets of arrays that a prefix keeps on its bookkeeping node, such as its vector space.

Each is cut into pages, which are properties of that node, so that no transaction grows with it.
New pages never replace those that the stored record names: saving the record is what switches.
"""

from __future__ import annotations

from base64 import b64decode, b64encode
from collections.abc import Mapping
from dataclasses import replace
from hashlib import blake2b
from io import BytesIO
from itertools import count

import numpy as np

from ..compute.arrays import Array
from . import tuning
from .bookkeeping import Claim
from .connection import Database
from .cypher import writing
from .record import Attachment, StoredRun

Arrays = Mapping[str, Array]


def attach(claim: Claim, record: StoredRun, attachments: Mapping[str, Arrays | None]) -> StoredRun:
    """Save `record` with these attachments in place of their namesakes. None removes one."""
    taken = record.pages
    unused = (page for page in (f"{writing.PAGE}{n}" for n in count()) if page not in taken)
    kept = dict(record.attachments)
    for name, arrays in attachments.items():
        if arrays is None:
            kept.pop(name, None)
            continue
        text, size = _packed(arrays), tuning.PAGE_CHARACTERS
        if name not in kept or kept[name].digest != _digest(text):
            pages = {next(unused): text[at : at + size] for at in range(0, len(text), size)}
            for page, part in pages.items():
                claim.set_page(page, part)
            kept[name] = Attachment(list(pages), _digest(text))
    claim.save(record := replace(record, attachments=kept))
    return record


def attached(db: Database, record: StoredRun, name: str) -> Arrays | None:
    """None if there is no such attachment, or if it has been edited or replaced since."""
    if (attachment := record.attachments.get(name)) is None:
        return None
    rows = (db.read(writing.GET_PAGE, prefix=record.prefix, page=x) for x in attachment.pages)
    text = "".join(str(part) for found in rows for (part,) in found)
    if _digest(text) != attachment.digest:
        return None
    with np.load(BytesIO(b64decode(text)), allow_pickle=False) as arrays:
        return dict(arrays)


def _packed(arrays: Arrays) -> str:
    """Text, since programs that fetch every node may have no use for bytes."""
    np.savez_compressed(file := BytesIO(), **arrays)  # type: ignore[arg-type]
    return b64encode(file.getvalue()).decode()


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=16).hexdigest()
