//! The built-in pipelines are embedded in the binary, so a change to them must rebuild it.

fn main() {
    for folder in ["pipelines", "shaders", "materials"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
