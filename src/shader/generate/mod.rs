//! WGSL that is made from the pipeline: what `passgraph/pipeline.wgsl` declares, and the entry points that call a
//! shader's plain functions.
//!
//! Nothing here knows RON. The model reads a shader's [`Outline`], describes what the shader asks for, and then fills
//! the generated globals and overrides as their [`Link`]s say.

mod expression;
mod fused;
mod grid;
mod indices;
mod map;
mod outline;
mod params;
mod reduce;
pub mod show;
mod structs;
mod type_name;

use std::collections::{HashMap, HashSet};

pub use expression::Expression;
pub use fused::Tiling;
pub use grid::{Accessor, Extent, Grid, Storage};
pub(super) use indices::accept_unsigned_indices;
pub(super) use map::MapParts;
pub(super) use outline::type_declarations;
pub use outline::{Outline, Signature};
pub use params::Param;
pub use reduce::{REDUCE_RUN, REDUCE_THREADS, Reduce, ReduceEntries};
pub use type_name::{TypeName, is_type};

use crate::source::{Span, is_word};

/// What fills a generated global or override.
#[derive(Clone, Debug, PartialEq)]
pub enum Link {
    /// A texture or a buffer.
    Contents(Subject),
    /// A uniform that holds a size which changes as the pipeline runs.
    Size(Subject),
    /// An override for one axis of a size that does not.
    Axis(Subject, usize),
    /// An override for one axis of a `Map`'s workgroup size.
    Workgroup(usize),
    /// The buffer in which a `Reduce` keeps the result of each workgroup.
    Partials,
    /// The buffer that a `Reduce` writes its result to, seen as an array of the result's scalars.
    Result,
    /// An override for where in that array the result goes.
    ResultIndex,
    /// A uniform with the camera and the settings of a `Show`.
    View,
    /// The buffer in which a `Show` has measured something.
    Measured(show::Measurement),
}

impl Link {
    /// The name by which the shader asks for the resource, if it does.
    pub fn resource_name(&self) -> Option<&str> {
        match self {
            Self::Contents(Subject::Named(name))
            | Self::Size(Subject::Named(name))
            | Self::Axis(Subject::Named(name), _) => Some(name),
            _ => None,
        }
    }
}

/// The resource that a [`Link`] is about. Passes share generated text, so each pass works out which one that is.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    /// What the pass binds to this name: `dish` for `dish_at`.
    Named(String),
    /// What the pass runs over.
    Over,
}

/// A function of the shader that an entry point calls for each element.
#[derive(Clone, Debug)]
pub struct Callee {
    pub name: String,
    pub span: Span,
    /// Whether it takes the unsigned kind of index.
    pub is_unsigned: bool,
}

/// The text that is added to one shader.
#[derive(Clone, Debug, PartialEq)]
pub struct Generated {
    /// No word of the shader starts with it, so no name that starts with it can clash.
    prefix: String,
    /// Each piece of text, with the place in the user's files that stands for it in messages.
    pieces: Vec<(Span, String)>,
    links: HashMap<String, Link>,
    /// By entry point, each `Map` that returns its element.
    maps: HashMap<String, MapParts>,
    /// The private names that several pieces may ask for, once they are declared.
    shared: HashSet<String>,
    /// How many entry points call each of the shader's functions.
    callers: HashMap<String, usize>,
}

/// Makes the private names that belong to one resource or one entry point, such as `pg_width_dish`.
#[derive(Clone, Debug, PartialEq)]
struct Names {
    prefix: String,
    owner: String,
}

impl Names {
    fn of(&self, part: &str) -> String {
        format!("{}{part}_{}", self.prefix, self.owner)
    }

    /// Replaces each `$word` of a template by its entry in `values`, or else by the private name for that word.
    fn fill(&self, template: &str, values: &[(&str, &str)]) -> String {
        let mut parts = template.trim_end().split('$');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (word, rest) = part.split_at(part.find(|letter| !is_word(letter)).unwrap_or(part.len()));
            match values.iter().find(|(key, _)| *key == word) {
                Some((_, value)) => text.push_str(value),
                None => text.push_str(&self.of(word)),
            }
            text.push_str(rest);
        }
        text
    }
}

impl Generated {
    pub fn new(outline: &Outline) -> Self {
        Self {
            prefix: outline.free_prefix(),
            pieces: Vec::new(),
            links: HashMap::new(),
            maps: HashMap::new(),
            shared: HashSet::new(),
            callers: HashMap::new(),
        }
    }

    pub fn pieces(&self) -> &[(Span, String)] {
        &self.pieces
    }

    pub(super) fn links(&self) -> &HashMap<String, Link> {
        &self.links
    }

    pub(super) fn maps(&self) -> &HashMap<String, MapParts> {
        &self.maps
    }

    pub(super) fn prefix(&self) -> &str {
        &self.prefix
    }

    /// Adds whole lines. Any error in them is reported at `origin`.
    pub fn add(&mut self, origin: Span, text: impl Into<String>) {
        self.pieces.push((origin, text.into()));
    }

    /// Declares an unused buffer of type `ty`, from which naga works out the layout. Returns the buffer's name.
    pub fn add_layout_probe(&mut self, ty: &TypeName) -> String {
        let name = format!("{}layout{}", self.prefix, self.pieces.len());
        self.add(ty.span, format!("var<storage, read_write> {name}: {ty};"));
        name
    }

    /// Declares `name`, unless that has been done.
    fn add_once(&mut self, origin: Span, name: &str, declaration: String) {
        if self.shared.insert(name.into()) {
            self.add(origin, declaration);
        }
    }

    /// As [`Self::add_once`], for a global or an override.
    fn add_linked(&mut self, origin: Span, name: &str, link: Link, declaration: String) {
        self.links.insert(name.into(), link);
        self.add_once(origin, name, declaration);
    }

    /// Declares a function that passes a signed index on to the shader's own function, and returns its name. All of
    /// its names are private, so none can hide that function.
    fn add_forwarder(&mut self, names: &Names, callee: &Callee, rank: usize, result: Option<&str>) -> String {
        let name = names.of("call");
        let p = format!("{}p", self.prefix);
        let header = format!("fn {name}({p}: {})", index_type(rank, "i32"));
        let index = index_type(rank, if callee.is_unsigned { "u32" } else { "i32" });
        let call = format!("{}({index}({p}))", callee.name);
        let text = match result {
            Some(ty) => format!("{header} -> {ty} {{ return {call}; }}"),
            None => format!("{header} {{ {call}; }}"),
        };
        self.add(callee.span, text);
        name
    }

    fn resource_names(&self, resource: &str) -> Names {
        Names { prefix: self.prefix.clone(), owner: resource.into() }
    }

    /// The names for one more entry point that calls `function`. No part of a resource's names starts with `pass`.
    fn entry_names(&mut self, function: &str) -> Names {
        let function = function.strip_prefix(&self.prefix).unwrap_or(function);
        let callers = self.callers.entry(function.into()).or_default();
        *callers += 1;
        let prefix = match *callers {
            1 => format!("{}pass_", self.prefix),
            count => format!("{}pass{count}_", self.prefix),
        };
        Names { prefix, owner: function.into() }
    }
}

/// The type of an index with `rank` axes, where `scalar` is `i32` or `u32`.
pub fn index_type(rank: usize, scalar: &str) -> String {
    match rank {
        0 | 1 => scalar.into(),
        _ => format!("vec{rank}{}", &scalar[..1]),
    }
}
