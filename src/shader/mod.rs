//! WGSL files to validated naga modules, and what each entry point really uses.

mod browser;
mod consts;
pub mod debug;
mod directives;
mod early_reads;
mod entry;
mod fuse;
pub mod generate;
mod ids;
mod imports;
pub mod ir;
mod mend;
mod messages;
pub mod optimise;
mod program;
mod reflect;
mod size;
mod split;
pub mod tokens;
mod translator;
mod variant;

use std::collections::{BTreeSet, HashMap};
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex};

pub use consts::Consts;
pub use entry::{Attribute, Entry, Global, GlobalKind, Override, Varying};
pub use fuse::{FuseRequest, MOST_ROUND_VALUES, UniformWord};
pub use imports::{Expansion, PIPELINE_IMPORT};
use naga::valid::Capabilities;
pub use program::Code;
pub use split::with_workgroup_base;
pub use translator::catch_translator_panic;
use wgpu::{DownlevelFlags, Features};

use crate::diagnostic::Problems;
use crate::layout::Layout;
use crate::source::Span;
use crate::threads::{DEEP_STACK, cores, in_parallel, lock};

/// What shaders and textures may use where the adapter has it.
pub const OPTIONAL_FEATURES: Features = Features::SHADER_F16
    .union(Features::SHADER_F64)
    .union(Features::SHADER_INT64)
    .union(Features::SHADER_INT64_ATOMIC_MIN_MAX)
    .union(Features::SHADER_INT64_ATOMIC_ALL_OPS)
    .union(Features::SHADER_FLOAT32_ATOMIC)
    .union(Features::SUBGROUP)
    .union(Features::SUBGROUP_BARRIER)
    .union(Features::PRIMITIVE_INDEX)
    .union(Features::TEXTURE_ATOMIC)
    .union(Features::TEXTURE_FORMAT_16BIT_NORM)
    .union(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES)
    .union(Features::FLOAT32_FILTERABLE)
    .union(Features::FLOAT32_BLENDABLE)
    .union(Features::BGRA8UNORM_STORAGE)
    .union(Features::RG11B10UFLOAT_RENDERABLE)
    .union(Features::INDIRECT_FIRST_INSTANCE);

/// How many of a shader's entry points are looked at before any pass asks for them.
const ENTRIES_IN_ADVANCE: usize = 8;

/// A shader that naga has parsed and validated. Later code may assume that it is well typed, and that an adapter
/// with all of [`OPTIONAL_FEATURES`] can run it.
#[derive(Debug)]
pub struct Shader {
    module: naga::Module,
    text: Arc<Expansion>,
    /// Kept for the loads that use it again.
    warnings: Problems,
    entries: Mutex<HashMap<usize, Arc<Entry>>>,
}

/// A shader, or why there is none.
pub struct Loaded {
    pub shader: Option<Arc<Shader>>,
    pub problems: Problems,
}

impl Shader {
    /// Parses `texts` side by side. One of `earlier` is used again if its text and places are the same, with all that
    /// was worked out from it.
    pub fn load_all(texts: &[Arc<Expansion>], earlier: &[Arc<Self>]) -> Vec<Loaded> {
        let mut loaded = Vec::new();
        let mut changed = Vec::new();
        for (index, text) in texts.iter().enumerate() {
            let shader = earlier.iter().find(|shader| shader.text == *text).cloned();
            if shader.is_none() {
                changed.push((index, text.clone()));
            }
            loaded.push(Loaded { shader, problems: Problems::default() });
        }
        let parsed = in_parallel(&changed, cores(), DEEP_STACK, |(index, text)| {
            let mut problems = Problems::default();
            (*index, Loaded { shader: Self::parse(text.clone(), &mut problems), problems })
        });
        for (index, shader) in parsed {
            loaded[index] = shader;
        }
        for Loaded { shader, problems } in &mut loaded {
            if let Some(shader) = shader {
                problems.append(&mut shader.warnings.clone());
            }
        }
        loaded
    }

    /// The errors of a shader that nothing has been generated for, unless they only say that a name is missing.
    pub fn errors_before_generating(text: &Arc<Expansion>) -> Problems {
        let loaded = Self::load_all(std::slice::from_ref(text), &[]).pop();
        let problems = loaded.map(|loaded| loaded.problems).unwrap_or_default();
        if problems.summary().starts_with(messages::UNDEFINED_NAME) { Problems::default() } else { problems }
    }

    fn parse(text: Arc<Expansion>, problems: &mut Problems) -> Option<Arc<Self>> {
        let mut warnings = Problems::default();
        let module = match catch_translator_panic(|| checked_module(&text, None, problems, &mut warnings)) {
            Ok(module) => module?,
            Err(panic) => {
                panic.report(text.start(), problems);
                return None;
            }
        };
        let shader = Self { module, text, warnings, entries: Mutex::default() };
        // Shaders are parsed side by side, so this is the time to look at their entry points. Errors show again later.
        for entry in shader.module.entry_points.iter().take(ENTRIES_IN_ADVANCE) {
            shader.entry(&entry.name, &mut Problems::default());
        }
        Some(Arc::new(shader))
    }

    #[cfg(test)]
    pub fn module(&self) -> &naga::Module {
        &self.module
    }

    pub fn start(&self) -> Span {
        self.text.start()
    }

    /// What fills a generated global or override. `None` for one of the shader's own.
    pub fn link(&self, name: &str) -> Option<&generate::Link> {
        self.text.links.get(name)
    }

    /// The number of lanes of the `let` called `name`, if it is a number or a vector.
    pub fn lanes_of_let(&self, name: &str) -> Option<usize> {
        ir::functions(&self.module).find_map(|function| {
            let (value, _) = function.named_expressions.iter().find(|(_, known)| *known == name)?;
            let types = ir::expression_types(&self.module, function)?;
            let (size, _) = types.get(*value, &self.module.types).vector_size_and_scalar()?;
            Some(size.map_or(1, |size| size as usize))
        })
    }

    /// Its own entry points, without the generated ones.
    pub fn entry_names(&self, stage: naga::ShaderStage) -> Vec<&str> {
        let of_stage = self.module.entry_points.iter().filter(|entry| entry.stage == stage);
        of_stage.map(|entry| &*entry.name).filter(|name| !self.text.is_private(name)).collect()
    }

    pub fn entry(&self, name: &str, problems: &mut Problems) -> Option<Arc<Entry>> {
        let index = self.module.entry_points.iter().position(|entry| entry.name == name)?;
        let mut entries = lock(&self.entries);
        if let Some(entry) = entries.get(&index) {
            return Some(entry.clone());
        }
        let entry = Arc::new(reflect::entry(&self.module, index, &self.text, problems)?);
        Some(entries.entry(index).or_insert(entry).clone())
    }

    /// What a pass's `bind` can name: its globals, used or not, and the `x` of each `x_at`, `x_set` and `x_size`.
    pub fn bindable_names(&self) -> impl Iterator<Item = &str> {
        let bound = self.module.global_variables.iter().filter(|(_, global)| global.binding.is_some());
        let own = bound.filter_map(|(_, global)| global.name.as_deref()).filter(|name| !self.text.is_private(name));
        let accessed: BTreeSet<_> = self.text.links.values().filter_map(generate::Link::resource_name).collect();
        own.chain(accessed)
    }

    /// Its own overrides, without the generated ones.
    pub fn override_names(&self) -> impl Iterator<Item = &str> {
        let names = self.module.overrides.iter().filter_map(|(_, it)| it.name.as_deref());
        names.filter(|name| !self.text.is_private(name))
    }

    /// The type of a storage buffer that it declares, used or not.
    pub fn storage_layout(&self, name: &str) -> Option<Layout> {
        let (_, global) = self.module.global_variables.iter().find(|(_, it)| it.name.as_deref() == Some(name))?;
        match global.space {
            naga::AddressSpace::Storage { .. } => reflect::layout(&self.module, global.ty),
            _ => None,
        }
    }
}

fn all_capabilities() -> Capabilities {
    wgpu_naga_bridge::features_to_naga_capabilities(OPTIONAL_FEATURES, DownlevelFlags::all())
}

/// Parses a shader into a valid module, in a form that every back end handles. With `only`, the other entry points
/// are left out.
fn checked_module(
    text: &Expansion,
    only: Option<&str>,
    problems: &mut Problems,
    warnings: &mut Problems,
) -> Option<naga::Module> {
    let mut browser = browser::Warnings::new(text, warnings);
    let tokens = tokens::tokenize(&text.wgsl);
    size::check_text(text, &tokens, problems)?;
    browser.check_tokens(&tokens);
    drop(tokens);

    let mut module = messages::parse(text, problems)?;
    module.entry_points.retain(|entry| only.is_none_or(|name| entry.name == name));
    size::check_module(&module, text, problems)?;
    mend::number_bindings(&mut module);
    generate::accept_unsigned_indices(&mut module, text);
    mend::unreachable_returns(&mut module);
    debug::rewrite_prints(&mut module);
    if mend::has_awkward_pointers(&module) {
        messages::validate_before_pointers(&module, all_capabilities(), text, problems)?;
        browser.check_aliasing(&module);
        mend::specialise_pointers(&mut module);
    }
    messages::validate(&module, all_capabilities(), "", text, problems)?;
    browser.check_module(&module);
    mend::for_back_ends(&mut module);
    size::warn_of_deep_branches(&module, text, warnings);
    Some(module)
}

/// A hash for comparing things within one process.
pub fn fingerprint(value: &impl Hash) -> u64 {
    let mut hasher = std::hash::DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
