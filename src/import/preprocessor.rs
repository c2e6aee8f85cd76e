//! Carries out a program's directives, line for line, so that every line keeps its number.
//!
//! A `#define` of a plain number becomes a `const`. Any other is written out where it is used, as on the site.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path};

use super::arithmetic::{Number, evaluate, leading_integer};
use super::{File, PRELUDE_FILE, SCREEN_SIZE, SHADER_FILE};
use crate::diagnostic::Problems;
use crate::limits;
use crate::shader::tokens::{Kind, bracket_length, text_at, tokenize};
use crate::source::{FileId, Sources, Span, is_identifier};

/// The letters in a string of `#include <string>`.
const STRING_LENGTH: usize = 20;
const DIRECTIVES: [&str; 12] = [
    "define",
    "calcdefine",
    "include",
    "storage",
    "workgroup_count",
    "dispatch_count",
    "dispatch_once",
    "if",
    "ifdef",
    "ifndef",
    "else",
    "endif",
];

#[derive(Default)]
pub struct Program {
    /// The includes, and last the program itself.
    pub files: Vec<File>,
    /// All of their text.
    pub text: String,
    /// The names of the buffers.
    pub storage: Vec<String>,
    pub entries: Vec<EntryPoint>,
}

pub struct EntryPoint {
    pub name: String,
    /// The width and height of its workgroup as the site reads them. `None` where that is not a plain number.
    pub workgroup: [Option<i64>; 2],
    pub launch: Launch,
}

#[derive(Clone, Default)]
pub struct Launch {
    /// With none, it covers the screen.
    pub workgroups: Option<[Count; 3]>,
    /// With none, once in each frame. Zero is once in the first frame.
    pub dispatches: Option<Count>,
}

#[derive(Clone)]
pub struct Count {
    pub value: Number,
    /// The `const` that it is, if any.
    pub name: Option<String>,
}

struct Define {
    /// With every other define written out, but for those that follow the size of the screen.
    value: String,
    /// What takes its place in the code. For a `const`, that is its name.
    written: String,
}

struct Preprocessor<'a> {
    sources: &'a mut Sources,
    problems: &'a mut Problems,
    main: FileId,
    defines: HashMap<String, Define>,
    /// The names that follow the size of the screen, each with its expression.
    varying: HashMap<String, String>,
    launches: HashMap<String, Launch>,
    /// Whether each `#if` around this line holds.
    conditions: Vec<bool>,
    included: HashSet<String>,
    has_strings: bool,
    /// The words of the code so far.
    words: HashSet<String>,
    /// How many braces are open, and how many block comments.
    braces: usize,
    comments: usize,
    program: Program,
}

pub fn run(sources: &mut Sources, main: FileId, problems: &mut Problems) -> Option<Program> {
    let mut preprocessor = Preprocessor {
        sources,
        problems,
        main,
        defines: HashMap::new(),
        varying: SCREEN_SIZE.iter().map(|&name| (name.into(), name.into())).collect(),
        launches: HashMap::new(),
        conditions: Vec::new(),
        included: HashSet::new(),
        has_strings: false,
        words: HashSet::new(),
        braces: 0,
        comments: 0,
        program: Program::default(),
    };
    let length = STRING_LENGTH.to_string();
    preprocessor.defines.insert("STRING_MAX_LEN".into(), Define { value: length.clone(), written: length });
    let text = preprocessor.file(main)?;
    preprocessor.program.files.push(File::text(SHADER_FILE, format!("{text}\n#import \"{PRELUDE_FILE}\"\n")));
    preprocessor.program.storage = storage_names(&preprocessor.program.text);
    preprocessor.program.entries = preprocessor.entry_points();
    Some(preprocessor.program)
}

impl Preprocessor<'_> {
    fn file(&mut self, file: FileId) -> Option<String> {
        let source = self.sources.file(file).text.to_string();
        let mut text = String::new();
        let mut start = 0;
        for line in source.split_inclusive('\n') {
            let span = Span { file, start, end: start + line.trim_end().len() };
            start += line.len();
            let converted = match self.line(line.trim_end(), span) {
                Ok(converted) => converted?,
                Err(cause) => return self.problems.error(span, cause).none(),
            };
            self.follow_nesting(&converted);
            for whole in [&mut text, &mut self.program.text] {
                whole.push_str(&converted);
                whole.push('\n');
            }
            if self.program.text.len() > limits::TEXT_BYTES {
                return self.problems.error(span, too_long()).none();
            }
        }
        Some(text)
    }

    /// `Ok(None)` if an included file has had an error.
    fn line(&mut self, line: &str, span: Span) -> Result<Option<String>, String> {
        let as_comment = format!("// {line}");
        let is_active = !self.conditions.contains(&false);
        let Some(directive) = line.trim_start().strip_prefix('#') else {
            return Ok(Some(if is_active { self.code(line)? } else { as_comment }));
        };
        let directive = without_comments(directive);
        let (keyword, rest) = first_word(&directive);
        let replacement = match keyword {
            "if" => self.push_condition(is_active && self.evaluate(rest)?.real()? != 0.0),
            "ifdef" => self.push_condition(self.defines.contains_key(rest) || self.varying.contains_key(rest)),
            "ifndef" => self.push_condition(!self.defines.contains_key(rest) && !self.varying.contains_key(rest)),
            "else" | "endif" => {
                let held = self.conditions.pop().ok_or(format!("this `#{keyword}` has no `#if`"))?;
                if keyword == "else" { self.push_condition(!held) } else { None }
            }
            _ if !is_active => None,
            "define" | "calcdefine" => self.define(rest, keyword == "calcdefine")?,
            "include" => return self.include(rest, span),
            "storage" => Some(self.storage(rest)?),
            "workgroup_count" | "dispatch_count" | "dispatch_once" => self.launch(keyword, rest).map(|()| None)?,
            _ => return Err(crate::diagnostic::unknown("directive", keyword, DIRECTIVES)),
        };
        let remark = line.find("//").map_or(String::new(), |start| format!(" {}", &line[start..]));
        Ok(Some(replacement.map_or(as_comment, |code| code + &remark)))
    }

    fn push_condition(&mut self, holds: bool) -> Option<String> {
        self.conditions.push(holds);
        None
    }

    fn code(&mut self, line: &str) -> Result<String, String> {
        let (code, remark) =
            line.split_at(if line.contains("*/") { line.len() } else { line.find("//").unwrap_or(line.len()) });
        self.words.extend(words(code).map(|word| code[word].to_owned()));
        let mut code = self.substitute(code, |define| &define.written)?;
        if self.braces == 0 && self.comments == 0 {
            code = modernise(&code);
        }
        Ok(if self.has_strings { spell_out_strings(&code)? } else { code } + remark)
    }

    /// Puts each define in the place of its name.
    fn substitute(&self, text: &str, form: impl Fn(&Define) -> &String) -> Result<String, String> {
        let mut result = String::new();
        let mut done = 0;
        for range in words(text) {
            let word = &text[range.clone()];
            result.push_str(&text[done..range.start]);
            done = range.end;
            // Next to a point or a digit, as in `N.0`, a define becomes part of a number.
            let is_joined =
                text[done..].starts_with('.') || result.ends_with(|last: char| last == '.' || last.is_ascii_digit());
            match self.defines.get(word) {
                Some(define) if is_joined && define.written == word => result.push_str(&define.value),
                Some(define) => result.push_str(form(define)),
                None if self.varying.contains_key(word) && text[done..].starts_with('.') => {
                    result.push_str(&format!("({word} * 1.0)"));
                    done = text.len() - text[done + 1..].trim_start_matches('0').len();
                }
                None => result.push_str(word),
            }
            if result.len() > limits::TEXT_BYTES {
                return Err(too_long());
            }
        }
        Ok(result + &text[done..])
    }

    fn written_out(&self, text: &str) -> Result<String, String> {
        self.substitute(text, |define| &define.value)
    }

    fn evaluate(&self, text: &str) -> Result<Number, String> {
        evaluate(&self.written_out(text)?, &self.varying)
    }

    /// Returns the `const`, if it can be one.
    fn define(&mut self, rest: &str, is_calculated: bool) -> Result<Option<String>, String> {
        let (name, text) = first_word(rest);
        if !is_identifier(name) {
            return Err("expected a name, and then its value; a define takes no arguments".into());
        }
        let is_new = !self.defines.contains_key(name);
        if self.varying.contains_key(name) || !(is_new || is_calculated) {
            return Err(format!("`{name}` is defined already"));
        }
        let mut written = self.substitute(text, |define| &define.written)?;
        let mut value = self.written_out(text)?;
        let is_free = is_new && !self.words.contains(name) && !naga::keywords::wgsl::RESERVED.contains(&name);
        let can_be_const = is_free && self.braces == 0 && self.comments == 0 && !name.starts_with('_');
        if is_calculated {
            match self.evaluate(text)? {
                Number::Varying(expression) if can_be_const => {
                    self.varying.insert(name.into(), expression);
                    return Ok(Some(format!("const {name} = {written};")));
                }
                Number::Varying(_) => {
                    return Err("what follows the size of the screen needs a new name, outside functions".into());
                }
                number => value = number.to_string(),
            }
            written.clone_from(&value);
        }
        let is_number = matches!(tokenize(value.trim_start_matches('-'))[..], [token] if token.kind == Kind::Number);
        let declaration = (can_be_const && is_number).then(|| format!("const {name} = {written};"));
        if declaration.is_some() {
            written = name.into();
        }
        self.defines.insert(name.into(), Define { value, written });
        Ok(declaration)
    }

    fn include(&mut self, quoted: &str, span: Span) -> Result<Option<String>, String> {
        let name = match (quoted.strip_prefix('<').and_then(|it| it.strip_suffix('>')), quoted.strip_prefix('"')) {
            (Some(standard), _) => format!("std/{standard}"),
            (_, Some(rest)) => rest.trim_end_matches('"').into(),
            _ => return Err("expected `#include \"folder/name\"` or `#include <name>`".into()),
        };
        let is_plain = |letter: char| letter.is_alphanumeric() || "/_-.".contains(letter);
        if !name.chars().all(is_plain)
            || !Path::new(&name).components().all(|part| matches!(part, Component::Normal(_)))
        {
            return Err(format!("{name:?} is not the name of an include"));
        }
        let relative = format!("include/{name}.wgsl");
        if self.included.len() > limits::DEPTH {
            return Err(format!("there are more includes than the limit of {}", limits::DEPTH));
        }
        if self.included.insert(name.clone()) {
            let path = self.sources.sibling(self.main, &relative);
            let file = self.sources.text(&path).map_err(|cause| {
                format!("the program needs `{name}.wgsl` from the repository compute-toys/include; save it as `{path}` ({cause})")
            })?;
            self.has_strings |= name == "std/string";
            let Some(text) = self.file(file) else { return Ok(None) };
            self.program.files.push(File::text(&relative, text));
        }
        // Whichever file asks for it, the import stands where its path is right.
        let depth = if span.file == self.main { 0 } else { self.depth_of(span.file) };
        Ok(Some(format!("#import \"{}{relative}\"", "../".repeat(depth))))
    }

    /// How many folders an included file lies below the program.
    fn depth_of(&self, file: FileId) -> usize {
        let folders = |file| self.sources.file(file).path.path.components().count();
        folders(file).saturating_sub(folders(self.main))
    }

    fn storage(&mut self, rest: &str) -> Result<String, String> {
        let rest = self.code(rest)?;
        let (name, ty) = first_word(&rest);
        if !is_identifier(name) || ty.is_empty() {
            return Err("expected `#storage name type`".into());
        }
        Ok(format!("var<storage, read_write> {name}: {};", ty.trim_end_matches(';')))
    }

    fn launch(&mut self, keyword: &str, rest: &str) -> Result<(), String> {
        let (entry, counts) = first_word(rest);
        let entry = self.written_out(entry)?;
        let counts = counts.split_whitespace().map(|word| self.count(word)).collect::<Result<Vec<_>, _>>()?;
        let launch = self.launches.entry(entry).or_default();
        match (keyword, &counts[..]) {
            ("workgroup_count", [x, y, z]) => launch.workgroups = Some([x.clone(), y.clone(), z.clone()]),
            ("workgroup_count", _) => return Err("expected `#workgroup_count entry_point x y z`".into()),
            ("dispatch_count", [count]) => launch.dispatches = Some(count.clone()),
            ("dispatch_count", _) => return Err("expected `#dispatch_count entry_point count`".into()),
            (_, []) => launch.dispatches = Some(Count { value: Number::Whole(0), name: None }),
            _ => return Err("expected `#dispatch_once entry_point`".into()),
        }
        Ok(())
    }

    /// The site takes only the whole number that the word starts with, so `64/2` is 64.
    fn count(&self, word: &str) -> Result<Count, String> {
        let text = self.written_out(word)?;
        if let Some(expression) = self.varying.get(text_at(&tokenize(&text), 0)) {
            return Ok(Count { value: Number::Varying(expression.clone()), name: None });
        }
        let value = leading_integer(&text).ok_or(format!("`{text:.40}` does not start with a whole number"))?;
        let is_const = self.defines.get(word).is_some_and(|define| define.written == word) && text == value.to_string();
        Ok(Count { value: Number::Whole(value), name: is_const.then(|| word.into()) })
    }

    fn follow_nesting(&mut self, line: &str) {
        let mut rest = line.as_bytes();
        while !rest.is_empty() {
            let mut length = 1;
            match rest {
                [b'/', b'/', ..] if self.comments == 0 => return,
                [b'/', b'*', ..] => {
                    self.comments += 1;
                    length = 2;
                }
                [b'*', b'/', ..] if self.comments > 0 => {
                    self.comments -= 1;
                    length = 2;
                }
                [b'{', ..] if self.comments == 0 => self.braces += 1,
                [b'}', ..] if self.comments == 0 => self.braces = self.braces.saturating_sub(1),
                _ => {}
            }
            rest = &rest[length..];
        }
    }

    /// In the order of the text, which is the order in which they run.
    fn entry_points(&self) -> Vec<EntryPoint> {
        let tokens = tokenize(&self.program.text);
        let mut entries = Vec::new();
        for start in 0..tokens.len() {
            let words = [0, 1, 2, 3, 4].map(|offset| text_at(&tokens, start + offset));
            if words != ["@", "compute", "@", "workgroup_size", "("] {
                continue;
            }
            let (size, after) = tokens[start + 4..].split_at(bracket_length(&tokens[start + 4..]));
            let sides: Vec<_> =
                size[1..].split(|token| matches!(token.text, "," | ")")).filter(|side| !side.is_empty()).collect();
            let side = |axis: usize| match sides.get(axis) {
                Some(side) => leading_integer(&self.written_out(side[0].text).ok()?).filter(|&length| length > 0),
                None => Some(1),
            };
            if text_at(after, 0) == "fn" {
                let name = text_at(after, 1).to_owned();
                let launch = self.launches.get(&name).cloned().unwrap_or_default();
                entries.push(EntryPoint { name, workgroup: [side(0), side(1)], launch });
            }
        }
        entries
    }
}

/// Those of `#storage`, and any that the program declares itself.
fn storage_names(text: &str) -> Vec<String> {
    let tokens = tokenize(text);
    let is_storage = |&index: &usize| tokens[index].text == "var" && text_at(&tokens, index + 2) == "storage";
    let name = |index: usize| text_at(&tokens, index + 1 + bracket_length(&tokens[index + 1..])).to_owned();
    (0..tokens.len()).filter(is_storage).map(name).filter(|name| is_identifier(name)).collect()
}

/// Gives a line outside functions today's spelling, if it has that of an early draft of WGSL.
fn modernise(line: &str) -> String {
    match first_word(line) {
        ("type", rest) => format!("alias {rest}"),
        ("let", rest) => format!("const {rest}"),
        _ => line.replace("@stage(compute)", "@compute"),
    }
}

fn too_long() -> String {
    format!("with its defines written out, the program is over the limit of {} MiB", limits::TEXT_BYTES >> 20)
}

/// The first word, and what follows it.
fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

fn without_comments(line: &str) -> String {
    let code = line.split("//").next().unwrap_or_default();
    let mut pieces = code.split("/*");
    let first = pieces.next().unwrap_or_default();
    pieces.fold(first.into(), |kept, piece| kept + piece.split_once("*/").map_or("", |(_, after)| after))
}

/// Where each name lies. One starts at a letter or `_`, even in the middle of a number.
fn words(text: &str) -> impl Iterator<Item = std::ops::Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find(|letter: char| letter.is_ascii_alphabetic() || letter == '_')?;
        let length = text[start..].find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
        end = length.map_or(text.len(), |length| start + length);
        Some(start..end)
    })
}

/// Turns each string in quotes into the struct that `#include <string>` declares.
fn spell_out_strings(code: &str) -> Result<String, String> {
    let mut result = String::new();
    let mut rest = code;
    while let Some(start) = rest.find('"') {
        let mut strings = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<String>();
        let Some(Ok(string)) = strings.next() else { break };
        let mut letters: Vec<_> = string.encode_utf16().map(|unit| format!("{unit:#x}")).collect();
        let length = letters.len();
        if length > STRING_LENGTH {
            return Err(format!("a string can have at most {STRING_LENGTH} letters"));
        }
        letters.resize(STRING_LENGTH, "0".into());
        result += &format!("{}String({length}, array<uint, {STRING_LENGTH}>({}))", &rest[..start], letters.join(", "));
        rest = &rest[start + strings.byte_offset()..];
    }
    Ok(result + rest)
}
