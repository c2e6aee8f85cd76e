//! WGSL files to validated naga modules, and what each entry point really uses.

mod entry;
mod imports;
mod program;
mod reflect;
mod split;

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex};

pub use entry::{Entry, Global, GlobalKind, Override, Varying};
use imports::Expansion;
use naga::valid::{Capabilities, EntryPointError, ModuleInfo, TypeError, ValidationError, ValidationFlags, Validator};
pub use program::Code;
pub use split::with_workgroup_base;
use wgpu::{DownlevelFlags, Features};

use crate::diagnostic::Problems;
use crate::layout::Layout;
use crate::source::{FileId, Sources, Span, library_with};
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

/// A shader that naga has parsed and validated. Later code may assume that it is well typed, and that an adapter
/// with all of [`OPTIONAL_FEATURES`] can run it.
#[derive(Debug)]
pub struct Shader {
    module: naga::Module,
    text: Arc<Expansion>,
    entries: Mutex<HashMap<usize, Arc<Entry>>>,
}

/// A shader, or why there is none.
pub struct Loaded {
    pub shader: Option<Arc<Shader>>,
    pub problems: Problems,
}

impl Shader {
    /// Loads `files` side by side. One of `earlier` is used again if its text and places are the same, with all that
    /// was worked out from it.
    pub fn load_all(sources: &mut Sources, files: &[FileId], earlier: &[Arc<Self>]) -> Vec<Loaded> {
        let (mut loaded, mut changed) = (Vec::new(), Vec::new());
        for &file in files {
            let mut problems = Problems::default();
            let text = Expansion::of(sources, file, &mut problems).map(Arc::new);
            let shader = earlier.iter().find(|shader| Some(&shader.text) == text.as_ref()).cloned();
            changed.extend(text.filter(|_| shader.is_none()).map(|text| (loaded.len(), text)));
            loaded.push(Loaded { shader, problems });
        }
        let parsed = in_parallel(&changed, cores(), DEEP_STACK, |(index, text)| {
            let mut problems = Problems::default();
            (*index, Loaded { shader: Self::parse(text.clone(), &mut problems), problems })
        });
        parsed.into_iter().for_each(|(index, shader)| loaded[index] = shader);
        loaded
    }

    fn parse(text: Arc<Expansion>, problems: &mut Problems) -> Option<Arc<Self>> {
        let module = match naga::front::wgsl::parse_str(&text.wgsl) {
            Ok(module) => module,
            Err(error) => {
                let labels = error.labels().map(|(span, label)| (span, label.to_owned()));
                text.report(error.message().into(), labels, error.notes().map(str::to_owned), problems);
                return None;
            }
        };
        text.validate(&module, all_capabilities(), "", problems)?;
        Some(Arc::new(Self { module, text, entries: Mutex::default() }))
    }

    pub fn start(&self) -> Span {
        self.text.start()
    }

    pub fn entry_names(&self, stage: naga::ShaderStage) -> Vec<&str> {
        self.module.entry_points.iter().filter(|entry| entry.stage == stage).map(|entry| &*entry.name).collect()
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

    /// Its bindable globals, used or not.
    pub fn global_names(&self) -> impl Iterator<Item = &str> {
        let bound = self.module.global_variables.iter().filter(|(_, global)| global.binding.is_some());
        bound.filter_map(|(_, global)| global.name.as_deref())
    }

    pub fn override_names(&self) -> impl Iterator<Item = &str> {
        self.module.overrides.iter().filter_map(|(_, it)| it.name.as_deref())
    }

    /// The type of a storage buffer that it declares, used or not.
    pub fn storage_layout(&self, name: &str) -> Option<Layout> {
        let (_, global) = self.module.global_variables.iter().find(|(_, it)| it.name.as_deref() == Some(name))?;
        matches!(global.space, naga::AddressSpace::Storage { .. }).then(|| reflect::layout(&self.module, global.ty))?
    }
}

fn all_capabilities() -> Capabilities {
    wgpu_naga_bridge::features_to_naga_capabilities(OPTIONAL_FEATURES, DownlevelFlags::all())
}

impl Expansion {
    fn validate(&self, module: &naga::Module, can: Capabilities, lead: &str, out: &mut Problems) -> Option<ModuleInfo> {
        let outcome = Validator::new(ValidationFlags::all(), can).validate(module);
        let report = |error: naga::WithSpan<_>| match error.as_inner() {
            ValidationError::EntryPoint { source: EntryPointError::BindingCollision(second), .. } => {
                self.report_collision(module, *second, out)
            }
            _ => self.report_invalid(&error, lead, out),
        };
        outcome.map_err(report).ok()
    }

    /// naga names only one of the two globals, and by its own number.
    fn report_collision(&self, module: &naga::Module, one: naga::Handle<naga::GlobalVariable>, out: &mut Problems) {
        let globals = &module.global_variables;
        let sharing = || globals.iter().filter(|(_, it)| it.binding == globals[one].binding);
        let names: Vec<_> = sharing().map(|(_, it)| format!("`{}`", it.name.as_deref().unwrap_or_default())).collect();
        let labels = sharing().rev().map(|(handle, _)| (globals.get_span(handle), String::new()));
        self.report(
            format!("{} have the same @group and @binding", names.join(" and ")),
            labels,
            std::iter::empty(),
            out,
        );
    }

    fn report_invalid(&self, error: &naga::WithSpan<ValidationError>, lead: &str, out: &mut Problems) {
        let inner: &dyn std::error::Error = error.as_inner();
        let causes: Vec<_> = std::iter::successors(Some(inner), |it| it.source()).map(|it| it.to_string()).collect();
        // naga lists the places from the outermost inwards, and its labels are the names of its own types.
        let mut spans: Vec<_> = error.spans().map(|(span, _)| (*span, String::new())).collect();
        spans.reverse();
        spans.truncate(1);
        let (cause, context) =
            causes.split_last().map_or((String::new(), &[][..]), |(last, rest)| (last.clone(), rest));
        let context = context.first().map(|context| format!("{context}: ")).unwrap_or_default();
        let hint = match error.as_inner() {
            ValidationError::Type { source: TypeError::InvalidData(_), .. } => Some(
                "a struct or array cannot hold a texture, a sampler, or an array that an `override` sizes; \
                 leave such an array's length out, and give the buffer a `count`",
            ),
            _ => None,
        };
        self.report(format!("{lead}{context}{cause}"), spans.into_iter(), hint.map(String::from).into_iter(), out);
    }

    fn report(
        &self,
        message: String,
        labels: impl Iterator<Item = (naga::Span, String)>,
        notes: impl Iterator<Item = String>,
        problems: &mut Problems,
    ) {
        let mut labels = labels.filter_map(|(span, label)| Some((self.locate(span)?, label)));
        let (span, label) = labels.next().unwrap_or((self.start(), String::new()));
        let unknown_name = message.strip_prefix("no definition in scope for identifier: ");
        let hint = unknown_name.map(|name| name.trim_matches('`')).and_then(|name| match library_with(name) {
            Some(file) => Some(format!("add `#import \"{file}\"`")),
            None => Some(format!("did you mean `{}`?", self.nearest_word(name)?)),
        });
        let problem = problems.error(span, message).here(label);
        for (span, label) in labels {
            problem.also(span, label);
        }
        for note in notes.chain(hint) {
            problem.help(note);
        }
    }
}

/// A hash for comparing things within one process.
pub fn fingerprint(value: &impl Hash) -> u64 {
    let mut hasher = std::hash::DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
