//! A whole pipeline file.

use std::sync::Arc;

use indexmap::IndexMap;

use super::bits::BitLayoutDecl;
use super::expr::Term;
use super::node::{Kind, Name, Node, Spanned};
use super::pass::{Passes, Target};
use super::read::{Entries, Fields, Read};
use super::resource::{Axes, BufferDecl, MeshDecl, Sampler, ScreenColor, TextureDecl};
use super::table::TableDecl;
use super::ui::{Assignments, CheckDecl, TermWithText, UiDecl};
use super::uniform::{UniformDecl, Uniforms};
use crate::diagnostic::Problems;
use crate::source::is_relative;

/// The newest version of the pipeline and script formats.
pub const VERSION: u32 = 1;

/// One of a pipeline's four lists of passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    /// Once at the start, and on reset.
    Init,
    /// Each simulation step.
    Tick,
    /// Once for each pointer or key sample.
    Input,
    /// Each displayed frame.
    Frame,
}

impl Stage {
    pub(crate) const ALL: [Self; 4] = [Self::Init, Self::Tick, Self::Input, Self::Frame];

    /// As the file spells it.
    pub fn name(self) -> &'static str {
        ["init", "tick", "input", "frame"][self as usize]
    }
}

#[derive(Clone, Debug)]
pub struct PipelineDecl {
    pub title: Option<String>,
    pub rate: f64,
    /// Which of `rate`, `screen`, `presets`, `until` and `ui` it has. Those count only in the main file.
    pub main_sections: Vec<Name>,
    pub uniforms: Entries<UniformDecl>,
    pub computed: IndexMap<String, (Name, Arc<Term>)>,
    /// Tuples that a `count`, `size`, `threads` or `workgroups` of this file can name.
    pub sizes: Entries<Axes>,
    /// The WGSL files whose `const`s its expressions can name, besides those of the default shader.
    pub consts: Vec<Name>,
    pub bit_fields: Entries<BitLayoutDecl>,
    pub textures: Entries<TextureDecl>,
    pub buffers: Entries<BufferDecl>,
    pub samplers: Entries<Sampler>,
    pub meshes: Entries<MeshDecl>,
    pub screen: ScreenColor,
    pub tables: Entries<TableDecl>,
    /// By [`Stage`].
    pub stages: [Passes; 4],
    pub defaults: Defaults,
    pub presets: Entries<Assignments>,
    pub checks: Entries<CheckDecl>,
    pub until: Option<TermWithText>,
    pub ui: UiDecl,
}

/// What the passes of one file take unless they say otherwise.
#[derive(Clone, Debug, Default)]
pub struct Defaults {
    pub shader_folder: Option<Name>,
    pub shader: Option<Name>,
    pub over: Option<Target>,
    pub bind: Entries<Target>,
    pub set: Entries<Vec<Term>>,
    pub constants: Entries<Term>,
}

impl Defaults {
    /// The path, from the pipeline's file, of a shader that the file calls `name`.
    pub fn shader_path(&self, name: &Name) -> Name {
        let folder = self.shader_folder.as_ref().map_or("", |folder| &folder.value);
        if folder.is_empty() || !is_relative(&name.value) {
            return name.clone();
        }
        Name { value: format!("{folder}/{}", name.value), span: name.span }
    }

    /// The path of a pass's shader: the one that it names, else the default one, else the file in the shader folder
    /// that is called as the pass is.
    pub fn shader_of_pass(&self, pass: &Name, named: Option<&Name>) -> Option<Name> {
        match named.or(self.shader.as_ref()) {
            Some(name) => Some(self.shader_path(name)),
            None if self.shader_folder.is_some() => {
                Some(self.shader_path(&Name { value: format!("{}.wgsl", pass.value), span: pass.span }))
            }
            None => None,
        }
    }
}

impl Read for Defaults {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let known = ["shader", "shader_folder", "over", "bind", "set", "constants"];
        let mut fields = Fields::named(node, "Defaults", &known, problems)?;
        Some(Self {
            shader_folder: fields.optional("shader_folder"),
            shader: fields.optional("shader"),
            over: fields.optional("over"),
            bind: fields.or_default("bind"),
            set: fields.or_default("set"),
            constants: fields.or_default("constants"),
        })
    }
}

/// Refuses a file of a newer format, before its unknown fields bury the real cause.
pub fn check_version(node: &Node, problems: &mut Problems) -> Option<()> {
    let Some(version) = node.field("version") else { return Some(()) };
    match u32::read(version, problems)? {
        0 => problems.error(version.span, "versions start at 1").none(),
        1..=VERSION => Some(()),
        newer => {
            let message =
                format!("the file is version {newer}, newer than this passgraph, which reads up to {VERSION}");
            problems.error(version.span, message).help("upgrade passgraph").none()
        }
    }
}

impl Read for PipelineDecl {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        check_version(node, problems)?;
        let known = "version title rate uniforms textures buffers samplers tables init tick input frame defaults \
                     presets checks until ui sizes consts bit_fields meshes screen";
        let mut it = Fields::named(node, "Pipeline", &known.split(' ').collect::<Vec<_>>(), problems)?;
        // Without one of its sections, each use of a name in it would be an error too.
        let is_map = |section| it.raw(section).is_none_or(|node| matches!(node.kind, Kind::Map(_) | Kind::None));
        let has_all_names = ["uniforms", "textures", "buffers", "samplers", "tables", "sizes", "bit_fields", "meshes"]
            .into_iter()
            .all(is_map);
        let is_whole = it.finish(()).is_some() && has_all_names;
        it.required::<u32>("version");
        let rate = match it.optional::<Spanned<f64>>("rate") {
            Some(rate) if rate.value <= 0.0 => it.problems.error(rate.span, "`rate` must be above zero").none(),
            rate => rate.map(|rate| rate.value),
        };
        let Uniforms { plain: uniforms, computed } = it.or_default("uniforms");
        let main_sections = ["rate", "screen", "presets", "until", "ui"]
            .into_iter()
            .filter_map(|section| Some(Name { value: section.into(), span: it.raw(section)?.span }))
            .collect();
        let decl = Self {
            main_sections,
            title: it.optional("title"),
            rate: rate.unwrap_or(60.0),
            uniforms,
            computed,
            sizes: it.or_default("sizes"),
            consts: it.or_default("consts"),
            bit_fields: it.or_default("bit_fields"),
            textures: it.or_default("textures"),
            buffers: it.or_default("buffers"),
            samplers: it.or_default("samplers"),
            meshes: it.or_default("meshes"),
            screen: it.or_default("screen"),
            tables: it.or_default("tables"),
            stages: Stage::ALL.map(|stage| it.or_default(stage.name())),
            defaults: it.or_default("defaults"),
            presets: it.or_default("presets"),
            checks: it.or_default("checks"),
            until: it.optional("until"),
            ui: it.or_default("ui"),
        };
        is_whole.then_some(decl)
    }
}
