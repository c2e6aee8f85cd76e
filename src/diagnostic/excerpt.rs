//! Gives problems their lines, columns and excerpts of the files.

use codespan_reporting::diagnostic as codespan;
use codespan_reporting::files::{Files, SimpleFiles};
use codespan_reporting::term;

use super::{Diagnostic, Location, Problem, Severity};
use crate::source::{Sources, Span};

/// Excerpts of longer lines than this help nobody.
const LONGEST_LINE: usize = 600;

type Texts<'a> = SimpleFiles<String, &'a str>;

pub fn render_all(problems: &[Problem], sources: &Sources) -> Vec<Diagnostic> {
    if problems.is_empty() {
        return Vec::new();
    }
    let Locator(files) = Locator::new(sources);
    problems.iter().map(|problem| render(problem, &files)).collect()
}

/// Turns spans into lines and columns.
pub struct Locator<'a>(Texts<'a>);

impl<'a> Locator<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        let mut files = Texts::new();
        for file in sources.texts() {
            files.add(file.path.to_string(), &*file.text);
        }
        Self(files)
    }

    pub fn locate(&self, span: Span) -> Option<Location> {
        locate(span, "", &self.0)
    }
}

fn render(problem: &Problem, files: &Texts) -> Diagnostic {
    let spans: Vec<_> = problem.labels.iter().filter_map(|(span, label)| locate(*span, label, files)).collect();
    let mut rendered = if problem.labels.iter().any(|(span, _)| is_on_a_long_line(*span, files)) {
        one_line(problem, spans.first())
    } else {
        with_excerpts(problem, files).unwrap_or_else(|| one_line(problem, spans.first()))
    };
    for help in &problem.help {
        rendered.push_str("\nhelp: ");
        rendered.push_str(help);
    }
    Diagnostic {
        severity: problem.severity,
        message: problem.message.clone(),
        spans,
        help: problem.help.clone(),
        rendered,
    }
}

fn locate(span: Span, label: &str, files: &Texts) -> Option<Location> {
    let file = span.file.0;
    let text = files.source(file).ok()?;
    let position = |offset: usize| {
        let line = files.line_index(file, offset).ok()?;
        let line_start = files.line_range(file, line).ok()?.start;
        let before = text.get(line_start..text.floor_char_boundary(offset))?;
        Some((line + 1, before.chars().count() + 1))
    };
    let (line, column) = position(span.start)?;
    let (end_line, end_column) = position(span.end)?;
    Some(Location { file: files.name(file).ok()?, line, column, end_line, end_column, label: label.into() })
}

fn is_on_a_long_line(span: Span, files: &Texts) -> bool {
    let file = span.file.0;
    [span.start, span.end].into_iter().any(|offset| {
        let line = files.line_index(file, offset).and_then(|line| files.line_range(file, line));
        line.is_ok_and(|line| line.len() > LONGEST_LINE)
    })
}

fn one_line(problem: &Problem, place: Option<&Location>) -> String {
    let place = place.map(|at| format!("{}:{}:{}: ", at.file, at.line, at.column)).unwrap_or_default();
    let severity = match problem.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    };
    format!("{place}{severity}: {}", problem.message)
}

fn with_excerpts(problem: &Problem, files: &Texts) -> Option<String> {
    let labels = problem.labels.iter().enumerate().map(|(index, (span, label))| {
        let style = if index == 0 { codespan::LabelStyle::Primary } else { codespan::LabelStyle::Secondary };
        codespan::Label::new(style, span.file.0, span.start..span.end).with_message(label)
    });
    let report = match problem.severity {
        Severity::Error => codespan::Diagnostic::error(),
        Severity::Warning => codespan::Diagnostic::warning(),
    };
    let report = report.with_message(&problem.message).with_labels_iter(labels);
    let config = term::Config { chars: term::Chars::ascii(), ..Default::default() };
    let text = term::emit_into_string(&config, files, &report).ok()?;
    Some(text.trim_end().into())
}
