//! The entries of a stage.

use super::expr::Term;
use super::map::{CallDecl, MapDecl, ReduceDecl};
use super::node::{Kind, Name, Node, Spanned};
use super::pipeline::Stage;
use super::read::{Entries, Fields, Read, keywords, kind_of};
use super::render::RenderDecl;
use super::resource::{Axes, FlagOrNames, OrAll};
use super::show::ShowDecl;
use crate::diagnostic::Problems;
use crate::source::Span;

keywords!(Stage, "stage": Init Tick Input Frame);

#[derive(Clone, Debug)]
pub struct PassDecl {
    pub name: Name,
    pub when: Option<Term>,
    pub after: Vec<Name>,
    pub set: Entries<Vec<Term>>,
    pub constants: Entries<Term>,
    /// `None` if it could not be read.
    pub body: Option<Body>,
}

#[derive(Clone, Debug)]
pub enum Body {
    Compute(ComputeDecl),
    Render(Box<RenderDecl>),
    Map(MapDecl),
    Reduce(ReduceDecl),
    Show(Box<ShowDecl>),
    Clear { resource: Target, value: Option<Spanned<Vec<Term>>> },
    Copy { from: Target, to: Target },
    Loop { max: Term, flag: Option<Name>, passes: Passes },
    Include { file: Option<Name>, bind: Entries<Target>, stage: Option<Stage> },
}

/// `"resource"`, `"buffer.field"` or `View("texture", mip, layer)`.
#[derive(Clone, Debug)]
pub struct Target {
    pub name: Name,
    pub mip: Option<Box<Term>>,
    pub layer: Option<Box<Term>>,
}

#[derive(Clone, Debug, Default)]
pub struct ShaderUse {
    pub shader: Option<Name>,
    pub bind: Entries<Target>,
    pub overwrites: FlagOrNames,
}

#[derive(Clone, Debug)]
pub struct ComputeDecl {
    pub shader: ShaderUse,
    pub entry: Option<Name>,
    pub launch: Option<LaunchDecl>,
}

#[derive(Clone, Debug)]
pub enum LaunchDecl {
    Over(Target),
    Threads(Axes),
    Workgroups(Axes),
    Indirect(Name),
}

#[derive(Clone, Debug, Default)]
pub struct Passes {
    pub list: Vec<PassDecl>,
    /// Whether some entry was too broken to have a name.
    pub incomplete: bool,
}

impl Passes {
    /// The entries of the list and of its loops, each loop before what it holds.
    pub fn descendants(&self) -> Vec<&PassDecl> {
        let mut found = Vec::new();
        for pass in &self.list {
            found.push(pass);
            if let Some(Body::Loop { passes, .. }) = &pass.body {
                found.extend(passes.descendants());
            }
        }
        found
    }
}

impl Body {
    /// For a pass that can have a shader.
    pub fn shader_use(&self) -> Option<&ShaderUse> {
        match self {
            Self::Compute(decl) => Some(&decl.shader),
            Self::Render(decl) => Some(&decl.shader),
            Self::Show(decl) => Some(&decl.shader),
            _ => self.call().map(|call| &call.shader),
        }
    }

    /// For a `Map` or a `Reduce`.
    pub fn call(&self) -> Option<&CallDecl> {
        match self {
            Self::Map(decl) => Some(&decl.call),
            Self::Reduce(decl) => Some(&decl.call),
            _ => None,
        }
    }
}

impl Target {
    pub fn whole(name: &str, span: Span) -> Self {
        Self { name: Name { value: name.into(), span }, mip: None, layer: None }
    }

    /// Whether the two are written alike, but for spacing.
    pub fn is_same(&self, other: &Self) -> bool {
        let view = |target: &Self| [&target.mip, &target.layer].map(|index| index.as_ref().map(ToString::to_string));
        self.name.value == other.name.value && view(self) == view(other)
    }
}

impl Read for Target {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        if let Some(name) = node.word() {
            return Some(Self::whole(name, node.span));
        }
        let (name, mip, layer): (_, Option<OrAll>, Option<OrAll>) = match (&node.kind, node.tag()) {
            (Kind::Tuple(_, items), Some(tag)) if tag.value == "View" && items.len() <= 3 => {
                let name = Name::read(&items[0], problems);
                let mut index = |at: usize| items.get(at).map_or(Some(OrAll(None)), |it| OrAll::read(it, problems));
                (name?, Some(index(1)?), Some(index(2)?))
            }
            (Kind::Record(..), Some(_)) => {
                let mut it = Fields::named(node, "View", &["texture", "mip", "layer"], problems)?;
                let name = it.required("texture");
                let mip = it.optional("mip");
                let layer = it.optional("layer");
                it.finish((name?, mip, layer))?
            }
            (Kind::Number(_) | Kind::Tuple(None, _), _) => {
                let problem = problems.error(node.span, "expected a resource's name, such as `\"cells\"`");
                return problem.help("to launch a number of threads, write `threads:` for `over:`").none();
            }
            _ => return node.expected("a resource's name or `View(\"texture\", mip, layer)`", problems),
        };
        let index = |index: Option<OrAll>| index?.0.map(Box::new);
        Some(Self { name, mip: index(mip), layer: index(layer) })
    }
}

impl Read for Passes {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let Kind::List(items) = &node.kind else { return node.expected("a list of passes, `[…]`", problems) };
        let list: Vec<_> = items.iter().filter_map(|item| PassDecl::read(item, problems)).collect();
        Some(Self { incomplete: list.len() < items.len(), list })
    }
}

impl Read for PassDecl {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let kinds = ["Compute", "Render", "Map", "Reduce", "Show", "Clear", "Copy", "Loop", "Include"];
        let kind = kind_of(node, "kind of pass", &kinds, problems)?;
        let own = match kind {
            "Compute" => "set constants shader bind overwrites entry over threads workgroups indirect",
            "Render" => RenderDecl::FIELDS,
            "Map" => "set constants shader bind overwrites entry over reach",
            "Reduce" => "set constants shader bind overwrites entry over op into",
            "Show" => "shader bind over value colors range slice volume particles radius bounds up",
            "Clear" => "resource value",
            "Copy" => "from to",
            "Loop" => "set constants max while passes",
            _ => "set constants file bind stage",
        };
        let known: Vec<_> = ["name", "when", "after"].into_iter().chain(own.split(' ')).collect();
        let mut it = Fields::new(node, kind, &known, problems)?;
        let name = match it.raw("name") {
            None if kind == "Show" => Some(ShowDecl::usual_name(node)),
            _ => it.required("name"),
        };
        let body = body(kind, &mut it);
        let body = it.finish(body).flatten();
        let when = it.optional("when");
        let after = it.or_default("after");
        let set = it.or_default("set");
        let constants = it.or_default("constants");
        Some(Self { name: name?, when, after, set, constants, body })
    }
}

fn body(kind: &str, it: &mut Fields) -> Option<Body> {
    Some(match kind {
        "Compute" => {
            let shader = shader_use(it);
            let entry = it.optional("entry");
            Body::Compute(ComputeDecl { shader, entry, launch: launch(it)? })
        }
        "Render" => Body::Render(Box::new(RenderDecl::read(it))),
        "Map" => Body::Map(MapDecl::read(it)),
        "Reduce" => Body::Reduce(ReduceDecl::read(it)?),
        "Show" => Body::Show(Box::new(ShowDecl::read(it)?)),
        "Clear" => Body::Clear { value: it.optional("value"), resource: it.required("resource")? },
        "Copy" => {
            let from = it.required("from");
            let to = it.required("to");
            Body::Copy { from: from?, to: to? }
        }
        "Loop" => {
            let max = it.required("max");
            let flag = it.optional("while");
            let passes = it.required("passes");
            if let Some(Name { value, span }) = &flag
                && [" < ", " > ", "="].iter().any(|sign| value.contains(sign))
            {
                let problem = it.problems.error(*span, "`while` takes a field, not a test");
                return problem
                    .help("write `while: \"buffer.field\"`, and have a shader set that to 1 to go on")
                    .none();
            }
            Body::Loop { max: max?, flag, passes: passes? }
        }
        _ => Body::Include { file: it.optional("file"), bind: it.or_default("bind"), stage: it.optional("stage") },
    })
}

pub(super) fn shader_use(it: &mut Fields) -> ShaderUse {
    ShaderUse { overwrites: it.or_default("overwrites"), shader: it.optional("shader"), bind: it.or_default("bind") }
}

/// `Some(None)` when the pass leaves it to `defaults`.
fn launch(it: &mut Fields) -> Option<Option<LaunchDecl>> {
    let given = [
        it.optional("over").map(LaunchDecl::Over),
        it.optional("threads").map(LaunchDecl::Threads),
        it.optional("workgroups").map(LaunchDecl::Workgroups),
        it.optional("indirect").map(LaunchDecl::Indirect),
    ];
    let mut given = given.into_iter().flatten();
    match (given.next(), given.next()) {
        (first, None) => Some(first),
        _ => it.problems.error(it.head, "give only one of `over`, `threads`, `workgroups` and `indirect`").none(),
    }
}
