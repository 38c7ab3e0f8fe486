//! The `staffa` program.

mod config;
mod cpu;
mod local;
mod server;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A columnar analytics database that speaks ClickHouse's SQL.
#[derive(Parser)]
#[command(name = "staffa", version = cpu::VERSION)]
enum Command {
    /// Serve a data folder over HTTP.
    Server(server::Arguments),
    /// Run SQL in this process, on files or a data folder.
    Local(local::Arguments),
}

fn main() -> ExitCode {
    if !cpu::is_supported() {
        let _ = io::stderr().write_all(cpu::UNSUPPORTED.as_bytes());
        return ExitCode::FAILURE;
    }
    run()
}

/// Not inlined, so that none of its instructions come before the check of the CPU.
#[inline(never)]
fn run() -> ExitCode {
    let command = Command::parse();
    // A wide part has files for each column. If the limit stays low, opening one too many reports it.
    let _ = rlimit::increase_nofile_limit(u64::MAX);
    let work = move || match command {
        Command::Server(arguments) => server::run(arguments),
        Command::Local(arguments) => local::run(arguments),
    };
    let thread = std::thread::Builder::new().stack_size(staffa_engine::STACK_BYTES).spawn(work);
    let message = match thread.map(|thread| thread.join()) {
        Ok(Ok(Ok(()))) => return ExitCode::SUCCESS,
        Ok(Ok(Err(error))) => error.to_string(),
        Ok(Err(panic)) => staffa_types::Error::from_panic(&*panic).to_string(),
        Err(cause) => format!("Cannot start a thread: {cause}"),
    };
    let _ = writeln!(io::stderr(), "{}", printable(&message));
    ExitCode::FAILURE
}

/// An error may quote a file's bytes, which must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && !matches!(character, '\n' | '\t'), "\u{fffd}")
}
