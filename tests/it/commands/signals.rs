//! Every polite way to stop a run acts as Ctrl-C does.

use std::process::Command;

use passgraph::Snapshot;

use super::faults::{limited, slow_project};
use super::process::{BINARY, Running, counter, passgraph};
use crate::inline::Project;

const ENDLESS: &str = "run p.ron --headless --ticks 100000000 --rate 200 --json --every 1";

fn hidden_files(project: &Project) -> Vec<String> {
    let names = project.path("").read_dir().unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.starts_with('.')).collect()
}

#[test]
fn each_polite_signal_still_writes_the_outputs() {
    for signal in ["INT", "TERM", "HUP", "USR1", "USR2", "XCPU"] {
        let project = counter();
        // The tests themselves may run under `nohup`, which the program would inherit.
        let mut command = Command::new("env");
        command.current_dir(project.path("")).args(["--default-signal", BINARY]);
        command.args(format!("{ENDLESS} --save s --video v.mp4 --size 16x16").split(' '));
        let running = Running::start(&mut command);
        running.line();
        running.signal(signal);
        running.wait().expect(0, "");
        assert!(Snapshot::load(project.path("s")).unwrap().ticks() > 0, "{signal}");
        assert!(project.path("v.mp4").exists(), "{signal}");
        assert_eq!(hidden_files(&project), [""; 0], "{signal}");
    }
}

#[test]
fn under_nohup_a_hang_up_does_not_stop_the_run() {
    let project = counter();
    let running = Running::start(&mut limited(&project, "trap '' HUP", ENDLESS));
    running.line();
    running.signal("HUP");
    running.reports(|report| report["ticks"].as_u64() > Some(400));
    running.interrupt().expect(0, "");
}

#[test]
fn a_second_ctrl_c_ends_the_process_and_leaves_nothing_behind() {
    // Only ever on a software adapter.
    let project = slow_project(1);
    let arguments = "run p.ron --headless --ticks 9 --json --every 1 --video v.gif --size 16x16 --adapter llvmpipe";
    let mut running = Running::start(&mut passgraph(&project, arguments));
    running.line();
    // The signal must find it inside the slow tick, and not between ticks.
    std::thread::sleep(std::time::Duration::from_secs(2));
    while running.child.try_wait().unwrap().is_none() {
        running.signal("INT");
        std::thread::sleep(std::time::Duration::from_millis(300));
    }
    running.wait().expect(130, "");
    assert_eq!(hidden_files(&project), [""; 0]);
}
