//! The brackets and words of RON text that may be half written.

use std::ops::Range;

use super::file::File;
use crate::workspace::tokens::{Token, TokenKind};

/// Brackets that are nested deeper are not looked at from inside.
const DEEPEST: usize = crate::limits::BRACKET_DEPTH;

const STAGES: [&str; 4] = ["init", "tick", "input", "frame"];

#[derive(Default)]
pub struct RonOutline {
    /// In the order of the text.
    pub atoms: Vec<Atom>,
    groups: Vec<Group>,
}

/// A string, a word or a number.
pub struct Atom {
    pub range: Range<usize>,
    /// Without its quotes.
    pub text: String,
    pub is_string: bool,
    pub role: Role,
    /// The brackets that it is directly in.
    group: Option<usize>,
    /// The field or the key whose value it is.
    label: Option<usize>,
    /// For a field or a key, where its value ends.
    pub entry_end: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// `size` in `(size: 1)`.
    Field,
    /// `"size"` in `{"size": 1}`.
    Key,
    /// `U32` in `U32()`.
    Tag,
    Value,
}

/// A pair of brackets, with what is in them.
pub struct Group {
    pub opening: char,
    parent: Option<usize>,
    tag: Option<usize>,
    /// The field or the key whose value it is.
    label: Option<usize>,
    /// The atoms directly in it.
    atoms: Vec<usize>,
}

impl Group {
    pub fn closing(&self) -> char {
        match self.opening {
            '(' => ')',
            '[' => ']',
            _ => '}',
        }
    }
}

impl RonOutline {
    pub fn of(file: &File) -> Self {
        let mut builder = Builder::default();
        for (at, token) in file.code().iter().enumerate() {
            let text = &file.text()[token.range.clone()];
            match (token.kind, text) {
                (TokenKind::Symbol, "(" | "[" | "{") => builder.open(text),
                (TokenKind::Symbol, ")" | "]" | "}") => builder.close(text, token.range.end),
                (TokenKind::Symbol, ",") => builder.label = None,
                (TokenKind::Symbol | TokenKind::Attribute, _) => {}
                _ => builder.add_atom(token, text, file.token(at + 1)),
            }
        }
        builder.outline
    }

    /// The atom that `offset` is in, or else at the end of.
    pub fn atom_at(&self, offset: usize) -> Option<&Atom> {
        let started = self.atoms.partition_point(|atom| atom.range.start <= offset);
        self.atoms[..started].last().filter(|atom| offset <= atom.range.end)
    }

    /// The brackets around an atom, the innermost first.
    pub fn groups_around(&self, atom: &Atom) -> impl Iterator<Item = &Group> {
        let innermost = atom.group.map(|group| &self.groups[group]);
        std::iter::successors(innermost, |group| Some(&self.groups[group.parent?])).take(DEEPEST)
    }

    /// The fields and keys that lead to an atom, the innermost first.
    pub fn labels(&self, atom: &Atom) -> impl Iterator<Item = &Atom> {
        let outer = self.groups_around(atom).filter_map(|group| group.label);
        atom.label.into_iter().chain(outer).map(|label| &self.atoms[label])
    }

    /// The fields alone.
    pub fn fields(&self, atom: &Atom) -> impl Iterator<Item = &str> {
        self.labels(atom).filter(|label| label.role == Role::Field).map(|label| &*label.text)
    }

    /// The innermost field that an atom is part of the value of, or nothing.
    pub fn field(&self, atom: &Atom) -> &str {
        self.fields(atom).next().unwrap_or_default()
    }

    /// The section of a pipeline that an atom is in, or nothing.
    pub fn section(&self, atom: &Atom) -> &str {
        self.fields(atom).last().unwrap_or_default()
    }

    /// The innermost key that an atom is part of the value of.
    pub fn key(&self, atom: &Atom) -> Option<&Atom> {
        self.labels(atom).find(|label| label.role == Role::Key)
    }

    /// The field or the key whose whole value an atom is.
    pub fn own_label(&self, atom: &Atom) -> Option<&Atom> {
        Some(&self.atoms[atom.label?])
    }

    pub fn group_label(&self, group: &Group) -> Option<&Atom> {
        Some(&self.atoms[group.label?])
    }

    /// The word before a group's opening bracket, or nothing.
    pub fn tag(&self, group: &Group) -> &str {
        group.tag.map_or("", |tag| &self.atoms[tag].text)
    }

    pub fn atoms_in<'a>(&'a self, group: &'a Group) -> impl Iterator<Item = &'a Atom> {
        group.atoms.iter().map(|&atom| &self.atoms[atom])
    }

    /// A record's field, if that is a single atom.
    pub fn value<'a>(&'a self, record: &'a Group, field: &str) -> Option<&'a Atom> {
        self.atoms_in(record).find(|atom| self.own_label(atom).is_some_and(|label| label.text == field))
    }

    /// The innermost pass that an atom is in.
    pub fn pass(&self, atom: &Atom) -> Option<&Group> {
        self.groups_around(atom).find(|group| {
            let list = group.parent.and_then(|parent| self.group_label(&self.groups[parent]));
            let list = list.filter(|list| list.role == Role::Field);
            group.opening == '(' && list.is_some_and(|list| list.text == "passes" || STAGES.contains(&&*list.text))
        })
    }

    /// Whether an atom is the `name` of a pass.
    pub fn names_pass(&self, atom: &Atom) -> bool {
        self.own_label(atom).is_some_and(|label| label.text == "name") && STAGES.contains(&self.section(atom))
    }

    /// A field of the file's `defaults`.
    pub fn default_of(&self, field: &str) -> Option<&str> {
        let is_defaults = |group: &&Group| self.group_label(group).is_some_and(|label| label.text == "defaults");
        Some(&self.value(self.groups.iter().find(is_defaults)?, field)?.text)
    }

    /// Whether it is a pipeline, and not rows, a script or another program's file.
    pub fn is_pipeline(&self) -> bool {
        let Some(root) = self.groups.iter().find(|group| group.parent.is_none() && group.opening == '(') else {
            return false;
        };
        let has = |field: &str| self.atoms_in(root).any(|atom| atom.role == Role::Field && atom.text == field);
        match self.tag(root) {
            "" => has("version") && STAGES.into_iter().any(has),
            tag => tag == "Pipeline",
        }
    }
}

#[derive(Default)]
struct Builder {
    outline: RonOutline,
    /// The innermost open brackets.
    group: Option<usize>,
    /// The field or the key whose value comes next.
    label: Option<usize>,
}

impl Builder {
    fn add_atom(&mut self, token: &Token, text: &str, next: &str) {
        let is_string = token.kind == TokenKind::String;
        let in_map = self.group.is_some_and(|group| self.outline.groups[group].opening == '{');
        let role = match next {
            ":" if in_map => Role::Key,
            ":" => Role::Field,
            "(" if !is_string => Role::Tag,
            _ if in_map && self.label.is_none() => Role::Key,
            _ => Role::Value,
        };
        let index = self.outline.atoms.len();
        let label = if next == ":" { None } else { self.label };
        let text = if is_string { unquoted(text) } else { text.into() };
        let range = token.range.clone();
        let entry_end = range.end;
        self.outline.atoms.push(Atom { range, text, is_string, role, group: self.group, label, entry_end });
        if let Some(group) = self.group {
            self.outline.groups[group].atoms.push(index);
        }
        match role {
            Role::Field | Role::Key => self.label = (next == ":").then_some(index),
            Role::Tag => {}
            Role::Value => self.end_value(label, entry_end),
        }
    }

    /// What follows is taken for the next item, even if the comma is missing.
    fn end_value(&mut self, label: Option<usize>, end: usize) {
        if let Some(label) = label {
            self.outline.atoms[label].entry_end = end;
        }
        self.label = None;
    }

    fn open(&mut self, bracket: &str) {
        let RonOutline { atoms, groups } = &mut self.outline;
        let has_tag = atoms.last().is_some_and(|last| last.role == Role::Tag && last.group == self.group);
        let is_taken = groups.last().is_some_and(|last| last.tag.is_some_and(|tag| tag + 1 == atoms.len()));
        let tag = if has_tag && !is_taken { Some(atoms.len() - 1) } else { None };
        let opening = bracket.chars().next().unwrap_or('(');
        groups.push(Group { opening, parent: self.group, tag, label: self.label.take(), atoms: Vec::new() });
        self.group = Some(groups.len() - 1);
    }

    /// Also closes the brackets inside it that were left open. One that closes nothing is passed over.
    fn close(&mut self, bracket: &str, end: usize) {
        let groups = &self.outline.groups;
        let open = std::iter::successors(self.group, |&group| groups[group].parent);
        let Some(closed) = open.take(DEEPEST).find(|&group| bracket.starts_with(groups[group].closing())) else {
            return;
        };
        self.group = groups[closed].parent;
        self.end_value(groups[closed].label, end);
    }
}

fn unquoted(string: &str) -> String {
    match string.strip_prefix('r') {
        Some(raw) => raw.trim_matches('#').trim_matches('"').into(),
        None if string.contains('\\') => ::ron::from_str(string).unwrap_or_else(|_| string.trim_matches('"').into()),
        None => string.trim_matches('"').into(),
    }
}
