//! Buffers that only save work, and tiles that sleep.

use passgraph::Simulation;

use crate::inline::{Project, diagnostics, loader, run, start_on, words};
use crate::support::software_gpus;

const SECTIONS: &str = r#"
    uniforms: {"spare": U32()},
    buffers: {"age": Buffer(cache: ["cells"]), "cells": Buffer(), "other": Buffer()},
    tick: [
        Compute(name: "grow", entry: "grow", threads: 1),
        Clear(name: "meddle", resource: "cells", when: "tick == 4"),
        Clear(name: "unrelated", resource: "other"),
    ]"#;

const SHADER: &str = "var<storage, read_write> age: u32;
    var<storage, read_write> cells: u32;
    @compute @workgroup_size(1) fn grow() { age++; cells++; }";

#[test]
fn a_cache_lasts_until_a_pass_that_does_not_keep_it_writes_what_it_watches() {
    for (ticks, age) in [(4, 4), (5, 0), (7, 2)] {
        assert_eq!(words(&mut run(SECTIONS, SHADER, ticks), "age"), [age]);
    }
    let unwatched = SECTIONS.replace(r#"["cells"]"#, "true");
    assert_eq!(words(&mut run(&unwatched, SHADER, 7), "age"), [7]);
}

#[test]
fn a_change_from_outside_zeroes_a_cache() {
    type Change = fn(&mut Simulation);
    let changes: [(Change, u32); 6] = [
        (|_| {}, 3),
        (|it| it.write("other", &[1_u32]).unwrap(), 1),
        (|it| it.set("spare", 1).unwrap(), 1),
        (|it| it.enable("unrelated", false).unwrap(), 1),
        (|it| _ = it.reload().unwrap(), 1),
        (|it| _ = it.snapshot().and_then(|snapshot| it.restore(&snapshot)).unwrap(), 1),
    ];
    let project = Project::new(SECTIONS, SHADER);
    for (index, (change, age)) in changes.into_iter().enumerate() {
        let mut simulation = project.start();
        simulation.step(2).unwrap();
        change(&mut simulation);
        simulation.step(1).unwrap();
        assert_eq!([words(&mut simulation, "age"), words(&mut simulation, "cells")], [[age], [3]], "change {index}");
    }
}

#[test]
fn a_cache_is_no_part_of_the_state() {
    let hashes = run(SECTIONS, SHADER, 1).report().unwrap().hashes;
    assert!(hashes.contains_key("cells") && !hashes.contains_key("age"));

    let project = Project::new(SECTIONS, SHADER);
    let mut simulation = project.start();
    project.edit("p.ron", r#""age": Buffer(cache: ["cells"])"#, r#""years": Buffer(cache: true)"#);
    project.edit("s.wgsl", " age", " years");
    assert_eq!(simulation.reload().unwrap(), [""; 0], "nothing is said to be lost");
}

#[test]
fn mistakes_in_a_cache_are_told() {
    for (to, says) in [(r#"["cels"]"#, "did you mean `cells`?"), ("true, transient: true", "cannot be transient")] {
        let found = diagnostics(loader(&SECTIONS.replace(r#"["cells"]"#, to), SHADER).load());
        assert!(found[0].to_string().contains(says), "{}", found[0]);
    }
}

/// A pulse that runs along a row of 64 cells, in tiles of 8.
#[test]
fn sleeping_tiles_skip_work_and_change_no_bit() {
    let sections = r#"
        uniforms: {"sleeps": Bool()},
        buffers: {"cells": Buffer(count: 64), "calm": Buffer(count: 8, cache: ["cells"]), "visits": Buffer(cache: true)},
        tick: [Compute(name: "spread", workgroups: 8, bind: {"next": "cells"})]"#;
    let shader = "#import \"passgraph/sleep.wgsl\"
        override sleeps: bool;
        var<storage> cells: array<u32>;
        var<storage, read_write> next: array<u32>;
        var<storage, read_write> calm: array<atomic<u32>>;
        var<storage, read_write> visits: atomic<u32>;
        @compute @workgroup_size(1) fn spread(@builtin(workgroup_id) tile: vec3u) {
            if sleeps && !tile_needs_visit(tile.x, 0u) { return; }
            atomicAdd(&visits, 1u);
            for (var x = tile.x * 8u; x < tile.x * 8u + 8u; x++) {
                if cells[x] != 0u || (x > 0u && cells[x - 1u] == 0u) { continue; }
                next[x] = x + 1u;
                wake_tiles(vec2u(tile.x, 0u), vec2u(min((x + 1u) / 8u, 7u), 0u), 8u);
            }
        }";
    for gpu in software_gpus() {
        for sleeps in [false, true] {
            let mut simulation = start_on(gpu, loader(sections, shader).set("sleeps", sleeps));
            simulation.step(50).unwrap();
            assert_eq!(words(&mut simulation, "cells"), (1..=50).chain([0; 14]).collect::<Vec<_>>());
            let visits = words(&mut simulation, "visits")[0];
            assert!(if sleeps { visits < 100 } else { visits == 400 }, "{visits}");
        }
    }
}
