//! Small pipelines written inside tests: `p.ron`, whose passes use `s.wgsl` unless they say otherwise.

use passgraph::{Diagnostic, Error, Gpu, Loader, Pipeline, Simulation};

use crate::support::gpu;

/// A whole file from its sections, which start on line 1.
pub fn ron(sections: &str) -> String {
    format!("Pipeline(version: 1, defaults: (shader: \"s.wgsl\"), {sections})")
}

/// Gives each line that starts with `var<` or `var ` a binding, as plain WGSL needs.
pub fn wgsl(text: &str) -> String {
    let line = |(index, line): (usize, &str)| match line.trim_start() {
        global if global.starts_with("var") && !global.contains(['=', '{']) => {
            format!("@group(0) @binding({index}) {global}\n")
        }
        other => format!("{other}\n"),
    };
    text.lines().enumerate().map(line).collect()
}

pub fn loader_with(sections: &str, shader: &str, others: &[(&str, &str)]) -> Loader {
    let ron = ron(sections);
    let wgsl = wgsl(shader);
    Pipeline::memory("p.ron", [("p.ron", &*ron), ("s.wgsl", &*wgsl)].into_iter().chain(others.iter().copied()))
}

pub fn loader(sections: &str, shader: &str) -> Loader {
    loader_with(sections, shader, &[])
}

pub fn start_on(gpu: &Gpu, loader: Loader) -> Simulation {
    loader.load().and_then(|pipeline| Simulation::new(gpu, pipeline, 0)).unwrap_or_else(|error| panic!("{error}"))
}

/// Started, and run for `ticks`.
pub fn run(sections: &str, shader: &str, ticks: u32) -> Simulation {
    let mut simulation = start_on(gpu(), loader(sections, shader));
    simulation.step(ticks).unwrap();
    simulation
}

pub fn words(simulation: &mut Simulation, resource: &str) -> Vec<u32> {
    simulation.read(resource).unwrap()
}

#[track_caller]
pub fn diagnostics<T: std::fmt::Debug>(outcome: passgraph::Result<T>) -> Vec<Diagnostic> {
    match outcome {
        Err(Error::Invalid(diagnostics)) => diagnostics,
        Err(other) => panic!("expected diagnostics, got {other}"),
        Ok(_) => panic!("expected diagnostics, but all went well"),
    }
}

/// A pipeline in a folder of its own, to be edited.
pub struct Project(tempfile::TempDir);

impl Project {
    pub fn new(sections: &str, shader: &str) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.write("p.ron", ron(sections));
        project.write("s.wgsl", wgsl(shader));
        project
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    #[track_caller]
    pub fn edit(&self, name: &str, from: &str, to: &str) {
        let text = self.read(name);
        assert!(text.contains(from), "{name} has no `{from}`");
        self.write(name, text.replace(from, to));
    }

    pub fn start(&self) -> Simulation {
        start_on(gpu(), Pipeline::file(self.path("p.ron")))
    }
}
