//! The ant farm's shaders as plain WGSL, for programs that do without the runtime.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The shader in `file` with its imports, and with what is generated for it in `pass`.
pub fn plain_wgsl(file: &Path, pass: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_passgraph"));
    let generated = command.args(["generated", "pipelines/ant_farm.ron", pass]).output().unwrap();
    assert!(generated.status.success(), "{}", String::from_utf8_lossy(&generated.stderr));
    with_imports(file, &mut HashSet::new()) + str::from_utf8(&generated.stdout).unwrap()
}

fn with_imports(path: &Path, seen: &mut HashSet<PathBuf>) -> String {
    if !seen.insert(path.canonicalize().unwrap()) {
        return String::new();
    }
    let line = |line: &str| match line.strip_prefix("#import ").map(|quoted| quoted.trim_matches('"')) {
        Some("passgraph/pipeline.wgsl") => String::new(),
        Some(name) if name.starts_with("passgraph/") => {
            with_imports(name.replace("passgraph", "shaders/lib").as_ref(), seen)
        }
        Some(name) => with_imports(&path.with_file_name(name), seen),
        None => format!("{line}\n"),
    };
    std::fs::read_to_string(path).unwrap().lines().map(line).collect()
}

/// Parses and validates a shader. Its resources are bound in group 0, in the order of their declarations.
pub fn analyse(source: &str) -> (naga::Module, naga::valid::ModuleInfo) {
    let mut module = naga::front::wgsl::parse_str(source).unwrap();
    for (binding, (_, global)) in (0..).zip(module.global_variables.iter_mut()) {
        if !matches!(global.space, naga::AddressSpace::Private | naga::AddressSpace::WorkGroup) {
            global.binding = Some(naga::ResourceBinding { group: 0, binding });
        }
    }
    let mut validator =
        naga::valid::Validator::new(naga::valid::ValidationFlags::all(), naga::valid::Capabilities::all());
    let info = validator.validate(&module).unwrap();
    (module, info)
}
