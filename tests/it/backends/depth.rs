//! Kind of texture × depth format × operation.
//!
//! Each cell draws a known slope into every layer of `a` and `b`, runs one operation, and reads `a` with a shader.

use passgraph::Gpu;

use super::kinds::{Dimension, KINDS, Kind};
use super::{Outcome, run_matrix, start};
use crate::inline::loader;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operation {
    LoadAsFloat,
    LoadAsDepth,
    Sample,
    Compare,
    ClearView,
    Copy,
    CopyWithin,
    DrawToItself,
    ReadBack,
}

struct Cell {
    kind: Kind,
    format: &'static str,
    operation: Operation,
}

impl std::fmt::Display for Cell {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:?} of {} {}", self.operation, self.format, self.kind.name)
    }
}

const DRAWING: &str = "var<uniform> lift: f32;\nvar old: texture_2d<f32>;
    @fragment fn slope(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 {
        return (floor(at.x) + 8.0 * floor(at.y) + lift) / 1024.0;
    }
    @fragment fn halve(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 {
        return textureLoad(old, vec2u(at.xy), 0).x / 2.0;
    }";

impl Cell {
    /// The passes, and their effect on the depths of `a`, in 1024ths.
    fn operate(&self, a: &mut [f64]) -> String {
        let kind = self.kind;
        let last = kind.layer_range(kind.last_layer());
        let view = kind.view("a", Some(kind.last_layer()));
        match self.operation {
            Operation::ClearView => {
                a[last].fill(256.0);
                format!(r#"Clear(name: "clear", resource: {view}, value: 0.25),"#)
            }
            Operation::Copy => {
                for depth in a {
                    *depth += 500.0;
                }
                r#"Copy(name: "copy", from: "b", to: "a"),"#.into()
            }
            Operation::CopyWithin if kind.last_layer() > 0 => {
                a.copy_within(last, 0);
                format!(r#"Copy(name: "copy", from: {view}, to: {}),"#, kind.view("a", Some(0)))
            }
            Operation::DrawToItself => {
                for depth in &mut a[last] {
                    *depth /= 2.0;
                }
                format!(r#"Render(name: "halve", bind: {{"old": {view}}}, depth: (target: {view}, clear: None)),"#)
            }
            Operation::Compare => {
                for depth in a {
                    *depth = if *depth > 9.5 { 1024.0 } else { 0.0 };
                }
                String::new()
            }
            _ => String::new(),
        }
    }

    fn reading_shader(&self) -> String {
        let [width, height, _] = self.kind.mip(self.kind.last_mip()).size;
        let dimension = self.kind.dimension.wgsl();
        let at = self.kind.dimension.arguments("id");
        let uv = if self.kind.dimension == Dimension::Array { "uv, id.z" } else { "uv" };
        let as_depth = format!("texture_depth_{dimension}");
        let (declared, read) = match self.operation {
            Operation::LoadAsDepth => (as_depth, format!("textureLoad(drawn, {at}, 0)")),
            Operation::Sample => (as_depth, format!("textureSampleLevel(drawn, nearest, {uv}, 0)")),
            Operation::Compare => (as_depth, format!("textureSampleCompareLevel(drawn, nearer, {uv}, 9.5 / 1024.0)")),
            _ => (format!("texture_{dimension}<f32>"), format!("textureLoad(drawn, {at}, 0).x")),
        };
        format!(
            "var drawn: {declared};\nvar nearest: sampler;\nvar nearer: sampler_comparison;
            var<storage, read_write> seen: array<f32>;
            @compute @workgroup_size(1) fn read(@builtin(global_invocation_id) id: vec3u) {{
                let uv = (vec2f(id.xy) + 0.5) / vec2f({width}, {height});
                seen[(id.z * {height}u + id.y) * {width}u + id.x] = {read};
            }}"
        )
    }

    fn run(&self, gpu: &Gpu) -> Outcome {
        let kind = self.kind;
        let [width, height, layers] = kind.mip(kind.last_mip()).size;
        let mut expected = Vec::new();
        let mut passes = String::new();
        for layer in 0..layers {
            expected.extend((0..width * height).map(|at| (at % width + 8 * (at / width) + 32 * layer) as f64));
            for (name, lift) in [("a", 32 * layer), ("b", 32 * layer + 500)] {
                let view = kind.view(name, Some(layer));
                passes += &format!(
                    r#"Render(name: "{name}{layer}", fragment: "slope", set: {{"lift": {lift}}}, depth: (target: {view})),"#
                );
            }
        }
        passes += &self.operate(&mut expected);
        let sections = format!(
            r#"textures: {{{}{}}}, buffers: {{"seen": Buffer(count: {})}},
            samplers: {{"nearest": Sampler(filter: Nearest), "nearer": Sampler(filter: Nearest, compare: Less)}},
            frame: [{passes} Compute(name: "read", over: {view}, bind: {{"drawn": {view}}})]"#,
            kind.declare("a", self.format, ""),
            kind.declare("b", self.format, ""),
            expected.len(),
            view = kind.view("a", None),
        );
        let mut simulation = match start(gpu, loader(&sections, &format!("{DRAWING}\n{}", self.reading_shader()))) {
            Ok(simulation) => simulation,
            Err(message) => return Outcome::Refused(message),
        };
        let found = simulation.screenshot([1, 1]).and_then(|_| match (self.operation, self.format) {
            (Operation::ReadBack, "Depth16Unorm") => {
                Ok(simulation.read::<u16>("a")?.iter().map(|&depth| f32::from(depth) / 65535.0).collect())
            }
            (Operation::ReadBack, _) => simulation.read::<f32>("a"),
            _ => simulation.read::<f32>("seen"),
        });
        let is_near = |(&found, expected): (&f32, &f64)| (f64::from(found) - expected / 1024.0).abs() < 1.0 / 65535.0;
        match found {
            Ok(found) if found.len() == expected.len() && found.iter().zip(&expected).all(is_near) => Outcome::Right,
            Ok(found) => Outcome::Wrong(format!("{found:?}")),
            Err(error) => Outcome::Wrong(error.to_string()),
        }
    }
}

#[test]
fn every_depth_texture_is_drawn_read_cleared_and_copied() {
    use Operation::*;
    let mut cells = Vec::new();
    for operation in [LoadAsFloat, LoadAsDepth, Sample, Compare, ClearView, Copy, CopyWithin, DrawToItself, ReadBack] {
        for format in ["Depth16Unorm", "Depth24Plus", "Depth32Float"] {
            cells.extend(KINDS.map(|kind| Cell { kind, format, operation }));
        }
    }
    // There are no 3D depth textures. Only a first mip is read back, and `Depth24Plus` has no bytes to give.
    cells.retain(|cell| cell.kind.dimension != Dimension::Volume);
    cells.retain(|cell| cell.operation != ReadBack || (cell.kind.mips == 1 && cell.format != "Depth24Plus"));
    run_matrix(&cells, &[], 178, |gpu, cell| cell.run(gpu));
}
