//! Errors and warnings about files. They accumulate as [`Problems`], and reach the user as [`Diagnostic`]s.

use std::collections::HashSet;

use codespan_reporting::diagnostic as codespan;
use codespan_reporting::files::{Files, SimpleFiles};
use codespan_reporting::term;
use serde::Serialize;
use strsim::osa_distance;

use crate::limits;
use crate::source::{FileId, FilePath, Sources, Span};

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

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    severity: Severity,
    message: String,
    labels: Vec<(Span, String)>,
    help: Vec<String>,
}

impl Problem {
    pub fn also(&mut self, span: impl Into<Option<Span>>, label: impl Into<String>) -> &mut Self {
        self.labels.extend(span.into().map(|span| (span, label.into())));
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

    pub fn suggest<S: AsRef<str>>(&mut self, name: &str, known: impl IntoIterator<Item = S>) -> &mut Self {
        self.help.extend(suggestion(name, known));
        self
    }

    /// As [`Self::suggest`], but says nothing if no name is near.
    pub fn suggest_near<S: AsRef<str>>(&mut self, name: &str, known: impl IntoIterator<Item = S>) -> &mut Self {
        self.suggest(name, nearest(name, known))
    }

    /// Ends a function that has nothing to return.
    pub fn none<T>(&self) -> Option<T> {
        None
    }
}

#[derive(Clone, Debug, Default)]
pub struct Problems {
    list: Vec<Problem>,
    errors: usize,
}

impl Problems {
    pub fn error(&mut self, span: impl Into<Option<Span>>, message: impl Into<String>) -> &mut Problem {
        self.errors += 1;
        self.push(Severity::Error, span.into(), message.into())
    }

    pub fn warning(&mut self, span: Span, message: impl Into<String>) -> &mut Problem {
        self.push(Severity::Warning, Some(span), message.into())
    }

    /// Reports a name that is none of `known`, with the nearest that is.
    pub fn unknown<S: AsRef<str>>(
        &mut self,
        span: impl Into<Option<Span>>,
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = S>,
    ) -> &mut Problem {
        // Past this many, nobody will see it, and looking for near names is slow.
        let shown = self.errors < 4 * limits::DIAGNOSTICS;
        let problem = self.error(span, format!("unknown {what} `{name}`"));
        if shown { problem.suggest(name, known) } else { problem }
    }

    /// Reads a text file, or reports why not at the place that names it.
    pub fn open(&mut self, sources: &mut Sources, path: &FilePath, named: Option<Span>) -> Option<FileId> {
        sources.text(path).map_err(|cause| self.unreadable(sources, path, named, &cause)).ok()
    }

    pub fn unreadable(&mut self, sources: &Sources, path: &FilePath, named: Option<Span>, cause: &str) {
        let problem = self.error(named, format!("cannot read `{path}`: {cause}"));
        let (name, neighbours) = (path.file_name(), sources.neighbours(path));
        if path.to_string().contains(char::is_control) {
            problem.help(BACKSLASH_HELP);
        } else if let Some(near) = nearest(&name, &neighbours).filter(|near| **near != name) {
            problem.help(format!("did you mean `{near}`?"));
        }
    }

    /// Takes over what `other` has.
    pub fn append(&mut self, other: &mut Self) {
        self.list.append(&mut other.list);
        self.errors += std::mem::take(&mut other.errors);
    }

    pub fn errors(&self) -> usize {
        self.errors
    }

    /// The first problem in words alone, for input that has no file.
    pub fn summary(&self) -> String {
        let words = self.list.iter().take(1).flat_map(|first| std::iter::once(&first.message).chain(&first.help));
        words.cloned().collect::<Vec<_>>().join("; ")
    }

    /// Errors first, each once, in the order found.
    pub fn render(&self, sources: &Sources) -> Vec<Diagnostic> {
        let mut seen = HashSet::new();
        let mut list: Vec<_> = self.list.iter().filter(|&problem| seen.insert(problem)).cloned().collect();
        list.sort_by_key(|problem| problem.severity == Severity::Warning);
        if let Some(hidden) = list.get(limits::DIAGNOSTICS) {
            let (severity, message) = (hidden.severity, "there are more, which are not shown".into());
            list.truncate(limits::DIAGNOSTICS);
            list.push(Problem { severity, message, labels: Vec::new(), help: Vec::new() });
        }
        let mut files = SimpleFiles::new();
        for file in sources.texts().iter().filter(|_| !list.is_empty()) {
            files.add(file.path.to_string(), &*file.text);
        }
        list.iter().map(|problem| render(problem, &files)).collect()
    }

    fn push(&mut self, severity: Severity, span: Option<Span>, message: String) -> &mut Problem {
        let labels = span.map(|span| (span, String::new())).into_iter().collect();
        self.list.push_mut(Problem { severity, message, labels, help: Vec::new() })
    }
}

/// Like collecting into an `Option`, but visits every item, so that each reports its errors.
pub fn all<T>(items: impl IntoIterator<Item = Option<T>>) -> Option<Vec<T>> {
    items.into_iter().collect::<Vec<_>>().into_iter().collect()
}

pub const BACKSLASH_HELP: &str = r"in a RON string, write a path with `/` or `\\`: a single `\` starts an escape";

fn render(problem: &Problem, files: &SimpleFiles<String, &str>) -> Diagnostic {
    /// Excerpts of longer lines than this help nobody.
    const LONGEST_LINE: usize = 600;
    let locate = |(span, label): &(Span, String)| {
        let (file, start, end) = (span.file.0, span.start, span.end);
        let (start, end) = (files.location(file, start).ok()?, files.location(file, end).ok()?);
        Some(Location {
            file: files.name(file).ok()?,
            line: start.line_number,
            column: start.column_number,
            end_line: end.line_number,
            end_column: end.column_number,
            label: label.clone(),
        })
    };
    let long = |(span, _): &(Span, String)| {
        let line = files.line_index(span.file.0, span.start).and_then(|line| files.line_range(span.file.0, line));
        line.is_ok_and(|line| line.len() > LONGEST_LINE)
    };
    let labels = problem.labels.iter().enumerate().map(|(index, (span, label))| {
        let style = if index == 0 { codespan::LabelStyle::Primary } else { codespan::LabelStyle::Secondary };
        codespan::Label::new(style, span.file.0, span.start..span.end).with_message(label)
    });
    let report = match problem.severity {
        Severity::Error => codespan::Diagnostic::error(),
        Severity::Warning => codespan::Diagnostic::warning(),
    };
    let report = report.with_message(&problem.message).with_labels_iter(labels);
    let brief = problem.labels.iter().any(long);
    let display_style = if brief { term::DisplayStyle::Short } else { term::DisplayStyle::Rich };
    let config = term::Config { chars: term::Chars::ascii(), display_style, ..Default::default() };
    let excerpt = term::emit_into_string(&config, files, &report).unwrap_or_else(|_| problem.message.clone());
    let help: String = problem.help.iter().map(|help| format!("\nhelp: {help}")).collect();
    Diagnostic {
        severity: problem.severity,
        message: problem.message.clone(),
        spans: problem.labels.iter().filter_map(locate).collect(),
        help: problem.help.clone(),
        rendered: format!("{}{help}", excerpt.trim_end()),
    }
}

/// The known name that `name` is most likely a typo of.
pub fn nearest<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> Option<S> {
    const LONGEST_NAME: usize = 200;
    let lower = Some(name.to_lowercase()).filter(|name| name.len() < LONGEST_NAME)?;
    // Letter case only breaks ties.
    let distance = |other: &str| [osa_distance(&lower, &other.to_lowercase()), osa_distance(name, other)];
    let short = known.into_iter().filter(|other| other.as_ref().len() < LONGEST_NAME);
    let near = short.map(|other| (distance(other.as_ref()), other)).min_by_key(|(distance, _)| *distance);
    near.filter(|(distance, _)| distance[0] <= name.chars().count().div_ceil(3)).map(|(_, other)| other)
}

/// "did you mean", or else the list of names if it is short.
pub fn suggestion<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> Option<String> {
    let known: Vec<S> = known.into_iter().collect();
    if let Some(near) = nearest(name, &known) {
        return Some(format!("did you mean `{}`?", near.as_ref()));
    }
    let quoted = || known.iter().map(|name| format!("`{}`", name.as_ref())).collect::<Vec<_>>().join(", ");
    let choice = if known.len() > 1 { "one of " } else { "" };
    (1..=24).contains(&known.len()).then(|| format!("expected {choice}{}", quoted()))
}

/// The message for an unknown name that comes from an argument instead of a file.
pub fn unknown<S: AsRef<str>>(what: &str, name: &str, known: impl IntoIterator<Item = S>) -> String {
    let help = suggestion(name, known).map(|help| format!("; {help}")).unwrap_or_default();
    format!("unknown {what} `{name}`{help}")
}
