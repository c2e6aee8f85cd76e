//! An entry point made ready for a device.

use std::collections::HashMap;
use std::fmt::Write;
use std::hash::{DefaultHasher, Hasher};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use naga::back::pipeline_constants::{PipelineConstantError, process_overrides};
use naga::valid::Capabilities;

use super::entry::Entry;
use super::ids::IdUse;
use super::imports::Expansion;
use super::optimise::FixedSizes;
use super::translator::{catch_translator_panic, try_translation};
use super::{fingerprint, messages};
use crate::diagnostic::Problems;
use crate::source::Span;
use crate::threads::lock;

/// A module of one entry point, with its overrides filled in and its bindings renumbered into group 0.
#[derive(Debug)]
pub struct Code {
    pub module: naga::Module,
    pub span: Span,
    pub ids: IdUse,
    pub(super) text: Arc<Expansion>,
    /// The overrides that were filled in, by name.
    pub(super) constants: Vec<(String, f64)>,
    /// What has been compiled in since.
    pub(super) sizes: FixedSizes,
    key: OnceLock<u64>,
    /// Capabilities that have been found to be enough for it.
    enough: OnceLock<Capabilities>,
    /// Its faster forms, by a hash of what they were made with.
    pub(super) variants: Mutex<HashMap<u64, Weak<Code>>>,
    /// What it is a form of. Holding that lets the next model find both again.
    _original: Option<Arc<Code>>,
}

impl Entry {
    /// `constants` are by override name. `bindings` lists globals in the order of their new binding numbers.
    pub fn specialise(&self, constants: &[(&str, f64)], bindings: &[&str], out: &mut Problems) -> Option<Arc<Code>> {
        let bits: Vec<_> = constants.iter().map(|(name, value)| (name, value.to_bits())).collect();
        let key = fingerprint(&(bits, bindings));
        let mut known = lock(&self.specialised);
        if let Some(code) = known.get(&key).and_then(Weak::upgrade) {
            return Some(code);
        }
        let code = Arc::new(self.code(constants, bindings, out)?);
        known.retain(|_, code| code.strong_count() > 0);
        known.insert(key, Arc::downgrade(&code));
        Some(code)
    }

    /// Whether it has never been specialised.
    pub fn is_new(&self) -> bool {
        !self.translates.load(Ordering::Relaxed)
    }

    /// naga knows an override by its `@id` if it has one, and otherwise by its name.
    fn override_key(&self, name: &str) -> String {
        let declared = self.module.overrides.iter().find(|(_, it)| it.name.as_deref() == Some(name));
        match declared.and_then(|(_, it)| it.id) {
            Some(id) => id.to_string(),
            None => name.to_owned(),
        }
    }

    pub(super) fn code(&self, constants: &[(&str, f64)], bindings: &[&str], problems: &mut Problems) -> Option<Code> {
        let values = constants.iter().map(|&(name, value)| (self.override_key(name), value)).collect();
        let fill = || process_overrides(&self.module, &self.info, None, &values).map_err(Box::new);
        let (mut module, info) = match catch_translator_panic(fill) {
            Ok(Ok((module, info))) => (module.into_owned(), info),
            Ok(Err(error)) => {
                self.report_overrides(&error, constants, problems);
                return None;
            }
            Err(panic) => {
                panic.report(self.span, problems);
                return None;
            }
        };
        // What makes naga fail is the form of the code, which is the same for every pass.
        if !self.translates.load(Ordering::Relaxed) {
            try_translation(&module, &info, &self.text, self.span, problems)?;
            self.translates.store(true, Ordering::Relaxed);
        }
        for (index, (_, global)) in module.global_variables.iter_mut().enumerate() {
            if global.binding.is_some() {
                // A global that is not listed is not used, and only needs a number that no other has.
                let listed = bindings.iter().position(|name| Some(*name) == global.name.as_deref());
                let binding = listed.unwrap_or(bindings.len() + index) as u32;
                global.binding = Some(naga::ResourceBinding { group: 0, binding });
            }
        }
        Some(Code {
            module,
            span: self.span,
            ids: self.ids,
            text: self.text.clone(),
            constants: constants.iter().map(|&(name, value)| (name.into(), value)).collect(),
            sizes: FixedSizes::default(),
            key: OnceLock::new(),
            enough: OnceLock::new(),
            variants: Mutex::default(),
            _original: None,
        })
    }

    fn report_overrides(&self, error: &PipelineConstantError, constants: &[(&str, f64)], problems: &mut Problems) {
        let values: Vec<_> = constants.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        let lead = format!("with {}: ", if values.is_empty() { "its defaults".into() } else { values.join(", ") });
        if let PipelineConstantError::ValidationError(error) = error {
            return messages::report_invalid(error, None, &lead, &self.text, problems);
        }
        let Some(function) = messages::missing_from_constants(&error.to_string()) else {
            problems.error(self.span, format!("{lead}{error}"));
            return;
        };
        let overrides = self.module.overrides.iter().map(|(handle, _)| self.module.overrides.get_span(handle));
        let globals = &self.module.global_variables;
        let mut declarations = overrides.chain(globals.iter().map(|(handle, _)| globals.get_span(handle)));
        let culprit = declarations.find(|span| self.text.source(*span).contains(&function));
        let span = culprit.map_or(self.span, |span| self.text.locate_line(span));
        messages::not_evaluated(&function).report(span, problems);
    }
}

impl Code {
    pub fn entry(&self) -> &naga::EntryPoint {
        &self.module.entry_points[0]
    }

    /// The same entry point, with `module` in the place of its own. That has `sizes` compiled in.
    pub(super) fn variant(self: &Arc<Self>, module: naga::Module, sizes: &FixedSizes) -> Self {
        Self {
            module,
            span: self.span,
            ids: self.ids,
            text: self.text.clone(),
            constants: self.constants.clone(),
            sizes: sizes.clone(),
            key: OnceLock::new(),
            enough: OnceLock::new(),
            variants: Mutex::default(),
            _original: Some(self.clone()),
        }
    }

    /// What was generated for its shader, for this entry point and for others.
    pub fn generated_text(&self) -> &str {
        self.text.generated_text()
    }

    /// Equal for equal code, so an edit to a comment or to a function that it does not call leaves it alone.
    pub fn key(&self) -> u64 {
        *self.key.get_or_init(|| {
            let mut hasher = SpanlessHasher::default();
            write!(hasher, "{:?}", self.module).expect("hashing cannot fail");
            hasher.hash.finish()
        })
    }

    pub fn workgroup_bytes(&self) -> u64 {
        let mut bytes = 0;
        for (_, global) in self.module.global_variables.iter() {
            if global.space == naga::AddressSpace::WorkGroup {
                let size = self.module.types[global.ty].inner.try_size(self.module.to_ctx()).unwrap_or(u32::MAX);
                bytes += u64::from(size).next_multiple_of(16);
            }
        }
        bytes
    }

    /// Reports what it uses beyond an adapter's `capabilities`.
    pub fn check_capabilities(&self, capabilities: Capabilities, problems: &mut Problems) {
        let lead = "this adapter cannot run the shader: ";
        if self.enough.get() == Some(&capabilities) {
            return;
        }
        if messages::validate(&self.module, capabilities, lead, &self.text, problems).is_some() {
            _ = self.enough.set(capabilities);
        }
    }
}

/// Hashes a module's debug form without the `span_info: [..]` of its blocks. naga's IR has no `Hash`.
#[derive(Default)]
struct SpanlessHasher {
    hash: DefaultHasher,
    after_name: bool,
    skipping: bool,
}

impl Write for SpanlessHasher {
    fn write_str(&mut self, piece: &str) -> std::fmt::Result {
        self.skipping = if self.skipping { piece != "]" } else { self.after_name && piece == ": " };
        self.after_name = piece == "span_info";
        if !self.skipping {
            self.hash.write(piece.as_bytes());
        }
        Ok(())
    }
}
