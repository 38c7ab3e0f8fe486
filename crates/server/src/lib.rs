//! The network front of the engine: ClickHouse's HTTP interface.
//!
//! Invariants:
//! - The network thread never runs a statement, and a statement never outlives its connection for long.
//! - A response that ends well is complete: after an error, one that has begun is cut off.

mod access;
mod handler;
mod parameters;
mod reply;
mod sessions;
mod upload;

use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::routing::get;
use axum::serve::ListenerExt;
use staffa_engine::{Engine, STACK_BYTES};
use staffa_types::{Result, error};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::oneshot;

use crate::sessions::Sessions;

/// How long statements may go on after a signal, so that a short one still gets its answer.
const GRACE: Duration = Duration::from_secs(1);

struct Server {
    engine: Engine,
    sessions: Sessions,
    is_loopback: bool,
}

/// Serves until SIGTERM or SIGINT, and returns when no statement is running. The caller closes the engine.
pub fn serve(engine: &Engine, listener: TcpListener) -> Result<()> {
    // Dropping the runtime drops the connections, which cancels their statements, and then waits for those.
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .thread_name("statement")
        .thread_stack_size(STACK_BYTES)
        .thread_keep_alive(Duration::from_secs(600))
        .build()
        .and_then(|runtime| runtime.block_on(run(engine.clone(), listener)))
        .map_err(|cause| error!(NETWORK_ERROR, "Cannot serve HTTP: {cause}"))
}

async fn run(engine: Engine, listener: TcpListener) -> io::Result<()> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let is_loopback = listener.local_addr()?.ip().is_loopback();
    listener.set_nonblocking(true)?;
    let listener = tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| drop(stream.set_nodelay(true)));
    let server = Arc::new(Server { engine, sessions: Sessions::default(), is_loopback });
    let routes = Router::new()
        .route("/ping", get(async || handler::OK))
        .route("/", get(handler::query).post(handler::query))
        .with_state(server.clone());

    let (stop, stopped) = oneshot::channel::<()>();
    let serving = axum::serve(listener, routes).with_graceful_shutdown(async { drop(stopped.await) });
    let serving = tokio::spawn(serving.into_future());
    tokio::select! {
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
        () = server.sessions.keep_sweeping() => {}
    }
    drop(stop);
    tokio::time::timeout(GRACE, serving).await.unwrap_or(Ok(Ok(())))?
}
