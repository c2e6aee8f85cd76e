//! Adds the checks of `run --debug` to a shader's IR.
//!
//! Each function is rebuilt with calls to those of `checks.wgsl`. A thread keeps the first thing that it finds in
//! private variables, and writes it to the debugger's buffer as it ends. That buffer and one uniform block are the only
//! bindings that are added; `memory.rs` has their layouts.
//!
//! What would be too slow to do all the time is left to a [`Variant`], with which the failed dispatch is run again.

mod bounds;
mod cells;
mod emit;
mod entry;
mod floats;
mod function;
mod library;
pub mod memory;
mod races;
mod regions;
mod sites;
mod value_type;

use cells::Cell;
pub use library::rewrite_prints;
use naga::{Module, ShaderStage};
pub use regions::{Region, Storage};
pub use sites::{Access, Check, Comparison, Frame, Rule, Site, Sites, Target};
pub use value_type::ValueType;

use self::emit::Helpers;
use self::function::Context;
use super::{Code, ir, mend};

/// What a pass promises and draws to, which its shader does not tell.
#[derive(Clone, Debug, Default, Hash)]
pub struct PassFacts {
    /// How many bindings the pass has. The debugger's two come next.
    pub bindings: u32,
    pub overwritten: Vec<Overwritten>,
    /// Whether it promises to draw every pixel of targets that it does not clear.
    pub covers_targets: bool,
    /// The formats of its color targets.
    pub targets: Vec<wgpu::TextureFormat>,
    pub reach: Option<Reach>,
    /// The adapter's limit on a workgroup's memory.
    pub workgroup_bytes: u32,
    /// Whether the adapter lets a vertex shader write to a buffer, as its checks must.
    pub checks_vertices: bool,
}

/// A binding that the pass promises to write all of.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Overwritten {
    pub binding: u32,
    /// Whether it holds stale contents until then, as the second side of a double-buffered resource does.
    pub is_stale: bool,
}

/// How far from its own element a thread may read some bindings.
#[derive(Clone, Debug, Hash)]
pub struct Reach {
    pub bindings: Vec<u32>,
    pub distance: u32,
    /// Whether opposite edges of the grid are neighbours.
    pub wraps: bool,
}

/// Which code to add.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Variant {
    /// Only the checks.
    #[default]
    Find,
    /// Also logs each operation of one thread that makes a NaN or an infinity.
    TraceFloats,
    /// Also logs each access to one cell.
    WatchCell,
}

/// A pass's shaders with their checks.
#[derive(Debug)]
pub struct Instrumented {
    /// In the order of the pass's code.
    pub stages: Vec<InstrumentedStage>,
    /// The memory whose accesses are recorded, in the order of [`memory::Parameters::regions`].
    pub regions: Vec<Region>,
    pub checked_stages: wgpu::ShaderStages,
    /// How far the pass promises to read.
    pub reach: Option<u32>,
    /// Equal for equal checks on equal code.
    pub key: u64,
}

#[derive(Debug)]
pub struct InstrumentedStage {
    pub module: Module,
    pub sites: Sites,
}

impl Instrumented {
    /// The error says why the pass cannot be checked.
    pub fn new(stages: &[impl AsRef<Code>], facts: &PassFacts, variant: Variant) -> Result<Self, String> {
        // A vertex shader cannot write, so only the last stage has anything to record.
        let writer = stages.iter().map(AsRef::as_ref).find(|code| code.entry().stage != ShaderStage::Vertex);
        let regions = writer.map(|code| regions::find(code, facts)).unwrap_or_default();
        let mut instrumented = Vec::new();
        let mut checked_stages = wgpu::ShaderStages::NONE;
        for code in stages.iter().map(AsRef::as_ref) {
            let stage = code.entry().stage;
            if stage == ShaderStage::Vertex && !facts.checks_vertices {
                instrumented.push(InstrumentedStage { module: code.module.clone(), sites: Sites::default() });
                continue;
            }
            instrumented.push(instrument(code, facts, &regions, variant)?);
            checked_stages |= wgpu_naga_bridge::map_naga_stage(stage);
        }
        // What a shader allows is no part of its module, and changes both the sites and the regions.
        let allowed: Vec<_> = instrumented.iter().map(|stage| stage.sites.allowed_rules()).collect();
        let tracked: Vec<_> = regions.iter().map(|it| (&it.name, it.races, it.is_overwritten)).collect();
        let key = super::fingerprint(&(facts, variant, allowed, tracked));
        let reach = facts.reach.as_ref().map(|reach| reach.distance);
        Ok(Self { stages: instrumented, regions, checked_stages, reach, key })
    }

    /// Where a record was written.
    pub fn site(&self, record: &memory::Record) -> Option<Site<'_>> {
        let is_fragment = |stage: &InstrumentedStage| stage.module.entry_points[0].stage == ShaderStage::Fragment;
        self.stages.iter().find(|stage| is_fragment(stage) == record.is_fragment)?.sites.find(record.site)
    }

    pub fn prints(&self) -> bool {
        self.stages.iter().any(|stage| stage.sites.prints())
    }
}

fn instrument(
    code: &Code,
    facts: &PassFacts,
    regions: &[Region],
    variant: Variant,
) -> Result<InstrumentedStage, String> {
    let original = &code.module;
    let mut module = original.clone();
    module.functions.clear();
    let helpers = Helpers::link(&mut module, &memory::checks_source(code.entry(), facts, regions));
    let own_regions = if code.entry().stage == ShaderStage::Vertex { &[] } else { regions };
    let mut context = Context {
        module: original,
        text: &code.text,
        facts,
        regions: own_regions,
        variant,
        helpers: &helpers,
        used_parts: super::ids::used_parts_by_function(original),
        rebuilt: Vec::new(),
        sites: Sites::default(),
    };
    for function in ir::functions(original) {
        let (rebuilt, sites) = function::rebuild(&context, function)?;
        context.rebuilt.push(module.functions.append(rebuilt, naga::Span::UNDEFINED));
        context.sites.add_function(sites)?;
    }
    let body = *context.rebuilt.last().expect("a module has its entry point");
    module.entry_points[0].function = entry::wrap(&context, body);
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    // A check in a `continuing` block may use an index that the loop's body worked out.
    mend::for_back_ends(&mut module);
    Ok(InstrumentedStage { module, sites: context.sites })
}
