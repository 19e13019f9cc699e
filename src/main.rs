//! The `bitdag` command.

/// A run lasts milliseconds, of which the system allocator's page faults would take a quarter.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    bitdag::cli::main()
}
