//! `#import`: joins files into one text, and maps places in that text back to the files.

use std::collections::HashSet;
use std::ops::Range;

use crate::diagnostic::{Problems, nearest};
use crate::limits;
use crate::source::{FileId, FilePath, Sources, Span, is_word};

/// Lines that start with these must come before any declaration of any file.
const DIRECTIVES: [&str; 3] = ["enable ", "requires ", "diagnostic("];

#[derive(Debug, PartialEq)]
pub struct Expansion {
    /// Comments and import lines are blanked, so that every byte keeps its place in its line.
    pub wgsl: String,
    main: FileId,
    /// Where each piece of `wgsl` starts, and where it came from.
    pieces: Vec<(usize, Span)>,
}

struct Importer<'a> {
    sources: &'a mut Sources,
    problems: &'a mut Problems,
    done: HashSet<FilePath>,
    /// The files being imported, outermost first.
    open: Vec<(FilePath, FileId)>,
    directives: Vec<(Span, String)>,
    bodies: Vec<(Span, String)>,
}

impl Expansion {
    pub fn of(sources: &mut Sources, main: FileId, problems: &mut Problems) -> Option<Self> {
        let errors = problems.errors();
        let (done, open, directives, bodies) = Default::default();
        let mut importer = Importer { sources, problems, done, open, directives, bodies };
        importer.add(main, None);
        let mut expansion = Self { wgsl: String::new(), main, pieces: Vec::new() };
        for (span, text) in importer.directives.into_iter().chain(importer.bodies) {
            expansion.pieces.push((expansion.wgsl.len(), span));
            expansion.wgsl.extend([&text, "\n"]);
        }
        if expansion.wgsl.len() > limits::TEXT_BYTES {
            let limit = limits::TEXT_BYTES >> 20;
            problems.error(expansion.start(), format!("with its imports, the shader is over the limit of {limit} MiB"));
        } else if let Some(at) = overlong_expression(&expansion.wgsl) {
            let message = format!("an expression has more than {} operators", limits::SHADER_OPERATORS);
            problems.error(expansion.locate_range(at..at + 1), message).help("split it with `let`");
        }
        (problems.errors() == errors).then_some(expansion)
    }

    pub fn start(&self) -> Span {
        Span { file: self.main, start: 0, end: 0 }
    }

    pub fn locate(&self, span: naga::Span) -> Option<Span> {
        self.locate_range(span.to_range()?)
    }

    fn locate_range(&self, range: Range<usize>) -> Option<Span> {
        let (at, piece) = self.pieces.iter().rfind(|(at, _)| *at <= range.start)?;
        let inside = |offset: usize| (piece.start + offset - at).min(piece.end);
        Some(Span { file: piece.file, start: inside(range.start), end: inside(range.end) })
    }

    /// The first `word` within `span` (or anywhere) that is followed by `next`. naga keeps no span for some names.
    pub fn find(&self, span: naga::Span, word: &str, next: char) -> Option<Span> {
        let within = span.to_range().unwrap_or(0..self.wgsl.len());
        let text = self.wgsl.get(within.clone())?;
        let whole =
            |&at: &usize| !text[..at].ends_with(is_word) && text[at + word.len()..].trim_start().starts_with(next);
        let at = within.start + text.match_indices(word).map(|(at, _)| at).find(whole)?;
        self.locate_range(at..at + word.len())
    }

    pub fn nearest_word(&self, name: &str) -> Option<&str> {
        nearest(name, self.wgsl.split(|letter| !is_word(letter)).filter(|word| word.len() > 1 && *word != name))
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
        self.open.push((identity, file));
        let mut body = String::new();
        for line in blank_comments(&source.text).split_inclusive('\n') {
            let start = body.len() + line.len() - line.trim_start().len();
            let span = Span { file, start, end: start + line.trim().len() };
            match line.trim() {
                import if import.starts_with('#') => self.import(import, span),
                directive if DIRECTIVES.iter().any(|it| directive.starts_with(it)) && directive.ends_with(';') => {
                    self.directives.push((span, directive.into()));
                }
                _ => {
                    body.push_str(line);
                    continue;
                }
            }
            body.extend(line.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        }
        self.bodies.push((Span { file, start: 0, end: source.text.len() }, body));
        self.open.pop();
    }

    fn import(&mut self, line: &str, span: Span) {
        let quoted = line.strip_prefix("#import").map(|rest| rest.trim().trim_end_matches(';'));
        let Some(path) = quoted.and_then(|quoted| quoted.strip_prefix('"')?.strip_suffix('"')) else {
            self.problems.error(span, "expected `#import \"path.wgsl\"`");
            return;
        };
        let path = self.sources.sibling(span.file, path);
        if let Some(file) = self.problems.open(self.sources, &path, Some(span)) {
            self.add(file, Some(span));
        }
    }
}

/// The text with each byte of a comment turned into a space. A block comment that never ends is left for naga.
fn blank_comments(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = rest.find(['/', '"']) {
        out.push_str(&rest[..at]);
        rest = &rest[at..];
        let line = rest.find('\n').unwrap_or(rest.len());
        let (length, is_comment) = match rest.as_bytes() {
            [b'/', b'/', ..] => (line, true),
            [b'/', b'*', ..] => block_comment_length(rest).map_or((rest.len(), false), |length| (length, true)),
            [b'"', ..] => (rest[1..line].find('"').map_or(line, |end| end + 2), false),
            _ => (1, false),
        };
        match is_comment {
            true => out.extend(rest[..length].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' })),
            false => out.push_str(&rest[..length]),
        }
        rest = &rest[length..];
    }
    out + rest
}

fn block_comment_length(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (0, 0);
    loop {
        match text.as_bytes().get(at..at + 2)? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" if depth == 1 => return Some(at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
}

/// Where an expression passes the limit. Operators are counted for each open bracket, and start again at a comma.
fn overlong_expression(wgsl: &str) -> Option<usize> {
    let (mut outer, mut count) = (Vec::new(), 0);
    wgsl.bytes().position(|byte| {
        match byte {
            b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'!' | b'~' | b'<' | b'>' | b'.' => count += 1,
            b'(' | b'[' => {
                count += 1;
                outer.push(count);
            }
            b')' | b']' => count = outer.pop().unwrap_or(0),
            b',' => count = outer.last().copied().unwrap_or(0),
            b';' | b'{' | b'}' => (count, outer) = (0, Vec::new()),
            _ => {}
        }
        count > limits::SHADER_OPERATORS
    })
}
