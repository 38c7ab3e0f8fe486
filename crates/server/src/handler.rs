//! From a request to a statement on a thread of its own.

use std::sync::Arc;

use axum::extract::{self, State};
use axum::http::Method;
use axum::response::{IntoResponse, Response};
use staffa_engine::{CancelHandle, Request, Stream, Summary};
use staffa_types::{Result, error};
use tokio::sync::oneshot;

use crate::parameters::Parameters;
use crate::reply::{CancelOnDrop, Reply, error_response};
use crate::upload::{Upload, gather};
use crate::{Server, access};

pub const OK: &str = "Ok.\n";

pub async fn query(State(server): State<Arc<Server>>, request: extract::Request) -> Response {
    answer(server, request).await.unwrap_or_else(|error| error_response(&error))
}

async fn answer(server: Arc<Server>, request: extract::Request) -> Result<Response> {
    let (head, body) = request.into_parts();
    access::check(&head.headers, server.is_loopback)?;
    let read_only = head.method != Method::POST;
    if read_only && head.uri.query().is_none_or(str::is_empty) {
        return Ok(OK.into_response());
    }
    let mut parameters = Parameters::new(&head)?;
    let mut sql = std::mem::take(&mut parameters.query);
    if sql.last().is_some_and(|last| *last != b'\n') {
        sql.push(b'\n');
    }
    let rest = gather(body, &mut sql).await?;

    let cancel = CancelHandle::default();
    let guard = CancelOnDrop(cancel.clone());
    let (sender, answer) = oneshot::channel();
    tokio::task::spawn_blocking(move || {
        let held = parameters.wait_end_of_query.then(|| server.engine.memory().reservation());
        let mut reply = Reply::new(sender, held);
        let request = Request {
            rest: rest.map(|chunks| Box::new(Upload::new(chunks)) as Stream),
            database: parameters.database.as_deref(),
            settings: &parameters.settings,
            default_format: parameters.default_format,
            read_only,
            cancel,
            ..Request::new(&sql)
        };
        let outcome = execute(&server, &parameters, request, &mut reply);
        reply.end(outcome);
    });
    let answer = answer.await.map_err(|_| error!(LOGICAL_ERROR, "The statement ended without an answer"))?;
    Ok(answer.into_response(guard))
}

/// The session is free again before the response ends, so the client's next request finds it so.
fn execute(server: &Server, parameters: &Parameters, request: Request<'_>, reply: &mut Reply) -> Result<Summary> {
    let Some(id) = &parameters.session_id else { return server.engine.session().execute(request, reply) };
    let mut session = server.sessions.take(&server.engine, id, parameters.session_check)?;
    let outcome = session.execute(request, reply);
    server.sessions.put_back(id.clone(), session, parameters.session_timeout);
    outcome
}
