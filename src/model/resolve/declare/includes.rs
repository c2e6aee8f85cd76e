//! Makes a scope for each instance of an included file.

use indexmap::IndexMap;

use super::Declarer;
use crate::diagnostic::cycle_text;
use crate::limits;
use crate::model::resolve::keys::KeyKind;
use crate::model::resolve::scope::{Alias, ScopeId};
use crate::source::{FileId, FilePath, Span};
use crate::syntax::node::Name;
use crate::syntax::pass::{Body, PassDecl, Passes};
use crate::syntax::pipeline::PipelineDecl;

/// One `Include` of an instance. An instance that runs in several stages has one in each.
struct Mention<'a> {
    pass: &'a PassDecl,
    /// How many loops of its own file are around it.
    loops: usize,
}

impl Declarer<'_> {
    pub(super) fn declare_includes(&mut self, parent: ScopeId, decl: &PipelineDecl) {
        let mut instances = IndexMap::new();
        for stage in &decl.stages {
            find_mentions(stage, 0, &mut instances);
        }
        for (name, mentions) in instances {
            let child = self.declare_instance(parent, &mentions);
            self.scope_mut(parent).children.insert(name.into(), child);
        }
    }

    fn declare_instance(&mut self, parent: ScopeId, mentions: &[Mention]) -> Option<ScopeId> {
        let name = &mentions[0].pass.name;
        let (path, named) = self.included_path(parent, mentions)?;
        let (file, decl) = self.parse(&path, Some(named))?;
        self.check_nesting(parent, file, named)?;
        self.budget.instances.spend(1, name.span, self.problems)?;
        let prefix = format!("{}/", self.scope(parent).qualified(name).value);
        let bytes = self.sources.file(file).text.len() + prefix.len() * count_names(&decl);
        self.budget.bytes.spend(bytes, name.span, self.problems)?;

        let loops = self.scope(parent).loops + mentions.last()?.loops;
        let id = self.add_scope(file, decl);
        let scope = self.scope_mut(id);
        scope.prefix = prefix;
        scope.parent = Some(parent);
        scope.mentions = mentions.len();
        scope.loops = loops;
        for mention in mentions {
            self.add_aliases(id, mention.pass);
        }
        self.declare_contents(id);
        Some(id)
    }

    /// The one file that the mentions name, and the first place that names it.
    fn included_path(&mut self, parent: ScopeId, mentions: &[Mention]) -> Option<(FilePath, Span)> {
        let name = &mentions[0].pass.name;
        let mut files = mentions.iter().filter_map(|mention| included_file(mention.pass));
        let Some(first) = files.next() else {
            return self.problems.error(name.span, "Include needs the field `file`").none();
        };
        if self.budget.is_spent() {
            return None;
        }
        let from = self.scope(parent).file;
        let path = self.sources.sibling(from, &first.value);
        if let Some(other) = files.find(|other| self.sources.sibling(from, &other.value) != path) {
            let message = format!("\"{}\" includes two different files", name.value);
            return self.problems.error(other.span, message).also(first.span, "first included here").none();
        }
        Some((path, first.span))
    }

    /// Refuses a file that includes itself, or that lies too deep.
    fn check_nesting(&mut self, parent: ScopeId, file: FileId, named: Span) -> Option<()> {
        let included = self.sources.file(file);
        let mut chain: Vec<_> =
            self.declared.scopes.lineage(parent).map(|scope| self.sources.file(scope.file)).collect();
        chain.reverse();
        if let Some(first) = chain.iter().position(|open| open.identity == included.identity) {
            let cycle: Vec<_> = chain[first..].iter().chain([&included]).map(|text| text.path.to_string()).collect();
            return self.problems.error(named, format!("include cycle: {}", cycle_text(&cycle))).none();
        }
        if chain.len() > limits::DEPTH {
            let message = format!("includes are nested deeper than the limit of {}", limits::DEPTH);
            return self.problems.error(named, message).none();
        }
        Some(())
    }

    fn add_aliases(&mut self, instance: ScopeId, include: &PassDecl) {
        let Some(Body::Include { bind, .. }) = &include.body else { return };
        let aliases = &mut self.declared.scopes.0[instance].aliases;
        for (key, target) in bind.good() {
            let first = aliases.entry(key.value.clone()).or_insert(Alias { key: key.span, target: target.clone() });
            if !first.target.is_same(target) {
                let message =
                    format!("`{}` is bound in two ways, but \"{}\" is one instance", key.value, include.name.value);
                self.problems.error(key.span, message).also(first.key, "first bound here");
            } else if first.key == key.span {
                self.usage.keys.expect_use(key, KeyKind::Bind(instance));
            }
        }
    }
}

fn included_file(pass: &PassDecl) -> Option<&Name> {
    match &pass.body {
        Some(Body::Include { file, .. }) => file.as_ref(),
        _ => None,
    }
}

/// Adds the `Include`s of a list and of its loops to `instances`, by their names.
fn find_mentions<'a>(passes: &'a Passes, loops: usize, instances: &mut IndexMap<&'a str, Vec<Mention<'a>>>) {
    for pass in &passes.list {
        match &pass.body {
            Some(Body::Include { .. }) => instances.entry(&pass.name.value).or_default().push(Mention { pass, loops }),
            Some(Body::Loop { passes, .. }) => find_mentions(passes, loops + 1, instances),
            _ => {}
        }
    }
}

/// How many of a file's names get the prefix of an instance.
fn count_names(decl: &PipelineDecl) -> usize {
    let passes = decl.stages.iter().map(|stage| stage.descendants().len());
    let sections = [
        decl.uniforms.0.len(),
        decl.computed.len(),
        decl.textures.0.len(),
        decl.buffers.0.len(),
        decl.tables.0.len(),
        decl.checks.0.len(),
    ];
    passes.chain(sections).sum()
}
