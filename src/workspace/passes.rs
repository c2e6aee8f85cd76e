//! Moves, adds and removes passes in the text of a pipeline file.

use super::ron_edit::{self, Sequence, Snippet, items_of, name_of};
use crate::source::Span;
use crate::syntax::node::Node;
use crate::syntax::pipeline::Stage;
use crate::syntax::show::ShowDecl;

/// A place in a stage's list of passes: that of a pass, or the end of a list.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PassAddress {
    pub stage: Stage,
    /// The index of each `Loop` that it is in, the outermost first.
    pub loops: Vec<usize>,
    pub index: usize,
}

impl PassAddress {
    fn list<'a>(&self, root: &'a Node) -> Option<&'a Node> {
        let mut list = root.field(self.stage.name())?;
        for &index in &self.loops {
            list = items_of(list).get(index)?.field("passes")?;
        }
        Some(list)
    }

    /// The place just after this one.
    pub fn next(&self) -> Self {
        Self { index: self.index + 1, ..self.clone() }
    }

    /// The first place in the `Loop` that is here.
    pub fn first_inside(&self) -> Self {
        Self { stage: self.stage, loops: [&self.loops[..], &[self.index]].concat(), index: 0 }
    }

    /// Whether moving the pass that is here to `place` would be a change, and a possible one.
    pub fn can_move_to(&self, place: &Self) -> bool {
        let is_inside = place.stage == self.stage && place.loops.starts_with(&self.first_inside().loops);
        !is_inside && place != self && *place != self.next()
    }
}

/// A pass, a `Loop` or an `Include`, as the file has it.
#[derive(Debug)]
pub struct ListedPass {
    pub address: PassAddress,
    pub name: String,
    pub kind: String,
    pub span: Span,
    pub is_loop: bool,
}

/// A stage's passes from top to bottom. Each `Loop` is followed by those in it.
pub fn list(root: &Node, stage: Stage) -> Vec<ListedPass> {
    let mut listed = Vec::new();
    if let Some(passes) = root.field(stage.name()) {
        add_to_list(passes, PassAddress { stage, loops: Vec::new(), index: 0 }, &mut listed);
    }
    listed
}

fn add_to_list(passes: &Node, mut address: PassAddress, listed: &mut Vec<ListedPass>) {
    for node in items_of(passes) {
        let inner = node.field("passes");
        let kind = node.tag().map(|tag| tag.value.clone()).unwrap_or_default();
        let name = match name_of(node) {
            Some(name) => name.into(),
            None if kind == "Show" => ShowDecl::usual_name(node).value,
            None => kind.clone(),
        };
        listed.push(ListedPass { address: address.clone(), name, kind, span: node.head(), is_loop: inner.is_some() });
        if let Some(inner) = inner {
            add_to_list(inner, address.first_inside(), listed);
        }
        address = address.next();
    }
}

/// The list that `address` is in. `None` if it is a lone pass, with no brackets.
fn sequence<'a>(text: &'a str, root: &Node, address: &PassAddress) -> Option<Sequence<'a>> {
    let list = address.list(root)?;
    list.items()?;
    Sequence::of(text, list)
}

/// Moves a pass, with its comments, to just before what is now at `to`.
pub fn with_pass_moved(text: &str, root: &Node, from: &PassAddress, to: &PassAddress) -> Option<String> {
    let source = sequence(text, root, from)?;
    if from.index >= source.len() || !from.can_move_to(to) {
        return None;
    }
    let (removal, snippet) = source.cut(from.index);
    let mut edits = sequence(text, root, to)?.insert(to.index, &snippet);
    edits.push(removal);
    Some(ron_edit::apply(text, edits))
}

pub fn without_pass(text: &str, root: &Node, address: &PassAddress) -> Option<String> {
    let passes = sequence(text, root, address)?;
    (address.index < passes.len()).then(|| ron_edit::apply(text, vec![passes.remove(address.index)]))
}

/// Adds a pass, which is RON, at the end of a stage.
pub fn with_pass(text: &str, root: &Node, stage: Stage, pass: &str) -> Option<String> {
    if let Some(passes) = root.field(stage.name()) {
        return ron_edit::push_item(text, passes, &Snippet::new(pass));
    }
    let text = ron_edit::set_field(text, root, stage.name(), "[]")?;
    ron_edit::push_item(&text, ron_edit::parse(&text)?.field(stage.name())?, &Snippet::new(pass))
}
