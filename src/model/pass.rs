//! Passes and loops.

use std::sync::Arc;

use super::draw::Draw;
use super::expr::Formula;
use super::resource::{ResourceId, SamplerId, View};
use crate::ids::id;
use crate::layout::{Repeats, Scalar};
use crate::shader::Code;
use crate::source::Span;
use crate::syntax::pipeline::Stage;

id!(PassId);
id!(LoopId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Pass(PassId),
    Loop(LoopId),
}

#[derive(Debug)]
pub struct Pass {
    pub name: String,
    pub span: Span,
    pub stage: Stage,
    /// With none, and no `parent`, the pass is sure to run, and the analyses rely on that.
    pub when: Option<Formula>,
    /// The loop that it is directly in.
    pub parent: Option<LoopId>,
    pub after: Vec<PassId>,
    /// Everything that it touches. Other fields refer to these by index.
    pub uses: Vec<Use>,
    pub kind: PassKind,
    /// For a `Compute` that was written as a `Map`.
    pub map: Option<MapPass>,
}

#[derive(Clone, Debug)]
pub struct MapPass {
    pub over: ResourceId,
    /// The function is promised to read `over` no farther than this from its own element, along each axis.
    pub reach: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Use {
    pub view: View,
    pub how: UseKind,
    pub reads: bool,
    pub writes: bool,
    /// Whether the device must be able to write it, even if this entry point does not.
    pub writable: bool,
    /// Whether every element of the view is written, or promised to be.
    pub overwrites: bool,
    /// The shader's global, if it is bound to one.
    pub global: Option<Span>,
}

/// The way a resource is used, which decides its usage flags.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UseKind {
    Uniform,
    Storage,
    Sampled,
    Attachment,
    Indirect,
    Vertices,
    Indices,
    /// By a `Clear` or `Copy`.
    Transfer,
}

impl Use {
    pub fn read(view: View, how: UseKind) -> Self {
        Self { view, how, reads: true, writes: false, writable: false, overwrites: false, global: None }
    }

    pub fn write(view: View, how: UseKind, overwrites: bool) -> Self {
        Self { view, how, reads: false, writes: true, writable: true, overwrites, global: None }
    }

    pub fn replaces_resource(&self) -> bool {
        self.overwrites && self.view.is_whole()
    }
}

#[derive(Debug)]
pub enum PassKind {
    Compute(Program, DispatchSize),
    Render(Program, Box<Draw>),
    /// Of its only use.
    Clear(Fill),
    /// From its first use to its second.
    Copy,
    /// It had errors. A model that holds one never runs.
    Broken,
}

impl PassKind {
    pub fn program(&self) -> Option<&Program> {
        match self {
            Self::Compute(program, _) | Self::Render(program, _) => Some(program),
            _ => None,
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Compute(..) => "Compute",
            Self::Render(..) => "Render",
            Self::Clear(_) => "Clear",
            Self::Copy => "Copy",
            Self::Broken => "Broken",
        }
    }
}

#[derive(Debug)]
pub struct Program {
    /// The compute entry point; or the vertex and fragment ones, either of which may be missing.
    pub code: Vec<Arc<Code>>,
    /// In the order of their binding numbers.
    pub bindings: Vec<Binding>,
}

impl Program {
    pub fn stage(&self, stage: naga::ShaderStage) -> Option<&Code> {
        self.code.iter().find(|code| code.entry().stage == stage).map(|code| &**code)
    }
}

#[derive(Debug)]
pub struct Binding {
    pub name: String,
    pub span: Span,
    pub visibility: wgpu::ShaderStages,
    pub ty: wgpu::BindingType,
    pub source: BindingSource,
    /// Whether its type relies on `@align` or `@size`.
    pub padded: bool,
    /// A place where the shader reads it before the thread has written that part of it.
    pub early_read: Option<Span>,
}

/// What a global is bound to.
#[derive(Debug)]
pub enum BindingSource {
    /// A uniform block of `size` bytes, packed for each dispatch.
    Values {
        size: usize,
        slots: Vec<UniformScalar>,
    },
    /// An index into the pass's uses.
    Use(usize),
    Sampler(SamplerId),
}

/// One number of a uniform block.
#[derive(Clone, Debug)]
pub struct UniformScalar {
    pub offset: usize,
    pub scalar: Scalar,
    pub value: Formula,
    /// Whether `value` can change from one tick or round to the next. It is kept here since every dispatch asks.
    pub varies: bool,
}

/// Where a few `u32` lie in a buffer.
#[derive(Clone, Copy, Debug)]
pub struct Words {
    pub buffer: ResourceId,
    pub offset: usize,
    pub span: Span,
}

/// How many threads a `Compute` pass launches.
#[derive(Debug)]
pub enum DispatchSize {
    Over(View),
    Threads(Vec<Formula>),
    Workgroups(Vec<Formula>),
    Indirect(Words),
}

#[derive(Debug)]
pub struct Fill {
    /// Repeated across whatever is filled. Empty for zeros.
    pub pattern: Vec<Formula>,
    pub scalar: Scalar,
    /// For part of a buffer.
    pub region: Option<FillRegion>,
}

/// In bytes.
#[derive(Clone, Copy, Debug)]
pub struct FillRegion {
    pub offset: usize,
    pub size: usize,
    pub repeats: Option<Repeats>,
}

#[derive(Debug)]
pub struct Loop {
    pub name: String,
    pub span: Span,
    pub stage: Stage,
    pub when: Option<Formula>,
    pub parent: Option<LoopId>,
    pub max: Formula,
    /// The `while` field.
    pub flag: Option<Words>,
    pub steps: Vec<Step>,
}
