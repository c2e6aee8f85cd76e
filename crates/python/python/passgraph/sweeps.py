"""Many runs of one pipeline, on this machine's GPU or on an executor's."""

import dataclasses
import itertools
import math
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor, as_completed
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import _delegate, _native, _values
from ._source import Files, PathLike, Source, warn
from .errors import InputError

if TYPE_CHECKING:
    import pandas

    from ._native import Outcome

# Enough batches to keep a cluster busy, and few enough that their runs still share builds and submissions.
USUAL_BATCHES = 64


@dataclass(frozen=True)
class Settings:
    vary: str
    seeds: int
    ticks: int | None
    measure: list[str]
    average_from: int | None


def sweep(
    pipeline: PathLike,
    vary: Mapping[str, Iterable[Any]] | None = None,
    seeds: int = 1,
    ticks: int | None = None,
    measure: str | Iterable[str] = (),
    executor: Executor | None = None,
    *,
    until: str | None = None,
    average_from: int | None = None,
    preset: str | None = None,
    set: Mapping[str, object] | None = None,
    files: Files | None = None,
    adapter: str | None = None,
    debug: bool = False,
    batch: int | None = None,
) -> "pandas.DataFrame":
    """Runs a pipeline for every combination of some values and seeds, and returns a row for each run.

    The columns are each varied name, `seed`, `ticks`, each measure under its own text, and `status`, which is `ok` or
    says what went wrong. Each row equals that run made by itself. The other arguments are those of `Simulation`.

    Args:
        vary: Uniforms, each with its values. The first changes slowest.
        seeds: How many seeds each combination gets, from 0.
        ticks: The ticks of a run; with an `until`, the most.
        measure: Expressions over uniforms and readback fields, worked out at the end of each run.
        executor: Gets the runs in batches, with the pipeline's files. For Dask, give `client.get_executor()`.
        until: Ends a run after the first tick that makes it true, in place of the pipeline's own `until`.
        average_from: Makes each measure the mean of its values after every tick, from when this many have run.
        batch: The runs in each of the executor's tasks.
    """
    # It takes a while to import, and workers have no need of it.
    import pandas

    varied = {name: _choices(name, values) for name, values in (vary or {}).items()}
    settings = Settings(
        vary=_values.encode(varied),
        seeds=_values.count("seeds", seeds, bits=32),
        ticks=None if ticks is None else _values.count("ticks", ticks),
        measure=[measure] if isinstance(measure, str) else list(measure),
        average_from=None if average_from is None else _values.count("average_from", average_from),
    )
    source = Source.of(pipeline, files)
    source = dataclasses.replace(source, preset=preset, values=_values.encode(set or {}), until=until, debug=debug)
    loaded = _native.Pipeline(source)
    warn(loaded.warnings())
    checked = _native.Sweep(loaded, settings)
    if executor is not None:
        outcomes = _distribute(executor, source.with_files_of(loaded), settings, checked.runs(), batch, adapter)
    elif batch is None:
        outcomes = checked.run(0, checked.runs(), adapter)
    else:
        raise InputError("`batch` has no effect without an `executor`")

    outcomes.sort(key=lambda outcome: outcome["run"])
    rows = []
    for leading, outcome in zip(itertools.product(*varied.values(), range(settings.seeds)), outcomes, strict=True):
        measures = outcome["measures"] or [math.nan] * len(settings.measure)
        rows.append([*leading, outcome["ticks"], *measures, outcome["failure"] or "ok"])
    table = pandas.DataFrame(rows, columns=checked.columns())
    failures = [outcome["failure"] for outcome in outcomes if outcome["failure"]]
    if failures:
        warn([f"{len(failures)} of {len(rows)} runs failed, and `status` says why. The first: {failures[0]}"])
    return table


def _choices(name: str, values: Iterable[Any]) -> list[Any]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"`{name}` must be given a sequence of values, as in [{values!r}]")
    return list(values)


def _distribute(
    executor: Executor, source: Source, settings: Settings, runs: int, batch: int | None, adapter: str | None
) -> "list[Outcome]":
    size = math.ceil(runs / USUAL_BATCHES) if batch is None else _values.count("batch", batch)
    if size == 0:
        raise InputError("`batch` must be at least 1")
    batches = [range(start, min(start + size, runs)) for start in range(0, runs, size)]
    futures = [executor.submit(run_batch, source, settings, numbers, adapter) for numbers in batches]
    try:
        return [outcome for future in as_completed(futures) for outcome in future.result()]
    finally:
        # After Ctrl-C or an error, the batches that have not begun are not wanted.
        for future in futures:
            future.cancel()


def run_batch(source: Source, settings: Settings, runs: range, adapter: str | None) -> "list[Outcome]":
    """What a worker does. Its process keeps its device and its compiled shaders from one batch to the next."""
    if _native.is_forked():
        return list(_delegate.call(run_batch, source, settings, runs, adapter))
    return _native.Sweep(_native.Pipeline(source), settings).run(runs.start, runs.stop, adapter)
