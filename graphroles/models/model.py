"""A fitted structural method and its file: a zip of plain arrays with a JSON header."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..atomic import whole_or_absent
from ..compute.arrays import Array, State
from ..errors import InputError, PluginError
from ..roles.lineage import Centre, Lineage, centres_from_arrays, centres_to_arrays
from ..roles.role import Role

FORMAT_VERSION = 2


@dataclass(frozen=True, eq=False)
class Model:
    """Pass it to `embed` as `model=` to place another graph in the same space and roles."""

    settings: dict[str, Any]
    states: dict[str, State]
    lineage: Lineage
    centres: Sequence[Centre]
    probe: Array | None
    """The vectors that it gave a fixed graph when it was fitted, if it can run on that graph."""
    levels: dict[str, list[float]]
    """How common and how large some measures were in the graph that it was fitted on."""

    def save(self, path: str | Path) -> None:
        arrays = self.to_arrays()
        with whole_or_absent(path) as draft, draft.open("wb") as file:
            np.savez_compressed(file, **arrays)

    def to_arrays(self) -> dict[str, Any]:
        """All of it as plain arrays, from which `from_arrays` builds it again."""
        header = {
            "format": FORMAT_VERSION,
            "settings": self.settings,
            "stages": list(self.states),
            "roles": [role.to_json() for role in self.lineage.roles],
            "next_number": self.lineage.next_number,
            "numbers": self.lineage.numbers,
            "given_names": list(self.lineage.given_names.items()),
            "levels": self.levels,
        }
        arrays = centres_to_arrays(self.centres)
        if self.probe is not None:
            arrays["probe"] = self.probe
        for stage, state in self.states.items():
            for name, value in state.items():
                arrays[f"{stage}.{name}"] = array = np.asarray(value)
                if array.dtype.hasobject:
                    raise PluginError(f"The {stage} stage's state {name!r} is not a plain array.")
        return {"header": np.array(json.dumps(header, default=str)), **arrays}

    @classmethod
    def load(cls, path: str | Path) -> Model:
        if not isinstance(path, str | Path):
            raise InputError(f"Expected a model or its file, not a {type(path).__name__}.")
        try:
            file = Path(path).open("rb")  # noqa: SIM115
        except OSError as error:
            raise InputError(f"Can't read the model {path}: {error.strerror}.") from None
        try:
            with file, np.load(file, allow_pickle=False) as stored:
                header = json.loads(stored["header"].item())
                if header["format"] <= FORMAT_VERSION:
                    return cls.from_arrays(stored)
        except Exception:  # a flipped bit can make zip, zlib, numpy and json fail in any way
            raise InputError(f"{path} is damaged or not a model file. Save it again.") from None
        raise InputError(
            f"The model {path} has format {header['format']}, and this graphroles reads up to "
            f"{FORMAT_VERSION}. Upgrade graphroles."
        )

    @classmethod
    def from_arrays(cls, stored: Mapping[str, Array]) -> Model:
        header = json.loads(stored["header"].item())
        settings, probe = header["settings"], stored.get("probe")
        states: dict[str, State] = {stage: {} for stage in header["stages"]}
        for stage, _, name in (key.partition(".") for key in stored if "." in key):
            states[stage][name] = stored[f"{stage}.{name}"]
        roles = [Role.from_json(role) for role in header["roles"]]
        centres = centres_from_arrays(stored)
        rows = [*(centre.vector for centre in centres), *(() if probe is None else probe)]
        if any(row.shape != (settings["dimensions"],) for row in rows):
            raise ValueError("vectors of another width")
        if header["format"] == 1:
            return cls(settings, states, Lineage.of(centres, roles), centres, probe, {})
        given_names = dict(header.get("given_names", ()))
        lineage = Lineage(roles, header["next_number"], header["numbers"], given_names)
        return cls(settings, states, lineage, centres, probe, header["levels"])
