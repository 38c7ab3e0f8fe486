//! Parts of URLs, found by ClickHouse's rules and not by the RFC's. A part that is not there is empty.

use memchr::{memchr, memchr2};
use staffa_expr::Scalar;

use crate::arguments::editor;

/// A scheme counts only if it ends, with its `://`, within this many bytes.
const SCHEME_WINDOW: usize = 16;

pub(crate) fn functions() -> Vec<Scalar> {
    vec![
        editor("protocol", |url, out| out.extend_from_slice(protocol(url)))
            .doc("The scheme of a URL.")
            .example("protocol('https://example.com/')", "https"),
        editor("domain", |url, out| out.extend_from_slice(domain(url)))
            .doc("The host of a URL, if it has a dot in it.")
            .example("domain('https://www.example.com:443/a')", "www.example.com"),
        editor("domainWithoutWWW", |url, out| {
            let host = domain(url);
            out.extend_from_slice(host.strip_prefix(b"www.").unwrap_or(host));
        })
        .doc("`domain` without a leading `www.`.")
        .example("domainWithoutWWW('https://www.example.com/a')", "example.com"),
        editor("path", |url, out| out.extend_from_slice(path(url).unwrap_or_default()))
            .doc("The path of a URL, without the query and the fragment.")
            .example("path('https://example.com/a/b?c=d')", "/a/b"),
    ]
}

fn scheme_length(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.')).count()
}

fn protocol(url: &[u8]) -> &[u8] {
    match url.split_at(scheme_length(url)) {
        (scheme @ [first, ..], [b':', _, _, _, ..]) if first.is_ascii_alphabetic() => scheme,
        _ => &[],
    }
}

fn domain(url: &[u8]) -> &[u8] {
    let window = &url[..url.len().min(SCHEME_WINDOW)];
    let scheme_end = window.get(1..).map_or(0, |rest| 1 + scheme_length(rest));
    let rest = match url.strip_prefix(b"//") {
        Some(rest) => rest,
        None if window[scheme_end..].starts_with(b"://") => &url[scheme_end + 3..],
        None => url,
    };
    let (mut start, mut end, mut last_dot) = (0, rest.len(), None);
    for (at, byte) in rest.iter().enumerate() {
        match byte {
            b'.' => last_dot = Some(at),
            b'@' => start = at + 1,
            b':' | b'/' | b'?' | b'#' => {
                end = at;
                break;
            }
            b' ' | b'\t' | b'<' | b'>' | b'%' | b'{' | b'}' | b'|' | b'\\' | b'^' | b'~' | b'[' | b']' | b';'
            | b'=' | b'&' => return &[],
            _ => {}
        }
    }
    if last_dot.is_some_and(|dot| dot + 1 < end) && rest.get(start) != Some(&b'.') { &rest[start..end] } else { &[] }
}

fn path(url: &[u8]) -> Option<&[u8]> {
    let mut path = &url[memchr(b'/', url)?..];
    if let Some(authority) = path.strip_prefix(b"//") {
        path = &authority[memchr(b'/', authority)?..];
    }
    Some(&path[..memchr2(b'?', b'#', path).unwrap_or(path.len())])
}
