//! Declares a mesh, as a buffer for each of its parts.

use std::path::{Component, Path};
use std::sync::Arc;

use super::Declarer;
use crate::data::{DataFile, Mesh, MeshPart};
use crate::model::StartFile;
use crate::model::resolve::scope::{Entity, ScopeId};
use crate::source::{FilePath, Root, Sources, Span};
use crate::syntax::node::Name;
use crate::syntax::resource::MeshDecl;

struct LoadedMesh {
    mesh: Mesh,
    path: FilePath,
    /// Where the pipeline names the file. `None` if the user gave another.
    named: Option<Span>,
}

impl Declarer<'_> {
    /// `decl` is `None` if it has errors.
    pub(super) fn declare_mesh(&mut self, scope: ScopeId, name: &Name, decl: Option<&MeshDecl>) {
        let loaded = decl.and_then(|decl| self.load_mesh(scope, name, decl));
        for part in MeshPart::ALL {
            let name = Name { value: format!("{}.{}", name.value, part.name()), span: name.span };
            let entity = loaded.as_ref().and_then(|loaded| self.declare_mesh_part(scope, &name, part, loaded));
            self.add_name(scope, &name, entity);
        }
    }

    fn load_mesh(&mut self, scope: ScopeId, name: &Name, decl: &MeshDecl) -> Option<LoadedMesh> {
        let (path, named) = match self.settings.data.get(&self.scope(scope).qualified(name).value) {
            Some(given) => (FilePath::new(Root::Disk, given), None),
            None => (self.sources.beside(&self.scope(scope).path, &decl.file.value), Some(decl.file.span)),
        };
        let bytes = self.sources.data(&path);
        let mut read_beside = |relative: &str| read_within_folder(self.sources, &path, relative);
        match bytes.and_then(|bytes| Mesh::read(&bytes, &mut read_beside)) {
            Ok(mut mesh) => {
                if let Some(size) = decl.size {
                    mesh.fit(size);
                }
                Some(LoadedMesh { mesh, path, named })
            }
            Err(cause) => {
                self.problems.unreadable(self.sources, &path, named, &cause);
                None
            }
        }
    }

    fn declare_mesh_part(&mut self, scope: ScopeId, name: &Name, part: MeshPart, from: &LoadedMesh) -> Option<Entity> {
        let id = self.add_resource(self.scope(scope).qualified(name), None, false);
        let buffer = &mut self.declared.model.resources[id];
        buffer.layout = part.layout();
        buffer.type_span = Some(name.span);
        if self.settings.data.contains_key(&buffer.name) {
            self.open_start_file(scope, id, &[]);
            return Some(Entity::Resource(id));
        }
        let data = match DataFile::of_array(from.mesh.array(part)) {
            Ok(data) => data,
            Err(cause) => return self.problems.error(name.span, cause).none(),
        };
        let file = StartFile { path: from.path.clone(), span: from.named, is_expected: true, data };
        self.declared.start_files.insert(id, file);
        Some(Entity::Resource(id))
    }
}

/// A mesh may come from anyone, so it can name only files in its own folder, and no link that leads out of that.
fn read_within_folder(sources: &mut Sources, mesh: &FilePath, relative: &str) -> Result<Arc<[u8]>, String> {
    let outside = || format!("it names {relative:?}, which is outside its own folder");
    let written = relative.replace('\\', "/");
    let goes_down = |part: Component| matches!(part, Component::Normal(_) | Component::CurDir);
    if written.contains(':') || !Path::new(&written).components().all(goes_down) {
        return Err(outside());
    }
    let folder = mesh.parent();
    let path = FilePath::new(mesh.root, folder.path.join(written));
    let real = sources.identity(&path);
    let is_there = sources.exists(&path);
    if is_there && !real.path.starts_with(sources.identity(&folder).path) {
        return Err(outside());
    }
    sources.data(&path).map_err(|cause| format!("it needs `{path}`: {cause}"))
}
