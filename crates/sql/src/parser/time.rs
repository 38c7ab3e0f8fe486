//! The syntax of dates and intervals.

use staffa_types::Result;

use super::Parser;
use super::errors::{head, unsupported};
use crate::ast::{Expr, Literal};
use crate::keywords::{NOT_AN_ALIAS, is_one_of};
use crate::lexer::Kind;

struct Unit {
    /// As in `toIntervalDay`. The plural and `SQL_TSI_` forms are spellings too.
    name: &'static str,
    abbreviations: &'static [&'static str],
    extractor: &'static str,
}

const UNITS: &[Unit] = &[
    Unit { name: "Nanosecond", abbreviations: &["NS"], extractor: "toNanosecond" },
    Unit { name: "Microsecond", abbreviations: &["MCS"], extractor: "toMicrosecond" },
    Unit { name: "Millisecond", abbreviations: &["MS"], extractor: "toMillisecond" },
    Unit { name: "Second", abbreviations: &["SS", "S"], extractor: "toSecond" },
    Unit { name: "Minute", abbreviations: &["MI", "N"], extractor: "toMinute" },
    Unit { name: "Hour", abbreviations: &["HH", "H"], extractor: "toHour" },
    Unit { name: "Day", abbreviations: &["DD", "D"], extractor: "toDayOfMonth" },
    Unit { name: "Week", abbreviations: &["WK", "WW"], extractor: "toISOWeek" },
    Unit { name: "Month", abbreviations: &["MM", "M"], extractor: "toMonth" },
    Unit { name: "Quarter", abbreviations: &["QQ", "Q"], extractor: "toQuarter" },
    Unit { name: "Year", abbreviations: &["YYYY", "YY"], extractor: "toYear" },
];

/// What `EXTRACT` takes besides units.
const OTHER_FIELDS: &[(&str, &str)] = &[
    ("EPOCH FROM", "toUnixTimestamp"),
    ("DOY FROM", "toDayOfYear"),
    ("ISODOW FROM", "toDayOfWeek"),
    ("ISOYEAR FROM", "toISOYear"),
];

impl Unit {
    fn named(word: &[u8]) -> Option<&'static Self> {
        let stem = match word.split_at_checked(8) {
            Some((prefix, stem)) if prefix.eq_ignore_ascii_case(b"SQL_TSI_") => stem,
            _ => word.strip_suffix(b"s").or(word.strip_suffix(b"S")).unwrap_or(word),
        };
        UNITS.iter().find(|unit| is_one_of(stem, &[unit.name]) || is_one_of(word, unit.abbreviations))
    }

    fn interval(&self, count: Expr) -> Expr {
        Expr::call(format!("toInterval{}", self.name), vec![count])
    }
}

impl Parser<'_> {
    /// `DATE '...'`, `TIMESTAMP '...'` or `INTERVAL ...`; `None` if none comes next, or the word is a column.
    pub fn time_operand(&mut self) -> Result<Option<Expr>> {
        for (word, function) in [("DATE", "toDate"), ("TIMESTAMP", "toDateTime")] {
            if self.at(word) && self.ahead().token.kind == Kind::String {
                self.advance();
                return Ok(Some(Expr::call(function, vec![Expr::string(self.string()?)])));
            }
        }
        if !self.at("INTERVAL") || !self.ahead().at_interval_count() {
            return Ok(None);
        }
        self.advance();
        if self.token.kind == Kind::String && Unit::named(self.ahead().text()).is_none() {
            let start = *self;
            let interval = spelled_interval(&self.string()?);
            return interval.map(Some).ok_or_else(|| start.expected("an interval such as '2 days'"));
        }
        let count = self.expr()?;
        let unit = Unit::named(self.text()).ok_or_else(|| self.expected("a unit of time such as DAY"))?;
        self.advance();
        self.refuse_in("INTERVAL ... ", &["TO"])?;
        Ok(Some(unit.interval(count)))
    }

    fn at_interval_count(&self) -> bool {
        self.at_operand() && !is_one_of(self.text(), NOT_AN_ALIAS) && !self.at_any(&["*", "ASC", "DESC"])
    }

    /// Consumes a unit and `separator`, if both come next.
    fn unit_before(&mut self, separator: &str) -> Option<&'static Unit> {
        let unit = Unit::named(self.text()).filter(|_| self.ahead().at(separator))?;
        *self = self.ahead().ahead();
        Some(unit)
    }

    pub fn extract(&mut self) -> Result<Expr> {
        let (function, mode) = if self.eat("DOW FROM") {
            ("toDayOfWeek", Some(Expr::Literal(Literal::UInt(2))))
        } else if let Some(unit) = self.unit_before("FROM") {
            (unit.extractor, None)
        } else if let Some(function) = self.eat_one_of(OTHER_FIELDS) {
            (function, None)
        } else if self.at_any(&["CENTURY FROM", "DECADE FROM", "MILLENNIUM FROM"]) {
            return unsupported(&format!("EXTRACT of {}", head(self.text())));
        } else {
            return Ok(Expr::call("extract", self.arguments()?));
        };
        let mut arguments = vec![self.aliased()?];
        arguments.extend(mode);
        self.expect(")")?;
        Ok(Expr::call(function, arguments))
    }

    pub fn date_diff(&mut self) -> Result<Expr> {
        let unit = self.unit_before(",").map(|unit| Expr::string(unit.name.to_ascii_lowercase()));
        Ok(Expr::call("dateDiff", unit.into_iter().chain(self.arguments()?).collect()))
    }

    /// `dateAdd(unit, count, date)` or `dateAdd(date, interval)`.
    pub fn date_shift(&mut self, function: &str) -> Result<Expr> {
        let start = *self;
        let unit = self.unit_before(",");
        let mut arguments = self.nested(Self::arguments)?;
        match (unit, arguments.len()) {
            (Some(unit), 2) => {
                let count = arguments.remove(0);
                arguments.push(unit.interval(count));
            }
            // What looked like a unit is a column, as in `dateAdd(d, INTERVAL 1 DAY)`.
            (Some(_), 1) => arguments.insert(0, Expr::identifier(String::from_utf8_lossy(start.text()))),
            (None, 2) => {}
            _ => return Err(start.invalid("expected a unit, a count and a date, or a date and an interval")),
        }
        Ok(Expr::call(function, arguments))
    }
}

/// `'2 days'`, or `'1 day 2 hours'`, which is a tuple.
fn spelled_interval(text: &[u8]) -> Option<Expr> {
    let mut parser = Parser::new(text, 0);
    let mut parts = Vec::new();
    while parser.token.kind != Kind::End {
        let count = parser.try_literal().ok()??;
        parts.push(Unit::named(parser.text())?.interval(Expr::Literal(count)));
        parser.advance();
    }
    if parts.len() > 1 { Some(Expr::call("tuple", parts)) } else { parts.pop() }
}
