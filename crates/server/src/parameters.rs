//! What a request's URL and headers ask for.

use std::time::Duration;

use axum::http::header::{AUTHORIZATION, CONTENT_ENCODING, CONTENT_TYPE};
use axum::http::request::Parts;
use percent_encoding::percent_decode_str;
use staffa_engine::Format;
use staffa_types::{Result, bail, error};

const LONGEST_SESSION_SECONDS: u64 = 3600;

/// Headers that stand for parameters.
const HEADERS: [(&str, &str); 4] = [
    ("x-clickhouse-database", "database"),
    ("x-clickhouse-format", "default_format"),
    ("x-clickhouse-user", "user"),
    ("x-clickhouse-key", "password"),
];

/// `default:` in Base64.
const DEFAULT_USER: &str = "Basic ZGVmYXVsdDo=";

pub struct Parameters {
    pub query: Vec<u8>,
    pub database: Option<String>,
    pub default_format: Format,
    pub session_id: Option<String>,
    pub session_timeout: Duration,
    pub session_check: bool,
    pub wait_end_of_query: bool,
    pub settings: Vec<(String, String)>,
}

impl Parameters {
    pub fn new(request: &Parts) -> Result<Self> {
        let mut parameters = Self {
            query: Vec::new(),
            database: None,
            default_format: Format::TSV,
            session_id: None,
            session_timeout: Duration::from_secs(60),
            session_check: false,
            wait_end_of_query: false,
            settings: Vec::new(),
        };
        let header = |name: &str| request.headers.get(name).map(|value| value.as_bytes());
        if header(AUTHORIZATION.as_str()).is_some_and(|value| value != DEFAULT_USER.as_bytes()) {
            return Err(unknown_user());
        }
        if header(CONTENT_ENCODING.as_str()).is_some_and(|value| !value.is_empty() && value != b"identity") {
            bail!(NOT_IMPLEMENTED, "A body with a Content-Encoding is not supported");
        }
        if header(CONTENT_TYPE.as_str()).is_some_and(|value| value.starts_with(b"multipart/")) {
            bail!(NOT_IMPLEMENTED, "A multipart body is not supported");
        }
        for (name, parameter) in HEADERS {
            header(name).map(|value| parameters.set(parameter, value.to_vec())).transpose()?;
        }
        // Decoded to bytes, since SQL need not be UTF-8.
        let decode = |text: &str| percent_decode_str(&text.replace('+', " ")).collect::<Vec<u8>>();
        for pair in request.uri.query().unwrap_or_default().split('&').filter(|pair| !pair.is_empty()) {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            parameters.set(&String::from_utf8_lossy(&decode(name)), decode(value))?;
        }
        Ok(parameters)
    }

    fn set(&mut self, name: &str, value: Vec<u8>) -> Result<()> {
        if name == "query" {
            self.query = value;
            return Ok(());
        }
        let value = String::from_utf8(value).map_err(|_| error!(BAD_ARGUMENTS, "Parameter {name} is not UTF-8"))?;
        let flag = || match value.as_str() {
            "1" | "true" => Ok(true),
            "0" | "false" => Ok(false),
            _ => Err(error!(CANNOT_PARSE_BOOL, "Parameter {name} must be 0 or 1")),
        };
        match name {
            "database" => self.database = Some(value).filter(|name| !name.is_empty()),
            "default_format" => self.default_format = Format::from_name(&value)?,
            "session_id" => self.session_id = Some(value).filter(|id| !id.is_empty()),
            "session_check" => self.session_check = flag()?,
            "session_timeout" => match value.parse() {
                Ok(seconds @ ..=LONGEST_SESSION_SECONDS) => self.session_timeout = Duration::from_secs(seconds),
                _ => bail!(INVALID_SESSION_TIMEOUT, "session_timeout must be 0 to {LONGEST_SESSION_SECONDS} seconds"),
            },
            "wait_end_of_query" => self.wait_end_of_query = flag()?,
            "user" if value == "default" => {}
            "user" | "password" if !value.is_empty() => return Err(unknown_user()),
            "compress" | "decompress" if flag()? => bail!(NOT_IMPLEMENTED, "Parameter {name} is not supported"),
            "user" | "password" | "compress" | "decompress" | "query_id" | "quota_key" => {}
            _ if name.starts_with("param_") => bail!(NOT_IMPLEMENTED, "Query parameters are not supported"),
            _ => self.settings.push((name.into(), value)),
        }
        Ok(())
    }
}

fn unknown_user() -> staffa_types::Error {
    error!(AUTHENTICATION_FAILED, "Authentication failed: the only user is 'default', who has no password")
}
