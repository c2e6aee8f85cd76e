//! What may be typed in a pipeline or in a file of rows.
//!
//! A pipeline's fields and keywords come from the real reader. It is given the brackets around the cursor with only
//! the probe in them, and its error says which names it would have taken.

use std::sync::Arc;

use naga::ShaderStage;

use super::{Offer, PROBE, declared, file_names};
use crate::diagnostic::Problems;
use crate::syntax::pipeline::PipelineDecl;
use crate::syntax::read::Read;
use crate::workspace::analysis::ron::{Atom, Role, RonOutline};
use crate::workspace::analysis::{File, Kind, Project, ShaderDefaults, ShaderScope, Symbol, glossary};
use crate::workspace::ron_edit;
use crate::workspace::tokens::Language;

const ELEMENT_TYPES: &str = "f32 i32 u32 vec2f vec2i vec2u vec3f vec3i vec3u vec4f vec4i vec4u";

/// The probe is at the byte `start`.
pub fn offers(project: Project, file: &File, start: usize) -> Vec<Offer> {
    let outline = file.ron();
    let Some(atom) = outline.atom_at(start) else { return Vec::new() };
    let cursor = Cursor { project, file, outline, atom };
    let mut offers = match project.index.table_of(file) {
        Some(table) => cursor.in_row(&table),
        None if !atom.is_string => cursor.in_word(),
        None if atom.role == Role::Key => cursor.in_key(),
        None => cursor.in_string(&file.text()[atom.range.start + 1..start]),
    };
    if let Some(record) = outline.groups_around(atom).next() {
        let given: Vec<_> = outline.atoms_in(record).filter(|atom| atom.role == Role::Field).collect();
        offers.retain(|offer| !given.iter().any(|field| offer.text.strip_suffix(": ") == Some(&field.text)));
    }
    offers
}

struct Cursor<'a> {
    project: Project<'a>,
    file: &'a File,
    outline: &'a RonOutline,
    /// The word or the string that holds the probe.
    atom: &'a Atom,
}

fn offer_all(symbols: &[Arc<Symbol>]) -> Vec<Offer> {
    symbols.iter().map(Offer::of).collect()
}

impl Cursor<'_> {
    fn declared(&self, kinds: &[Kind]) -> Vec<Offer> {
        declared(self.project, self.file, kinds)
    }

    /// Whether a field's name could stand here.
    fn expects_field(&self) -> bool {
        let in_record = self.outline.groups_around(self.atom).next().is_some_and(|group| group.opening == '(');
        in_record && !self.atom.is_string && self.outline.own_label(self.atom).is_none()
    }

    fn in_row(&self, table: &Arc<Symbol>) -> Vec<Offer> {
        if self.expects_field() {
            return self.project.row_fields(self.file, self.atom, table).iter().map(Offer::field).collect();
        }
        offer_all(&self.project.row_values(self.file, self.atom, table))
    }

    fn in_word(&self) -> Vec<Offer> {
        if self.outline.groups_around(self.atom).next().is_none() {
            return vec![Offer::word("Pipeline", Kind::Keyword)];
        }
        let mut offers = offer_all(&self.project.values_at(self.file, self.atom));
        if self.expects_field() {
            for name in self.words_for_reader(": 0") {
                let symbol = glossary::field(&name).unwrap_or_else(|| Arc::new(Symbol::new(name, Kind::Field)));
                offers.push(Offer::field(&symbol));
            }
        }
        if offers.is_empty() {
            for name in self.words_for_reader("") {
                offers.push(
                    glossary::keyword(&name).map_or_else(|| Offer::word(&name, Kind::Keyword), |it| Offer::of(&it)),
                );
            }
        }
        offers
    }

    /// What the reader would take in place of the probe, if `after` followed that.
    fn words_for_reader(&self, after: &str) -> Vec<String> {
        let label = |label: Option<&Atom>| {
            label.map(|label| format!("{}: ", &self.file.text()[label.range.clone()])).unwrap_or_default()
        };
        let mut opening = label(self.outline.own_label(self.atom));
        let mut closing = String::new();
        for group in self.outline.groups_around(self.atom) {
            let head =
                format!("{}{}{}", label(self.outline.group_label(group)), self.outline.tag(group), group.opening);
            opening.insert_str(0, &head);
            closing.push(group.closing());
        }
        let mut problems = Problems::default();
        if let Some(root) = ron_edit::parse(&format!("{opening}{PROBE}{after}{closing}")) {
            PipelineDecl::read(&root, &mut problems);
        }
        problems.expected_at(opening.len()).to_vec()
    }

    fn in_key(&self) -> Vec<Offer> {
        let of_shader = |kinds: &[Kind]| self.in_shader(|symbol| kinds.contains(&symbol.kind));
        match (self.outline.section(self.atom), self.outline.field(self.atom)) {
            ("presets", _) if self.outline.key(self.atom).is_some() => self.declared(&[Kind::Uniform]),
            ("ui", "set" | "hold") => self.declared(&[Kind::Uniform]),
            (_, "bind") => of_shader(&[Kind::Binding, Kind::UniformBlock]),
            (_, "constants") => of_shader(&[Kind::Override]),
            (_, "set") => match self.atom.text.split_once('.') {
                Some((block, _)) => self.fields_of_block(block),
                None => of_shader(&[Kind::UniformBlock]),
            },
            _ => Vec::new(),
        }
    }

    fn fields_of_block(&self, name: &str) -> Vec<Offer> {
        let mut offers = Vec::new();
        for block in self.in_shader(|symbol| symbol.kind == Kind::UniformBlock && symbol.name == name) {
            for declared in self.in_shader(|symbol| symbol.kind == Kind::Struct && symbol.ty == block.symbol.ty) {
                offers.extend(offer_all(&declared.symbol.members));
            }
        }
        offers
    }

    /// `before` is the part of the string before the cursor's word.
    fn in_string(&self, before: &str) -> Vec<Offer> {
        let values = self.project.values_at(self.file, self.atom);
        if !values.is_empty() {
            return offer_all(&values);
        }
        let files = |path: &str, is_wanted: fn(&str) -> bool| file_names(self.project, self.file, path, is_wanted);
        let of_stage = |stage| self.in_shader(|symbol| symbol.kind == Kind::EntryPoint(stage));
        let pass = self.outline.pass(self.atom).map_or("", |pass| self.outline.tag(pass));
        match (self.outline.field(self.atom), pass) {
            ("shader" | "consts", _) => {
                files(&ShaderDefaults::of(self.outline).path(before), |name| name.ends_with(".wgsl"))
            }
            ("files" | "library", _) | ("file", "Include") => files(before, |name| name.ends_with(".ron")),
            ("file", _) => files(before, |name| !name.ends_with(".ron") && !name.ends_with(".wgsl")),
            ("entry" | "name", "Map" | "Reduce") => self.in_shader(|symbol| symbol.kind == Kind::Function),
            ("entry" | "name", "Compute") => of_stage(ShaderStage::Compute),
            ("fragment" | "name", "Render") => of_stage(ShaderStage::Fragment),
            ("vertex", _) => of_stage(ShaderStage::Vertex),
            ("doc" | "title" | "group" | "name" | "hint" | "key" | "options" | "default" | "shader_folder", _) => {
                Vec::new()
            }
            ("after", _) => self.declared(&[Kind::Pass]),
            ("table", _) => self.declared(&[Kind::Table]),
            ("bit_fields", _) => self.declared(&[Kind::BitLayout]),
            ("of", _) => {
                let plain = ELEMENT_TYPES.split(' ').map(|name| Offer::word(name, Kind::Keyword));
                plain.chain(self.in_shader(|symbol| matches!(symbol.kind, Kind::Struct | Kind::Alias))).collect()
            }
            (field, _) => match self.project.names_after(self.file, before) {
                Some(names) => offer_all(&names),
                None => self.names_in(field, before),
            },
        }
    }

    /// What a name or an expression can start with.
    fn names_in(&self, field: &str, before: &str) -> Vec<Offer> {
        match field {
            "over" | "resource" | "targets" | "target" | "texture" | "depth" | "from" | "to" | "indirect" | "while"
            | "into" | "overwrites" | "cache" => return self.declared(&[Kind::Resource]),
            "bind" => return self.declared(&[Kind::Resource, Kind::Table, Kind::Sampler, Kind::Uniform]),
            // An overlay's line is prose outside its braces.
            "overlay" if before.rfind('{') <= before.rfind('}') => return Vec::new(),
            _ => {}
        }
        let mut offers = Vec::new();
        if self.outline.section(self.atom) == "tables"
            && let Some(name) = self.outline.labels(self.atom).filter(|label| label.role == Role::Key).last()
            && let Some(table) = self.project.index.find(self.file, &[Kind::Table], &name.text)
        {
            offers = offer_all(&table.members);
        } else {
            offers.extend(self.declared(&[Kind::Uniform, Kind::Builtin, Kind::Resource, Kind::Table, Kind::Size]));
        }
        offers.extend(offer_all(&glossary::functions()));
        offers.extend(self.constants());
        offers
    }

    /// The WGSL `const`s that expressions can read.
    fn constants(&self) -> Vec<Offer> {
        let defaults = ShaderDefaults::of(self.outline);
        let listed = self.outline.atoms.iter().filter(|atom| atom.is_string && self.outline.field(atom) == "consts");
        let mut offers = Vec::new();
        for name in listed.map(|atom| &*atom.text).chain(defaults.shader) {
            let Some(shader) = self.project.linked_file(self.file, &defaults.path(name)) else { continue };
            let scope = ShaderScope::new(self.project, &shader);
            offers.extend(scope.declarations().filter(|symbol| symbol.kind == Kind::Constant).map(Offer::of));
        }
        offers
    }

    /// Some of what the pass's shader declares. If that is not known yet, every shader of the pipeline counts.
    fn in_shader(&self, is_wanted: impl Fn(&Symbol) -> bool) -> Vec<Offer> {
        let wanted = |symbol: &Arc<Symbol>| is_wanted(symbol).then(|| Offer::of(symbol));
        if let Some(shader) = self.project.shader_at(self.file, self.atom) {
            return ShaderScope::new(self.project, &shader).declarations().filter_map(wanted).collect();
        }
        let shaders = self.project.index.graph.files().filter(|file| file.language() == Language::Wgsl);
        shaders.flat_map(|file| file.declarations()).filter_map(wanted).collect()
    }
}
