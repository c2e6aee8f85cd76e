//! Typed reading of [`Node`]s. Every reader reports its own mistakes and carries on as far as it can.

use std::collections::HashMap;
use std::fmt::Debug;

use super::node::{Kind, Name, Node, Spanned};
use crate::diagnostic::{Problems, all, nearest};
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

/// One of a set of values, by its `Debug` name. Letter case does not matter.
pub fn one_of<T: Debug + Copy>(node: &Node, what: &str, options: &[T], problems: &mut Problems) -> Option<T> {
    let Some(word) = node.word() else { return node.expected(&format!("a {what}"), problems) };
    let names = || options.iter().map(|option| format!("{option:?}"));
    match names().position(|name| name.eq_ignore_ascii_case(&word.replace('-', ""))) {
        Some(index) => Some(options[index]),
        None => problems.unknown(node.span, what, word, names()).none(),
    }
}

/// Implements [`Read`] for an enum through [`one_of`].
macro_rules! keywords {
    ($type:ty, $what:literal: $($option:ident)+) => {
        impl $crate::syntax::read::Read for $type {
            fn read(node: &$crate::syntax::node::Node, problems: &mut $crate::diagnostic::Problems) -> Option<Self> {
                $crate::syntax::read::one_of(node, $what, &[$(<$type>::$option),+], problems)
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
        problems.unknown(tag.span, what, &tag.value, kinds);
    }
    nearest(&tag.value, kinds).copied()
}

/// Names that are taken for each other, though they look nothing alike.
const SIZE_FIELDS: [&str; 4] = ["size", "count", "length", "len"];

/// The named fields of a record.
pub struct Fields<'a> {
    pub problems: &'a mut Problems,
    pub head: Span,
    what: &'a str,
    given: Vec<(&'a str, &'a Node)>,
    failed: bool,
}

impl<'a> Fields<'a> {
    /// Reports unknown and repeated fields. A typo is then read as the field it meant, which saves a second error.
    pub fn new(node: &'a Node, what: &'a str, known: &[&'a str], problems: &'a mut Problems) -> Option<Self> {
        let pairs = match &node.kind {
            Kind::Record(_, pairs) => &pairs[..],
            Kind::Tuple(_, items) if items.is_empty() => &[],
            _ => return node.expected(&format!("{what} with named fields, `({}: …)`", known[0]), problems),
        };
        let (mut seen, mut given) = (Unique::default(), Vec::new());
        for (key, value) in pairs {
            let exact = known.iter().find(|name| **name == key.value);
            let synonym = known.iter().find(|name| [**name, &key.value].iter().all(|it| SIZE_FIELDS.contains(it)));
            let likely = synonym.map_or(known, std::slice::from_ref);
            if exact.is_none() {
                problems.unknown(key.span, "field", &key.value, likely).here(format!("in {what}"));
            }
            let guess = || synonym.or_else(|| nearest(&key.value, known)).filter(|name| node.field(name).is_none());
            let meant = exact.or_else(guess);
            if let (true, Some(name)) = (seen.admit(key, "field", problems), meant) {
                given.push((*name, value));
            }
        }
        Some(Self { problems, head: node.head(), what, given, failed: false })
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
            None => self.problems.error(self.head, format!("{} needs the field `{name}`", self.what)).none(),
        };
        self.failed |= value.is_none();
        value
    }

    /// `value`, unless a field could not be read.
    pub fn finish<T>(&self, value: T) -> Option<T> {
        (!self.failed).then_some(value)
    }
}
