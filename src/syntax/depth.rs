//! The depth and stencil tests of a `Render`.

use wgpu::{CompareFunction, DepthBiasState, StencilFaceState, StencilOperation, StencilState};

use super::expr::Term;
use super::node::Node;
use super::pass::Target;
use super::read::{Fields, Read, keywords};
use crate::diagnostic::Problems;

keywords!(StencilOperation, "stencil operation":
    Keep Zero Replace Invert IncrementClamp DecrementClamp IncrementWrap DecrementWrap);

const FACE_FIELDS: [&str; 4] = ["compare", "pass", "fail", "depth_fail"];

#[derive(Clone, Debug)]
pub struct DepthDecl {
    pub target: Target,
    pub compare: CompareFunction,
    pub write: bool,
    pub clear: Option<f32>,
    pub bias: DepthBiasState,
}

#[derive(Clone, Debug)]
pub struct StencilDecl {
    pub state: StencilState,
    pub reference: Option<Term>,
    pub clear: StencilClear,
}

#[derive(Clone, Copy, Debug, Default)]
pub enum StencilClear {
    /// To zero, if the depth is cleared.
    #[default]
    WithDepth,
    To(u8),
    Never,
}

impl DepthDecl {
    /// The nearest thing wins, from a cleared texture.
    pub fn usual(target: Target) -> Self {
        Self { target, compare: CompareFunction::Less, write: true, clear: Some(1.0), bias: DepthBiasState::default() }
    }
}

impl Read for DepthDecl {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        if node.word().is_some() || node.tag().is_some_and(|tag| tag.value == "View") {
            return Target::read(node, problems).map(Self::usual);
        }
        let known = ["target", "compare", "write", "clear", "bias", "slope_bias", "bias_clamp"];
        let mut fields = Fields::named(node, "Depth", &known, problems)?;
        let target = fields.required("target");
        let compare = fields.optional("compare").unwrap_or(CompareFunction::Less);
        let write = fields.optional("write").unwrap_or(true);
        let clear = if fields.raw("clear").is_some() { fields.optional::<f64>("clear") } else { Some(1.0) };
        if clear.is_some_and(|depth| !(0.0..=1.0).contains(&depth)) {
            return fields.raw("clear")?.expected("a depth from 0 to 1", fields.problems);
        }
        let bias = DepthBiasState {
            constant: fields.or_default("bias"),
            slope_scale: fields.or_default("slope_bias"),
            clamp: fields.or_default("bias_clamp"),
        };
        fields.finish(Self { target: target?, compare, write, clear: clear.map(|depth| depth as f32), bias })
    }
}

impl Read for StencilDecl {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let known = [&FACE_FIELDS[..], &["back", "reference", "read_mask", "write_mask", "clear"]].concat();
        let mut fields = Fields::named(node, "Stencil", &known, problems)?;
        let front = face(&mut fields);
        let state = StencilState {
            front,
            back: fields.optional("back").unwrap_or(front),
            read_mask: fields.optional("read_mask").unwrap_or(u8::MAX).into(),
            write_mask: fields.optional("write_mask").unwrap_or(u8::MAX).into(),
        };
        let clear = match fields.raw("clear") {
            Some(_) => fields.optional("clear").map_or(StencilClear::Never, StencilClear::To),
            None => StencilClear::WithDepth,
        };
        let reference = fields.optional("reference");
        fields.finish(Self { state, reference, clear })
    }
}

impl Read for StencilFaceState {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let mut fields = Fields::named(node, "Stencil", &FACE_FIELDS, problems)?;
        let state = face(&mut fields);
        fields.finish(state)
    }
}

fn face(fields: &mut Fields) -> StencilFaceState {
    StencilFaceState {
        compare: fields.optional("compare").unwrap_or(CompareFunction::Always),
        pass_op: fields.or_default("pass"),
        fail_op: fields.or_default("fail"),
        depth_fail_op: fields.or_default("depth_fail"),
    }
}
