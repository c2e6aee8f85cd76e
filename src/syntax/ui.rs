//! The `ui` section.

use super::expr::Term;
use super::node::{Kind, Name, Node, Spanned};
use super::orbit::OrbitDecl;
use super::read::{Entries, Fields, Read, keywords};
use super::value::Value;
use crate::diagnostic::Problems;
use crate::source::Span;

keywords!(Fit, "fit": Contain Cover Stretch);

pub type Assignments = Entries<Spanned<Value>>;

#[derive(Clone, Debug, Default)]
pub struct UiDecl {
    pub camera: Option<CameraDecl>,
    pub orbit: Option<Spanned<OrbitDecl>>,
    pub window_size: Option<Spanned<Vec<Name>>>,
    pub brush: Option<BrushDecl>,
    pub overlay: Vec<LineDecl>,
    pub keys: Entries<KeyDecl>,
    pub plots: Vec<TermWithText>,
    pub budget_ms: Option<Spanned<f64>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fit {
    Contain,
    Cover,
    Stretch,
}

#[derive(Clone, Debug)]
pub struct CameraDecl {
    pub world: [Term; 2],
    pub fit: Fit,
    pub pan: bool,
    pub zoom: bool,
}

#[derive(Clone, Debug)]
pub struct BrushDecl {
    pub radius: Name,
    pub row: Option<Name>,
    pub on_pick: Assignments,
    pub step: Option<Term>,
    pub grid: Option<Name>,
    pub right_button: Option<String>,
}

#[derive(Clone, Debug)]
pub struct KeyDecl {
    pub set: Assignments,
    pub hold: Assignments,
    pub doc: String,
}

/// An expression that is also shown as text.
#[derive(Clone, Debug)]
pub struct TermWithText {
    pub text: String,
    pub term: Term,
}

/// An entry of `checks`: an expression alone, or `Check(test: "…", hint: "…")`.
#[derive(Clone, Debug)]
pub struct CheckDecl {
    pub test: TermWithText,
    pub hint: Option<String>,
}

#[derive(Clone, Debug)]
pub struct LineDecl(pub Vec<PieceDecl>);

#[derive(Clone, Debug)]
pub enum PieceDecl {
    Text(String),
    /// `{term:style}`.
    Value(Term, Option<Name>),
}

impl Read for UiDecl {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let known = ["camera", "orbit", "window_size", "brush", "overlay", "keys", "plots", "budget_ms"];
        let mut it = Fields::named(node, "Ui", &known, problems)?;
        Some(Self {
            camera: it.optional("camera"),
            orbit: it.optional("orbit"),
            window_size: it.optional("window_size"),
            brush: it.optional("brush"),
            overlay: it.or_default("overlay"),
            keys: it.or_default("keys"),
            plots: it.or_default("plots"),
            budget_ms: it.optional("budget_ms"),
        })
    }
}

impl Read for CameraDecl {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let mut it = Fields::named(node, "Camera", &["world", "fit", "pan", "zoom"], problems)?;
        let fit = it.optional("fit").unwrap_or(Fit::Contain);
        let (pan, zoom) = (it.optional("pan").unwrap_or(true), it.optional("zoom").unwrap_or(true));
        match it.required::<Vec<Term>>("world")?.try_into() {
            Ok(world) => Some(Self { world, fit, pan, zoom }),
            Err(_) => it.raw("world")?.expected("`(width, height)`", it.problems),
        }
    }
}

impl Read for BrushDecl {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let mut fields =
            Fields::named(node, "Brush", &["radius", "row", "on_pick", "step", "grid", "right_button"], problems)?;
        let radius = fields.required("radius");
        let row = fields.optional("row");
        let on_pick = fields.or_default("on_pick");
        let step = fields.optional("step");
        let grid = fields.optional("grid");
        let right_button = fields.optional("right_button");
        fields.finish(Self { radius: radius?, row, on_pick, step, grid, right_button })
    }
}

impl Read for KeyDecl {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let mut it = Fields::named(node, "Key", &["set", "hold", "doc"], problems)?;
        Some(Self { set: it.or_default("set"), hold: it.or_default("hold"), doc: it.or_default("doc") })
    }
}

impl Read for TermWithText {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let term = Term::read(node, problems)?;
        Some(Self { text: node.word().unwrap_or_default().into(), term })
    }
}

impl Read for CheckDecl {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        if !matches!(node.kind, Kind::Record(..)) {
            return Some(Self { test: TermWithText::read(node, problems)?, hint: None });
        }
        let mut fields = Fields::named(node, "Check", &["test", "hint"], problems)?;
        let test = fields.required("test");
        let hint = fields.optional("hint");
        fields.finish(Self { test: test?, hint })
    }
}

impl Read for LineDecl {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let Kind::Text(text, start) = &node.kind else { return node.expected("a line of text", problems) };
        let (mut pieces, mut plain, mut rest) = (Vec::new(), String::new(), &text[..]);
        while let Some(letter) = rest.chars().next() {
            let doubled = rest.starts_with("{{") || rest.starts_with("}}");
            if doubled || letter != '{' {
                plain.push(letter);
                rest = &rest[letter.len_utf8() + usize::from(doubled)..];
                continue;
            }
            let Some((inside, after)) = rest[1..].split_once('}') else {
                return problems.error(node.span, "a `{` is not closed").help("write `{{` for a brace").none();
            };
            let at = start.map(|start| start + text.len() - rest.len() + 1);
            let span = at.map_or(node.span, |start| Span { start, end: start + inside.len(), ..node.span });
            let (formula, style) = inside.split_once(':').map_or((inside, None), |(it, style)| (it, Some(style)));
            let style = style.map(|style| Name { value: style.trim().into(), span });
            pieces.push(PieceDecl::Text(std::mem::take(&mut plain)));
            pieces.push(PieceDecl::Value(Term::parse(formula, span, at, problems)?, style));
            rest = after;
        }
        pieces.push(PieceDecl::Text(plain));
        Some(Self(pieces))
    }
}
