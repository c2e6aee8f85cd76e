//! The shaders and includes that come with passgraph.

mod floats;
mod neighbours;
mod prefix_sum;
mod random;

use crate::commands::process::expect;
use crate::inline::Project;

#[test]
fn an_installed_user_can_print_every_file() {
    let project = Project::new("", "");
    let listed = expect(&project, "library", 0, "passgraph/noise.wgsl").stdout;
    let names = listed.lines().map(|line| line.split_whitespace().next().unwrap());
    for name in names.chain(["passgraph/neighbours/search.wgsl"]) {
        let source = std::fs::read_to_string(name.replace("passgraph/", "shaders/lib/")).unwrap();
        assert_eq!(expect(&project, &format!("library {name}"), 0, "").stdout, source);
    }
    expect(&project, "library hash", 0, "fn hash2(");
    expect(&project, "library nois.wgsl", 2, "did you mean `noise.wgsl`");
}
