//! The same verdicts for models that are not written in Rust.

fn main() -> std::process::ExitCode {
    simwarden::cli::main()
}
