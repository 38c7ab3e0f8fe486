//! A statement's result as a response: whole if it is small, and streamed otherwise.

use std::io;

use axum::body::{Body, Bytes};
use axum::http::header::{CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderValue, StatusCode};
use axum::response::Response;
use futures_util::stream;
use staffa_engine::{Batch, CancelHandle, FormatWriter, Header, Reservation, Results, Summary};
use staffa_types::{Code, Error, Result, error};
use tokio::sync::{mpsc, oneshot};

const HELD_BYTES: usize = 1 << 20;
const PLAIN_TEXT: &str = "text/plain; charset=UTF-8";

/// Cancels a statement when whatever waits for it is dropped, as it is when the client disconnects.
pub struct CancelOnDrop(pub CancelHandle);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

/// The start of a response, with the rest of its body if that is still to come.
pub struct Answer {
    response: Response,
    pieces: Option<mpsc::Receiver<Piece>>,
}

enum Piece {
    Bytes(Bytes),
    End,
}

impl Answer {
    pub fn into_response(self, guard: CancelOnDrop) -> Response {
        let Some(pieces) = self.pieces else { return self.response };
        let body = stream::unfold((pieces, guard), async |(mut pieces, guard)| match pieces.recv().await {
            Some(Piece::Bytes(bytes)) => Some((Ok(bytes), (pieces, guard))),
            Some(Piece::End) => None,
            None => {
                // Lets the error's text go out before the connection is cut.
                tokio::task::yield_now().await;
                Some((Err(io::Error::other("the statement failed")), (pieces, guard)))
            }
        });
        self.response.map(|_| Body::from_stream(body))
    }
}

/// The statement's side of a response.
pub struct Reply {
    writer: Option<Box<dyn FormatWriter + Send>>,
    content_type: &'static str,
    buffer: Vec<u8>,
    /// Set if the whole result is held back until the statement ends.
    held: Option<Reservation>,
    answer: Option<oneshot::Sender<Answer>>,
    pieces: Option<mpsc::Sender<Piece>>,
}

impl Reply {
    pub fn new(answer: oneshot::Sender<Answer>, held: Option<Reservation>) -> Self {
        Self { writer: None, content_type: PLAIN_TEXT, buffer: Vec::new(), held, answer: Some(answer), pieces: None }
    }

    pub fn end(mut self, outcome: Result<Summary>) {
        let Some(answer) = self.answer.take() else {
            // Nobody is left to tell if the client has gone.
            let _ = self.end_stream(outcome.err());
            return;
        };
        let response = match outcome {
            Ok(summary) => with_summary(response(self.content_type, self.buffer.into()), &summary),
            Err(error) => error_response(&error),
        };
        let _ = answer.send(Answer { response, pieces: None });
    }

    fn end_stream(&mut self, error: Option<Error>) -> Result<()> {
        self.send_buffer()?;
        self.send(error.map_or(Piece::End, |error| Piece::Bytes(format!("\n{error}\n").into())))
    }

    fn send_buffer(&mut self) -> Result<()> {
        let bytes = std::mem::take(&mut self.buffer);
        self.send(Piece::Bytes(bytes.into()))
    }

    fn send(&mut self, piece: Piece) -> Result<()> {
        let sender = self.pieces.get_or_insert_with(|| {
            let (sender, pieces) = mpsc::channel(2);
            let answer = Answer { response: response(self.content_type, Body::empty()), pieces: Some(pieces) };
            self.answer.take().map(|waiting| waiting.send(answer));
            sender
        });
        sender.blocking_send(piece).map_err(|_| error!(QUERY_WAS_CANCELLED, "The client has disconnected"))
    }
}

impl Results for Reply {
    fn begin(&mut self, header: Header<'_>) -> Result<()> {
        self.content_type = header.format.content_type();
        self.writer = Some(header.writer()?);
        Ok(())
    }

    fn push(&mut self, batch: Batch) -> Result<()> {
        self.writer.as_mut().map(|writer| writer.write(&batch, &mut self.buffer)).transpose()?;
        match &mut self.held {
            Some(memory) => memory.resize(self.buffer.len()),
            None if self.buffer.len() > HELD_BYTES => self.send_buffer(),
            None => Ok(()),
        }
    }

    fn finish(&mut self) -> Result<()> {
        self.writer.as_mut().map_or(Ok(()), |writer| writer.finish(&mut self.buffer))
    }
}

fn response(content_type: &'static str, body: Body) -> Response {
    let mut response = Response::new(body);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

fn with_summary(mut response: Response, summary: &Summary) -> Response {
    let Summary { read_rows, read_bytes, written_rows, result_rows, elapsed } = summary;
    let text = format!(
        r#"{{"read_rows":"{read_rows}","read_bytes":"{read_bytes}","written_rows":"{written_rows}","result_rows":"{result_rows}","elapsed_ns":"{}"}}"#,
        elapsed.as_nanos()
    );
    if let Ok(value) = text.try_into() {
        response.headers_mut().insert("x-clickhouse-summary", value);
    }
    response
}

pub fn error_response(error: &Error) -> Response {
    let mut response = response(PLAIN_TEXT, format!("{error}\n").into());
    *response.status_mut() = status(error.code());
    response.headers_mut().insert("x-clickhouse-exception-code", error.code().number().into());
    response
}

#[rustfmt::skip]
fn status(code: Code) -> StatusCode {
    use Code::*;
    match code {
        AUTHENTICATION_FAILED | ACCESS_DENIED => StatusCode::FORBIDDEN,
        BAD_ARGUMENTS | CANNOT_COMPILE_REGEXP | CANNOT_PARSE_TEXT | CANNOT_PARSE_ESCAPE_SEQUENCE | CANNOT_PARSE_BOOL
        | CANNOT_PARSE_QUOTED_STRING | CANNOT_PARSE_DATE | CANNOT_PARSE_DATETIME | CANNOT_PARSE_NUMBER
        | CANNOT_PARSE_INPUT_ASSERTION_FAILED | DUPLICATE_COLUMN | ILLEGAL_COLUMN | THERE_IS_NO_COLUMN | TOO_DEEP_AST
        | TOO_BIG_AST | UNEXPECTED_AST_STRUCTURE | SYNTAX_ERROR | INCORRECT_DATA | TYPE_MISMATCH
        | VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE => StatusCode::BAD_REQUEST,
        UNKNOWN_TABLE | UNKNOWN_FUNCTION | UNKNOWN_IDENTIFIER | UNKNOWN_TYPE | UNKNOWN_STORAGE | UNKNOWN_DATABASE
        | UNKNOWN_SETTING | UNKNOWN_AGGREGATE_FUNCTION | UNKNOWN_FORMAT | UNKNOWN_DATABASE_ENGINE
        | UNKNOWN_TYPE_OF_QUERY => StatusCode::NOT_FOUND,
        NOT_IMPLEMENTED => StatusCode::NOT_IMPLEMENTED,
        TIMEOUT_EXCEEDED => StatusCode::REQUEST_TIMEOUT,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    }
}
