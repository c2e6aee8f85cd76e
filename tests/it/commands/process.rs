//! Running the binary.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::Value;

use crate::inline::Project;

/// Only ever reached when something is broken.
const PATIENCE: Duration = Duration::from_secs(180);

pub const BINARY: &str = env!("CARGO_BIN_EXE_passgraph");

/// `passgraph` in the project's folder, with arguments that are separated by spaces.
pub fn passgraph(project: &Project, arguments: &str) -> Command {
    let mut command = Command::new(BINARY);
    command.current_dir(project.path("")).args(arguments.split_whitespace());
    command
}

pub struct Outcome {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn expect(self, code: i32, says: &str) -> Self {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert!(
            self.code == Some(code) && all.contains(says) && !all.contains("panicked"),
            "wanted {code} and `{says}`, got {:?}:\n{all}",
            self.code
        );
        self
    }

    /// Each line of stdout.
    pub fn json(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

#[track_caller]
pub fn expect(project: &Project, arguments: &str, code: i32, says: &str) -> Outcome {
    Outcome::of(&mut passgraph(project, arguments)).expect(code, says)
}

/// The last line of JSON from a command that succeeds.
#[track_caller]
pub fn report(project: &Project, arguments: &str) -> Value {
    expect(project, &format!("{arguments} --json"), 0, "").json().pop().unwrap()
}

/// A process that is still going. It is killed when this is dropped.
pub struct Running {
    pub child: Child,
    stdout: Receiver<String>,
    stderr: Receiver<String>,
}

fn lines(stream: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        BufReader::new(stream).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    receiver
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Self { stdout: lines(child.stdout.take().unwrap()), stderr: lines(child.stderr.take().unwrap()), child }
    }

    /// The lines of stderr up to and including the next that holds `text`.
    #[track_caller]
    pub fn says(&self, text: &str) -> Vec<String> {
        let mut heard = Vec::<String>::new();
        while !heard.last().is_some_and(|line| line.contains(text)) {
            let Ok(line) = self.stderr.recv_timeout(PATIENCE) else {
                panic!("never heard `{text}`, only:\n{}", heard.join("\n"))
            };
            heard.push(line);
        }
        heard
    }

    /// What has come on stderr and has not been read yet.
    pub fn said_so_far(&self) -> String {
        self.stderr.try_iter().map(|line| line + "\n").collect()
    }

    #[track_caller]
    pub fn line(&self) -> String {
        self.stdout
            .recv_timeout(PATIENCE)
            .unwrap_or_else(|_| panic!("no output: {:?}", self.stderr.try_iter().collect::<Vec<_>>()))
    }

    /// The next report for which `wanted` holds.
    #[track_caller]
    pub fn reports(&self, wanted: impl Fn(&Value) -> bool) -> Value {
        let started = std::time::Instant::now();
        loop {
            let report = serde_json::from_str(&self.line()).unwrap();
            if wanted(&report) {
                return report;
            }
            assert!(started.elapsed() < PATIENCE, "still {report}: {:?}", self.stderr.try_iter().collect::<Vec<_>>());
        }
    }

    /// Sends the signal of this name, such as `TERM`.
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Presses Ctrl-C, and returns the rest of its output.
    pub fn interrupt(self) -> Outcome {
        self.signal("INT");
        self.wait()
    }

    /// Waits for it to end, and returns the rest of its output.
    pub fn wait(mut self) -> Outcome {
        let started = std::time::Instant::now();
        while self.child.try_wait().unwrap().is_none() {
            assert!(started.elapsed() < PATIENCE, "it does not end: {}", self.said_so_far());
            std::thread::sleep(Duration::from_millis(10));
        }
        let code = self.child.wait().unwrap().code();
        let [stdout, stderr] = [&self.stdout, &self.stderr].map(|lines| lines.iter().map(|line| line + "\n").collect());
        Outcome { code, stdout, stderr }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// A counter that goes up by `gain` each tick.
pub fn counter() -> Project {
    let sections = r#"uniforms: {"gain": U32(default: 1)}, buffers: {"count": Buffer(readback: true)},
        tick: [Compute(name: "add", threads: 1)]"#;
    let shader = "var<uniform> gain: u32;\nvar<storage, read_write> count: u32;\n@compute @workgroup_size(1) fn main() { count += gain; }";
    Project::new(sections, shader)
}
