//! Typed reading of [`Node`]s. Every reader reports its own mistakes and carries on as far as it can.

use std::collections::HashMap;

use super::mistakes::habits::{self, FieldHabit};
use super::node::{Kind, Name, Node, Spanned};
use crate::diagnostic::{Problems, all, nearest, suggestion};
use crate::source::Span;

pub trait Read: Sized {
    /// `None` means that an error was reported.
    fn read(node: &Node, problems: &mut Problems) -> Option<Self>;
}

impl Read for Node {
    fn read(node: &Node, _: &mut Problems) -> Option<Self> {
        Some(node.clone())
    }
}

impl Read for bool {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        match node.kind {
            Kind::Bool(value) => Some(value),
            _ => node.expected("`true` or `false`", problems),
        }
    }
}

impl Read for f64 {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        match node.kind {
            Kind::Number(value) => Some(value),
            _ => node.expected("a number", problems),
        }
    }
}

impl Read for u32 {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        match node.kind {
            Kind::Number(value) if f64::from(value as u32) == value => Some(value as u32),
            _ => node.expected("a whole number from 0 to 4294967295", problems),
        }
    }
}

impl Read for i32 {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        match node.kind {
            Kind::Number(value) if f64::from(value as i32) == value => Some(value as i32),
            _ => node.expected("a whole number that fits in 32 bits", problems),
        }
    }
}

impl Read for u8 {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        match node.kind {
            Kind::Number(value) if f64::from(value as u8) == value => Some(value as u8),
            _ => node.expected("a whole number from 0 to 255", problems),
        }
    }
}

impl Read for f32 {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        match node.kind {
            Kind::Number(value) if (value as f32).is_finite() => Some(value as f32),
            _ => node.expected("a number that fits in an f32", problems),
        }
    }
}

impl Read for String {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        node.word().map(str::to_owned).or_else(|| node.expected("a string", problems))
    }
}

impl<T: Read> Read for Spanned<T> {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        Some(Self { value: T::read(node, problems)?, span: node.span })
    }
}

/// A list or tuple; a lone item stands for a list of one.
impl<T: Read> Read for Vec<T> {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let items = node.items().unwrap_or(std::slice::from_ref(node));
        all(items.iter().map(|item| T::read(item, problems)))
    }
}

impl Read for [f64; 2] {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        Vec::read(node, problems)?.try_into().ok().or_else(|| node.expected("two numbers", problems))
    }
}

/// A map from names, in file order. A value that could not be read is `None`.
#[derive(Clone, Debug)]
pub struct Entries<T>(pub Vec<(Name, Option<T>)>);

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Entries<T> {
    /// The entries that could be read.
    pub fn good(&self) -> impl Iterator<Item = (&Name, &T)> {
        self.0.iter().filter_map(|(name, value)| Some((name, value.as_ref()?)))
    }

    pub fn get(&self, name: &str) -> Option<&(Name, Option<T>)> {
        self.0.iter().find(|(key, _)| key.value == name)
    }
}

impl<T: Read> Read for Entries<T> {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let Kind::Map(pairs) = &node.kind else { return node.expected("a map, `{\"name\": …}`", problems) };
        let mut seen = Unique::default();
        let entry = |(key, value): &(Node, Node)| {
            let name = Name::read(key, problems)?;
            let value = T::read(value, problems);
            seen.admit(&name, "name", problems).then_some((name, value))
        };
        Some(Self(pairs.iter().filter_map(entry).collect()))
    }
}

/// Reports names that come twice.
#[derive(Default)]
pub struct Unique(HashMap<String, Span>);

impl Unique {
    pub fn admit(&mut self, name: &Name, what: &str, problems: &mut Problems) -> bool {
        let first = *self.0.entry(name.value.clone()).or_insert(name.span);
        if first != name.span {
            problems.error(name.span, format!("duplicate {what} `{}`", name.value)).also(first, "first used here");
        }
        first == name.span
    }
}

/// An enum whose values are written as bare words. Implement it with [`keywords`].
pub trait Keyword: Copy + PartialEq + 'static {
    /// Each value that a file can name, with its spelling.
    const KEYWORDS: &[(&str, Self)];

    /// How a file spells it. Empty for a value that no file can name.
    fn keyword(self) -> &'static str {
        Self::KEYWORDS.iter().find(|(_, value)| *value == self).map_or("", |(keyword, _)| keyword)
    }
}

/// Reads a keyword, where `what` says which kind. Letter case and hyphens do not matter.
pub fn read_keyword<T: Keyword>(node: &Node, what: &str, problems: &mut Problems) -> Option<T> {
    let Some(word) = node.word() else { return node.expected(&format!("a {what}"), problems) };
    let plain = word.replace('-', "");
    if let Some((_, value)) = T::KEYWORDS.iter().find(|(keyword, _)| keyword.eq_ignore_ascii_case(&plain)) {
        return Some(*value);
    }
    let known = T::KEYWORDS.iter().map(|(keyword, _)| keyword.to_string()).collect();
    unknown_keyword(node.span, what, word, known, problems);
    None
}

fn unknown_keyword(span: Span, what: &str, word: &str, known: Vec<String>, problems: &mut Problems) {
    let problem = problems.error(span, format!("unknown {what} `{word}`")).expecting(&known);
    let lower = word.to_lowercase();
    let longer: Vec<_> = known.iter().filter(|name| name.to_lowercase().starts_with(&lower)).cloned().collect();
    match habits::keyword(what, word) {
        Some(advice) => problem.help(advice),
        // `Rgba8` is the start of several formats, and none is nearer to it than the others.
        None if !longer.is_empty() && nearest(word, &known).is_none() => {
            problem.help(format!("write `{}`", longer.join("`, `")))
        }
        None if suggestion(word, &known).is_none() => problem.help(format!("expected one of {}", known.join(", "))),
        None => problem.suggest(word, known),
    };
}

/// Implements [`Keyword`] and [`Read`] for an enum, given the variants that files can name.
macro_rules! keywords {
    ($type:ty, $what:literal: $($option:ident)+) => {
        impl $crate::syntax::read::Keyword for $type {
            const KEYWORDS: &[(&str, Self)] = &[$((stringify!($option), <$type>::$option)),+];
        }

        impl $crate::syntax::read::Read for $type {
            fn read(node: &$crate::syntax::node::Node, problems: &mut $crate::diagnostic::Problems) -> Option<Self> {
                $crate::syntax::read::read_keyword(node, $what, problems)
            }
        }
    };
}
pub(crate) use keywords;

/// Which of `kinds` a node such as `Kind(..)` is. A typo is reported and then read as what it meant.
pub fn kind_of(node: &Node, what: &str, kinds: &[&'static str], problems: &mut Problems) -> Option<&'static str> {
    let Some(tag) = node.tag() else {
        return node.expected(&format!("a {what}, such as `{}(…)`", kinds[0]), problems);
    };
    if !kinds.contains(&&*tag.value) {
        unknown_keyword(tag.span, what, &tag.value, kinds.iter().map(ToString::to_string).collect(), problems);
    }
    nearest(&tag.value, kinds).copied()
}

/// The named fields of a record.
pub struct Fields<'a> {
    pub problems: &'a mut Problems,
    pub head: Span,
    what: &'a str,
    given: Vec<(&'a str, &'a Node)>,
    failed: bool,
    /// Whether it has an unknown field that could not be read as another. That may be the one that seems to be missing.
    has_stray: bool,
}

impl<'a> Fields<'a> {
    /// Reports unknown and repeated fields. A typo is then read as the field it meant, which saves a second error.
    pub fn new(node: &'a Node, what: &'a str, known: &[&'a str], problems: &'a mut Problems) -> Option<Self> {
        let pairs = match &node.kind {
            Kind::Record(_, pairs) => &pairs[..],
            Kind::Tuple(_, items) if items.is_empty() => &[],
            Kind::Tuple(Some(tag), _) => {
                let first = habits::first_field(what).or(known.first().copied()).unwrap_or("name");
                let problem =
                    problems.error(tag.span, format!("the values in `{}` need their fields' names", tag.value));
                return problem.help(format!("write `{}({first}: …)`", tag.value)).none();
            }
            _ => return node.expected(&format!("{what} with named fields, `({}: …)`", known[0]), problems),
        };
        let mut seen = Unique::default();
        let mut given = Vec::new();
        let mut has_stray = false;
        for (key, value) in pairs {
            let meant = match known.iter().find(|name| **name == key.value) {
                Some(exact) => Some(*exact),
                None => unknown_field(key, what, known, problems).filter(|meant| node.field(meant).is_none()),
            };
            has_stray |= meant.is_none();
            if seen.admit(key, "field", problems)
                && let Some(name) = meant
            {
                given.push((name, value));
            }
        }
        Some(Self { problems, head: node.head(), what, given, failed: has_stray, has_stray })
    }

    /// As [`Self::new`], for a record that may be written `Name(..)` or `(..)`.
    pub fn named(node: &'a Node, name: &'a str, known: &[&'a str], problems: &'a mut Problems) -> Option<Self> {
        if let Some(tag) = node.tag().filter(|tag| tag.value != name) {
            problems.error(tag.span, format!("expected `{name}`, found `{}`", tag.value));
            nearest(&tag.value, [name])?;
        }
        Self::new(node, name, known, problems)
    }

    /// The field as written, even if it is `None`.
    pub fn raw(&self, name: &str) -> Option<&'a Node> {
        self.given.iter().find(|(key, _)| *key == name).map(|(_, node)| *node)
    }

    pub fn optional<T: Read>(&mut self, name: &str) -> Option<T> {
        let node = self.raw(name).filter(|node| !matches!(node.kind, Kind::None))?;
        let value = T::read(node, self.problems);
        self.failed |= value.is_none();
        value
    }

    pub fn or_default<T: Read + Default>(&mut self, name: &str) -> T {
        self.optional(name).unwrap_or_default()
    }

    pub fn required<T: Read>(&mut self, name: &str) -> Option<T> {
        let value = match self.raw(name) {
            Some(node) => T::read(node, self.problems),
            None if self.has_stray => None,
            None => {
                let problem = self.problems.error(self.head, format!("{} needs the field `{name}`", self.what));
                if name == "version" {
                    problem.help("add `version: 1`");
                }
                None
            }
        };
        self.failed |= value.is_none();
        value
    }

    /// `value`, unless a field could not be read.
    pub fn finish<T>(&self, value: T) -> Option<T> {
        (!self.failed).then_some(value)
    }
}

/// Reports it, and returns the field that it most likely stands for.
fn unknown_field<'a>(key: &Name, what: &str, known: &[&'a str], problems: &mut Problems) -> Option<&'a str> {
    let problem = problems.error(key.span, format!("unknown field `{}`", key.value)).here(format!("in {what}"));
    problem.expecting(known);
    match habits::field(what, &key.value, known) {
        Some(FieldHabit::Means(field)) => {
            problem.help(format!("expected `{field}`"));
            Some(field)
        }
        Some(FieldHabit::Advice(advice)) => problem.help(advice).none(),
        None => {
            problem.suggest(&key.value, known);
            nearest(&key.value, known).copied()
        }
    }
}
