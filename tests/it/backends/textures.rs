//! Kind of texture × colour format × operation.
//!
//! Each cell fills two textures, `a` and `b`, with random texels and runs one operation. `a` must then hold what a
//! model on the CPU does, in every mip, and so must `seen`, where shaders put what they read.

use passgraph::{Gpu, Simulation};

use super::kinds::{Dimension, KINDS, Kind};
use super::texels::{Encoding, FORMATS, Format, Texel};
use super::{Outcome, run_matrix, start};
use crate::inline::loader;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operation {
    /// An upload, a snapshot, a restore into another simulation, and a readback.
    RoundTrip,
    Clear,
    ClearView,
    Copy,
    CopyView,
    /// In a `while` loop, where it must be a dispatch.
    GatedCopyView,
    /// Loads and samples the whole, and loads a view.
    Read,
    SampleCube,
    Store,
    /// Reads and writes one texture in a dispatch.
    StoreToItself,
    Draw,
    Blend,
    DrawToItself,
}

struct Cell {
    kind: Kind,
    format: Format,
    operation: Operation,
}

impl std::fmt::Display for Cell {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:?} of {} {}", self.operation, self.format.name, self.kind.name)
    }
}

/// Texels by mip.
type Levels = Vec<Vec<Texel>>;

/// An operation's files, and what it should leave.
#[derive(Default)]
struct Experiment {
    passes: String,
    shader: String,
    a: Levels,
    seen: Vec<Texel>,
    /// Whether the operation converts values, so that they may be a step away.
    rounds: bool,
}

const COMPUTE: &str = "@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u)";

impl Cell {
    fn makes_sense(&self) -> bool {
        let is_drawable = self.kind.dimension != Dimension::Volume;
        match self.operation {
            Operation::SampleCube => self.kind.dimension == Dimension::Array && self.kind.size == [4, 4, 6],
            Operation::Draw | Operation::DrawToItself => is_drawable,
            Operation::Blend => is_drawable && self.format.scalar() == "f32",
            // WGSL has no name for these.
            Operation::Store | Operation::StoreToItself => {
                !matches!(self.format.encoding, Encoding::Srgb | Encoding::SharedExponent)
            }
            _ => true,
        }
    }

    fn experiment(&self, a: &Levels, b: &Levels) -> Experiment {
        let mut experiment = Experiment { a: a.clone(), ..Default::default() };
        let kind = self.kind;
        let mip = kind.last_mip();
        match self.operation {
            Operation::RoundTrip => {}
            Operation::Clear | Operation::ClearView => self.clear(&mut experiment),
            Operation::Copy => {
                experiment.passes = r#"Copy(name: "copy", from: "b", to: "a"),"#.into();
                experiment.a = b.clone();
            }
            Operation::CopyView | Operation::GatedCopyView => {
                let from = kind.view("b", Some(kind.last_layer()));
                experiment.passes = format!(r#"Copy(name: "copy", from: {from}, to: {}),"#, kind.view("a", Some(0)));
                if self.operation == Operation::GatedCopyView {
                    experiment.passes =
                        format!(r#"Loop(name: "once", max: 2, while: "again", passes: [{}]),"#, experiment.passes);
                }
                experiment.a[mip][kind.layer_range(0)].copy_from_slice(&b[mip][kind.layer_range(kind.last_layer())]);
            }
            Operation::Read => self.read(&mut experiment),
            Operation::SampleCube => self.sample_cube(&mut experiment),
            Operation::Store => self.store("b", b, &mut experiment),
            Operation::StoreToItself => self.store("a", a, &mut experiment),
            Operation::Draw | Operation::Blend => self.draw("b", b, &mut experiment),
            Operation::DrawToItself => self.draw("a", a, &mut experiment),
        }
        experiment
    }

    fn clear(&self, experiment: &mut Experiment) {
        let value = match self.format.encoding {
            Encoding::Uint => [200.0, 7.0, 99.0, 2.0],
            Encoding::Sint => [-100.0, 7.0, 99.0, -2.0],
            Encoding::Snorm => [-0.25, 0.5, 0.75, -1.0],
            _ => [0.25, 0.5, 0.75, 1.0],
        };
        let numbers: Vec<_> = value[..self.format.bits.len()].iter().map(f64::to_string).collect();
        let tuple = if numbers.len() == 1 { numbers[0].clone() } else { format!("({})", numbers.join(", ")) };
        let kind = self.kind;
        let target = if self.operation == Operation::Clear {
            for level in &mut experiment.a {
                level.fill(self.format.fit(value));
            }
            r#""a""#.into()
        } else {
            experiment.a[kind.last_mip()][kind.layer_range(kind.last_layer())].fill(self.format.fit(value));
            kind.view("a", Some(kind.last_layer()))
        };
        experiment.passes = format!(r#"Clear(name: "clear", resource: {target}, value: {tuple}),"#);
        experiment.rounds = true;
    }

    fn read(&self, experiment: &mut Experiment) {
        let kind = self.kind;
        let mip = kind.last_mip();
        let [width, height, depth] = kind.mip(mip).size;
        let scalar = self.format.scalar();
        let at = kind.dimension.arguments("id");
        // Integers cannot be sampled. The last layer is asked for by an index past the end.
        let sampled = match kind.dimension {
            _ if scalar != "f32" => format!("textureLoad(a, {at}, i32(mip))"),
            Dimension::Flat => "textureSampleLevel(a, nearest, uv.xy, f32(mip))".into(),
            Dimension::Array => {
                "textureSampleLevel(a, nearest, uv.xy, select(id.z, 99u, id.z + 1u == size.z), f32(mip))".into()
            }
            Dimension::Volume => "textureSampleLevel(a, nearest, uv, f32(mip))".into(),
        };
        let sizes = match kind.dimension {
            Dimension::Flat => "vec3u(textureDimensions(a), 1u)",
            Dimension::Array => "vec3u(textureDimensions(a), textureNumLayers(a))",
            Dimension::Volume => "textureDimensions(a)",
        };
        experiment.shader = format!(
            "var a: texture_{}<{scalar}>;\nvar part: texture_{}<{scalar}>;\nvar nearest: sampler;
            var<storage, read_write> seen: array<vec4f>;
            @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) size: vec3u) {{
                let mip = textureNumLevels(a) - 1u;
                let uv = (vec3f(id) + 0.5) / vec3f(size);
                let first = 4u * ((id.z * size.y + id.y) * size.x + id.x);
                seen[first] = vec4f(textureLoad(a, {at}, mip));
                seen[first + 1u] = vec4f({sampled});
                seen[first + 2u] = vec4f(textureLoad(part, {}, 0));
                seen[first + 3u] = vec4f(vec3f({sizes}), f32(textureNumLevels(a)));
            }}",
            kind.dimension.wgsl(),
            kind.layer_dimension().wgsl(),
            kind.layer_dimension().arguments("id"),
        );
        let part = kind.view("a", Some(kind.last_layer()));
        experiment.passes =
            format!(r#"Compute(name: "read", threads: ({width}, {height}, {depth}), bind: {{"part": {part}}}),"#);
        let level = &experiment.a[mip];
        let layer = &level[kind.layer_range(kind.last_layer())];
        let sizes = [kind.size[0], kind.size[1], kind.size[2], kind.mips].map(|size| size as f64);
        for (index, &texel) in level.iter().enumerate() {
            experiment.seen.extend([texel, texel, layer[index % layer.len()], sizes]);
        }
    }

    fn sample_cube(&self, experiment: &mut Experiment) {
        // Each direction points at the third texel in the top row of a face. Integers can only be gathered, which
        // takes the red of the four texels in the middle of a face, counterclockwise from the bottom left.
        let gathers = self.format.scalar() != "f32";
        let read = if gathers {
            "textureGather(0, a, nearest, trunc(directions[id.x]))"
        } else {
            "textureSampleLevel(a, nearest, directions[id.x], 0)"
        };
        experiment.shader = format!(
            "var a: texture_cube<{}>;\nvar nearest: sampler;\nvar<storage, read_write> seen: array<vec4f>;
            {COMPUTE} {{
                let directions = array(
                    vec3f(1, 0.75, -0.25), vec3f(-1, 0.75, 0.25), vec3f(0.25, 1, -0.75),
                    vec3f(0.25, -1, 0.75), vec3f(0.25, 0.75, 1), vec3f(-0.25, 0.75, -1),
                );
                seen[id.x] = vec4f({read});
            }}",
            self.format.scalar()
        );
        experiment.passes = r#"Compute(name: "look", threads: 6),"#.into();
        for face in experiment.a[0].chunks(16) {
            experiment.seen.push(if gathers { [9, 10, 6, 5].map(|texel| face[texel][0]) } else { face[2] });
        }
    }

    /// Writes all but the first column of `a` with `source` mirrored.
    fn store(&self, source: &str, texels: &Levels, experiment: &mut Experiment) {
        let kind = self.kind;
        let mip = kind.last_mip();
        let [width, _, _] = kind.mip(mip).size;
        let depth = match kind.dimension {
            Dimension::Flat => "1u",
            Dimension::Array => "textureNumLayers(next)",
            Dimension::Volume => "textureDimensions(next).z",
        };
        experiment.shader = format!(
            "var old: texture_{dimension}<{}>;\nvar next: texture_storage_{dimension}<{}, write>;
            {COMPUTE} {{
                let mirrored = vec3u(textureDimensions(next).x - 1u - id.x, id.y, {depth} - 1u - id.z);
                if id.x > 0u {{ textureStore(next, {}, textureLoad(old, {}, 0)); }}
            }}",
            self.format.scalar(),
            self.format.name.to_lowercase(),
            kind.dimension.arguments("id"),
            kind.dimension.arguments("mirrored"),
            dimension = kind.dimension.wgsl(),
        );
        let old = kind.view(source, None);
        let next = kind.view("a", None);
        experiment.passes = format!(r#"Compute(name: "store", over: {next}, bind: {{"old": {old}, "next": {next}}}),"#);
        let slice_texels = width * kind.mip(mip).size[1];
        for (to, from) in experiment.a[mip].chunks_mut(slice_texels).zip(texels[mip].chunks(slice_texels).rev()) {
            for (to, from) in to.chunks_mut(width).zip(from.chunks(width)) {
                for x in 1..width {
                    to[x] = from[width - 1 - x];
                }
            }
        }
    }

    /// Draws a layer of `source`, mirrored, into the same layer of `a`.
    fn draw(&self, source: &str, texels: &Levels, experiment: &mut Experiment) {
        let kind = self.kind;
        let mip = kind.last_mip();
        let layer = kind.last_layer().div_ceil(2);
        experiment.shader = format!(
            "var old: texture_2d<{scalar}>;
            @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4<{scalar}> {{
                return textureLoad(old, vec2u(textureDimensions(old).x - 1u - u32(at.x), u32(at.y)), 0);
            }}",
            scalar = self.format.scalar()
        );
        let blends = self.operation == Operation::Blend;
        // Mirroring itself three times is the same as once, and meets the layers in different states.
        experiment.passes = format!(
            r#"Loop(name: "again", max: {}, passes: [Render(name: "draw", bind: {{"old": {}}}, targets: [{}], blend: {})]),"#,
            if source == "a" { 3 } else { 1 },
            kind.view(source, Some(layer)),
            kind.view("a", Some(layer)),
            if blends { "Add" } else { "Replace" },
        );
        let width = kind.mip(mip).size[0];
        let to = experiment.a[mip][kind.layer_range(layer)].chunks_mut(width);
        for (to, from) in to.zip(texels[mip][kind.layer_range(layer)].chunks(width)) {
            for (to, from) in to.iter_mut().zip(from.iter().rev()) {
                *to = if blends { self.format.fit(std::array::from_fn(|at| to[at] + from[at])) } else { *from };
            }
        }
        experiment.rounds = blends || self.format.encoding == Encoding::Srgb;
    }

    /// Only a first mip can be written and read from outside, so the second goes through textures of its own.
    fn pipeline(&self, experiment: &Experiment) -> passgraph::Loader {
        let mut textures = String::new();
        let mut before = String::new();
        let mut after = String::new();
        for name in ["a", "b"] {
            textures += &self.kind.declare(name, self.format.name, "");
            if self.kind.mips > 1 {
                let view = self.kind.view(name, None);
                textures += &self.kind.mip(1).declare(&format!("{name}1"), self.format.name, "");
                before += &format!(r#"Copy(name: "fill {name}", from: "{name}1", to: {view}, when: "tick == 0"),"#);
            }
        }
        if self.kind.mips > 1 {
            textures += &self.kind.mip(1).declare("result", self.format.name, "");
            after = format!(
                r#"Copy(name: "fetch", from: {}, to: "result", when: "tick == 2"),"#,
                self.kind.view("a", None)
            );
        }
        let sections = format!(
            r#"textures: {{{textures}}}, samplers: {{"nearest": Sampler(filter: Nearest)}},
            buffers: {{"seen": Buffer(count: {}), "again": Buffer()}},
            tick: [{before} Loop(name: "operation", max: 1, when: "tick == 1", passes: [{}]), {after}]"#,
            experiment.seen.len().max(1),
            experiment.passes,
        );
        loader(&sections, &experiment.shader)
    }

    fn run(&self, gpu: &Gpu) -> Outcome {
        let mut random = fastrand::Rng::with_seed(1);
        let mut levels = || -> Vec<_> {
            (0..self.kind.mips).map(|mip| self.format.random(self.kind.mip(mip).texels(), &mut random)).collect()
        };
        let bytes = [levels(), levels()];
        let [a, b] = bytes.each_ref().map(|levels| levels.iter().map(|level| self.format.decode(level)).collect());
        let experiment = self.experiment(&a, &b);
        let mut simulation = match start(gpu, self.pipeline(&experiment)) {
            Ok(simulation) => simulation,
            Err(message) => return Outcome::Refused(message),
        };
        for (names, levels) in [["a", "a1"], ["b", "b1"]].iter().zip(&bytes) {
            for (name, level) in names.iter().zip(levels) {
                simulation.write(name, level).unwrap();
            }
        }
        match self.finish(gpu, simulation, &experiment) {
            Ok(()) => Outcome::Right,
            Err(error) => Outcome::Wrong(error.to_string()),
        }
    }

    fn finish(
        &self,
        gpu: &Gpu,
        mut simulation: Simulation,
        expected: &Experiment,
    ) -> Result<(), Box<dyn std::error::Error>> {
        simulation.step(2)?;
        if self.operation == Operation::RoundTrip {
            let snapshot = simulation.snapshot()?;
            simulation = start(gpu, self.pipeline(expected))?;
            simulation.restore(&snapshot)?;
        }
        simulation.step(1)?;
        for (name, level) in ["a", "result"].iter().zip(&expected.a) {
            let found = self.format.decode(&simulation.read(name)?);
            let slack = |channel, value| if expected.rounds { self.format.step(channel, value) } else { 0.0 };
            compare(name, &found, level, slack)?;
        }
        if !expected.seen.is_empty() {
            let found: Vec<_> = simulation.read::<[f32; 4]>("seen")?.iter().map(|it| it.map(f64::from)).collect();
            // An `f32` has 24 bits, and adapters approximate the sRGB curve.
            let curve = if self.format.encoding == Encoding::Srgb { 0.5 * self.format.step(0, 1.0) } else { 0.0 };
            compare("seen", &found, &expected.seen, |_, value| curve + 1e-6 * value.abs().max(1.0))?;
        }
        Ok(())
    }
}

fn compare(name: &str, found: &[Texel], expected: &[Texel], slack: impl Fn(usize, f64) -> f64) -> Result<(), String> {
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        if !(0..4).all(|channel| (found[channel] - expected[channel]).abs() <= slack(channel, expected[channel])) {
            return Err(format!("`{name}`[{index}] is {found:?}, not {expected:?}"));
        }
    }
    Ok(())
}

fn check(operations: &[Operation], causes: &[&str], floor: usize) {
    let mut cells = Vec::new();
    // Cells that share shaders follow one another, so that those are compiled once.
    for format in FORMATS {
        for &operation in operations {
            cells.extend(KINDS.map(|kind| Cell { kind, format, operation }));
        }
    }
    cells.retain(Cell::makes_sense);
    run_matrix(&cells, causes, floor, |gpu, cell| cell.run(gpu));
}

#[test]
fn every_texture_goes_up_and_comes_back_through_a_snapshot() {
    check(&[Operation::RoundTrip], &[], 387);
}

#[test]
fn every_texture_is_copied() {
    check(&[Operation::Copy, Operation::CopyView], &[], 774);
}

#[test]
fn every_texture_is_read_by_shaders() {
    check(&[Operation::Read, Operation::SampleCube], &[], 473);
}

#[test]
fn textures_are_cleared() {
    check(&[Operation::Clear, Operation::ClearView], &["which this adapter cannot render to or clear"], 630);
}

#[test]
fn textures_are_stored_to() {
    let causes = ["which this adapter cannot write from a compute shader", "needs a format that shaders can write"];
    check(&[Operation::Store, Operation::StoreToItself, Operation::GatedCopyView], &causes, 459);
}

#[test]
fn textures_are_drawn_into() {
    let causes = ["which this adapter cannot render to", "no adapter can render to", "this adapter cannot blend into"];
    check(&[Operation::Draw, Operation::Blend, Operation::DrawToItself], &causes, 539);
}
