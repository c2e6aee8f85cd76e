//! A texture whose format, mips, layers or dimension change, by a reload or under a snapshot.

use passgraph::{Simulation, Snapshot};

use super::{FORMATS, assert_near};
use crate::inline::{Project, ron, words};

const SHADER: &str = "var floats: texture_2d<f32>;
    var unsigned: texture_2d<u32>;
    var signed: texture_2d<i32>;
    var<storage, read_write> seen: array<vec4f>;
    override AT: u32;
    @compute @workgroup_size(1) fn look_floats() { seen[AT] = textureLoad(floats, vec2u(), 0); }
    @compute @workgroup_size(1) fn look_unsigned() { seen[AT] = vec4f(textureLoad(unsigned, vec2u(), 0)); }
    @compute @workgroup_size(1) fn look_signed() { seen[AT] = vec4f(textureLoad(signed, vec2u(), 0)); }";

/// The shader's global for a format, and the widest format of the same kind.
fn kind(format: &str) -> (&'static str, &'static str) {
    match format {
        _ if format.ends_with("Uint") => ("unsigned", "Rgba32Uint"),
        _ if format.ends_with("Sint") => ("signed", "Rgba32Sint"),
        _ => ("floats", "Rgba32Float"),
    }
}

/// One texel of each format, `t0` onwards, and a pass for each that notes what a shader sees in it.
fn declare(project: &Project, formats: &[&str]) {
    let mut textures = String::new();
    let mut passes = String::new();
    for (at, format) in formats.iter().enumerate() {
        let global = kind(format).0;
        textures += &format!(r#""t{at}": Texture(format: {format}, size: (1, 1)),"#);
        passes += &format!(
            r#"Compute(name: "p{at}", entry: "look_{global}", threads: 1, bind: {{"{global}": "t{at}"}}, constants: {{"AT": {at}}}),"#
        );
    }
    let count = formats.len();
    project.write(
        "p.ron",
        ron(&format!(r#"textures: {{{textures}}}, buffers: {{"seen": Buffer(count: {count})}}, tick: [{passes}]"#)),
    );
}

fn look(simulation: &mut Simulation) -> Vec<[f32; 4]> {
    simulation.step(1).unwrap();
    simulation.read("seen").unwrap()
}

/// Through a file, so that the format is known only from there.
fn saved(project: &Project, simulation: &mut Simulation) -> Snapshot {
    simulation.snapshot().unwrap().save(project.path("saved")).unwrap();
    Snapshot::load(project.path("saved")).unwrap()
}

#[test]
fn shaders_see_the_same_values_in_and_out_of_every_format() {
    let formats: Vec<_> = FORMATS.split_whitespace().collect();
    let project = Project::new("", SHADER);
    declare(&project, &formats);
    let mut simulation = project.start();
    for at in 0..formats.len() {
        let name = format!("t{at}");
        let size = simulation.read::<u8>(&name).unwrap().len();
        let bytes: [u8; 16] =
            [0xd5, 0x3a, 0x9c, 0x79, 0x21, 0xb8, 0x4e, 0xbf, 0x77, 0x35, 0x10, 0x3e, 0x03, 0x2c, 0xa6, 0x40];
        simulation.write(&name, &bytes[..size]).unwrap();
    }
    let before = look(&mut simulation);

    declare(&project, &formats.iter().map(|format| kind(format).1).collect::<Vec<_>>());
    assert_eq!(simulation.reload().unwrap(), [""; 0]);
    for ((format, wide), before) in formats.iter().zip(look(&mut simulation)).zip(&before) {
        // Adapters only approximate the sRGB curve.
        assert_near(&wide, before, if format.ends_with("Srgb") { 0.004 } else { 1e-6 }, format);
    }

    let snapshot = saved(&project, &mut simulation);
    declare(&project, &formats);
    let mut simulation = project.start();
    simulation.restore(&snapshot).unwrap();
    assert_eq!(look(&mut simulation), before);
}

#[test]
fn formats_with_the_same_bytes_are_still_converted() {
    let before = ["Rgba8Unorm", "Bgra8UnormSrgb", "Rgba8Unorm", "Rgb10a2Unorm", "Rg11b10Ufloat", "Rgb10a2Uint"];
    let after = ["Bgra8Unorm", "Rgba8Unorm", "Rgba8UnormSrgb", "Rg11b10Ufloat", "Rgb9e5Ufloat", "R32Uint"];
    let project = Project::new("", SHADER);
    declare(&project, &before);
    let mut reloaded = project.start();
    for at in 0..before.len() {
        reloaded.write(&format!("t{at}"), &[0xff40_8020u32 & if at == 4 { 0x7fff_ffff } else { !0 }]).unwrap();
    }
    let mut expected = look(&mut reloaded);
    expected[5][1..].copy_from_slice(&[0.0, 0.0, 1.0]);
    let snapshot = saved(&project, &mut reloaded);

    declare(&project, &after);
    let mut restored = project.start();
    let losses = reloaded.reload().unwrap();
    assert_eq!(restored.restore(&snapshot).unwrap(), losses);
    assert_eq!(losses[..2], ["`t3` keeps 3 of its 4 components", "`t5` keeps 1 of its 4 components"]);
    assert!(losses.iter().any(|loss| loss.starts_with("`t3` had") && loss.contains("rounded")), "{losses:?}");
    assert!(!losses.iter().any(|loss| loss.contains("t0")), "{losses:?}");
    for simulation in [&mut reloaded, &mut restored] {
        assert_near(look(simulation).as_flattened(), expected.as_flattened(), 0.01, "each texel");
    }
}

#[test]
fn values_that_the_new_format_cannot_hold_are_counted() {
    let project = Project::new("", SHADER);
    declare(&project, &["Rgba32Float"]);
    let mut simulation = project.start();
    simulation.write("t0", &[2f32, -1.0, 0.3, 1.0]).unwrap();
    declare(&project, &["Bgra8Unorm"]);
    let losses = [
        "`t0` had 2 values that do not fit its new type",
        "`t0` had 1 values rounded to the precision of its new type",
    ];
    assert_eq!(simulation.reload().unwrap(), losses);
    assert_eq!(simulation.read::<u8>("t0").unwrap(), [77, 0, 255, 255]);
}

#[test]
fn mips_layers_and_slices_keep_their_overlap() {
    let declaration = |fields: &str| ron(&format!(r#"textures: {{"t": Texture(format: R32Uint, {fields})}}"#));
    let steps: [(&str, &[&str], &[u32]); 5] = [
        ("size: (2, 1, 2), mips: 2", &["`t` shrinks from 1×1×2 to 1 in mip 1"], &[1, 2, 3, 4]),
        ("size: (2, 1), layers: 3", &["`t` keeps 1 of its 2 mips"], &[1, 2, 3, 4, 0, 0]),
        ("size: (2, 1)", &["`t` shrinks from 2×1×3 to 2"], &[1, 2]),
        ("size: (2, 1), layers: 1", &[], &[1, 2]),
        ("size: (2, 1, 2), mips: All", &[], &[1, 2, 0, 0]),
    ];
    let project = Project::new("", "");
    project.write("p.ron", declaration("size: (2, 1), layers: 2, mips: 2"));
    let mut simulation = project.start();
    simulation.write("t", &[1u32, 2, 3, 4]).unwrap();
    for (fields, losses, texels) in steps {
        let snapshot = saved(&project, &mut simulation);
        project.write("p.ron", declaration(fields));
        assert_eq!(simulation.reload().unwrap(), losses, "{fields}");
        assert_eq!(words(&mut simulation, "t"), texels, "{fields}");
        assert_eq!(simulation.restore(&snapshot).unwrap(), losses, "{fields}");
        assert_eq!(words(&mut simulation, "t"), texels, "{fields}");
    }
}
