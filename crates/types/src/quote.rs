//! Names as they are written inside type names and part metadata.

/// The name between backquotes, with backslash escapes.
pub fn backquoted(name: &str) -> String {
    let mut quoted = String::from('`');
    for character in name.chars() {
        match character {
            '`' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted.push_str("\\n"),
            '\r' => quoted.push_str("\\r"),
            '\t' => quoted.push_str("\\t"),
            '\0' => quoted.push_str("\\0"),
            _ => quoted.push(character),
        }
    }
    quoted + "`"
}

/// The name, in backquotes unless it is a plain word.
pub fn identifier(name: &str) -> String {
    let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_word && name.starts_with(|first: char| !first.is_ascii_digit()) { name.to_owned() } else { backquoted(name) }
}

/// The name as one harmless path component: every byte outside `A-Za-z0-9_` becomes `%XX`.
pub fn file_name(name: &str) -> String {
    let escape = |byte: u8| match byte {
        b'_' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    name.bytes().map(escape).collect()
}
