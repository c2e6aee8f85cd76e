//! Random small pipelines. The runtime batches, culls, reorders, shares memory, swaps sides, and runs loops in chunks
//! that the GPU ends; a model on the CPU does none of that, and runs each pass in turn. They must agree.

use fastrand::Rng;

use crate::inline::{loader, start_on, words};
use crate::support::software_gpus;

const CELLS: usize = 8;
/// Resources below this are buffers, and the rest textures. Of each kind, the first two are kept.
const TEXTURES: usize = 5;
const RESOURCES: usize = 10;

const SHADER: &str = "struct U { tick: u32, round: u32, salt: u32, mask: u32 }
    var<uniform> u: U;
    var<storage> from_buffer: array<u32>;
    var<storage, read_write> to_buffer: array<u32>;
    var<storage, read_write> flags: array<u32, 3>;
    var from_texture: texture_2d<u32>;
    var to_texture: texture_storage_2d<r32uint, write>;
    fn stir(value: u32) -> u32 { return value * 3u + u.salt + u.tick + 7u * u.round; }
    fn chosen(cell: u32) -> bool { return (u.mask >> cell & 1u) == 1u; }
    fn buffer(cell: u32) -> u32 { return stir(from_buffer[(cell + 1u) % 8u]); }
    fn texture(cell: u32) -> u32 { return stir(textureLoad(from_texture, vec2u((cell + 1u) % 8u, 0u), 0).x); }
    fn store(cell: u32, value: u32) { if chosen(cell) { textureStore(to_texture, vec2u(cell, 0u), vec4u(value)); } }
    @compute @workgroup_size(8) fn buffer_buffer(@builtin(local_invocation_index) i: u32) { if chosen(i) { to_buffer[i] = buffer(i); } }
    @compute @workgroup_size(8) fn texture_buffer(@builtin(local_invocation_index) i: u32) { if chosen(i) { to_buffer[i] = texture(i); } }
    @compute @workgroup_size(8) fn buffer_texture(@builtin(local_invocation_index) i: u32) { store(i, buffer(i)); }
    @compute @workgroup_size(8) fn texture_texture(@builtin(local_invocation_index) i: u32) { store(i, texture(i)); }
    @compute @workgroup_size(8) fn in_place(@builtin(local_invocation_index) i: u32) { to_buffer[i] = stir(to_buffer[i]); }
    @compute @workgroup_size(1) fn decide() { if buffer(0u) % 5u > 1u { flags[u.mask] = 1u; } }
    @fragment fn draw(@builtin(position) at: vec4f) -> @location(0) u32 {
        if !chosen(u32(at.x)) { discard; }
        return texture(u32(at.x));
    }";

enum Work {
    Stir {
        from: usize,
        to: usize,
        mask: u8,
        overwrites: bool,
        drawn: bool,
    },
    InPlace(usize),
    Clear(usize),
    Copy {
        from: usize,
        to: usize,
    },
    /// Sets the flag of the loop that has this many around it.
    Decide {
        from: usize,
        depth: usize,
    },
    Loop {
        max: u32,
        conditional: bool,
        passes: Vec<Pass>,
    },
}

struct Pass {
    id: u32,
    /// Runs unless `tick + round` is a multiple of this.
    skip: Option<u32>,
    work: Work,
}

fn is_kept(resource: usize) -> bool {
    resource % TEXTURES < 2
}

fn kind(resource: usize) -> &'static str {
    if resource < TEXTURES { "buffer" } else { "texture" }
}

struct Maker {
    rng: Rng,
    passes: u32,
    /// The resources that may be read: the kept ones, and the transients that have been written.
    readable: Vec<usize>,
    /// Whether the passes being made are in a loop that is long enough to be run in chunks.
    in_long_loop: bool,
}

impl Maker {
    fn source(&mut self, kinds: std::ops::Range<usize>) -> usize {
        *self.rng.choice(self.readable.iter().filter(|it| kinds.contains(it)).collect::<Vec<_>>()).unwrap()
    }

    fn pass(&mut self, work: Work) -> Pass {
        self.passes += 1;
        Pass { id: self.passes, skip: (self.rng.u8(..4) == 0).then(|| self.rng.u32(2..4)), work }
    }

    fn list(&mut self, depth: usize, gated: bool) -> Vec<Pass> {
        (0..self.rng.usize(1..if depth == 0 { 10 } else { 4 }))
            .map(|_| {
                let work = self.work(depth, gated);
                self.pass(work)
            })
            .collect()
    }

    fn work(&mut self, depth: usize, gated: bool) -> Work {
        let from = self.source(0..RESOURCES);
        let other = self.rng.usize(..TEXTURES);
        let same_kind = other + from / TEXTURES * TEXTURES;
        let (work, written) = match self.rng.u8(..10) {
            0 => (Work::Clear(same_kind), same_kind),
            1 if same_kind != from => (Work::Copy { from, to: same_kind }, same_kind),
            2 => return Work::InPlace(self.source(0..TEXTURES)),
            3 | 4 if depth < 3 => {
                let conditional = self.rng.u8(..4) > 0;
                let is_long = conditional && !self.in_long_loop && self.rng.bool();
                self.in_long_loop ^= is_long;
                let mut passes = self.list(depth + 1, gated || conditional);
                self.in_long_loop ^= is_long;
                let decide = Work::Decide { from: self.source(0..TEXTURES), depth };
                if conditional {
                    passes.push(self.pass(decide));
                }
                let max = if is_long { self.rng.u32(30..40) } else { self.rng.u32(1..5) };
                return Work::Loop { max, conditional, passes };
            }
            _ => {
                let to = [from, same_kind, self.rng.usize(..RESOURCES)][self.rng.usize(..3)];
                let mask = if self.rng.bool() { u8::MAX } else { self.rng.u8(..) };
                let drawn = !gated && from >= TEXTURES && to >= TEXTURES && self.rng.u8(..4) > 0;
                (Work::Stir { from, to, mask, overwrites: mask == u8::MAX && self.rng.u8(..4) > 0, drawn }, to)
            }
        };
        self.readable.push(written);
        work
    }

    /// One pass may be written early, with an `after` that puts it back.
    fn ron(&mut self, passes: &[Pass], depth: usize) -> String {
        let moved = self.rng.usize(..passes.len() * 2);
        let entry = |(index, pass): (usize, &Pass)| {
            let after = if index == moved && index > 0 {
                format!("after: [\"{}\"],", passes[index - 1].id)
            } else {
                String::new()
            };
            self.entry(pass, depth, &after)
        };
        let mut entries: Vec<_> = passes.iter().enumerate().map(entry).collect();
        if moved < entries.len() {
            entries[self.rng.usize(..=moved)..=moved].rotate_right(1);
        }
        entries.concat()
    }

    fn entry(&mut self, Pass { id, skip, work }: &Pass, depth: usize, after: &str) -> String {
        let when = skip.map(|skip| format!("when: \"(tick + round) % {skip} != 0\",")).unwrap_or_default();
        let set = |mask: usize| format!(r#"set: {{"u.salt": {id}, "u.mask": {mask}}}"#);
        let (name, fields) = match *work {
            Work::Stir { from, to, mask, overwrites, drawn } => {
                let from_kind = kind(from);
                let to_kind = kind(to);
                let shared = format!(
                    r#"overwrites: {overwrites}, {}, bind: {{"from_{from_kind}": "r{from}", "to_{to_kind}": "r{to}"}}"#,
                    set(mask.into())
                );
                match drawn {
                    true => ("Render", format!(r#"targets: ["r{to}"], {shared}"#)),
                    false => ("Compute", format!(r#"entry: "{from_kind}_{to_kind}", over: "r{to}", {shared}"#)),
                }
            }
            Work::InPlace(it) => (
                "Compute",
                format!(r#"entry: "in_place", indirect: "one", {}, bind: {{"to_buffer": "r{it}"}}"#, set(0)),
            ),
            Work::Decide { from, depth } => (
                "Compute",
                format!(r#"entry: "decide", threads: 1, {}, bind: {{"from_buffer": "r{from}"}}"#, set(depth)),
            ),
            Work::Clear(it) => ("Clear", format!(r#"resource: "r{it}", value: {id}"#)),
            Work::Copy { from, to } => ("Copy", format!(r#"from: "r{from}", to: "r{to}""#)),
            Work::Loop { max, conditional, ref passes } => {
                let condition = if conditional { format!("while: \"flags[{depth}]\",") } else { String::new() };
                ("Loop", format!("max: {max}, {condition} passes: [\n{}]", self.ron(passes, depth + 1)))
            }
        };
        format!("{name}(name: \"{id}\", {when} {after} {fields}),\n")
    }
}

#[derive(Default)]
struct Model {
    cells: [[u32; CELLS]; RESOURCES],
    flags: [u32; 3],
    tick: u32,
}

impl Model {
    fn run(&mut self, passes: &[Pass], depth: usize, round: u32) {
        let tick = self.tick;
        for pass in passes.iter().filter(|pass| pass.skip.is_none_or(|skip| !(tick + round).is_multiple_of(skip))) {
            let old = self.cells;
            let stir = |value: u32| value.wrapping_mul(3).wrapping_add(pass.id + tick + 7 * round);
            match pass.work {
                Work::Stir { from, to, mask, .. } => {
                    for cell in (0..CELLS).filter(|cell| mask >> cell & 1 == 1) {
                        self.cells[to][cell] = stir(old[from][(cell + 1) % CELLS]);
                    }
                }
                Work::InPlace(it) => self.cells[it] = old[it].map(stir),
                Work::Clear(it) => self.cells[it] = [pass.id; CELLS],
                Work::Copy { from, to } => self.cells[to] = old[from],
                Work::Decide { from, depth } => self.flags[depth] |= u32::from(stir(old[from][1]) % 5 > 1),
                Work::Loop { max, conditional, ref passes } => {
                    for round in 0..max {
                        self.flags[depth] *= u32::from(!conditional);
                        self.run(passes, depth + 1, round);
                        if conditional && self.flags[depth] == 0 {
                            break;
                        }
                    }
                }
            }
        }
    }
}

#[test]
fn the_optimised_schedule_equals_running_the_passes_one_at_a_time() {
    let declare = |range: std::ops::Range<usize>, shape: &str| {
        range.map(|it| format!("\"r{it}\": {shape}, transient: {}),", !is_kept(it))).collect::<String>()
    };
    let buffers = declare(0..TEXTURES, "Buffer(count: 8");
    let textures = declare(TEXTURES..RESOURCES, "Texture(format: R32Uint, size: (8, 1)");
    for seed in 0..300 {
        let mut maker = Maker {
            rng: Rng::with_seed(seed),
            passes: 0,
            readable: (0..RESOURCES).filter(|&it| is_kept(it)).collect(),
            in_long_loop: false,
        };
        let passes = maker.list(0, false);
        let sections = format!(
            r#"buffers: {{"flags": Buffer(), "one": Buffer(count: 3), {buffers}}}, textures: {{{textures}}},
            init: [Clear(name: "one", resource: "one", value: 1)], tick: [{}]"#,
            maker.ron(&passes, 0)
        );
        let gpu = software_gpus()[usize::from(seed % 4 == 0)];
        let mut simulations = vec![start_on(gpu, loader(&sections, SHADER))];
        if seed % 5 == 0 {
            simulations.push(start_on(gpu, loader(&sections, SHADER).optimise(false)));
        }
        let mut model = Model::default();
        for ticks in [1, 4, 2] {
            for _ in 0..ticks {
                for transient in (0..RESOURCES).filter(|&it| !is_kept(it)) {
                    model.cells[transient] = [0; CELLS];
                }
                model.run(&passes, 0, 0);
                model.tick += 1;
            }
            for simulation in &mut simulations {
                simulation.step(ticks).unwrap();
                for resource in (0..RESOURCES).filter(|&it| is_kept(it)) {
                    let cells = words(simulation, &format!("r{resource}"));
                    assert_eq!(cells, model.cells[resource], "r{resource}, seed {seed}:\n{sections}");
                }
            }
        }
        if let [optimised, plain] = &mut simulations[..] {
            assert_eq!(optimised.report().unwrap(), plain.report().unwrap(), "seed {seed}:\n{sections}");
        }
    }
}
