//! What one entry point needs from the pipeline.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, Weak};

use wgpu::{StorageTextureAccess, TextureFormat, TextureSampleType, TextureViewDimension};

use super::ids::IdUse;
use super::imports::Expansion;
use super::program::Code;
use crate::layout::{Layout, Scalar};
use crate::source::Span;

#[derive(Debug)]
pub struct Entry {
    pub name: String,
    pub stage: naga::ShaderStage,
    pub span: Span,
    /// Only those that it uses, and likewise the overrides.
    pub globals: Vec<Global>,
    pub overrides: Vec<Override>,
    pub inputs: Vec<Varying>,
    pub outputs: Vec<Varying>,
    /// The same inputs by name, as a vertex stage gets them from buffers.
    pub attributes: Vec<Attribute>,
    pub writes_depth: bool,
    pub ids: IdUse,
    /// Holds this entry point and nothing else.
    pub(super) module: naga::Module,
    pub(super) info: naga::valid::ModuleInfo,
    pub(super) text: Arc<Expansion>,
    /// What it has been specialised to, for as long as some model holds that.
    pub(super) specialised: Mutex<HashMap<u64, Weak<Code>>>,
    /// Whether a trial has shown that naga can translate it.
    pub(super) translates: AtomicBool,
}

#[derive(Clone, Debug)]
pub struct Global {
    pub name: String,
    pub span: Span,
    pub kind: GlobalKind,
    pub reads: bool,
    pub writes: bool,
    /// A place where it is read before the thread has written that part of it.
    pub early_read: Option<Span>,
    /// Where the fields of its structs are declared.
    pub field_spans: HashMap<String, Span>,
}

#[derive(Clone, Debug)]
pub enum GlobalKind {
    /// `used` names the top-level fields that are read; `None` means all.
    Uniform {
        layout: Layout,
        used: Option<HashSet<String>>,
    },
    Storage {
        layout: Layout,
        writable: bool,
    },
    /// `samplers` are the globals that it is sampled with.
    Texture {
        dimension: TextureViewDimension,
        sample: TextureSampleType,
        samplers: Vec<String>,
    },
    StorageTexture {
        dimension: TextureViewDimension,
        format: TextureFormat,
        access: StorageTextureAccess,
    },
    Sampler {
        comparison: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Override {
    pub name: String,
    pub span: Span,
    /// `None` for a `bool`.
    pub scalar: Option<Scalar>,
    pub has_default: bool,
}

/// An input or output with a `@location`.
#[derive(Clone, Debug, PartialEq)]
pub struct Varying {
    pub location: u32,
    pub layout: Layout,
    pub interpolation: (Option<naga::Interpolation>, naga::Sampling),
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: String,
    pub location: u32,
    pub layout: Layout,
}

impl Global {
    /// Adds the way that another entry point uses the same global.
    pub fn merge(&mut self, other: &Self) {
        self.reads |= other.reads;
        self.writes |= other.writes;
        self.early_read = self.early_read.or(other.early_read);
        match (&mut self.kind, &other.kind) {
            (GlobalKind::Uniform { used, .. }, GlobalKind::Uniform { used: more, .. }) => {
                *used = match (&*used, more) {
                    (Some(used), Some(more)) => Some(used | more),
                    _ => None,
                };
            }
            (GlobalKind::Texture { samplers, .. }, GlobalKind::Texture { samplers: more, .. }) => {
                samplers.extend(more.iter().cloned());
            }
            _ => {}
        }
    }

    pub fn field_span(&self, name: &str) -> Span {
        self.field_spans.get(name).copied().unwrap_or(self.span)
    }
}
