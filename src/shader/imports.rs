//! `#import`: joins files into one text, and maps places in that text back to the files.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use indexmap::IndexSet;

use super::directives::{Directives, check_rule_names, directive_length, precede_function};
use super::generate::{Generated, Link, MapParts, type_declarations};
use super::tokens::{Kind, Token, text_at, tokenize};
use crate::diagnostic::{Problems, nearest};
use crate::limits;
use crate::source::{FileId, FilePath, Sources, Span, is_word};

/// The library file whose import asks for declarations that are made from the pipeline.
pub const PIPELINE_IMPORT: &str = "passgraph/pipeline.wgsl";

#[derive(Clone, Debug, PartialEq)]
pub struct Expansion {
    /// The directives of all files, and then the files. Comments, imports and directives are blanked out of those, so
    /// that every byte keeps its place.
    pub wgsl: String,
    pub directives: Directives,
    /// Whether some file imports [`PIPELINE_IMPORT`].
    pub imports_pipeline: bool,
    /// The file of each import, in the order in which they were opened.
    pub imported: Vec<FileId>,
    /// What fills each generated global and override.
    pub links: HashMap<String, Link>,
    /// By entry point, each `Map` that returns its element.
    pub(super) maps: HashMap<String, MapParts>,
    /// What the private names of the generated text start with, if there is any.
    pub(super) private_prefix: Option<String>,
    main: FileId,
    /// Where the generated text lies in `wgsl`. It comes before the files, so that an unclosed brace cannot swallow it.
    generated: Range<usize>,
    /// Where each piece of `wgsl` starts, and where it came from.
    pieces: Vec<(usize, Span)>,
    /// Where each function is declared. naga keeps no span for an entry point.
    functions: HashMap<String, Span>,
}

struct Importer<'a> {
    sources: &'a mut Sources,
    problems: &'a mut Problems,
    done: HashSet<FilePath>,
    imported: IndexSet<FileId>,
    /// The files being imported, outermost first.
    open: Vec<(FilePath, FileId)>,
    /// The length of all files so far.
    bytes: usize,
    directives: Directives,
    directive_texts: Vec<(Span, String)>,
    bodies: Vec<(Span, String)>,
    functions: HashMap<String, Span>,
}

impl Expansion {
    pub fn of(sources: &mut Sources, main: FileId, problems: &mut Problems) -> Option<Self> {
        let errors = problems.errors();
        let mut importer = Importer {
            sources,
            problems,
            done: HashSet::new(),
            imported: IndexSet::new(),
            open: Vec::new(),
            bytes: 0,
            directives: Directives::default(),
            directive_texts: Vec::new(),
            bodies: Vec::new(),
            functions: HashMap::new(),
        };
        importer.add(main, None);
        let imports_pipeline =
            importer.done.iter().any(|path| path.is_library() && path.to_string() == PIPELINE_IMPORT);
        let mut expansion = Self {
            directives: importer.directives,
            imports_pipeline,
            imported: importer.imported.into_iter().collect(),
            functions: importer.functions,
            ..Self::empty(main)
        };
        for (span, text) in &importer.directive_texts {
            expansion.push(*span, text);
        }
        expansion.generated = expansion.wgsl.len()..expansion.wgsl.len();
        for (span, text) in &importer.bodies {
            expansion.push(*span, text);
        }
        if importer.bytes > limits::TEXT_BYTES {
            let limit = limits::TEXT_BYTES >> 20;
            problems.error(expansion.start(), format!("with its imports, the shader is over the limit of {limit} MiB"));
        }
        (problems.errors() == errors).then_some(expansion)
    }

    /// A shader with no files, for text that is all generated. Errors with no place are reported in `main`.
    pub fn empty(main: FileId) -> Self {
        Self {
            wgsl: String::new(),
            directives: Directives::default(),
            imports_pipeline: false,
            imported: Vec::new(),
            links: HashMap::new(),
            maps: HashMap::new(),
            private_prefix: None,
            main,
            generated: 0..0,
            pieces: Vec::new(),
            functions: HashMap::new(),
        }
    }

    /// The same shader, with `generated` after whatever generated text it has.
    pub fn with(&self, generated: &Generated) -> Self {
        let mut joined = self.clone();
        joined.links.extend(generated.links().clone());
        joined.maps.extend(generated.maps().clone());
        joined.private_prefix = Some(generated.prefix().into());
        let files = joined.wgsl.split_off(self.generated.end);
        let file_pieces = joined.pieces.split_off(self.pieces.partition_point(|(at, _)| *at < self.generated.end));
        for (origin, text) in generated.pieces() {
            joined.push(*origin, text);
            for header in tokenize(text).windows(2).filter(|pair| pair[0].text == "fn") {
                joined.functions.insert(header[1].text.into(), *origin);
            }
        }
        joined.generated.end = joined.wgsl.len();
        let shift = joined.generated.end - self.generated.end;
        joined.pieces.extend(file_pieces.into_iter().map(|(at, span)| (at + shift, span)));
        joined.wgsl.push_str(&files);
        joined
    }

    /// The same shader, in which a generated function is declared under another name. Calls of it are left alone.
    pub fn with_function_renamed(&self, old: &str, new: &str) -> Option<Self> {
        let start = self.generated.start + self.generated_text().find(&format!("fn {old}("))? + "fn ".len();
        let mut renamed = self.clone();
        renamed.wgsl.replace_range(start..start + old.len(), new);
        let shifted = |at: usize| if at > start { at + new.len() - old.len() } else { at };
        renamed.generated.end = shifted(self.generated.end);
        for (at, _) in &mut renamed.pieces {
            *at = shifted(*at);
        }
        Some(renamed)
    }

    /// The same shader with only the structs, aliases and constants that `names` need.
    pub fn types_only(&self, names: &[&str]) -> Self {
        let start = self.generated.end;
        let files = &self.wgsl[start..];
        let whole = Span { file: self.main, start: 0, end: files.len() };
        let kept = keep_only(files, whole, &type_declarations(&tokenize(files), names));
        Self { wgsl: self.wgsl[..start].to_owned() + &kept, ..self.clone() }
    }

    fn push(&mut self, span: Span, text: &str) {
        self.pieces.push((self.wgsl.len(), span));
        self.wgsl.push_str(text);
        self.wgsl.push('\n');
    }

    pub fn is_generated(&self, span: naga::Span) -> bool {
        span.to_range().is_some_and(|range| self.generated.contains(&range.start))
    }

    /// Whether it is a generated name that the user's own text never holds.
    pub fn is_private(&self, name: &str) -> bool {
        self.private_prefix.as_ref().is_some_and(|prefix| name.starts_with(prefix))
    }

    pub fn generated_text(&self) -> &str {
        &self.wgsl[self.generated.clone()]
    }

    pub fn start(&self) -> Span {
        Span { file: self.main, start: 0, end: 0 }
    }

    pub fn locate(&self, span: naga::Span) -> Option<Span> {
        Some(self.locate_range(span.to_range()?))
    }

    /// The first line of `span`, which for an `if` or a function says enough. The shader's start if it has no place.
    pub fn locate_line(&self, span: naga::Span) -> Span {
        let Some(range) = span.to_range() else { return self.start() };
        let text = self.source(span);
        let start = range.start + text.len() - text.trim_start().len();
        let line = text.trim_start().lines().next().unwrap_or_default();
        self.locate_range(start..start + line.trim_end().len())
    }

    pub fn locate_function(&self, name: &str) -> Span {
        self.functions.get(name).copied().unwrap_or(self.start())
    }

    /// Any part of a piece of generated text is located at the place that the piece was made for.
    pub fn locate_range(&self, range: Range<usize>) -> Span {
        let started = self.pieces.partition_point(|(at, _)| *at <= range.start);
        let Some((at, piece)) = self.pieces[..started].last() else { return self.start() };
        if self.generated.contains(&range.start) {
            return *piece;
        }
        let inside = |offset: usize| (piece.start + offset - at).min(piece.end);
        Span { file: piece.file, start: inside(range.start), end: inside(range.end) }
    }

    /// The text at `span`; empty if it has no place.
    pub fn source(&self, span: naga::Span) -> &str {
        span.to_range().and_then(|range| self.wgsl.get(range)).unwrap_or_default()
    }

    /// Each name within `span` that a `:` follows. naga keeps no spans for the names of variables and fields.
    pub fn typed_names(&self, span: naga::Span) -> Vec<(&str, Span)> {
        let offset = span.to_range().map_or(0, |range| range.start);
        let tokens = tokenize(self.source(span));
        let names = tokens.windows(2).filter(|pair| pair[1].text == ":").map(|pair| pair[0]);
        names.map(|name| (name.text, self.locate_range(offset + name.start..offset + name.end()))).collect()
    }

    /// Text that is in no file. Every place in it is located at the start of `main`.
    pub fn of_text(wgsl: String, main: FileId) -> Self {
        Self { wgsl, ..Self::empty(main) }
    }

    pub fn nearest_word(&self, name: &str) -> Option<&str> {
        let mut seen = HashSet::new();
        let words = self.wgsl.split(|letter| !is_word(letter));
        nearest(
            name,
            words.filter(|word| word.len() > 1 && *word != name && !self.is_private(word) && seen.insert(*word)),
        )
    }
}

impl Importer<'_> {
    fn add(&mut self, file: FileId, named: Option<Span>) {
        let source = self.sources.file(file).clone();
        let identity = source.identity;
        if let Some(first) = self.open.iter().position(|(open, _)| *open == identity) {
            let ring = self.open[first..].iter().map(|(_, file)| *file).chain([file]);
            let ring: Vec<_> = ring.map(|file| self.sources.file(file).path.to_string()).collect();
            self.problems.error(named, format!("import cycle: {}", ring.join(" -> ")));
            return;
        } else if self.open.len() > limits::DEPTH {
            self.problems.error(named, format!("imports are nested deeper than the limit of {}", limits::DEPTH));
            return;
        } else if !self.done.insert(identity.clone()) {
            return;
        }
        self.bytes += source.text.len();
        self.open.push((identity, file));
        let code = self.take_directives(file, &source.text);
        for header in code.windows(2).filter(|pair| pair[0].text == "fn") {
            self.functions.insert(header[1].text.into(), span_of(file, header));
        }
        let whole = Span { file, start: 0, end: source.text.len() };
        self.bodies.push((whole, keep_only(&source.text, whole, &code)));
        self.open.pop();
    }

    /// Follows a file's imports and collects its directives. Returns its other tokens.
    fn take_directives<'a>(&mut self, file: FileId, text: &'a str) -> Vec<Token<'a>> {
        let tokens = tokenize(text);
        check_rule_names(file, &tokens, self.problems);
        let mut rest = &tokens[..];
        let mut code: Vec<Token> = Vec::new();
        while let Some(token) = rest.first()
            && self.bytes <= limits::TEXT_BYTES
        {
            let between_declarations = code.last().is_none_or(|last| matches!(last.text, ";" | "}"));
            let length = if token.text == "#" {
                self.import(file, text, rest)
            } else if between_declarations && let Some(length) = directive_length(rest) {
                self.directive(file, text, rest, length)
            } else if token.text == "@"
                && text_at(rest, 1) == "diagnostic"
                && let Some(length) = self.directives.add_attribute(file, rest)
                // naga takes the attribute on a function, but not on a statement.
                && !precede_function(rest)
            {
                length
            } else {
                code.push(*token);
                1
            };
            rest = &rest[length..];
        }
        code
    }

    /// Returns how many tokens the directive has: `length`, and its `;`.
    fn directive(&mut self, file: FileId, text: &str, tokens: &[Token], length: usize) -> usize {
        if text_at(tokens, length) != ";" {
            self.problems.error(span_of(file, &tokens[..length]), "expected `;` after this directive");
            return length;
        }
        let directive = &tokens[..=length];
        let span = span_of(file, directive);
        let kept = self.directives.add_directive(directive);
        self.directive_texts.push((span, keep_only(text, span, &kept)));
        directive.len()
    }

    /// Returns how many tokens the import has.
    fn import(&mut self, file: FileId, text: &str, tokens: &[Token]) -> usize {
        let [_, Token { text: "import", .. }, Token { kind: Kind::Quoted, text: quoted, .. }, ..] = *tokens else {
            let line_end = text[tokens[0].start..].find('\n').map_or(text.len(), |length| tokens[0].start + length);
            let line = &tokens[..tokens.partition_point(|token| token.start < line_end)];
            self.problems.error(span_of(file, line), "expected `#import \"path.wgsl\"`");
            return line.len();
        };
        let length = 3 + tokens[3..].iter().take_while(|token| token.text == ";").count();
        let span = span_of(file, &tokens[..length]);
        let path = self.sources.sibling(file, quoted.trim_matches('"'));
        if let Some(file) = self.problems.open(self.sources, &path, Some(span)) {
            self.imported.insert(file);
            self.add(file, Some(span));
        }
        length
    }
}

fn span_of(file: FileId, tokens: &[Token]) -> Span {
    Span { file, start: tokens[0].start, end: tokens[tokens.len() - 1].end() }
}

/// The text at `span`, with a space for each byte that is neither in one of `tokens` nor a line break.
fn keep_only(text: &str, span: Span, tokens: &[Token]) -> String {
    let blank = |range: Range<usize>| text.as_bytes()[range].iter().map(|&byte| if byte == b'\n' { '\n' } else { ' ' });
    let mut kept = String::with_capacity(span.end - span.start);
    let mut done = span.start;
    for token in tokens {
        kept.extend(blank(done..token.start));
        kept.push_str(token.text);
        done = token.end();
    }
    kept.extend(blank(done..span.end));
    kept
}
