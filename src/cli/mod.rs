//! The `passgraph` command. Results go to stdout; progress and messages go to stderr.

mod args;
mod bench;
mod diff;
mod distance;
mod generated;
mod headless;
mod import;
mod inspect;
mod launch;
mod library;
mod new;
mod outputs;
mod pack;
mod signals;
mod sweep;

use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use args::{Cli, Command, Run, Target, Values};
use clap::{CommandFactory, Parser};
use signals::{catch_interrupts, interrupted};

use crate::Gpu;
use crate::error::{Error, Result};

/// What a bare `passgraph` opens.
const DEFAULT_PIPELINE: &str = "ant_farm";
const DEFAULT_PRESET: &str = "colony";

/// The exit code of the process.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Status {
    Success = 0,
    Failed = 1,
    BadInput = 2,
    NoGpu = 3,
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    ExitCode::from(main_with(std::env::args_os().collect()))
}

/// Runs a command line, whose first word is the program's name, and returns the exit code. It may end the process.
pub fn main_with(arguments: Vec<std::ffi::OsString>) -> u8 {
    let outcome = match Cli::parse_from(arguments).command.unwrap_or_else(default_command) {
        Command::Run(run) if run.headless => headless::run(&run),
        Command::Run(run) => launch::window(&run),
        Command::Check(check) => inspect::check(&check),
        Command::Graph { target, format } => inspect::graph(&target, format),
        Command::Generated { target, pass } => generated::generated(&target, pass.as_deref()),
        Command::Bench(options) => bench::bench(&options),
        Command::Sweep(options) => sweep::sweep(&options),
        Command::Diff { a, b, tolerance } => diff::diff([&a, &b], tolerance),
        Command::New { dir, from } => new::new(&dir, &from),
        Command::Pack { pipeline, archive } => pack::pack(&pipeline, &archive),
        Command::Import { program, dir } => import::import(&program, &dir),
        Command::List => inspect::list(),
        Command::Library { file } => library::library(file.as_deref()),
        Command::Adapters => inspect::adapters(),
        Command::Lsp => serve_editor(),
        Command::Completions { shell } => print_completions(shell),
    };
    let status = outcome.unwrap_or_else(|error| report_error(&error));
    status as u8
}

fn default_command() -> Command {
    let values = Values { preset: Some(DEFAULT_PRESET.into()), ..Values::default() };
    let target = Target { pipeline: DEFAULT_PIPELINE.into(), values };
    Command::Run(Box::new(Run { target, ..Run::default() }))
}

/// The protocol asks for a failure if the editor leaves without `shutdown`.
fn serve_editor() -> Result<Status> {
    let was_shut_down = crate::lsp::serve().map_err(Error::io(STDOUT.as_ref()))?;
    Ok(if was_shut_down { Status::Success } else { Status::Failed })
}

fn print_completions(shell: clap_complete::Shell) -> Result<Status> {
    // clap wants names that live for ever, and the process is about to end.
    let names: Vec<_> = crate::source::builtin_names().into_iter().map(|name| &*name.leak()).collect();
    let mut command = Cli::command().mut_subcommand("new", |new| new.mut_arg("from", |from| from.value_parser(names)));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "passgraph", &mut script);
    print(String::from_utf8_lossy(&script).trim_end())?;
    Ok(Status::Success)
}

/// Prints an error, and returns the exit code that goes with it.
fn report_error(error: &Error) -> Status {
    if is_closed_pipe(error) {
        return Status::Success;
    }
    match error {
        // Each diagnostic has its own "error:".
        Error::Invalid(_) | Error::Finding(_) => say(error),
        _ => say(format_args!("error: {error}")),
    }
    match error {
        Error::Check(_) | Error::Finding(_) => Status::Failed,
        Error::Gpu(_) => Status::NoGpu,
        _ => Status::BadInput,
    }
}

const STDOUT: &str = "standard output";

/// Whoever was reading the results has had enough, which is not a failure.
fn is_closed_pipe(error: &Error) -> bool {
    let Error::Io { path, source } = error else { return false };
    path.as_os_str() == STDOUT && source.kind() == std::io::ErrorKind::BrokenPipe
}

/// Prints a line of results to stdout.
fn print(line: impl std::fmt::Display) -> Result<()> {
    let mut out = std::io::stdout().lock();
    writeln!(out, "{line}").and_then(|()| out.flush()).map_err(Error::io(STDOUT.as_ref()))
}

/// Prints a message to stderr. Unlike `eprintln!`, it does not panic if nobody is listening.
fn say(message: impl std::fmt::Display) {
    _ = std::io::stderr().write_all(format!("{message}\n").as_bytes());
}

/// Ends the process with nothing dropped, and leaves no half-written file behind.
fn exit(code: i32) -> ! {
    crate::data::remove_unfinished_files();
    std::process::exit(code)
}

/// Ends the process if a call into the driver blocks past the deadline.
fn guard_deadline(gpu: &Gpu) {
    let gpu = gpu.clone();
    std::thread::spawn(move || {
        loop {
            std::thread::sleep(Duration::from_millis(50));
            if let Err(error) = gpu.check_deadline() {
                abandon(&error);
            }
        }
    });
}

/// Exits with nothing dropped, since dropping a device waits for its work.
fn abandon(error: &Error) -> ! {
    // The watchdog and the run itself may both get here.
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| _ = report_error(error));
    exit(Status::NoGpu as i32)
}
