//! The `passgraph` command.

fn main() -> std::process::ExitCode {
    // Mesa looks for Wayland even when headless, and without this variable prints "error:" lines that mean nothing.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has started.
        unsafe { std::env::set_var("XDG_RUNTIME_DIR", "/nonexistent") };
    }
    passgraph::cli_main()
}
