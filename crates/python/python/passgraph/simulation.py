"""A pipeline that is running."""

import dataclasses
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native, _values
from ._source import Files, PathLike, Source, warn
from .errors import InputError
from .snapshot import Snapshot

NOTEBOOK_SIZE = (640, 360)
NO_LIMIT = 2**64 - 1


@dataclass(frozen=True)
class Row:
    """One row of a table."""

    id: int
    """What shaders and arrays know it by."""
    fields: dict[str, Any]


class Simulation:
    """A pipeline running on the GPU. The same files, seed and calls give the same bits.

    `sim["name"]` reads a buffer or a texture as a NumPy array, and assigning to it writes one. Calls let go of the GIL.

    Args:
        pipeline: A RON file, a folder with a `pipeline.ron`, the name of a built-in, or RON text.
        seed: The shaders' `seed`.
        preset: One of the pipeline's presets to start from.
        set: Starting values of uniforms, which win over the preset's.
        files: Text or bytes by file name. With these, nothing of the pipeline is read from the disk.
        data: By resource, a picture, `.npy` or CSV file to start it from.
        adapter: A back end such as `"vulkan"`, or part of an adapter's name.
        debug: Checks every shader as it runs, and raises `ShaderError` at the first bad index, NaN or race.
        optimise: With `False`, the passes run exactly as they are written.
    """

    def __init__(
        self,
        pipeline: PathLike,
        seed: int = 0,
        preset: str | None = None,
        set: Mapping[str, object] | None = None,
        *,
        files: Files | None = None,
        data: Mapping[str, PathLike] | None = None,
        adapter: str | None = None,
        debug: bool = False,
        optimise: bool = True,
    ) -> None:
        source = dataclasses.replace(
            Source.of(pipeline, files),
            preset=preset,
            values=_values.encode(set or {}),
            data={name: Path(file).absolute() for name, file in (data or {}).items()},
            debug=debug,
            optimise=optimise,
        )
        loaded = _native.Pipeline(source)
        warn(loaded.warnings())
        self._native = _native.Simulation(loaded, _values.count("seed", seed, bits=32), adapter)
        self._pass_on_messages()

    def step(self, ticks: int = 1) -> None:
        """Runs exactly this many ticks, whatever the pipeline's `until` says. Ctrl-C stops it between two ticks."""
        try:
            self._native.step(_values.count("ticks", ticks), stops_at_until=False)
        finally:
            self._pass_on_messages()

    def run(self, until: str | None = None, ticks: int | None = None) -> bool:
        """Runs until just after the first tick that makes `until` true, or else the pipeline's own `until`.

        `ticks` is the most to run. It returns whether the expression came true.
        """
        if until is None and ticks is None and self._describe()["until"] is None:
            raise InputError("the pipeline has no `until`, so `run` needs `until` or `ticks`")
        most = NO_LIMIT if ticks is None else _values.count("ticks", ticks)
        self._native.set_until(until)
        try:
            return self._native.step(most, stops_at_until=True)
        finally:
            self._pass_on_messages()
            self._native.set_until(None)

    @property
    def ticks(self) -> int:
        """The number of ticks run so far."""
        return self._native.ticks()

    def value(self, expression: str) -> float:
        """Works out an expression over uniforms and readback fields, such as `"stats.mass / stats.objects"`."""
        return self._native.value(expression)

    def get(self, uniform: str) -> Any:
        """The value that a uniform has now."""
        return _values.decode(self._native.get(uniform))

    def set(self, values: Mapping[str, object] | None = None, /, **more: object) -> None:
        """Changes uniforms from the next tick on. If any value is refused, none changes.

        A new size keeps the state where the grids overlap. A uniform with `reset` starts the run again.
        """
        self._native.set(_values.encode({**(values or {}), **more}))
        self._pass_on_messages()

    @property
    def uniforms(self) -> Mapping[str, Any]:
        """The value of each uniform now. Change them with `set`."""
        return MappingProxyType({name: self.get(name) for name in self._describe()["uniforms"]})

    @property
    def presets(self) -> dict[str, dict[str, Any]]:
        """The values of each preset, by its name."""
        return dict(self._describe()["presets"])

    @property
    def tables(self) -> dict[str, dict[str, Row]]:
        """The rows of each table, by their names: `sim.tables["materials"]["sand"].id`."""
        tables = self._describe()["tables"]
        return {table: {name: Row(**row) for name, row in rows.items()} for table, rows in tables.items()}

    def __getitem__(self, resource: str) -> NDArray[Any]:
        """A copy of a buffer or of a texture's largest mip, with the shape and type that `--dump` writes."""
        shape, element, contents = self._native.read(resource)
        return np.frombuffer(contents, _arrays.to_dtype(json.loads(element))).reshape(shape)

    def __setitem__(self, resource: str, values: ArrayLike) -> None:
        """Replaces a resource's contents, with an array of its shape or a flat one, of any type whose values fit.

        Fields go by name, and those that are left out keep their values. One number fills a plain grid.
        """
        array = np.asarray(values)
        if array.ndim == 0 and array.dtype.names is None:
            array = np.broadcast_to(array, self[resource].shape)
        if array.dtype.kind not in "biufV":
            raise InputError(f"an array of type {array.dtype} cannot go to the GPU")
        element = _arrays.describe(array.dtype)
        contents = array.astype(_arrays.to_dtype(element), copy=False).tobytes()
        self._native.write(resource, array.shape, json.dumps(element), contents)

    def __iter__(self) -> Iterator[str]:
        """The names of the resources that can be read."""
        return iter(dict.fromkeys(self._describe()["resources"]))

    def screenshot(self, size: tuple[int, int] = (1280, 720)) -> NDArray[np.uint8]:
        """Draws a frame of this width and height, and returns it as height × width × 4 bytes of sRGB and alpha."""
        width, height = (_values.count("size", side, bits=32) for side in size)
        return np.frombuffer(self._native.screenshot((width, height)), np.uint8).reshape(height, width, 4)

    def pointer(self, at: tuple[float, float], buttons: int = 0) -> None:
        """Gives the pointer's place in the world and its buttons (1 left, 2 right), and runs `input` once."""
        self._native.pointer(at, buttons)

    def key(self, key: str, down: bool = True) -> None:
        """Presses or releases a key that the pipeline binds."""
        self._native.key(key, down)

    def enable(self, name: str, on: bool = True) -> None:
        """Switches a pass, a loop or an `Include` off, or on again."""
        self._native.enable(name, on)

    def reset(self, seed: int = 0) -> None:
        """Starts again from `init`, with the uniforms as they are now."""
        self._native.reset(_values.count("seed", seed, bits=32))

    def reload(self) -> None:
        """Reads the files again and carries the state over. After a `PipelineError`, the old pipeline runs on."""
        warn(self._native.reload())
        warn(self._native.pipeline().warnings())

    def report(self) -> dict[str, Any]:
        """What `--json` prints: the readback fields, a hash of each resource, the loops' rounds and the settings."""
        return dict(json.loads(self._native.report()))

    def snapshot(self) -> Snapshot:
        """A copy of the whole state."""
        return Snapshot(self._native.snapshot())

    def restore(self, snapshot: Snapshot) -> None:
        """Continues from a snapshot, with its ticks, seed and uniforms. On an error, nothing changes."""
        warn(self._native.restore(snapshot._native))

    def _describe(self) -> Any:
        return _values.decode(self._native.pipeline().describe())

    def _pass_on_messages(self) -> None:
        for line in self._native.take_prints():
            print(line)
        warn(self._native.take_warnings(), stacklevel=4)

    def _repr_png_(self) -> bytes:
        """What a notebook shows."""
        return self._native.png(NOTEBOOK_SIZE)

    def __repr__(self) -> str:
        return f"<Simulation {self._describe()['title']!r} after {self.ticks} ticks>"
