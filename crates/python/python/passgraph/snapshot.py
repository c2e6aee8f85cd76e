"""The whole state of a run."""

from collections.abc import Callable

from . import _native
from ._source import PathLike


class Snapshot:
    """Everything needed to continue a run, on any adapter. It pickles, and its files are those of `--save`."""

    def __init__(self, native: _native.Snapshot) -> None:
        self._native = native

    @staticmethod
    def load(path: PathLike) -> "Snapshot":
        """Reads a file, and refuses it if it is damaged."""
        return Snapshot(_native.Snapshot.load(path))

    @staticmethod
    def from_bytes(contents: bytes) -> "Snapshot":
        """The reverse of `bytes(snapshot)`."""
        return Snapshot(_native.Snapshot(contents))

    def save(self, path: PathLike) -> None:
        """Writes a file. If that fails, an earlier file of that name is left whole."""
        self._native.save(path)

    @property
    def ticks(self) -> int:
        """The number of ticks that had run."""
        return self._native.ticks()

    def __bytes__(self) -> bytes:
        return self._native.to_bytes()

    def __reduce__(self) -> tuple[Callable[[bytes], "Snapshot"], tuple[bytes]]:
        return Snapshot.from_bytes, (bytes(self),)

    def __repr__(self) -> str:
        return f"<Snapshot after {self.ticks} ticks>"
