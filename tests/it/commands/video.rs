//! A video shows the run's own time and colours, and is whole or an error.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::faults::limited;
use super::process::{Outcome, expect, passgraph};
use crate::inline::Project;

fn showing(rate: f64, colour: &str) -> Project {
    let sections = format!(r#"rate: {rate}, frame: [Render(name: "show", targets: ["screen"])]"#);
    Project::new(&sections, &format!("@fragment fn show() -> @location(0) vec4f {{ return vec4f({colour}, 1); }}"))
}

fn output_of(project: &Project, program: &str, arguments: &str) -> Vec<u8> {
    let output = Command::new(program).current_dir(project.path("")).args(arguments.split(' ')).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn probe(project: &Project, file: &str, entries: &str) -> String {
    let text = output_of(project, "ffprobe", &format!("-v error -show_entries {entries} -of csv=p=0 {file}"));
    String::from_utf8(text).unwrap().trim().to_owned()
}

#[test]
fn a_video_lasts_as_long_as_the_simulated_time() {
    for (rate, ticks, file) in
        [(5.0, 50, "v.mp4"), (0.5, 5, "v.webm"), (90.0, 180, "v.mp4"), (7.0, 70, "v.gif"), (60.0, 120, "v.gif")]
    {
        let project = showing(rate, "1, 1, 1");
        expect(&project, &format!("run p.ron --headless --ticks {ticks} --size 16x16 --video {file}"), 0, "");
        let seconds: f64 = probe(&project, file, "format=duration").parse().unwrap();
        // The frame of tick 0 is shown too.
        let frame = (1.0 / rate).max(0.04);
        let simulated = f64::from(ticks) / rate;
        assert!((simulated - 0.02..=simulated + frame + 0.02).contains(&seconds), "{file} at {rate}: {seconds} s");
    }
}

#[test]
fn a_video_has_the_colours_of_the_screenshot() {
    for file in ["v.mp4", "v.webm", "v.gif"] {
        for colour in ["0, 1, 0", "0.6, 0.05, 0.2"] {
            let project = showing(60.0, colour);
            expect(
                &project,
                &format!("run p.ron --headless --ticks 2 --size 32x32 --screenshot s.png --video {file}"),
                0,
                "",
            );
            let wanted = image::open(project.path("s.png")).unwrap().to_rgb8()[(0, 0)].0;
            let decoded =
                output_of(&project, "ffmpeg", &format!("-v error -i {file} -frames:v 1 -f rawvideo -pix_fmt rgb24 -"));
            assert!(
                wanted.iter().zip(&decoded).all(|(a, b)| a.abs_diff(*b) <= 3),
                "{file}: {:?} for {wanted:?}",
                &decoded[..3]
            );
            if file != "v.gif" {
                assert_eq!(probe(&project, file, "stream=color_space,color_primaries"), "bt709,bt709");
            }
        }
    }
}

#[test]
fn a_video_that_is_cut_short_is_an_error_and_replaces_nothing() {
    let project = showing(60.0, "1, 1, 1");
    for file in ["v.mp4", "v.webm", "v.gif"] {
        project.write(file, "good");
        let arguments = format!("run p.ron --headless --ticks 200 --size 16x16 --video {file}");
        let set_up = "ulimit -f 1; trap '' XFSZ; export MESA_SHADER_CACHE_DISABLE=true";
        Outcome::of(&mut limited(&project, set_up, &arguments)).expect(2, file);
        assert_eq!(project.read(file), "good");
    }

    // ffmpeg does this when the disk fills while it closes the file.
    project
        .write("bin/ffmpeg", "#!/bin/sh\ncat >/dev/null\necho 'Error writing trailer: No space left on device' >&2\n");
    std::fs::set_permissions(project.path("bin/ffmpeg"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = passgraph(&project, "run p.ron --headless --ticks 2 --size 16x16 --video v.mp4");
    command.env("PATH", format!("{}:/usr/bin:/bin", project.path("bin").display()));
    Outcome::of(&mut command).expect(2, "No space left on device");
    assert_eq!(project.read("v.mp4"), "good");
}
