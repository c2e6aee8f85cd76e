use std::fs;

use passgraph::{Pipeline, Simulation};

use crate::support::{copy_project, gpu};

#[test]
fn matches_a_running_total_at_any_length() {
    let project = copy_project();
    let path = project.path().join("scan.ron");
    let text = r#"Pipeline(
        version: 1,
        uniforms: {"length": U32(default: 1)},
        buffers: {"numbers": Buffer(count: "length"), "totals": Buffer(count: "length")},
        tick: [
            Include(name: "apart", file: "shaders/lib/prefix_sum.ron", bind: {"values": "numbers", "sums": "totals"}),
            Include(name: "over", file: "shaders/lib/prefix_sum.ron", bind: {"values": "numbers", "sums": "numbers"}),
        ],
    )"#;
    fs::write(&path, text).unwrap();

    let mut random = fastrand::Rng::with_seed(1);
    // Around one thread's run, one block, and one block for each thread.
    for length in [1u32, 15, 17, 1023, 1024, 1025, 65_536, 65_537, 300_001] {
        let pipeline = Pipeline::file(&path).set("length", length).load().unwrap();
        let mut sim = Simulation::new(gpu(), pipeline, 0).unwrap();
        let numbers: Vec<u32> = (0..length).map(|_| random.u32(..)).collect();
        sim.write("numbers", &numbers).unwrap();
        sim.step(1).unwrap();
        let running = numbers.iter().scan(0u32, |sum, &number| Some(std::mem::replace(sum, sum.wrapping_add(number))));
        let expected: Vec<u32> = running.collect();
        assert!(sim.read::<u32>("totals").unwrap() == expected, "{length} values");
        assert!(sim.read::<u32>("numbers").unwrap() == expected, "{length} values, in place");
    }
}
