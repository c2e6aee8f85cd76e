//! Adds, removes and replaces items in RON text, and leaves every other character as it was.

use std::ops::Range;

use super::tokens::{Language, TokenKind, tokenize};
use crate::diagnostic::Problems;
use crate::source::FileId;
use crate::syntax::node::{Kind, Node};

const INDENT: &str = "    ";
/// A new field starts a line of its own rather than make a line longer than this.
const LINE_WIDTH: usize = 120;

pub fn parse(text: &str) -> Option<Node> {
    Node::parse_text(FileId(0), text, &mut Problems::default())
}

pub fn range_of(node: &Node) -> Range<usize> {
    node.span.start..node.span.end
}

/// Text to put in place of a range of bytes.
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl Edit {
    fn insert(at: usize, text: String) -> Self {
        Self { range: at..at, text }
    }
}

/// All ranges refer to `text` as it is given, and must not overlap. Insertions at one place keep their order.
pub fn apply(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    let mut text = text.to_owned();
    for edit in edits.into_iter().rev() {
        text.replace_range(edit.range, &edit.text);
    }
    text
}

/// An item away from its list, with the comments that belong to it.
#[derive(Default)]
pub struct Snippet {
    comments_above: Vec<String>,
    body: String,
    /// All that follows its comma on the same line.
    comment_after: String,
    /// The indentation of its first line, which its other lines are relative to.
    indent: String,
}

impl Snippet {
    pub fn new(body: impl Into<String>) -> Self {
        Self { body: body.into(), ..Self::default() }
    }

    /// `body` was taken from `text`, where it started at `start`.
    pub fn copied(body: String, text: &str, start: usize) -> Self {
        Self { body, indent: indent_at(text, start).into(), ..Self::default() }
    }

    fn body_at(&self, indent: &str) -> String {
        // Indenting inside a string would change its value.
        let mut strings = tokenize(&self.body, Language::Ron).into_iter().filter(|it| it.kind == TokenKind::String);
        if strings.any(|string| self.body[string.range].contains('\n')) {
            return self.body.clone();
        }
        self.body.replace(&format!("\n{}", self.indent), &format!("\n{indent}"))
    }

    fn as_lines(&self, indent: &str) -> String {
        let mut lines = String::new();
        for comment in &self.comments_above {
            lines += &format!("{indent}{comment}\n");
        }
        lines + &format!("{indent}{},{}\n", self.body_at(indent), self.comment_after)
    }

    fn has_comments(&self) -> bool {
        !self.comments_above.is_empty() || !self.comment_after.trim().is_empty()
    }
}

/// The items of a list, or the fields of a record.
pub struct Sequence<'a> {
    text: &'a str,
    /// Where the node starts, and where its closing bracket is.
    start: usize,
    closing: usize,
    items: Vec<Range<usize>>,
}

impl<'a> Sequence<'a> {
    pub fn of(text: &'a str, node: &Node) -> Option<Self> {
        let items = match &node.kind {
            Kind::List(items) => items.iter().map(range_of).collect(),
            Kind::Record(_, fields) => fields.iter().map(|(name, value)| name.span.start..value.span.end).collect(),
            _ => return None,
        };
        let mut sequence = Self { text, start: node.span.start, closing: node.span.end - 1, items };
        for index in 0..sequence.items.len() {
            // The tree leaves out the `Some(…)` round a value.
            while let Some(at) = sequence.symbol_after(index, ")") {
                sequence.items[index].end = at + 1;
            }
        }
        Some(sequence)
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Where `symbol` is, if it is the first thing after an item but for comments.
    fn symbol_after(&self, index: usize, symbol: &str) -> Option<usize> {
        let start = self.items[index].end;
        let gap = &self.text[start..self.items.get(index + 1).map_or(self.closing, |next| next.start)];
        let next = tokenize(gap, Language::Ron).into_iter().find(|token| token.kind != TokenKind::Comment)?;
        (gap[next.range.clone()] == *symbol).then_some(start + next.range.start)
    }

    fn end_with_comma(&self, index: usize) -> usize {
        self.symbol_after(index, ",").map_or(self.items[index].end, |comma| comma + 1)
    }

    /// The end of an item's last line, if only its comma and a comment follow it there.
    fn line_end(&self, index: usize) -> Option<usize> {
        let end = self.end_with_comma(index);
        let (rest, _) = self.text[end..].split_once('\n')?;
        let is_last_on_line = rest.trim().is_empty() || rest.trim_start().starts_with("//");
        let has_comma_at_once = self.text[self.items[index].end..end].trim_start().len() <= 1;
        (is_last_on_line && has_comma_at_once).then_some(end + rest.len() + 1)
    }

    /// The whole lines that an item has to itself, if it has.
    fn own_lines(&self, index: usize) -> Option<Range<usize>> {
        let start = line_start(self.text, self.items[index].start);
        let end = self.line_end(index)?;
        self.text[start..self.items[index].start].trim().is_empty().then_some(start..end)
    }

    /// Where the comment lines directly above the line at `start` begin.
    fn comments_start(&self, index: usize, mut start: usize) -> usize {
        let earliest = if index == 0 { self.start } else { self.end_with_comma(index - 1) };
        let tokens = tokenize(&self.text[earliest..start], Language::Ron);
        for token in tokens.iter().rev().take_while(|token| token.kind == TokenKind::Comment) {
            let comment_start = earliest + token.range.start;
            let line = line_start(self.text, comment_start);
            let is_directly_above = self.text[line..start].matches('\n').count() == 1;
            if !is_directly_above || !self.text[line..].trim_start().starts_with("//") || line < earliest {
                break;
            }
            start = line;
        }
        start
    }

    /// Takes an item out with the comments above and after it, to be inserted elsewhere.
    pub fn cut(&self, index: usize) -> (Edit, Snippet) {
        let item = self.items[index].clone();
        let mut snippet = Snippet::copied(self.text[item.clone()].into(), self.text, item.start);
        let Some(lines) = self.own_lines(index) else { return (self.remove(index), snippet) };
        let start = self.comments_start(index, lines.start);
        snippet.comments_above = self.text[start..lines.start].lines().map(|line| line.trim_start().into()).collect();
        snippet.comment_after = self.text[self.end_with_comma(index)..lines.end - 1].into();
        (Edit { range: start..lines.end, text: String::new() }, snippet)
    }

    /// Removes an item. The comments above it stay, since they may be about the items after it too.
    pub fn remove(&self, index: usize) -> Edit {
        if let Some(lines) = self.own_lines(index) {
            return Edit { range: lines, text: String::new() };
        }
        let item = self.items[index].clone();
        if index > 0 {
            let previous_end = self.items[index - 1].end;
            if self.text[previous_end..item.start].trim_end_matches(' ') == "," {
                return Edit { range: previous_end..item.end, text: String::new() };
            }
        }
        let end = self.end_with_comma(index);
        let spaces = self.text[end..].len() - self.text[end..].trim_start_matches(' ').len();
        // A comment may lie between an item and its comma.
        let comment = self.text[item.end..end].strip_suffix(',').unwrap_or_default();
        Edit { range: item.start..end + spaces, text: comment.into() }
    }

    /// Inserts before the item at `index`, or with the number of items at the end, in the layout of its neighbour.
    pub fn insert(&self, index: usize, snippet: &Snippet) -> Vec<Edit> {
        let Some(item) = self.items.get(index) else { return self.append(snippet) };
        let indent = indent_at(self.text, item.start);
        vec![match self.own_lines(index) {
            Some(lines) => Edit::insert(self.comments_start(index, lines.start), snippet.as_lines(indent)),
            None if snippet.has_comments() => {
                Edit::insert(item.start, format!("\n{}{indent}", snippet.as_lines(indent)))
            }
            None => Edit::insert(item.start, format!("{}, ", snippet.body_at(indent))),
        }]
    }

    fn append(&self, snippet: &Snippet) -> Vec<Edit> {
        let Some(last) = self.len().checked_sub(1) else { return vec![self.insert_first(snippet)] };
        let item = self.items[last].clone();
        let indent = indent_at(self.text, item.start);
        let end = self.end_with_comma(last);
        let comma = if end == item.end { "," } else { "" };
        let line_length = item.end - line_start(self.text, item.end) + ", ,".len() + snippet.body.len();
        let needs_line = self.own_lines(last).is_some() || snippet.has_comments() || line_length > LINE_WIDTH;
        match self.line_end(last) {
            Some(line_end) if needs_line => {
                vec![Edit::insert(item.end, comma.into()), Edit::insert(line_end, snippet.as_lines(indent))]
            }
            _ if snippet.has_comments() => {
                vec![Edit::insert(end, format!("{comma}\n{}{indent}", snippet.as_lines(indent)))]
            }
            _ => vec![Edit::insert(item.end, format!(", {}", snippet.body_at(indent)))],
        }
    }

    fn insert_first(&self, snippet: &Snippet) -> Edit {
        let outer = indent_at(self.text, self.start);
        let lines = snippet.as_lines(&format!("{outer}{INDENT}"));
        let closing_line = line_start(self.text, self.closing);
        if self.text[closing_line..self.closing].trim().is_empty() {
            Edit::insert(closing_line, lines)
        } else {
            Edit::insert(self.closing, format!("\n{lines}{outer}"))
        }
    }
}

/// Gives a record's field a value, which is RON. A field that it lacks is added at its end.
pub fn set_field(text: &str, record: &Node, name: &str, value: &str) -> Option<String> {
    let edits = match record.field(name) {
        Some(old) => vec![Edit { range: range_of(old), text: value.into() }],
        None => Sequence::of(text, record)?.append(&Snippet::new(format!("{name}: {value}"))),
    };
    Some(apply(text, edits))
}

pub fn remove_field(text: &str, record: &Node, name: &str) -> Option<String> {
    let Kind::Record(_, fields) = &record.kind else { return None };
    let index = fields.iter().position(|(key, _)| key.value == name)?;
    Some(apply(text, vec![Sequence::of(text, record)?.remove(index)]))
}

/// Adds an item at the end of a list. A lone item, which stands for a list of one, gets brackets.
pub fn push_item(text: &str, list: &Node, snippet: &Snippet) -> Option<String> {
    if matches!(list.kind, Kind::List(_)) {
        return Some(apply(text, Sequence::of(text, list)?.append(snippet)));
    }
    let body = snippet.body_at(indent_at(text, list.span.start));
    Some(apply(
        text,
        vec![Edit::insert(list.span.start, "[".into()), Edit::insert(list.span.end, format!(", {body}]"))],
    ))
}

/// The items of a list. A lone item stands for a list of one.
pub fn items_of(node: &Node) -> &[Node] {
    node.items().unwrap_or(std::slice::from_ref(node))
}

/// The `name` field of a pass or a row.
pub fn name_of(node: &Node) -> Option<&str> {
    node.field("name")?.word()
}

/// The folder that a pipeline file's shader paths start from, if it names one.
pub fn shader_folder(root: &Node) -> Option<&Node> {
    root.field("defaults")?.field("shader_folder").filter(|folder| folder.word() != Some(""))
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |line_end| line_end + 1)
}

/// The white space that the line of `at` starts with.
fn indent_at(text: &str, at: usize) -> &str {
    let line = &text[line_start(text, at)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
