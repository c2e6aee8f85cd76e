//! Snapshots, and a lost device.

use passgraph::{Error, Gpu, Loader, Pipeline, Report, Simulation, Snapshot};

use crate::inline::{Project, start_on, words};
use crate::support::{gpu, software_gpus};

const FIXTURE: &str = "tests/fixtures/version_1.snapshot";

fn everything() -> Loader {
    Pipeline::file("tests/fixtures/everything.ron")
}

fn without_adapter(mut report: Report) -> Report {
    (report.adapter, report.backend) = Default::default();
    report
}

#[test]
fn saving_and_loading_on_another_adapter_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = software_gpus();
    let ant_farm = Pipeline::builtin("ant_farm").set("world_size", 65).set("ants_start_count", 60);
    let hex = Pipeline::builtin("hex_physics").set("world_size", 32).set("fill", 0.4).set("start_speed", 1);
    for (name, loader) in
        [("everything.ron", everything().preset("wild")), ("ant_farm", ant_farm), ("hex_physics", hex)]
    {
        let mut whole = Simulation::new(first, loader.load().unwrap(), 9).unwrap();
        whole.step(33).unwrap();
        whole.snapshot().unwrap().save(folder.path().join(name)).unwrap();
        // The snapshot brings the values and the seed.
        let mut resumed = start_on(
            second,
            if name.ends_with(".ron") { everything() } else { Pipeline::builtin(name).set("world_size", 32) },
        );
        assert_eq!(resumed.restore(&Snapshot::load(folder.path().join(name)).unwrap()).unwrap(), [""; 0]);
        for ticks in [0, 40] {
            for it in [&mut whole, &mut resumed] {
                it.step(ticks).unwrap();
            }
            assert_eq!(without_adapter(resumed.report().unwrap()), without_adapter(whole.report().unwrap()), "{name}");
        }
    }
}

/// The fixture is `run everything.ron --headless --preset wild --seed 4 --ticks 20 --save`, and must load for ever.
#[test]
fn a_version_1_snapshot_still_loads() {
    let mut fresh = Simulation::new(gpu(), everything().preset("wild").load().unwrap(), 4).unwrap();
    fresh.step(25).unwrap();
    let mut loaded = start_on(gpu(), everything());
    loaded.restore(&Snapshot::load(FIXTURE).unwrap()).unwrap();
    loaded.step(5).unwrap();
    assert_eq!(loaded.report().unwrap(), fresh.report().unwrap());
    assert_eq!(loaded.value("totals.moves").unwrap(), 25.0 * 24.0);
}

#[test]
fn a_snapshot_loads_into_an_edited_pipeline() {
    let sections =
        r#"buffers: {"pair": Buffer(), "gone": Buffer(count: 1)}, tick: [Compute(name: "count", threads: 1)]"#;
    let shader = "struct Pair { a: u32, b: u32 }\nvar<storage, read_write> pair: Pair;\n@compute @workgroup_size(1) fn main() { pair.a++; pair.b += 2; }";
    let project = Project::new(sections, shader);
    let mut old = project.start();
    old.step(4).unwrap();
    project.edit("s.wgsl", "a: u32, b: u32", "b: u32, c: u32, a: u32");
    project.edit(
        "p.ron",
        r#""gone": Buffer(count: 1)}"#,
        r#""new": Buffer(count: 1)}, init: [Clear(name: "six", resource: "new", value: 6)]"#,
    );
    let mut new = project.start();
    assert_eq!(new.restore(&old.snapshot().unwrap()).unwrap(), ["`gone` is no longer declared"]);
    assert_eq!((new.ticks(), words(&mut new, "pair"), words(&mut new, "new")), (4, vec![8, 0, 4], vec![6]));
}

#[test]
fn any_damage_is_refused_as_such() {
    let good = std::fs::read(FIXTURE).unwrap();
    let folder = tempfile::tempdir().unwrap();
    for at in (0..good.len()).step_by(7) {
        let mut flipped = good.clone();
        flipped[at] ^= 0x10;
        for bad in [&flipped[..], &good[..at]] {
            std::fs::write(folder.path().join("bad"), bad).unwrap();
            let error = Snapshot::load(folder.path().join("bad")).unwrap_err();
            assert!(error.to_string().contains("damaged"), "byte {at}: {error}");
        }
    }
}

#[test]
fn a_lost_device_is_an_error_and_the_run_goes_on_from_a_snapshot() {
    let doomed = Gpu::new().unwrap();
    let mut simulation = start_on(&doomed, everything());
    simulation.step(5).unwrap();
    let snapshot = simulation.snapshot().unwrap();
    let report = simulation.report().unwrap();
    doomed.device().destroy();
    for outcome in [
        simulation.step(1),
        simulation.report().map(drop),
        simulation.screenshot([4, 4]).map(drop),
        simulation.reload().map(drop),
    ] {
        assert!(matches!(&outcome, Err(Error::Gpu(message)) if message.contains("the GPU was lost")), "{outcome:?}");
    }
    let mut revived = start_on(gpu(), everything());
    revived.restore(&snapshot).unwrap();
    assert_eq!(revived.report().unwrap(), report);
}
