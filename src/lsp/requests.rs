//! Answers requests from the present text and the latest indexes. Nothing here waits for a build.

use std::sync::Arc;

use indexmap::IndexSet;
use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionItemTextEdit, CompletionList, Contents, Documentation, Hover,
    Location, MarkupContent, MarkupKind, Range, ReferenceParams, TextDocumentPositionParams, TextEdit,
};

use super::documents::{Document, Documents};
use crate::workspace::analysis::{File, Index, Kind, Place, Project, Symbol};
use crate::workspace::completion::{Offer, matching, offers, word_start};

/// The editor asks again as more is typed, so a longer list only takes time.
const MOST_COMPLETIONS: usize = 200;
/// How many meanings of one name a hover shows.
const MOST_HOVERED: usize = 6;

pub struct Requests<'a> {
    documents: &'a Documents,
    indexes: &'a [Arc<Index>],
    open: Vec<Arc<File>>,
    /// For a file that no pipeline uses, or whose pipeline has not been built yet.
    no_index: Index,
}

/// The place that a request is about.
struct Cursor<'a> {
    document: &'a Document,
    offset: usize,
    /// The pipelines that use the document. There is at least one, though it may be empty.
    projects: Vec<Project<'a>>,
}

impl<'a> Requests<'a> {
    pub fn new(documents: &'a Documents, indexes: &'a [Arc<Index>]) -> Self {
        let open = documents.iter().map(|document| document.file.clone()).collect();
        Self { documents, indexes, open, no_index: Index::default() }
    }

    /// `None` if the document is not open.
    fn cursor(&self, params: &TextDocumentPositionParams) -> Option<Cursor<'_>> {
        let document = self.documents.get(&params.text_document.uri)?;
        let users = self.indexes.iter().filter(|index| index.graph.has(document.file.identity()));
        let mut projects: Vec<_> = users.map(|index| Project { index, open: &self.open }).collect();
        if projects.is_empty() {
            projects.push(Project { index: &self.no_index, open: &self.open });
        }
        Some(Cursor { document, offset: document.lines().offset(params.position), projects })
    }

    pub fn completion(&self, params: &TextDocumentPositionParams) -> Option<CompletionList> {
        let Cursor { document, offset, projects } = self.cursor(params)?;
        let text = document.file.text();
        let start = word_start(text, offset);
        let all = offers(projects[0], &document.file, start);
        let matches = matching(&all, &text[start..offset]);
        let range = document.lines().range(start..offset);
        let has_colon = text[document.file.word_at(offset).end..].starts_with(':');
        let shown = matches.iter().take(MOST_COMPLETIONS).enumerate();
        Some(CompletionList {
            is_incomplete: matches.len() > MOST_COMPLETIONS || std::ptr::eq(projects[0].index, &self.no_index),
            items: shown.map(|(rank, offer)| completion_item(offer, rank, range, has_colon)).collect(),
            ..Default::default()
        })
    }

    pub fn hover(&self, params: &TextDocumentPositionParams) -> Option<Hover> {
        let Cursor { document, offset, projects } = self.cursor(params)?;
        let meaning = projects.iter().find_map(|project| project.meaning_at(&document.file, offset))?;
        let sections: IndexSet<_> = meaning.symbols.iter().map(|symbol| describe(symbol)).collect();
        let sections: Vec<_> = sections.into_iter().take(MOST_HOVERED).collect();
        let contents = Contents::MarkupContent(markdown(sections.join("\n\n---\n\n")));
        Some(Hover { contents, range: Some(document.lines().range(meaning.range)) })
    }

    pub fn definition(&self, params: &TextDocumentPositionParams) -> Option<Vec<Location>> {
        let Cursor { document, offset, projects } = self.cursor(params)?;
        let meanings = projects.iter().filter_map(|project| project.meaning_at(&document.file, offset));
        Some(self.locations(meanings.flat_map(|meaning| meaning.definitions)))
    }

    pub fn references(&self, params: &ReferenceParams) -> Option<Vec<Location>> {
        let Cursor { document, offset, projects } = self.cursor(&params.text_document_position_params)?;
        let with_declaration = params.context.include_declaration;
        Some(self.locations(projects.iter().flat_map(|it| it.references(&document.file, offset, with_declaration))))
    }

    /// Pipelines that share files find the same places in them.
    fn locations(&self, places: impl Iterator<Item = Place>) -> Vec<Location> {
        let locations = self.documents.locations(&places.collect::<Vec<_>>());
        locations.into_iter().collect::<IndexSet<_>>().into_iter().collect()
    }
}

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

fn describe(symbol: &Symbol) -> String {
    let description = symbol.description();
    if symbol.signature.is_empty() {
        return description;
    }
    let language = if symbol.kind == Kind::File { "text" } else { "wgsl" };
    format!("```{language}\n{}\n```\n\n{description}", symbol.signature).trim_end().into()
}

/// A field's name comes with its colon, unless that is there already.
fn completion_item(offer: &Offer, rank: usize, range: Range, has_colon: bool) -> CompletionItem {
    let symbol = &offer.symbol;
    let label = offer.text.trim_end_matches(": ");
    let new_text = if has_colon { label } else { &offer.text }.into();
    let description = symbol.description();
    CompletionItem {
        label: label.into(),
        kind: Some(item_kind(symbol.kind)),
        detail: symbol.signature.lines().find(|line| line.contains(symbol.own_name())).map(String::from),
        documentation: (!description.is_empty()).then(|| Documentation::MarkupContent(markdown(description))),
        sort_text: Some(format!("{rank:03}")),
        text_edit: Some(CompletionItemTextEdit::TextEdit(TextEdit { range, new_text })),
        ..Default::default()
    }
}

fn item_kind(kind: Kind) -> CompletionItemKind {
    match kind {
        Kind::Keyword => CompletionItemKind::Keyword,
        Kind::Field | Kind::DerivedField | Kind::Rules => CompletionItemKind::Field,
        Kind::Option | Kind::Row => CompletionItemKind::EnumMember,
        Kind::Uniform | Kind::Builtin | Kind::Size => CompletionItemKind::Property,
        Kind::Resource | Kind::Sampler | Kind::Table => CompletionItemKind::Value,
        Kind::UniformBlock | Kind::Binding | Kind::Variable => CompletionItemKind::Variable,
        Kind::Pass | Kind::Function | Kind::EntryPoint(_) => CompletionItemKind::Function,
        Kind::Struct | Kind::Alias | Kind::BitLayout => CompletionItemKind::Struct,
        Kind::Constant | Kind::Override => CompletionItemKind::Constant,
        Kind::File => CompletionItemKind::File,
    }
}
