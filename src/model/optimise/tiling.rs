//! Chooses the tiles in which a `Map`'s steps are fused.
//!
//! The choice comes from an estimate and never from a timing, so that a run repeats exactly. The constants are fitted
//! to NVIDIA's Hopper GPUs. Smaller GPUs have more arithmetic for each byte of memory, so fusing gains at least as much there.

use crate::shader::generate::Tiling;

/// All times are in microseconds.
const DISPATCH: f64 = 3.2;
const BYTES_PER_MICROSECOND: f64 = 2.6e6;
const PROCESSORS: f64 = 132.0;
/// Of one processor, when it has enough threads to keep it busy.
const OPERATIONS_PER_MICROSECOND: f64 = 5.2e5;
/// Of one thread by itself.
const OPERATION_LATENCY: f64 = 0.001;
const BARRIERS: f64 = 0.05;
/// For passing a cell through workgroup memory in each step, and for loading and storing it.
const STEP_OPERATIONS: f64 = 10.0;
const LOAD_OPERATIONS: f64 = 60.0;
/// For the reads and the index arithmetic that the cells of a strip share, in each step.
const SHARED_OPERATIONS: f64 = 100.0;
/// An estimate is rough, so fusing must beat it by this much.
const LEAST_GAIN: f64 = 1.15;
const MOST_STEPS: u32 = 32;

/// The tiles to choose from, each with its strip, by the number of axes.
const SHAPES: [&[([u32; 3], u32)]; 3] = [
    &[([256, 1, 1], 1), ([1024, 1, 1], 1)],
    &[([16, 16, 1], 1), ([32, 16, 1], 1), ([32, 32, 1], 2), ([32, 32, 1], 4), ([64, 32, 1], 4)],
    &[([8, 8, 8], 1), ([16, 16, 8], 2), ([16, 16, 16], 4)],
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
        let best = self.tilings(limits).into_iter().min_by(|a, b| self.fused_time(a).total_cmp(&self.fused_time(b)))?;
        (LEAST_GAIN * self.fused_time(&best) < self.plain_time()).then_some(best)
    }

    fn plain_time(&self) -> f64 {
        let cells = product(self.size);
        let memory = 2.0 * cells * self.element_bytes as f64 / BYTES_PER_MICROSECOND;
        let arithmetic =
            cells * (self.operations + LOAD_OPERATIONS + SHARED_OPERATIONS) / (PROCESSORS * OPERATIONS_PER_MICROSECOND);
        f64::from(self.rounds) * (DISPATCH + memory.max(arithmetic))
    }

    fn fused_time(&self, tiling: &Tiling) -> f64 {
        let dispatches = f64::from(self.rounds.div_ceil(tiling.steps));
        let steps = f64::from(self.rounds) / dispatches;
        let workgroups = product(tiling.workgroups(self.size));
        let loaded = workgroups * product(tiling.tile);
        let memory = (loaded + product(self.size)) * self.element_bytes as f64 / BYTES_PER_MICROSECOND;

        let per_cell = LOAD_OPERATIONS + steps * (self.operations + STEP_OPERATIONS);
        let shared = steps * SHARED_OPERATIONS / f64::from(tiling.strip);
        let per_processor = (workgroups / PROCESSORS).ceil() * product(tiling.tile) * (per_cell + shared);
        let arithmetic = per_processor / OPERATIONS_PER_MICROSECOND;
        let latency = f64::from(tiling.strip) * per_cell * OPERATION_LATENCY + steps * BARRIERS;
        // The barriers keep loading and arithmetic from overlapping in full.
        dispatches * (DISPATCH + memory.hypot(arithmetic).max(latency))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WEBGPU: WorkgroupLimits = WorkgroupLimits { threads: 256, sides: [256, 256, 64], bytes: 16 << 10 };
    const NVIDIA: WorkgroupLimits = WorkgroupLimits { threads: 1024, sides: [1024, 1024, 64], bytes: 48 << 10 };

    fn square(side: u32) -> Stencil {
        Stencil { rank: 2, size: [side, side, 1], reach: 1, rounds: 16, element_bytes: 8, operations: 84.0 }
    }

    #[test]
    fn a_small_grid_takes_more_steps_at_a_time_than_a_large_one() {
        let [small, middle, large] = [128, 1024, 4096].map(|side| square(side).best_tiling(&NVIDIA).unwrap());
        assert_eq!((small.tile, small.steps), ([32, 32, 1], 8));
        assert_eq!((middle.strip, middle.steps), (4, 4));
        assert_eq!((large.tile, large.steps), ([64, 32, 1], 4));
    }

    #[test]
    fn a_tiling_keeps_within_the_adapters_limits() {
        assert_eq!(square(4096).best_tiling(&WEBGPU).unwrap().threads(), [32, 8, 1]);
        assert!(Stencil { element_bytes: 128, ..square(128) }.tilings(&WEBGPU).is_empty());
    }

    #[test]
    fn a_costly_function_on_a_large_grid_is_not_fused() {
        assert_eq!(Stencil { operations: 2000.0, ..square(4096) }.best_tiling(&NVIDIA), None);
    }
}
