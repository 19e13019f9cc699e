//! The `bitdag` command.

fn main() -> std::process::ExitCode {
    bitdag::cli::main()
}
