//! Errors and warnings about files. They accumulate as [`Problems`], and reach the user as [`Diagnostic`]s.

mod excerpt;
mod finding;
mod suggest;

pub use excerpt::Locator;
pub use finding::{Finding, FindingKind, Print, moment};
use rustc_hash::FxHashSet;
use serde::Serialize;
pub use suggest::{nearest, suggestion, unknown};

use crate::limits;
use crate::source::{FileId, FilePath, Sources, Span};

/// How many places one problem marks.
const MOST_LABELS: usize = 16;
/// The first few problems search all known names for a suggestion, and later ones only the first few names. That keeps
/// a file with thousands of names and thousands of mistakes from taking their product in time.
const FULLY_SEARCHED_PROBLEMS: usize = 20;
const NAMES_SEARCHED_LATER: usize = 256;

/// Whether a [`Diagnostic`] stops a pipeline from running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// It does.
    Error,
    /// It does not.
    Warning,
}

/// One mistake, with every place that takes part in it. It displays with excerpts of the files.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// Where; the main place comes first.
    pub spans: Vec<Location>,
    /// What to do about it.
    pub help: Vec<String>,
    rendered: String,
}

/// A stretch of a file. Lines and columns count characters from 1, and the end is exclusive.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it")]
pub struct Location {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
    /// This place's part in the mistake; may be empty.
    pub label: String,
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.rendered)
    }
}

#[derive(Clone, Debug)]
pub struct Problem {
    severity: Severity,
    message: String,
    labels: Vec<(Span, String)>,
    help: Vec<String>,
    /// The fields or keywords that could have stood at the main place.
    expected: Vec<String>,
    /// How many known names a suggestion may compare; none, if the problem will not be shown.
    names_to_search: usize,
}

impl Problem {
    fn new(severity: Severity, span: Option<Span>, message: String) -> Self {
        let labels = span.map(|span| (span, String::new())).into_iter().collect();
        Self { severity, message, labels, help: Vec::new(), expected: Vec::new(), names_to_search: 0 }
    }

    fn main_span(&self) -> Option<Span> {
        self.labels.first().map(|(span, _)| *span)
    }

    /// Marks another place that takes part.
    pub fn also(&mut self, span: impl Into<Option<Span>>, label: impl Into<String>) -> &mut Self {
        if let Some(span) = span.into()
            && self.labels.len() < MOST_LABELS
        {
            self.labels.push((span, label.into()));
        }
        self
    }

    /// Labels the main place.
    pub fn here(&mut self, label: impl Into<String>) -> &mut Self {
        if let Some(first) = self.labels.first_mut() {
            first.1 = label.into();
        }
        self
    }

    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help.push(help.into());
        self
    }

    /// Notes which words could have stood at the main place, for an editor to offer.
    pub fn expecting<S: ToString>(&mut self, words: &[S]) -> &mut Self {
        self.expected = words.iter().map(S::to_string).collect();
        self
    }

    pub fn suggest<S: AsRef<str>>(&mut self, name: &str, known: impl IntoIterator<Item = S>) -> &mut Self {
        self.help.extend(suggestion(name, known.into_iter().take(self.names_to_search)));
        self
    }

    /// As [`Self::suggest`], but says nothing if no name is near.
    pub fn suggest_near<S: AsRef<str>>(&mut self, name: &str, known: impl IntoIterator<Item = S>) -> &mut Self {
        let near = nearest(name, known.into_iter().take(self.names_to_search));
        self.suggest(name, near)
    }

    /// Ends a function that has nothing to return.
    pub fn none<T>(&self) -> Option<T> {
        None
    }
}

#[derive(Clone, Debug, Default)]
pub struct Problems {
    /// In the order found. Of each severity it keeps one more than can be shown, which tells that there are more.
    list: Vec<Problem>,
    /// The main place and message of each problem in `list`. A mistake in an included file or a shared shader is found
    /// once for each use, and told once.
    seen: FxHashSet<(Option<Span>, String)>,
    /// How many of `list` are errors, and how many warnings.
    kept: [usize; 2],
    /// The latest problem that is not kept. Its reporter still adds labels and help to it.
    dropped: Option<Problem>,
    /// Every error reported, kept or not.
    errors: usize,
}

impl Problems {
    pub fn error(&mut self, span: impl Into<Option<Span>>, message: impl Into<String>) -> &mut Problem {
        self.errors += 1;
        self.push(Problem::new(Severity::Error, span.into(), message.into()))
    }

    pub fn warning(&mut self, span: Span, message: impl Into<String>) -> &mut Problem {
        self.push(Problem::new(Severity::Warning, Some(span), message.into()))
    }

    /// Reports a name that is none of `known`, with the nearest that is.
    pub fn unknown<S: AsRef<str>>(
        &mut self,
        span: impl Into<Option<Span>>,
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = S>,
    ) -> &mut Problem {
        self.error(span, format!("unknown {what} `{name}`")).suggest(name, known)
    }

    /// How many known names the next error would search for a suggestion. There is no use in gathering more.
    pub fn names_to_search(&self) -> usize {
        self.search_budget(Severity::Error)
    }

    fn search_budget(&self, severity: Severity) -> usize {
        match self.kept[severity as usize] {
            0..FULLY_SEARCHED_PROBLEMS => usize::MAX,
            FULLY_SEARCHED_PROBLEMS..limits::DIAGNOSTICS => NAMES_SEARCHED_LATER,
            _ => 0,
        }
    }

    /// Reads a text file, or reports why not at the place that names it.
    pub fn open(&mut self, sources: &mut Sources, path: &FilePath, named: Option<Span>) -> Option<FileId> {
        sources.text(path).map_err(|cause| self.unreadable(sources, path, named, &cause)).ok()
    }

    pub fn unreadable(&mut self, sources: &Sources, path: &FilePath, named: Option<Span>, cause: &str) {
        let problem = self.error(named, format!("cannot read `{path}`: {cause}"));
        if path.to_string().contains(char::is_control) {
            problem.help(BACKSLASH_HELP);
        } else if problem.names_to_search > 0 {
            let name = path.file_name();
            let neighbours = sources.neighbours(path);
            let stem = |file: &str| file.split('.').next().map(str::to_owned);
            let is_near = nearest(&name, &neighbours).is_some();
            let same_stem = neighbours.iter().find(|other| stem(other) == Some(name.clone()));
            match same_stem {
                _ if neighbours.contains(&name) => problem,
                Some(other) if !is_near => problem.help(format!("did you mean `{other}`?")),
                _ => problem.suggest_near(&name, &neighbours),
            };
        }
    }

    /// Takes over what `other` has.
    pub fn append(&mut self, other: &mut Self) {
        let other = std::mem::take(other);
        self.errors += other.errors;
        for problem in other.list {
            self.push(problem);
        }
    }

    pub fn errors(&self) -> usize {
        self.errors
    }

    /// The words that could have stood at `start` in place of an unknown field or keyword.
    pub fn expected_at(&self, start: usize) -> &[String] {
        let there = self.list.iter().find(|problem| problem.main_span().is_some_and(|span| span.start == start));
        there.map_or(&[], |problem| &problem.expected)
    }

    /// The first error in words alone, for input that has no file.
    pub fn summary(&self) -> String {
        let first = self.list.iter().find(|problem| problem.severity == Severity::Error).or(self.list.first());
        let words = first.into_iter().flat_map(|first| std::iter::once(&first.message).chain(&first.help));
        words.cloned().collect::<Vec<_>>().join("; ")
    }

    /// Errors first, each once, in the order found.
    pub fn render(&self, sources: &Sources) -> Vec<Diagnostic> {
        let mut list = self.list.clone();
        list.sort_by_key(|problem| problem.severity == Severity::Warning);
        if let Some(hidden) = list.get(limits::DIAGNOSTICS) {
            let notice = Problem::new(hidden.severity, None, "there are more, which are not shown".into());
            list.truncate(limits::DIAGNOSTICS);
            list.push(notice);
        }
        excerpt::render_all(&list, sources)
    }

    fn push(&mut self, mut problem: Problem) -> &mut Problem {
        let severity = problem.severity;
        let has_room = self.kept[severity as usize] <= limits::DIAGNOSTICS;
        if !has_room || !self.seen.insert((problem.main_span(), problem.message.clone())) {
            return self.dropped.insert(problem);
        }
        problem.names_to_search = self.search_budget(severity);
        self.kept[severity as usize] += 1;
        self.list.push_mut(problem)
    }
}

/// Like collecting into an `Option`, but visits every item, so that each reports its errors.
pub fn all<T>(items: impl IntoIterator<Item = Option<T>>) -> Option<Vec<T>> {
    items.into_iter().collect::<Vec<_>>().into_iter().collect()
}

pub const BACKSLASH_HELP: &str = r"in a RON string, write a path with `/` or `\\`: a single `\` starts an escape";

/// A cycle as `a -> b -> a`. The middle of a long one is left out.
pub fn cycle_text<S: AsRef<str>>(ring: &[S]) -> String {
    const SHOWN_AT_EACH_END: usize = 8;
    let mut names: Vec<&str> = ring.iter().map(AsRef::as_ref).collect();
    if names.len() > 2 * SHOWN_AT_EACH_END + 1 {
        names.splice(SHOWN_AT_EACH_END..names.len() - SHOWN_AT_EACH_END, ["…"]);
    }
    names.join(" -> ")
}
