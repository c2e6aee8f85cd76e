//! What the optimiser did and could not do for each pass, as `bench` tells it.

use indexmap::IndexMap;
use serde::Serialize;

use super::{Pipeline, Simulation};
use crate::source::Span;

#[derive(Debug, Default, Serialize)]
pub(crate) struct Optimisations {
    /// By pass: the loops that cannot be shown to end, as `file:line`. Such a pass keeps naga's loop bounding.
    pub bounded_loops: IndexMap<String, Vec<String>>,
    /// By loop, how several of its rounds run in one dispatch.
    pub fused: IndexMap<String, FusedLoop>,
    /// By loop, why one that has a `Map` with `reach` runs a round at a time.
    pub not_fused: IndexMap<String, String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct FusedLoop {
    /// In each dispatch.
    pub rounds: u32,
    pub tile: Vec<u32>,
}

impl Simulation {
    pub(crate) fn optimisations(&self) -> Optimisations {
        let mut optimisations = self.pipeline.optimisations();
        let kernels = &self.engine.kernels().fused;
        for (id, the_loop) in self.model().loops.iter_enumerated() {
            let name = the_loop.name.clone();
            if let Some(fusion) = kernels.fusions.get(&id) {
                let tile = fusion.tiling.tile[..fusion.tiling.rank].to_vec();
                optimisations.fused.insert(name, FusedLoop { rounds: fusion.tiling.steps, tile });
            } else if let Some(cause) = kernels.refusals.get(&id) {
                optimisations.not_fused.insert(name, cause.clone());
            }
        }
        optimisations
    }
}

impl Pipeline {
    fn optimisations(&self) -> Optimisations {
        let mut optimisations = Optimisations::default();
        for pass in &self.model().passes {
            let stages = pass.kind.program().into_iter().flat_map(|program| &program.code);
            let mut lines = Vec::new();
            for line in stages.flat_map(|code| code.unproven_loops()).map(|span| self.file_and_line(span)) {
                // Both stages of a `Render` may call the function that has the loop.
                if !lines.contains(&line) {
                    lines.push(line);
                }
            }
            if !lines.is_empty() {
                optimisations.bounded_loops.insert(pass.name.clone(), lines);
            }
        }
        optimisations
    }

    fn file_and_line(&self, span: Span) -> String {
        let file = self.loader().sources.file(span.file);
        let line = 1 + file.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        format!("{}:{line}", file.path)
    }
}

/// A line for each note, each after a line break.
impl std::fmt::Display for Optimisations {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        for (pass, lines) in &self.bounded_loops {
            write!(f, "\n\"{pass}\" keeps loop bounding, since a loop is not shown to end: {}", lines.join(", "))?;
        }
        for (name, FusedLoop { rounds, tile }) in &self.fused {
            let tile: Vec<_> = tile.iter().map(u32::to_string).collect();
            write!(f, "\n\"{name}\" runs {rounds} rounds in each dispatch, in tiles of {}", tile.join("×"))?;
        }
        for (name, cause) in &self.not_fused {
            write!(f, "\n\"{name}\" is not fused, since {cause}")?;
        }
        Ok(())
    }
}
