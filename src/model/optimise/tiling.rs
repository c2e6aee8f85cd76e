//! Chooses the tiles in which a `Map`'s steps are fused.
//!
//! The choice comes from an estimate and never from a timing, so that a run repeats exactly. The constants are fitted
//! to an H100. Smaller GPUs have more arithmetic for each byte of memory, so fusing gains at least as much there.

use crate::shader::generate::Tiling;

/// All times are in microseconds.
const DISPATCH: f64 = 2.3;
const BYTES_PER_MICROSECOND: f64 = 2.6e6;
const PROCESSORS: f64 = 132.0;
/// Of one processor, when it has enough threads to keep it busy.
const OPERATIONS_PER_MICROSECOND: f64 = 2.2e5;
/// Of one thread by itself.
const OPERATION_LATENCY: f64 = 0.001;
const BARRIERS: f64 = 0.05;
/// For passing a cell through workgroup memory in each step, and for loading and storing it.
const STEP_OPERATIONS: f64 = 10.0;
const LOAD_OPERATIONS: f64 = 60.0;
/// An estimate is rough, so fusing must beat it by this much.
const LEAST_GAIN: f64 = 1.15;
const MOST_STEPS: u32 = 32;

/// The tiles to choose from, each with its strip, by the number of axes.
const SHAPES: [&[([u32; 3], u32)]; 3] = [
    &[([256, 1, 1], 1), ([1024, 1, 1], 1)],
    &[([16, 16, 1], 1), ([32, 16, 1], 1), ([32, 32, 1], 1), ([32, 32, 1], 2), ([32, 32, 1], 4), ([32, 64, 1], 8)],
    &[([8, 8, 8], 1), ([16, 16, 16], 4), ([16, 16, 16], 16), ([32, 16, 16], 8)],
];

/// What a workgroup may have on an adapter.
#[derive(Clone, Copy, Debug)]
pub struct WorkgroupLimits {
    pub threads: u32,
    pub sides: [u32; 3],
    pub bytes: u32,
}

/// A loop of one `Map`.
#[derive(Clone, Copy, Debug)]
pub struct Stencil {
    pub rank: usize,
    pub size: [u32; 3],
    pub reach: u32,
    pub rounds: u32,
    pub element_bytes: usize,
    /// For each element in each round.
    pub operations: f64,
}

fn product(lengths: [u32; 3]) -> f64 {
    lengths.map(f64::from).iter().product()
}

impl Stencil {
    /// Every tiling that the adapter can run.
    pub fn tilings(&self, limits: &WorkgroupLimits) -> Vec<Tiling> {
        let mut tilings = Vec::new();
        for &(tile, strip) in SHAPES[self.rank - 1] {
            for steps in 2..=MOST_STEPS.min(self.rounds) {
                let tiling = Tiling { rank: self.rank, tile, strip, steps, reach: self.reach };
                let threads = tiling.threads();
                let fits = product(threads) <= limits.threads.into()
                    && threads.iter().zip(limits.sides).all(|(side, most)| *side <= most)
                    && product(tile) * self.element_bytes as f64 <= limits.bytes.into();
                if fits && !tiling.core().contains(&0) {
                    tilings.push(tiling);
                }
            }
        }
        tilings
    }

    /// `None` if a dispatch for each round is likely to be as fast.
    pub fn best_tiling(&self, limits: &WorkgroupLimits) -> Option<Tiling> {
        if let Ok(text) = std::env::var("TILING") {
            let n: Vec<u32> = text.split(',').map(|it| it.parse().unwrap()).collect();
            eprintln!("{self:?}");
            return (n[4] > 1).then_some(Tiling {
                rank: self.rank,
                tile: [n[0], n[1], n[2]],
                strip: n[3],
                steps: n[4],
                reach: self.reach,
            });
        }
        let best = self.tilings(limits).into_iter().min_by(|a, b| self.fused_time(a).total_cmp(&self.fused_time(b)))?;
        (LEAST_GAIN * self.fused_time(&best) < self.plain_time()).then_some(best)
    }

    fn plain_time(&self) -> f64 {
        let cells = product(self.size);
        let memory = 2.0 * cells * self.element_bytes as f64 / BYTES_PER_MICROSECOND;
        let arithmetic = cells * (self.operations + LOAD_OPERATIONS) / (PROCESSORS * OPERATIONS_PER_MICROSECOND);
        f64::from(self.rounds) * (DISPATCH + memory.max(arithmetic))
    }

    fn fused_time(&self, tiling: &Tiling) -> f64 {
        let dispatches = f64::from(self.rounds.div_ceil(tiling.steps));
        let steps = f64::from(self.rounds) / dispatches;
        let workgroups = product(tiling.workgroups(self.size));
        let loaded = workgroups * product(tiling.tile);
        let memory = (loaded + product(self.size)) * self.element_bytes as f64 / BYTES_PER_MICROSECOND;

        let per_cell = LOAD_OPERATIONS + steps * (self.operations + STEP_OPERATIONS);
        let per_processor = (workgroups / PROCESSORS).ceil() * product(tiling.tile) * per_cell;
        let arithmetic = per_processor / OPERATIONS_PER_MICROSECOND;
        let latency = f64::from(tiling.strip) * per_cell * OPERATION_LATENCY + steps * BARRIERS;
        dispatches * (DISPATCH + memory.max(arithmetic).max(latency))
    }
}
