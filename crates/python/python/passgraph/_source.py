"""Where a pipeline comes from, in a form that can be sent to another machine."""

import dataclasses
import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from . import _native
from .errors import InputError, PassgraphWarning

PathLike = str | os.PathLike[str]
Files = Mapping[str, str | bytes]

# What a pipeline that is given as text is called in messages.
MAIN_FILE = "pipeline.ron"


@dataclass(frozen=True)
class Source:
    main: Path
    files: dict[Path, bytes] | None = None
    """Every file, if they are not to be read from the disk."""
    preset: str | None = None
    values: str = "[]"
    data: dict[str, Path] = dataclasses.field(default_factory=dict)
    until: str | None = None
    debug: bool = False
    optimise: bool = True

    @staticmethod
    def of(pipeline: PathLike, files: Files | None) -> "Source":
        if isinstance(pipeline, str) and _is_ron(pipeline):
            if MAIN_FILE in (files or {}):
                raise InputError(f"the pipeline is given as text, so `files` cannot have `{MAIN_FILE}` too")
            return Source.of(MAIN_FILE, {**(files or {}), MAIN_FILE: pipeline})
        if files is not None:
            contents = {Path(name): text.encode() if isinstance(text, str) else text for name, text in files.items()}
            return Source(Path(pipeline), contents)
        # A reload must find the file again, even after a change of directory.
        path = Path(pipeline).expanduser()
        is_on_disk = path.is_file() or (path / MAIN_FILE).is_file()
        return Source(path.absolute() if is_on_disk else path)

    def with_files_of(self, pipeline: _native.Pipeline) -> "Source":
        """The same, with nothing left to read from this machine's disk."""
        files = pipeline.files()
        return dataclasses.replace(self, main=files[0][0], files=dict(files))


def _is_ron(text: str) -> bool:
    return "(" in text and "version" in text and ":" in text and not os.path.exists(text)


def warn(messages: Iterable[str], stacklevel: int = 3) -> None:
    """By default, a warning points at the caller of the function that calls this."""
    for message in messages:
        warnings.warn(message.removeprefix("warning: "), PassgraphWarning, stacklevel=stacklevel)
