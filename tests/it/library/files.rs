//! Unsaved text in place of the disk.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use passgraph::{Disk, Files, Pipeline};

use crate::inline::{Project, diagnostics, start_on, words};
use crate::support::gpu;

#[derive(Default)]
struct Editor {
    unsaved: Mutex<HashMap<PathBuf, String>>,
}

impl Editor {
    fn edit(&self, path: PathBuf, text: &str) {
        self.unsaved.lock().unwrap().insert(path, text.into());
    }
}

impl Files for Editor {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Arc<[u8]>> {
        match self.unsaved.lock().unwrap().get(path) {
            Some(text) => Ok(text.as_bytes().into()),
            None => Disk.read(path, limit),
        }
    }

    fn list(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        Disk.list(folder)
    }
}

#[test]
fn an_editors_unsaved_text_is_loaded_and_reloaded() {
    let sections = r#"buffers: {"count": Buffer()}, tick: [Compute(name: "add", threads: 1)]"#;
    let shader = "#import \"gain.wgsl\"\nvar<storage, read_write> count: u32;\n@compute @workgroup_size(1) fn add() { count += GAIN; }";
    let project = Project::new(sections, shader);
    project.write("gain.wgsl", "const GAIN = 1u;");
    let editor = Arc::new(Editor::default());
    editor.edit(project.path("gain.wgsl"), "const GAIN = 10u;");
    let mut simulation = start_on(gpu(), Pipeline::file(project.path("p.ron")).files(editor.clone()));
    simulation.step(1).unwrap();

    editor.edit(project.path("gain.wgsl"), "\nconst GAIN = ;");
    assert_eq!(diagnostics(simulation.reload())[0].spans[0].line, 2);
    editor.edit(project.path("gain.wgsl"), "const GAIN = 100u;");
    simulation.reload().unwrap();
    simulation.step(1).unwrap();
    assert_eq!(words(&mut simulation, "count"), [110]);
    assert_eq!(project.read("gain.wgsl"), "const GAIN = 1u;");
}
