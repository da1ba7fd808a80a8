"""What a user may say about the form of the files, where they don't show it themselves."""

from dataclasses import dataclass, fields
from typing import Any

from ..errors import OptionError

SPELLED = {"tab": "\t", "\\t": "\t", "space": " ", "spaces": " ", "comma": ",", "semicolon": ";"}


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """Keywords of `read_files` and `load_files`. A column is a name, or a position from 1."""

    source_column: Any = None
    target_column: Any = None
    id_column: Any = None
    label_column: Any = None
    type_column: Any = None
    source_label: str | None = None
    target_label: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        for name in (field.name for field in fields(self) if field.name.endswith("_column")):
            if (column := getattr(self, name)) is not None:
                object.__setattr__(self, name, str(column))
        if self.delimiter is not None:
            object.__setattr__(self, "delimiter", SPELLED.get(self.delimiter, self.delimiter))
            if len(self.delimiter) != 1 or self.delimiter in '"\r\n\0':
                raise OptionError(
                    f"--delimiter is one character, tab or space: not {self.delimiter!r}."
                )
        if self.decimal not in (None, ".", ","):
            raise OptionError(f"--decimal is '.' or ',', not {self.decimal!r}.")
        if (self.source_column is None) != (self.target_column is None):
            raise OptionError("Give --source-column and --target-column together.")
        if bool(self.source_label) != bool(self.target_label):
            raise OptionError("Give --source-label and --target-label together.")
