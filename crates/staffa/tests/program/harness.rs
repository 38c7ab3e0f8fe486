//! Starting the program and talking to it.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use ureq::http::{HeaderMap, Request};
use ureq::{Agent, AsSendBody};

fn staffa(command: &str) -> Command {
    let mut staffa = Command::new(env!("CARGO_BIN_EXE_staffa"));
    staffa.arg(command).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    staffa
}

/// Standard output if it succeeds, and standard error if it fails.
pub fn local(arguments: &[&str], input: &str) -> Result<String, String> {
    let mut child = staffa("local").args(arguments).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

pub fn local_in(folder: &Path, sql: &str) -> Result<String, String> {
    local(&["--path", folder.to_str().unwrap(), "--query", sql], "")
}

/// Dropping it sends SIGKILL.
pub struct Server {
    child: Child,
    pub url: String,
    agent: Agent,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl Server {
    pub fn start(folder: &Path) -> Self {
        let mut child = staffa("server").args(["--http-port", "0", "--path"]).arg(folder).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        let config = Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = config.timeout_global(Some(Duration::from_secs(120))).build().into();
        let server = Self { child, url: line.trim().trim_start_matches("Listening on ").into(), agent };
        assert!(server.url.starts_with("http://127.0.0.1:"), "{line}");
        server
    }

    pub fn terminate(mut self) -> ExitStatus {
        assert!(Command::new("kill").args(["-TERM", &self.child.id().to_string()]).status().unwrap().success());
        self.child.wait().unwrap()
    }

    pub fn try_send(&self, request: Request<impl AsSendBody>) -> Result<Reply, ureq::Error> {
        let (head, mut body) = self.agent.run(request)?.into_parts();
        Ok(Reply { status: head.status.as_u16(), headers: head.headers, body: body.read_to_string()? })
    }

    /// `target` is the path and the parameters, in which spaces are allowed.
    pub fn request(&self, method: &str, target: &str) -> ureq::http::request::Builder {
        Request::builder().method(method).uri(format!("{}{}", self.url, target.replace(' ', "+")))
    }

    pub fn get(&self, target: &str) -> Reply {
        self.try_send(self.request("GET", target).body(()).unwrap()).unwrap()
    }

    pub fn post(&self, target: &str, body: impl AsSendBody) -> Reply {
        self.try_send(self.request("POST", target).body(body).unwrap()).unwrap()
    }

    #[track_caller]
    pub fn query(&self, sql: &str) -> String {
        self.post("/", sql).ok()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Reply {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, 200, "{}", self.body);
        self.body
    }

    /// The status and the error's code.
    #[track_caller]
    pub fn failure(&self) -> (u16, u32) {
        let code = self.headers.get("x-clickhouse-exception-code").unwrap_or_else(|| panic!("no error: {self:?}"));
        let code = code.to_str().unwrap();
        assert!(self.body.starts_with(&format!("Code: {code}. DB::Exception: ")), "{}", self.body);
        (self.status, code.parse().unwrap())
    }
}
