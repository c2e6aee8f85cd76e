import io
import json
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import passgraph
import pytest
from conftest import FILES, RON
from passgraph import Simulation
from PIL import Image

COMMAND = Path(sys.executable).with_name("passgraph")


def test_a_pipeline_comes_from_a_file_a_folder_text_or_a_builtin(pipeline):
    sources = [Simulation(pipeline), Simulation(str(pipeline.parent)), Simulation(RON, files=FILES)]
    sources.append(Simulation("a.ron", files={"a.ron": RON.encode(), **FILES}))
    for sim in sources:
        sim.step(4)
        assert (sim.ticks, sim.value("top")) == (4, 4)
    assert Simulation("life", set={"size": 8})["cells"].shape == (8, 8)


def test_arrays_are_those_that_the_command_dumps(pipeline, tmp_path):
    dumps = [f"--dump={name}={tmp_path / name}.npy" for name in ["grid", "bodies", "top"]]
    printed = subprocess.check_output(
        [COMMAND, "run", pipeline, "--headless", "--ticks=5", "--seed=2", "--json", *dumps]
    )
    sim = Simulation(pipeline, seed=2)
    sim.step(5)
    for name in ["grid", "bodies", "top"]:
        np.testing.assert_array_equal(sim[name], np.load(tmp_path / f"{name}.npy"), strict=True)
    assert sim.report() == json.loads(printed)


def test_arrays_go_in_by_shape_and_field(pipeline):
    sim = Simulation(pipeline)
    ramp = np.arange(12).reshape(2, 3, 2)
    for array in [ramp, ramp.astype(">f8"), np.asfortranarray(ramp), ramp.ravel().tolist(), ramp > 5, 7]:
        sim["grid"] = array
        np.testing.assert_array_equal(sim["grid"], np.resize(array, (2, 3, 2)))
    bodies = sim["bodies"]
    bodies["place"] = [[1, 2, 3], [4, 5, 6]]
    sim["bodies"] = bodies
    sim["bodies"] = np.array([(0, 8), (0, 9)], [("other", "f8"), ("age", "i8")])[["age"]]
    sim.step()
    assert sim["bodies"]["age"].tolist() == [9, 10]
    assert sim["bodies"]["place"].tolist() == [[1, 2, 3], [4, 5, 6]]
    assert {"grid", "bodies"} <= set(sim)


def test_uniforms_presets_and_rows_go_by_name(pipeline):
    sim = Simulation(pipeline, preset="steep", set={"mode": "Gusty"})
    sim.set(wind=np.array([0.5, 0]), n=np.int64(4))
    sim.step(2)
    assert sim["grid"][0, 3].tolist() == [21, 20]
    assert sim.uniforms == {"gain": 10, "n": 4, "wind": [0.5, 0], "mode": "Gusty"}
    assert sim.presets == {"steep": {"gain": 10}}
    with pytest.warns(passgraph.PassgraphWarning, match="state is lost"):
        sim.set(n=1)

    rows = """[(name: "air"), (name: "sand", density: 1.5)]"""
    ron = """(version: 1, tables: {"materials": Table(files: ["rows.ron"], fields: {"density": F32(default: 0)})})"""
    sand = Simulation(ron, files={"rows.ron": rows}).tables["materials"]["sand"]
    assert sand == passgraph.Row(id=1, fields={"density": 1.5})


def test_run_ends_on_the_first_tick_that_makes_until_true_and_step_does_not():
    sim = Simulation(RON.replace("checks:", 'until: "top >= 7", checks:'), files=FILES)
    assert sim.run(until="top > 2.5", ticks=1e3) and sim.ticks == 3
    assert not sim.run(ticks=2) and sim.ticks == 5
    assert sim.run() and sim.value("top") == 7
    assert sim.run() and sim.ticks == 8
    sim.reset()
    sim.step(20)
    assert sim.ticks == 20


def test_a_snapshot_pickles_and_a_reload_keeps_the_state(pipeline, tmp_path, monkeypatch):
    monkeypatch.chdir(pipeline.parent)
    sim = Simulation("pipeline.ron")
    monkeypatch.chdir(tmp_path)
    sim.step(3)
    saved = pickle.loads(pickle.dumps(sim.snapshot()))
    saved.save("a.snapshot")
    shader = pipeline.parent / "shaders/add.wgsl"
    good = shader.read_text()
    shader.write_text(good.replace("params.gain", "params.gian"))
    with pytest.raises(passgraph.PipelineError, match="did you mean `gain`") as raised:
        sim.reload()
    place = pickle.loads(pickle.dumps(raised.value)).diagnostics[0]["spans"][0]
    assert (place["file"], place["line"]) == (str(shader), 3)

    shader.write_text(good.replace("params.gain", "100 * params.gain"))
    sim.reload()
    sim.step()
    assert sim.value("top") == 103
    sim.restore(passgraph.Snapshot.load("a.snapshot"))
    assert (sim.ticks, sim.value("top")) == (3, 3)


def test_mistakes_are_exceptions_and_lose_nothing(pipeline):
    sim = Simulation(pipeline)
    sim.step(2)
    mistakes = {
        "did you mean `gain`": lambda: sim.set(n=2, gian=1),
        "finite number": lambda: sim.set(gain=float("nan")),
        "did you mean `grid`": lambda: sim["gird"],
        "cannot write the array": lambda: sim.__setitem__("grid", np.zeros((5, 5))),
        "cannot go to the GPU": lambda: sim.__setitem__("grid", np.zeros(12, complex)),
        "whole number": lambda: sim.step(-1),
        "needs `until` or `ticks`": sim.run,
        "did you mean `top`": lambda: sim.run("tpo > 1"),
        "snapshot": lambda: passgraph.Snapshot.from_bytes(b"nonsense"),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(passgraph.Error, match=message):
            mistake()
    assert (sim.ticks, sim.value("top"), sim.get("n")) == (2, 2, 3)
    with pytest.raises(FileNotFoundError):
        passgraph.Snapshot.load(pipeline.with_name("missing"))
    with pytest.raises(passgraph.GpuError, match="no adapter matches"):
        Simulation(pipeline, adapter="abacus")

    sim.set(gain=13)
    with pytest.raises(passgraph.CheckError) as raised:
        sim.step(100)
    assert (raised.value.name, raised.value.ticks, sim.ticks) == ("bounded", 5, 5)


def test_a_checked_run_raises_its_finding():
    files = {**FILES, "shaders/add.wgsl": FILES["shaders/add.wgsl"].replace("+ params.gain", "/ (params.gain - 1)")}
    with pytest.raises(passgraph.ShaderError, match="add.wgsl:3") as raised:
        Simulation(RON, files=files, debug=True).step()
    assert raised.value.finding["kind"] == "nan"


def test_a_notebook_gets_the_picture_that_a_screenshot_has():
    sim = Simulation("life", set={"size": 16})
    pixels = sim.screenshot((640, 360))
    assert (pixels.shape, pixels.dtype) == ((360, 640, 4), np.uint8)
    assert len(np.unique(pixels)) > 2
    np.testing.assert_array_equal(Image.open(io.BytesIO(sim._repr_png_())), pixels)


@pytest.mark.parametrize("endless", ["step", "sweep"])
def test_other_threads_run_meanwhile_and_ctrl_c_stops_it(pipeline, endless):
    """With the GIL held, the thread would never get to press Ctrl-C."""

    def press_ctrl_c():
        time.sleep(0.5)
        os.kill(os.getpid(), signal.SIGINT)

    # A job that a shell starts in the background ignores Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sim = Simulation(pipeline, set={"gain": 0})
    with pytest.raises(KeyboardInterrupt):
        threading.Thread(target=press_ctrl_c).start()
        if endless == "step":
            sim.step(10**15)
        else:
            passgraph.sweep(pipeline, ticks=10**15, measure="top")
    sim.step()
    assert sim["bodies"]["age"][0] == sim.ticks


def test_the_command_keeps_its_exit_codes():
    checked = subprocess.run([COMMAND, "check", "lfie"], capture_output=True, text=True)
    assert checked.returncode == 2 and "did you mean `life`" in checked.stderr
    assert passgraph.__version__ in subprocess.check_output([sys.executable, "-m", "passgraph", "--version"], text=True)
