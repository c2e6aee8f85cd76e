//! Finds the WGSL files whose `const`s a pipeline's expressions can name.

use std::sync::Arc;

use super::Declarer;
use crate::diagnostic::Problems;
use crate::model::resolve::scope::ScopeId;
use crate::shader::Consts;
use crate::source::FileId;
use crate::syntax::pipeline::PipelineDecl;

impl Declarer<'_> {
    /// Those in the file's `consts`, and its default shader.
    pub(super) fn load_consts(&mut self, scope: ScopeId, decl: &PipelineDecl) -> Vec<Arc<Consts>> {
        let from = self.scope(scope).file;
        let mut loaded = Vec::new();
        for name in &decl.consts {
            let path = self.sources.sibling(from, &decl.defaults.shader_path(name).value);
            let Some(file) = self.problems.open(self.sources, &path, Some(name.span)) else { continue };
            let load = || Consts::of(self.sources, file, self.problems).map(Arc::new);
            if let Some(consts) = self.consts.entry(file).or_insert_with(load) {
                self.usage.references.add(name.span, consts.start());
                loaded.push(consts.clone());
            }
        }
        if let Some(consts) = self.default_shader_consts(from, decl) {
            loaded.push(consts);
        }
        loaded
    }

    /// What is wrong with the default shader is not reported here, but at the first pass that takes it.
    fn default_shader_consts(&mut self, from: FileId, decl: &PipelineDecl) -> Option<Arc<Consts>> {
        let name = decl.defaults.shader_path(decl.defaults.shader.as_ref()?);
        let path = self.sources.sibling(from, &name.value);
        let file = self.sources.text(&path).ok()?;
        let load = || Consts::of(self.sources, file, &mut Problems::default()).map(Arc::new);
        self.consts.entry(file).or_insert_with(load).clone()
    }
}
