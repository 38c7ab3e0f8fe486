//! Rewrites a pattern in RE2's syntax so that `regex-syntax` reads the same meaning.

use std::fmt::Write;

/// A pattern that is not UTF-8 matches single bytes, as it does in ClickHouse.
pub(super) fn translate(pattern: &[u8]) -> String {
    let (text, is_binary) = match str::from_utf8(pattern) {
        Ok(text) => (text.to_owned(), false),
        Err(_) => (pattern.iter().map(|byte| char::from(*byte)).collect(), true),
    };
    let mut translator = Translator { rest: &text, out: String::new(), is_binary };
    while let Some(next) = translator.next() {
        match next {
            '\\' => translator.escape(false),
            '[' => translator.class(),
            '{' => translator.brace(),
            '}' | '\u{80}'.. => translator.literal(next),
            _ => translator.out.push(next),
        }
    }
    translator.out
}

struct Translator<'a> {
    rest: &'a str,
    out: String,
    is_binary: bool,
}

impl Translator<'_> {
    fn next(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn copy(&mut self, bytes: usize) {
        self.out.push_str(&self.rest[..bytes]);
        self.rest = &self.rest[bytes..];
    }

    fn literal(&mut self, character: char) {
        if character.is_ascii() || self.is_binary {
            let _ = write!(self.out, "\\x{:02x}", u32::from(character));
        } else {
            self.out.push(character);
        }
    }

    fn escape(&mut self, in_class: bool) {
        let Some(next) = self.next() else { return self.out.push('\\') };
        let meaning = match next {
            'd' => "[0-9]",
            'D' => "[^0-9]",
            'w' => "[0-9A-Za-z_]",
            'W' => "[^0-9A-Za-z_]",
            's' => r"[\t\n\f\r ]",
            'S' => r"[^\t\n\f\r ]",
            'b' if !in_class => r"(?-u:\b)",
            'B' if !in_class => r"(?-u:\B)",
            'C' if !in_class => "(?s-u:.)",
            'p' if self.eat("{^") => r"\P{",
            'P' if self.eat("{^") => r"\p{",
            'Q' if !in_class => {
                while !self.eat(r"\E")
                    && let Some(quoted) = self.next()
                {
                    self.literal(quoted);
                }
                return;
            }
            // Alone these are back references, which must be refused and not read as octal.
            '1'..='7' if !self.rest.starts_with(|digit: char| digit.is_digit(8)) => r"\9",
            _ if next.is_ascii() && !next.is_ascii_alphanumeric() => return self.literal(next),
            _ => &format!("\\{next}"),
        };
        self.out.push_str(meaning);
        if meaning.ends_with('{') || matches!(next, 'p' | 'P' | 'x') && self.rest.starts_with('{') {
            self.copy(self.rest.find('}').map_or(self.rest.len(), |end| end + 1));
        }
    }

    /// RE2 has no nested classes and no set operations, so `[`, `&&`, `~~` and `--` are plain characters.
    fn class(&mut self) {
        self.out.push('[');
        if self.eat("^") {
            self.out.push('^');
        }
        let mut is_first = true;
        while !self.rest.is_empty() {
            if !std::mem::take(&mut is_first) && self.eat("]") {
                return self.out.push(']');
            }
            let longest_name = "[:^xdigit:]".len();
            let name_end = self.rest.as_bytes().windows(2).take(longest_name).position(|pair| pair == b":]");
            if let Some(end) = name_end.filter(|_| self.rest.starts_with("[:")) {
                self.copy(end + 2);
                continue;
            }
            let is_set = matches!(self.rest.as_bytes(), [b'\\', letter, ..] if b"dDwWsSpP".contains(letter));
            self.class_member();
            if !is_set && !self.rest.starts_with("-]") && self.eat("-") {
                self.out.push('-');
                self.class_member();
            }
        }
    }

    fn class_member(&mut self) {
        match self.next() {
            Some('\\') => self.escape(true),
            Some(member) if member.is_ascii_alphanumeric() => self.out.push(member),
            Some(member) => self.literal(member),
            None => {}
        }
    }

    /// A brace that starts no count is a plain character.
    fn brace(&mut self) {
        let length = self.rest.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b',').count();
        let (count, after) = self.rest.split_at(length);
        if after.starts_with('}') && !count.starts_with(',') && length > 0 && count.matches(',').count() <= 1 {
            self.out.push('{');
            self.copy(length + 1);
        } else {
            self.literal('{');
        }
    }
}
