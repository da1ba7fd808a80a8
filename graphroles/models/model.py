"""A fitted structural method and its file: a zip of plain arrays with a JSON header."""

from __future__ import annotations

import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..atomic import whole_or_absent
from ..compute.arrays import Array, State
from ..errors import InputError, PluginError
from ..roles.records import Role

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Model:
    """Pass it to `embed` as `model=` to place another graph in the same space and roles."""

    settings: dict[str, Any]
    states: dict[str, State]
    profiles: list[Role]
    centres: Array
    radii: Array
    probe: Array | None
    """What it gave a fixed graph when it was fitted."""

    def save(self, path: str | Path) -> None:
        header = {
            "format": FORMAT_VERSION,
            "settings": self.settings,
            "stages": list(self.states),
            "roles": [role.to_json() for role in self.profiles],
        }
        arrays: dict[str, Any] = {"centres": self.centres, "radii": self.radii}
        if self.probe is not None:
            arrays["probe"] = self.probe
        for stage, state in self.states.items():
            for name, value in state.items():
                arrays[f"{stage}.{name}"] = array = np.asarray(value)
                if array.dtype.hasobject:
                    raise PluginError(f"The {stage} stage's state {name!r} is not a plain array.")
        with whole_or_absent(path) as draft, draft.open("wb") as file:
            np.savez_compressed(file, header=json.dumps(header, default=str), **arrays)

    @classmethod
    def load(cls, path: str | Path) -> Model:
        try:
            with np.load(path, allow_pickle=False) as stored:
                header = json.loads(stored["header"].item())
                if header["format"] > FORMAT_VERSION:
                    raise InputError(
                        f"The model {path} has format {header['format']}, and this graphroles "
                        f"reads up to {FORMAT_VERSION}. Upgrade graphroles."
                    )
                states: dict[str, State] = {stage: {} for stage in header["stages"]}
                for stage, _, name in (key.partition(".") for key in stored if "." in key):
                    states[stage][name] = stored[f"{stage}.{name}"]
                profiles = [Role.from_json(role) for role in header["roles"]]
                arrays = stored["centres"], stored["radii"], stored.get("probe")
                return cls(header["settings"], states, profiles, *arrays)
        except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
            raise InputError(f"Can't read the model {path}: {error.strerror}.") from None
        except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile, zlib.error):
            raise InputError(f"{path} is damaged or not a model file. Save it again.") from None
