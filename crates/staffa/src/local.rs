//! `staffa local`.

use std::ffi::OsString;
use std::io::{self, ErrorKind, IsTerminal, Read, Write};
use std::path::PathBuf;

use staffa_engine::{Engine, FileAccess, Format, Formatted, Options, Script, Stream, Summary};
use staffa_types::{Result, error};

#[derive(clap::Args)]
pub struct Arguments {
    /// The data folder; without one, tables live in memory until the program ends
    #[arg(long, value_name = "DIR")]
    path: Option<PathBuf>,
    /// Statements to run; standard input is then the data of an INSERT that has none, and otherwise the statements
    #[arg(long, short, value_name = "SQL", conflicts_with = "queries_file", allow_hyphen_values = true)]
    query: Option<OsString>,
    /// A file of statements to run
    #[arg(long, value_name = "FILE")]
    queries_file: Option<PathBuf>,
    /// The format of results [default: PrettyCompact on a terminal, TabSeparated otherwise]
    #[arg(long, short, value_name = "NAME")]
    format: Option<String>,
    /// Print each statement's elapsed time and rows read to standard error
    #[arg(long, short)]
    time: bool,
    /// Print each statement before its result
    #[arg(long)]
    echo: bool,
}

pub fn run(mut arguments: Arguments) -> Result<()> {
    let format = match &arguments.format {
        Some(name) => Format::from_name(name)?,
        None if io::stdout().is_terminal() => Format::PrettyCompact,
        None => Format::TSV,
    };
    let mut input = Some(Box::new(io::stdin()) as Stream);
    let text = match (arguments.query.take(), &arguments.queries_file) {
        (Some(query), _) => query.into_encoded_bytes(),
        (None, Some(file)) => {
            std::fs::read(file).map_err(|cause| error!(CANNOT_OPEN_FILE, "Cannot read {}: {cause}", file.display()))?
        }
        (None, None) => {
            let mut text = Vec::new();
            input = None;
            io::stdin().read_to_end(&mut text).map_err(|cause| error!(CANNOT_READ_ALL_DATA, "Cannot read: {cause}"))?;
            text
        }
    };
    let engine = Engine::open(Options { path: arguments.path.take(), files: FileAccess::Anywhere })?;
    let mut output = Stdout { is_closed: false };
    let outcome = run_script(&engine, Script::new(&text, input, format), &arguments, &mut output);
    if output.is_closed { Ok(()) } else { outcome }.and(engine.close())
}

fn run_script(engine: &Engine, mut script: Script<'_>, arguments: &Arguments, output: &mut Stdout) -> Result<()> {
    let mut session = engine.session();
    let (is_terminal, mut is_first) = (io::stdout().is_terminal(), true);
    while let Some(step) = script.next_step()? {
        let mut results = Formatted::new(&mut *output);
        if arguments.echo {
            if !std::mem::take(&mut is_first) && is_terminal {
                results.write_line(b"")?;
            }
            results.write_line(step.text())?;
        }
        let summary = step.run(&mut session, &mut results)?;
        if arguments.time {
            let _ = writeln!(io::stderr(), "{}", describe(&summary));
        }
    }
    Ok(())
}

/// As in `0.012 s, 3,000,000 rows read`.
fn describe(summary: &Summary) -> String {
    let mut text = format!("{:.3} s", summary.elapsed.as_secs_f64());
    for (rows, verb) in [(summary.read_rows, "read"), (summary.written_rows, "written")] {
        let digits = rows.to_string();
        let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
        match rows {
            0 => {}
            1 => text += &format!(", 1 row {verb}"),
            _ => text += &format!(", {} rows {verb}", groups.join(",")),
        }
    }
    text
}

/// Notes when the reader has gone, as `head` does, which is no failure.
struct Stdout {
    is_closed: bool,
}

impl Stdout {
    fn watch<T>(&mut self, outcome: io::Result<T>) -> io::Result<T> {
        outcome.inspect_err(|cause| self.is_closed |= cause.kind() == ErrorKind::BrokenPipe)
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.watch(io::stdout().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.watch(io::stdout().flush())
    }
}
