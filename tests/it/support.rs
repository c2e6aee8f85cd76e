//! What many tests share. A missing adapter is a failure, never a reason to skip.

use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use passgraph::Gpu;

static DEFAULT: LazyLock<Gpu> = LazyLock::new(|| Gpu::new().expect("an adapter"));
static GL: LazyLock<Gpu> = LazyLock::new(|| {
    // A machine with a GPU and no Mesa can name another, such as `vulkan`.
    let name = std::env::var("PASSGRAPH_SECOND_ADAPTER").unwrap_or("gl".into());
    // Software OpenGL compiles a shader at its first use, which can take over a minute on a busy machine.
    Gpu::named(&name).expect("an OpenGL adapter").with_deadline(Duration::from_secs(600))
});

pub fn gpu() -> &'static Gpu {
    &DEFAULT
}

/// The default adapter and OpenGL: with no GPU, Mesa's two software drivers.
pub fn software_gpus() -> [&'static Gpu; 2] {
    [gpu(), &GL]
}

/// The second in the long run, which `PASSGRAPH_LONG=1` asks for, and else the first.
pub fn quick_or_long<T>(quick: T, long: T) -> T {
    if std::env::var("PASSGRAPH_LONG").is_ok_and(|value| value == "1") { long } else { quick }
}

/// The project's pipelines, shaders and materials, to edit.
pub fn copy_project() -> tempfile::TempDir {
    let project = tempfile::tempdir().unwrap();
    for folder in ["pipelines", "shaders", "materials"] {
        copy_folder(Path::new(folder), &project.path().join(folder));
    }
    project
}

fn copy_folder(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy_folder(&entry.path(), &to.join(entry.file_name())),
            false => _ = std::fs::copy(entry.path(), to.join(entry.file_name())).unwrap(),
        }
    }
}
