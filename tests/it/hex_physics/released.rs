//! The buffers hold the bits that they held in the first release, and tools know them by name.

use std::fs;

use serde_json::Value;

use super::object::{Grid, PITCH};
use crate::commands::process::{expect, report};
use crate::inline::Project;

const SIZE: i64 = 37;

/// A folder with the script.
fn project() -> Project {
    let project = Project::new("", "");
    project.write("play.ron", fs::read("tests/fixtures/hex_physics/play.ron").unwrap());
    project
}

fn play(preset: &str, layers: u64) -> String {
    let settings = format!("--preset {preset} --set world_size={SIZE} --set layers={layers}");
    format!("run hex_physics --headless --script play.ron --ticks 60 {settings}")
}

/// The hashes were made with the first release's pipeline and shaders.
#[test]
fn every_preset_gives_the_released_hashes() {
    let project = project();
    let text = fs::read_to_string("tests/fixtures/hex_physics/hashes.json").unwrap();
    let runs: Vec<Value> = serde_json::from_str(&text).unwrap();
    assert_eq!(runs.len(), 10);
    for run in runs {
        let command = play(run["preset"].as_str().unwrap(), run["layers"].as_u64().unwrap());
        assert_eq!(report(&project, &command)["hashes"], run["hashes"], "{command}");
    }
}

#[test]
fn a_dump_gives_each_part_of_an_object_by_name() {
    let project = project();
    let mut command = play("forest_fire", 1) + " --dump cells=words.json";
    for field in ["offset_q", "offset_r", "velocity_q", "velocity_r", "mass", "kind", "timer"] {
        command += &format!(" --dump cells.{field}={field}.json");
    }
    expect(&project, &command, 0, "");
    let numbers = |name: &str| -> Vec<i64> {
        let text = project.read(&format!("{name}.json")).replace(['[', ']'], "");
        text.split(',').map(|number| number.trim().parse().unwrap()).collect()
    };
    let cells: Vec<[u32; 4]> = numbers("words").chunks(4).map(|words| [0, 1, 2, 3].map(|i| words[i] as u32)).collect();
    let masses = numbers("mass");
    let occupied: Vec<usize> = (0..cells.len()).filter(|&index| masses[index] != 0).collect();

    let grid = Grid { size: SIZE, layers: 1 };
    let objects = grid.unpack(&cells);
    assert!(objects.iter().any(|object| object.timer > 0 && object.velocity != [0, 0]));
    assert_eq!(objects.len(), occupied.len());
    let offsets = ["offset_q", "offset_r"].map(numbers);
    let velocities = ["velocity_q", "velocity_r"].map(numbers);
    let kinds = numbers("kind");
    let timers = numbers("timer");
    for (object, index) in objects.iter().zip(occupied) {
        let center = [index as i64 % SIZE * PITCH, index as i64 / SIZE * PITCH];
        assert_eq!(grid.way(center, object.place), [offsets[0][index], offsets[1][index]]);
        assert_eq!(object.velocity, [velocities[0][index], velocities[1][index]]);
        assert_eq!(
            [object.mass, object.kind, object.timer].map(i64::from),
            [masses[index], kinds[index], timers[index]]
        );
    }
}
