//! Keeps web pages of other sites from using a visitor's browser to reach the server.

use std::net::IpAddr;

use axum::http::HeaderMap;
use axum::http::header::{HOST, ORIGIN};
use axum::http::uri::Authority;
use staffa_types::{Result, bail};

pub fn check(headers: &HeaderMap, is_loopback: bool) -> Result<()> {
    let host = headers.get(HOST).map(|host| host.to_str().unwrap_or_default());
    // A site can point its own name at 127.0.0.1, and is then its own origin.
    if is_loopback && !host.is_none_or(is_local) {
        bail!(ACCESS_DENIED, "The server listens on loopback, so the Host header must be localhost or such an address");
    }
    if let Some(origin) = headers.get(ORIGIN) {
        let site = origin.to_str().ok().and_then(|origin| origin.split_once("://"));
        if !site.zip(host).is_some_and(|((_, site), host)| site.eq_ignore_ascii_case(host)) {
            bail!(ACCESS_DENIED, "Requests from the pages of other sites are refused");
        }
    }
    Ok(())
}

fn is_local(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let address = authority.host().trim_matches(['[', ']']).parse::<IpAddr>();
        authority.host().eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_servers_own_site_is_let_in() {
        let allowed = |host: &str, origin: Option<&str>, is_loopback| {
            let mut headers = HeaderMap::from_iter([(HOST, host.parse().unwrap())]);
            headers.extend(origin.map(|origin| (ORIGIN, origin.parse().unwrap())));
            check(&headers, is_loopback).is_ok()
        };
        assert!(allowed("[::1]:8123", None, true));
        assert!(allowed("localhost:8123", Some("http://localhost:8123"), true));
        assert!(allowed("db.example", None, false));
        assert!(!allowed("db.example", None, true));
        assert!(!allowed("localhost:8123", Some("http://localhost:3000"), true));
        assert!(!allowed("db.example", Some("null"), false));
    }
}
