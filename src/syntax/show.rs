//! `Show`: a pass that draws a resource with no shader to write.

use super::expr::Term;
use super::node::{Kind, Name, Node, Spanned};
use super::pass::{ShaderUse, Target, shader_use};
use super::read::{Fields, Read, keywords};
use crate::diagnostic::Problems;
use crate::source::Span;

keywords!(Colors, "colour map": Viridis Heat Diverging Gray Rgb);
keywords!(Up, "upward axis": Y Z);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Colors {
    #[default]
    Viridis,
    Heat,
    /// Blue through white to red, with white at zero.
    Diverging,
    Gray,
    /// No map: the value is a linear colour.
    Rgb,
}

/// The axis of 3D positions that points up on the screen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Up {
    #[default]
    Y,
    Z,
}

#[derive(Clone, Debug, Default)]
pub struct ShowDecl {
    pub shader: ShaderUse,
    pub over: Option<Target>,
    pub value: Option<Wgsl>,
    pub colors: Option<Spanned<Colors>>,
    pub range: Option<Spanned<Vec<Term>>>,
    pub slice: Option<Spanned<Slice>>,
    /// Whether it is seen whole, and not as a slice.
    pub volume: Option<Span>,
    /// The position of each.
    pub particles: Option<Wgsl>,
    pub radius: Option<Wgsl>,
    /// Two opposite corners.
    pub bounds: Option<Spanned<Vec<Vec<Term>>>>,
    pub up: Option<Spanned<Up>>,
}

/// A WGSL expression in a string, or a number.
#[derive(Clone, Debug)]
pub struct Wgsl(pub Name);

/// `Z`, or `Z(index)`.
#[derive(Clone, Debug)]
pub struct Slice {
    pub axis: usize,
    /// `None` is the middle.
    pub index: Option<Term>,
}

impl Read for Wgsl {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        match &node.kind {
            Kind::Number(value) => Some(Self(Name { value: format!("{value:?}"), span: node.span })),
            Kind::Text(..) => Name::read(node, problems).map(Self),
            _ => node.expected("a WGSL expression in quotes", problems),
        }
    }
}

impl Read for Slice {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        if let Kind::Tuple(Some(tag), items) = &node.kind
            && let Some(axis) = ["X", "Y", "Z"].iter().position(|axis| tag.value.eq_ignore_ascii_case(axis))
        {
            match &items[..] {
                [] => return Some(Self { axis, index: None }),
                [index] => return Some(Self { axis, index: Some(Term::read(index, problems)?) }),
                _ => {}
            }
        }
        node.expected("`X`, `Y` or `Z`, alone or with an index, as in `Z(12)`", problems)
    }
}

impl ShowDecl {
    pub(super) fn read(fields: &mut Fields) -> Option<Self> {
        let decl = Self {
            shader: shader_use(fields),
            over: fields.optional("over"),
            value: fields.optional("value"),
            colors: fields.optional("colors"),
            range: fields.optional("range"),
            slice: fields.optional("slice"),
            volume: fields.optional::<Spanned<bool>>("volume").filter(|flag| flag.value).map(|flag| flag.span),
            particles: fields.optional("particles"),
            radius: fields.optional("radius"),
            bounds: fields.optional("bounds"),
            up: fields.optional("up"),
        };
        fields.finish(())?;
        let errors = fields.problems.errors();
        decl.check(fields.problems);
        (fields.problems.errors() == errors).then_some(decl)
    }

    /// The name of a `Show` that gives none.
    pub fn usual_name(node: &Node) -> Name {
        let shown = ["particles", "value", "over"].into_iter().find_map(|field| node.field(field)?.word());
        Name { value: shown.map_or("show".into(), |shown| format!("show {shown}")), span: node.head() }
    }

    /// Refuses the fields that would have no effect beside the others.
    fn check(&self, problems: &mut Problems) {
        let colors = self.colors.as_ref().map(|colors| colors.span);
        let range = self.range.as_ref().map(|range| range.span);
        if let Some(volume) = self.volume
            && (self.slice.is_some() || self.particles.is_some())
        {
            problems.error(volume, "give only one of `volume`, `slice` and `particles`");
        }
        if self.particles.is_none() {
            let radius = self.radius.as_ref().map(|radius| radius.0.span);
            let bounds = self.bounds.as_ref().map(|bounds| bounds.span);
            let up = if self.volume.is_some() { None } else { self.up.as_ref().map(|up| up.span) };
            for span in [radius, bounds, up].into_iter().flatten() {
                problems.error(span, "this is only for a Show of `particles`");
            }
        } else if let Some(slice) = &self.slice {
            problems.error(slice.span, "particles cannot be sliced");
        } else if let (None, Some(span)) = (&self.value, colors.or(range)) {
            problems.error(span, "particles need a `value` to be coloured by");
        }
        if let Some(range) = &self.range {
            if range.value.len() != 2 {
                problems.error(range.span, "expected `(low, high)`");
            } else if self.colors.as_ref().is_some_and(|colors| colors.value == Colors::Rgb) {
                problems.error(range.span, "with `Rgb`, the value is the colour itself, and has no `range`");
            }
        }
    }
}
