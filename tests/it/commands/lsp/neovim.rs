//! The manual's set-up, in a real Neovim.

use std::path::Path;
use std::process::{Command, Stdio};

use super::super::process::{BINARY, Outcome};
use super::dish_in;

#[test]
fn neovim_with_the_manuals_set_up_gets_everything() {
    let project = dish_in("my sims/");
    let page = std::fs::read_to_string("docs/editors.md").unwrap();
    let set_up = page.split("```lua\n").nth(1).unwrap().split("```").next().unwrap();
    project.write("home/init.lua", set_up);
    project.write("home/session.lua", include_str!("neovim.lua"));
    let shader = format!("my sims/{}", super::SHORT);
    project.write(&shader, format!("\u{feff}{}", project.read(&shader).replace('\n', "\r\n")));

    let mut command = Command::new("nvim");
    command.args(["--headless", "-n", "-i", "NONE", "-u", "home/init.lua", &shader, "-c", "luafile home/session.lua"]);
    let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    command.current_dir(project.path("")).stdin(Stdio::null()).env("PATH", path);
    for variable in ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"] {
        command.env(variable, project.path("home"));
    }
    Command::new("nvim").arg("--version").output().expect("Neovim is needed; scripts/test installs it");
    Outcome::of(&mut command).expect(0, "every step passed");
}
