//! Text as columns.

use memchr::memchr;
use staffa_columns::{Builder, NumbersBuilder, Primitive, with_integer};
use staffa_types::{Code, DataType, Error, Result, Zone};

use crate::calendar::DATE32_DAYS;
use crate::number::{Refusal, parse_bool, parse_float, parse_integer};
use crate::{decimal, escape, time};

/// Adds the value that all of `text` spells. For many values, prepare a [`ColumnParser`].
pub fn parse_value(data_type: &DataType, text: &[u8], builder: &mut Builder) -> Result<()> {
    ColumnParser::new(data_type).parse(text, builder)
}

/// Adds the SQL literal at the front of `text`, and returns its length.
pub fn parse_quoted(data_type: &DataType, text: &[u8], builder: &mut Builder) -> Result<usize> {
    ColumnParser::new(data_type).parse_quoted(text, builder)
}

/// The start of a user's text, quoted and made harmless, for an error message.
#[cold]
pub fn excerpt(text: &[u8]) -> String {
    const LONGEST: usize = 64;
    let start = String::from_utf8_lossy(&text[..text.len().min(LONGEST)]);
    format!("'{}{}'", start.escape_debug(), if text.len() > LONGEST { "..." } else { "" })
}

type Scalar = fn(&ColumnParser, &[u8], &mut NumbersBuilder) -> Result<(), Refusal>;

/// Fills builders of one type. A method that fails leaves the builder as it was.
pub struct ColumnParser {
    /// Without Nullable and LowCardinality.
    base: DataType,
    zone: Option<Zone>,
    scalar: Scalar,
    /// For an array's elements or a tuple's fields.
    children: Vec<ColumnParser>,
}

impl ColumnParser {
    pub fn new(data_type: &DataType) -> Self {
        let base = data_type.base().clone();
        let children = match &base {
            DataType::Array(element) => vec![Self::new(element)],
            DataType::Tuple(fields) => fields.iter().map(|field| Self::new(&field.data_type)).collect(),
            _ => Vec::new(),
        };
        Self { zone: base.is_date_or_time().then(|| base.zone()), scalar: scalar(&base), base, children }
    }

    /// Adds the value that all of `text`, already unescaped, spells. Unless the type is a string, `NULL` and `\N` are
    /// NULL where the type has it.
    #[inline]
    pub fn parse(&self, text: &[u8], builder: &mut Builder) -> Result<()> {
        match builder {
            Builder::Numbers(numbers) => (self.scalar)(self, text, numbers).map_err(|why| self.refuse(text, why)),
            Builder::Strings(strings) => {
                strings.push(text);
                Ok(())
            }
            _ => self.parse_composite(text, builder),
        }
    }

    /// As [`Self::parse`], but builds no error for a scalar: for callers that expect failures.
    pub fn try_parse(&self, text: &[u8], builder: &mut Builder) -> bool {
        match builder {
            Builder::Numbers(numbers) => (self.scalar)(self, text, numbers).is_ok(),
            Builder::Nullable { nulls, values } => {
                let parsed = self.try_parse(text, values);
                nulls.extend(parsed.then_some(0));
                parsed
            }
            _ => self.parse(text, builder).is_ok(),
        }
    }

    fn parse_composite(&self, text: &[u8], builder: &mut Builder) -> Result<()> {
        if let Builder::Nullable { nulls, values } = builder {
            if (text == b"\\N" || text.eq_ignore_ascii_case(b"NULL")) && self.base != DataType::String {
                builder.push_default();
                return Ok(());
            }
            return self.parse(text, values).map(|()| nulls.push(0));
        }
        let rows = builder.len();
        if text[self.parse_quoted(text, builder)?..].trim_ascii().is_empty() {
            return Ok(());
        }
        builder.truncate(rows);
        Err(self.refuse(text, Refusal::Malformed))
    }

    /// Adds the SQL literal at the front of `text`, and returns its length. NULL gives the type's default.
    pub fn parse_quoted(&self, text: &[u8], builder: &mut Builder) -> Result<usize> {
        let rows = builder.len();
        self.literal(text, builder).map(|rest| text.len() - rest.len()).inspect_err(|_| builder.truncate(rows))
    }

    fn literal<'a>(&self, text: &'a [u8], builder: &mut Builder) -> Result<&'a [u8]> {
        let text = text.trim_ascii_start();
        let in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.' | b'_');
        let (word, after_word) = text.split_at(text.iter().take_while(in_word).count());
        if word.eq_ignore_ascii_case(b"NULL") {
            builder.push_default();
            return Ok(after_word);
        }
        match builder {
            Builder::Nullable { nulls, values } => self.literal(text, values).inspect(|_| nulls.push(0)),
            Builder::Strings(strings) => escape::read_quoted(text, strings.writer()).inspect(|_| strings.end_row()),
            Builder::Numbers(_) => match text {
                [b'\'', inside @ ..] if let Some(end) = memchr(b'\'', inside) => {
                    self.parse(&inside[..end], builder).map(|()| &inside[end + 1..])
                }
                // Without quotes, 20200102 and 2020-01-02 are a number and a subtraction.
                _ if self.zone.is_some() && (word.len() == 8 || word.contains(&b'-')) => {
                    Err(self.refuse(text, Refusal::Malformed))
                }
                _ => self.parse(word, builder).map(|()| after_word),
            },
            Builder::Array { offsets, elements } => {
                let mut rest = self.expect(b'[', text)?;
                while !rest.starts_with(b"]") {
                    rest = self.children[0].literal(rest, elements)?.trim_ascii_start();
                    if !rest.starts_with(b"]") {
                        rest = self.expect(b',', rest)?;
                    }
                }
                offsets.push(elements.len() as u64);
                Ok(&rest[1..])
            }
            Builder::Tuple { rows, fields } => {
                let mut rest = self.expect(b'(', text)?;
                for (index, (parser, field)) in self.children.iter().zip(fields).enumerate() {
                    rest = parser.literal(rest, field)?.trim_ascii_start();
                    if index + 1 < self.children.len() || rest.starts_with(b",") {
                        rest = self.expect(b',', rest)?;
                    }
                }
                self.expect(b')', rest)?;
                *rows += 1;
                Ok(&rest[1..])
            }
        }
    }

    fn expect<'a>(&self, byte: u8, text: &'a [u8]) -> Result<&'a [u8]> {
        text.strip_prefix(&[byte]).map(<[u8]>::trim_ascii_start).ok_or_else(|| {
            let (expected, found) = (char::from(byte), excerpt(text));
            Error::new(self.code(), format_args!("Cannot parse {}: expected '{expected}' before {found}", self.base))
        })
    }

    fn code(&self) -> Code {
        match self.base {
            DataType::Bool => Code::CANNOT_PARSE_BOOL,
            DataType::Date | DataType::Date32 => Code::CANNOT_PARSE_DATE,
            DataType::DateTime(_) | DataType::DateTime64 { .. } => Code::CANNOT_PARSE_DATETIME,
            DataType::Array(_) => Code::CANNOT_READ_ARRAY_FROM_TEXT,
            DataType::Tuple(_) => Code::CANNOT_PARSE_INPUT_ASSERTION_FAILED,
            _ => Code::CANNOT_PARSE_TEXT,
        }
    }

    #[cold]
    fn refuse(&self, text: &[u8], why: Refusal) -> Error {
        let (code, reason) = match why {
            Refusal::Malformed if text.is_empty() && self.base.is_integer() => (Code::ATTEMPT_TO_READ_AFTER_EOF, ""),
            Refusal::Malformed => (self.code(), ""),
            Refusal::OutOfRange if self.base.is_decimal() => (Code::ARGUMENT_OUT_OF_BOUND, ": it has too many digits"),
            Refusal::OutOfRange => (Code::VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, ": it is outside the type's range"),
        };
        Error::new(code, format_args!("Cannot parse {} as {}{reason}", excerpt(text), self.base))
    }

    fn instant(&self, text: &[u8]) -> Result<i64, Refusal> {
        time::parse_date_time(text, self.base.scale(), self.zone.ok_or(Refusal::Malformed)?)
    }

    fn decimal(&self, text: &[u8]) -> Result<i128, Refusal> {
        match self.base {
            DataType::Decimal { precision, scale } => decimal::parse(text, precision, scale),
            _ => Err(Refusal::Malformed),
        }
    }
}

fn narrow<T: TryFrom<i64>>(value: i64) -> Result<T, Refusal> {
    T::try_from(value).map_err(|_| Refusal::OutOfRange)
}

fn scalar(base: &DataType) -> Scalar {
    macro_rules! push {
        (|$parser:pat_param, $text:ident| $value:expr) => {
            |$parser, $text, numbers| $value.map(|value| numbers.push(value))
        };
    }
    match (base, base.primitive()) {
        (DataType::Nothing, _) | (_, None) => |_, _, _| Err(Refusal::Malformed),
        (DataType::Bool, _) => push!(|_, text| parse_bool(text).map(u8::from)),
        (DataType::Float32, _) => push!(|_, text| parse_float::<f32>(text)),
        (DataType::Date, _) => push!(|_, text| narrow::<u16>(time::parse_date(text)?.into())),
        (DataType::Date32, _) => push!(|_, text| {
            Some(time::parse_date(text)?).filter(|days| DATE32_DAYS.contains(days)).ok_or(Refusal::OutOfRange)
        }),
        (DataType::DateTime(_), _) => push!(|parser, text| narrow::<u32>(parser.instant(text)?)),
        (DataType::DateTime64 { .. }, _) => push!(|parser, text| parser.instant(text)),
        (DataType::Decimal { .. }, Some(Primitive::I32)) => {
            push!(|parser, text| parser.decimal(text).map(|v| v as i32))
        }
        (DataType::Decimal { .. }, Some(Primitive::I64)) => {
            push!(|parser, text| parser.decimal(text).map(|v| v as i64))
        }
        (DataType::Decimal { .. }, _) => push!(|parser, text| parser.decimal(text)),
        (_, Some(primitive)) => with_integer!(
            primitive, T => push!(|_, text| parse_integer::<T>(text)),
            else push!(|_, text| parse_float::<f64>(text))
        ),
    }
}
