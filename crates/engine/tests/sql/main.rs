//! The SQL tests. `tests/sql/README.md` says how to run and write them.

mod files;
mod functions;
mod random;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed};
use similar::TextDiff;
use staffa_engine::{Engine, FileAccess, Format, Formatted, Options, STACK_BYTES, Script, Session};
use staffa_plan::FastPaths;
use tempfile::TempDir;

type Outcome<T = ()> = Result<T, Failed>;

fn main() -> ExitCode {
    let trials = [files::trials(), functions::trials(), random::trials()].into_iter().flatten().collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// A test, on a thread with the stack that statements need.
fn trial(name: String, test: impl FnOnce() -> Outcome + Send + 'static) -> libtest_mimic::Trial {
    libtest_mimic::Trial::test(name, || {
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(test)?.join().unwrap_or(Err("panicked".into()))
    })
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

#[derive(Clone, Copy, Debug)]
enum Paths {
    /// Every fast path on, and four threads.
    Fast,
    /// Every fast path off, and one thread.
    General,
}

/// An engine in memory, with an empty folder for `file()`.
struct Database {
    engine: Engine,
    _files: TempDir,
}

impl Database {
    fn new() -> Outcome<Self> {
        let folder = tempfile::tempdir()?;
        let engine = Engine::open(Options { files: FileAccess::Within(folder.path().into()), ..Options::default() })?;
        Ok(Self { engine, _files: folder })
    }

    fn session(&self, paths: Paths) -> Outcome<Session> {
        let settings = match paths {
            Paths::Fast => "4".to_owned(),
            Paths::General => {
                FastPaths::ALL.iter().fold("1".into(), |all, (name, _)| format!("{all}, staffa_{name} = 0"))
            }
        };
        let mut session = self.engine.session();
        session.query(&format!("SET max_threads = {settings}"))?;
        Ok(session)
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        self.engine.close().expect("an engine in memory closes");
    }
}

/// What the statements print. Bytes that are not UTF-8 are replaced, so tests show those with `hex`.
fn run(session: &mut Session, sql: &str) -> staffa_engine::Result<String> {
    let mut output = Vec::new();
    Script::new(sql.as_bytes(), None, Format::TSV).run(session, &mut Formatted::new(&mut output))?;
    Ok(String::from_utf8_lossy(&output).into_owned())
}

fn compare(expected: &str, actual: &str) -> Result<(), String> {
    if expected == actual {
        return Ok(());
    }
    Err(TextDiff::from_lines(expected, actual)
        .unified_diff()
        .context_radius(2)
        .header("expected", "actual")
        .to_string())
}

fn is_updating() -> bool {
    std::env::var_os("UPDATE_REFERENCES").is_some()
}
