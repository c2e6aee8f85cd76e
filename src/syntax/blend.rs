//! How a `Render`'s colours meet those in its targets.

use wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState, ColorWrites};

use super::node::{Kind, Node};
use super::read::{Fields, Read, keywords};
use crate::diagnostic::Problems;

keywords!(BlendMode, "blend mode": Replace Alpha Premultiplied Add Multiply Min Max);
keywords!(BlendOperation, "blend operation": Add Subtract ReverseSubtract Min Max);
keywords!(BlendFactor, "blend factor":
    Zero One Src OneMinusSrc SrcAlpha OneMinusSrcAlpha Dst OneMinusDst DstAlpha OneMinusDstAlpha SrcAlphaSaturated
    Constant OneMinusConstant);

#[derive(Clone, Copy, Debug, PartialEq)]
enum BlendMode {
    Replace,
    Alpha,
    Premultiplied,
    Add,
    Multiply,
    Min,
    Max,
}

/// `None` replaces what is there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Blend(pub Option<BlendState>);

impl Blend {
    /// Whether it needs the alpha of the colour that is drawn.
    pub fn reads_alpha(self) -> bool {
        use BlendFactor::*;
        self.factors().any(|factor| matches!(factor, SrcAlpha | OneMinusSrcAlpha | SrcAlphaSaturated))
    }

    pub fn reads_constant(self) -> bool {
        self.factors().any(|factor| matches!(factor, BlendFactor::Constant | BlendFactor::OneMinusConstant))
    }

    fn factors(self) -> impl Iterator<Item = BlendFactor> {
        let components = self.0.into_iter().flat_map(|state| [state.color, state.alpha]);
        components.flat_map(|component| [component.src_factor, component.dst_factor])
    }
}

impl BlendMode {
    fn state(self) -> Option<BlendState> {
        let (src_factor, dst_factor, operation) = match self {
            Self::Replace => return None,
            Self::Alpha => return Some(BlendState::ALPHA_BLENDING),
            Self::Premultiplied => return Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            Self::Add => (BlendFactor::One, BlendFactor::One, BlendOperation::Add),
            Self::Multiply => (BlendFactor::Dst, BlendFactor::Zero, BlendOperation::Add),
            Self::Min => (BlendFactor::One, BlendFactor::One, BlendOperation::Min),
            Self::Max => (BlendFactor::One, BlendFactor::One, BlendOperation::Max),
        };
        let component = BlendComponent { src_factor, dst_factor, operation };
        Some(BlendState { color: component, alpha: component })
    }
}

impl Read for Blend {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        if !matches!(node.kind, Kind::Record(..)) {
            return BlendMode::read(node, problems).map(|mode| Self(mode.state()));
        }
        let mut fields = Fields::named(node, "Blend", &["color", "alpha"], problems)?;
        let color = fields.required("color");
        let alpha = fields.optional("alpha").or(color);
        fields.finish(Self(Some(BlendState { color: color?, alpha: alpha? })))
    }
}

impl Read for BlendComponent {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let Some([source, destination, operation @ ..]) = node.items().filter(|items| items.len() <= 3) else {
            return node.expected("`(source factor, destination factor)`, perhaps with an operation", problems);
        };
        let src_factor = BlendFactor::read(source, problems)?;
        let dst_factor = BlendFactor::read(destination, problems)?;
        let operation = operation.first().map_or(Some(BlendOperation::Add), |word| Read::read(word, problems))?;
        let takes_factors = !matches!(operation, BlendOperation::Min | BlendOperation::Max);
        if !takes_factors && [src_factor, dst_factor] != [BlendFactor::One; 2] {
            return problems.error(node.span, "with `Min` or `Max`, both factors must be `One`").none();
        }
        Some(Self { src_factor, dst_factor, operation })
    }
}

impl Read for ColorWrites {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let channel = |letter: char| Self::from_bits(1 << "rgba".find(letter.to_ascii_lowercase())?);
        let mask = node.word().and_then(|letters| letters.chars().map(channel).collect());
        mask.or_else(|| node.expected("some of the letters of `\"rgba\"`, or `\"\"` for none", problems))
    }
}
