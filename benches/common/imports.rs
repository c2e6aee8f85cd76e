//! `#import` without the runtime.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub fn with_imports(path: &Path, seen: &mut HashSet<PathBuf>) -> String {
    if !seen.insert(path.canonicalize().unwrap()) {
        return String::new();
    }
    let line = |line: &str| match line.strip_prefix("#import ").map(|quoted| quoted.trim_matches('"')) {
        Some(name) if name.starts_with("passgraph/") => {
            with_imports(name.replace("passgraph", "shaders/lib").as_ref(), seen)
        }
        Some(name) => with_imports(&path.with_file_name(name), seen),
        None => format!("{line}\n"),
    };
    std::fs::read_to_string(path).unwrap().lines().map(line).collect()
}
