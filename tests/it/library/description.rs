//! Asking a pipeline what it holds.

use passgraph::description::{Lifetime, Stage, UniformKind};
use passgraph::{ElementType, Pipeline, Value};

use crate::inline::{loader_with, start_on};
use crate::support::gpu;

#[test]
fn a_description_has_what_the_files_declare() {
    let sections = r#"uniforms: {"size": U32(default: 4, range: (1, 9), doc: "Across"), "brush": Row(table: "kinds")},
        presets: {"wide": {"size": 8}},
        tables: {"kinds": Table(files: ["kinds.ron"], fields: {"weight": U32(default: 1)})},
        buffers: {"cells": Buffer(count: ("size", 2)), "spare": Buffer(count: 1, transient: true)},
        tick: [Loop(name: "twice", max: 2, passes: [Compute(name: "add", threads: 1)])]"#;
    let shader = "struct Kind { weight: u32 }
        var<storage> kinds: array<Kind>;
        var<uniform> brush: u32;
        var<storage, read_write> cells: array<vec2f>;
        @compute @workgroup_size(1) fn add() { cells[0].x += f32(kinds[brush].weight); }";
    let rows = [("kinds.ron", r#"[(name: "light"), (name: "heavy", weight: 5, doc: "Sinks")]"#)];
    let description = loader_with(sections, shader, &rows).preset("wide").load().unwrap().describe();

    let [size, brush] = &description.uniforms[..] else { panic!("{description:?}") };
    assert_eq!((&*size.doc, size.range, &size.default, size.rebuilds), ("Across", Some([1.0, 9.0]), &4.into(), true));
    assert_eq!((&brush.kind, brush.rebuilds), (&UniformKind::Row("kinds".into()), false));
    assert_eq!(description.presets[0].values, [("size".to_owned(), Value::from(8))]);

    let resource = |name: &str| description.resources.iter().find(|resource| resource.name == name).unwrap();
    assert_eq!((&*resource("cells").shape, &resource("cells").element), (&[2, 8, 2][..], &ElementType::F32));
    let lifetimes = ["cells", "spare", "kinds", "screen"].map(|name| resource(name).lifetime);
    assert_eq!(lifetimes, [Lifetime::State, Lifetime::Transient, Lifetime::Table, Lifetime::Frame]);

    let [add, twice] = &description.passes[..] else { panic!("{description:?}") };
    assert_eq!(
        (add.stage, add.kind, add.parent.as_deref(), twice.kind),
        (Stage::Tick, "Compute", Some("twice"), "Loop")
    );
    assert!(add.writes == ["cells"] && add.reads.contains(&"kinds".to_owned()), "{add:?}");

    let heavy = &description.tables[0].rows[1];
    assert_eq!((heavy.id, &*heavy.name, &*heavy.doc, &*heavy.values), (1, "heavy", "Sinks", &[5.into()][..]));
}

#[test]
fn the_description_follows_a_resize_and_agrees_with_the_arrays() {
    let mut life = start_on(gpu(), Pipeline::builtin("life").set("size", 16));
    life.set("size", 24).unwrap();
    let mut state = life.pipeline().describe().resources;
    state.retain(|resource| resource.lifetime == Lifetime::State);
    assert!(state.iter().any(|resource| resource.shape == [24, 24]));
    assert_eq!(state.len(), life.report().unwrap().hashes.len());
    for resource in state {
        let array = life.read_array(&resource.name).unwrap();
        assert_eq!((array.shape(), array.element()), (&*resource.shape, &resource.element));
    }
}
