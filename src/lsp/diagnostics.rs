//! Turns the loader's diagnostics into the protocol's, and tells the editor of those that have changed.

use std::collections::BTreeMap;

use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity, Location, PublishDiagnosticsParams, Range, Uri};

use super::documents::Documents;
use super::transport;
use crate::diagnostic::{self, Diagnostic, Severity};
use crate::source::{Root, Sources, TextFile};

/// The diagnostics of each file, by its URI.
#[derive(Default)]
pub struct Report(BTreeMap<String, Vec<lsp_types::Diagnostic>>);

impl Report {
    /// One that has no place outside the library is put at the start of `main`.
    pub fn add(&mut self, diagnostics: &[Diagnostic], sources: &Sources, main: &TextFile, documents: &Documents) {
        let file_of =
            |span: &diagnostic::Location| sources.texts().iter().find(|file| file.path.to_string() == span.file);
        let locate = |span: &diagnostic::Location| {
            let file = file_of(span)?;
            let lines = documents.lines_of(file);
            let start = lines.offset_of_character(span.line, span.column);
            let end = lines.offset_of_character(span.end_line, span.end_column);
            Some(Location { uri: documents.uri_of(file)?, range: lines.range(start..end) })
        };
        for diagnostic in diagnostics {
            let is_own = |span| file_of(span).is_some_and(|file| file.path.root == Root::Disk);
            let primary = diagnostic.spans.iter().position(is_own);
            let at_start = || Some(Location { uri: documents.uri_of(main)?, range: Range::default() });
            let Some(place) = primary.and_then(|at| locate(&diagnostic.spans[at])).or_else(at_start) else { continue };

            let mut message = diagnostic.message.clone();
            let mut related = Vec::new();
            for (at, span) in diagnostic.spans.iter().enumerate() {
                if Some(at) != primary {
                    let message = if span.label.is_empty() { &diagnostic.message } else { &span.label }.clone();
                    related.extend(locate(span).map(|location| DiagnosticRelatedInformation { location, message }));
                } else if !span.label.is_empty() {
                    message += &format!(" ({})", span.label);
                }
            }
            for help in &diagnostic.help {
                message += &format!("\nhelp: {help}");
            }
            let converted = lsp_types::Diagnostic {
                range: place.range,
                severity: Some(match diagnostic.severity {
                    Severity::Error => DiagnosticSeverity::Error,
                    Severity::Warning => DiagnosticSeverity::Warning,
                }),
                source: Some("passgraph".into()),
                message: lsp_types::Message::String(message),
                related_information: (!related.is_empty()).then_some(related),
                ..Default::default()
            };
            // Pipelines that share a file find the same mistakes in it.
            let of_file = self.0.entry(place.uri.0).or_default();
            if !of_file.iter().any(|known| known.range == converted.range && known.message == converted.message) {
                of_file.push(converted);
            }
        }
    }
}

/// What the editor has been told, by URI.
#[derive(Default)]
pub struct Published(BTreeMap<String, PublishDiagnosticsParams>);

impl Published {
    /// Each version of an open document is told of, even if it has no mistakes, and after the files that are not open.
    pub fn update(&mut self, Report(mut report): Report, documents: &Documents) {
        for uri in self.0.keys().chain(documents.iter().map(|document| &document.uri.0)) {
            report.entry(uri.clone()).or_default();
        }
        let mut news = Vec::new();
        for (uri, diagnostics) in report {
            let uri = Uri(uri);
            let version = documents.get(&uri).map(|document| document.version);
            let params = PublishDiagnosticsParams { uri, version, diagnostics };
            if self.0.get(&params.uri.0) != Some(&params) {
                news.push(params);
            }
        }
        news.sort_by_key(|params| params.version.is_some());
        for params in news {
            transport::notify("textDocument/publishDiagnostics", &params);
            if params.version.is_none() && params.diagnostics.is_empty() {
                self.0.remove(&params.uri.0);
            } else {
                self.0.insert(params.uri.0.clone(), params);
            }
        }
    }
}
