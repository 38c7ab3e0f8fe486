//! `staffa server`.

use std::io::{self, Write};
use std::net::TcpListener;
use std::path::PathBuf;

use staffa_engine::{Engine, FileAccess, Options};
use staffa_types::{Result, bail, error};

use crate::config::Config;

#[derive(clap::Args)]
pub struct Arguments {
    /// The data folder, which is created if absent
    #[arg(long, value_name = "DIR", required_unless_present = "config")]
    path: Option<PathBuf>,
    /// The port for HTTP [default: 8123]
    #[arg(long, value_name = "PORT")]
    http_port: Option<u16>,
    /// Accepted, but nothing listens there: the native protocol is not implemented
    #[arg(long, value_name = "PORT")]
    tcp_port: Option<u16>,
    /// ClickHouse's XML or YAML, with path, http_port, tcp_port, listen_host and user_files_path; flags override it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The only folder that file() may reach [default: user_files in the data folder]
    #[arg(long, value_name = "DIR")]
    user_files: Option<PathBuf>,
    /// The address to listen on; there are no passwords, so whoever reaches it has full access [default: 127.0.0.1]
    #[arg(long, value_name = "HOST")]
    listen_host: Option<String>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let config = arguments.config.as_deref().map(Config::read).transpose()?.unwrap_or_default();
    let Some(path) = arguments.path.or(config.path) else {
        bail!(BAD_ARGUMENTS, "Give the data folder with --path, or as path in the configuration");
    };
    let user_files = arguments.user_files.or(config.user_files_path).unwrap_or_else(|| path.join("user_files"));
    let host = arguments.listen_host.or(config.listen_host).unwrap_or_else(|| "127.0.0.1".into());
    let port = arguments.http_port.or(config.http_port).unwrap_or(8123);

    let cannot_listen = |cause| error!(NETWORK_ERROR, "Cannot listen on {host}, port {port}: {cause}");
    let listener = TcpListener::bind((host.as_str(), port)).map_err(cannot_listen)?;
    let address = listener.local_addr().map_err(cannot_listen)?;
    let engine = Engine::open(Options { path: Some(path), files: FileAccess::Within(user_files) })?;
    let _ = writeln!(io::stderr(), "Listening on http://{address}");
    staffa_server::serve(&engine, listener).and(engine.close())
}
