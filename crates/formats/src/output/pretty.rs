//! PrettyCompact: one table for a terminal, drawn when the last row is known.

use std::collections::VecDeque;

use staffa_columns::Batch;
use staffa_text::{ColumnWriter, Style};
use staffa_types::{DataType, Field, Result};
use unicode_width::UnicodeWidthStr;

use crate::{FormatSettings, FormatWriter};

/// A wider value sticks out, so that it does not stretch every row.
const WIDEST_COLUMN: usize = 250;
/// In characters. The value of a one-cell table is never cut.
const LONGEST_VALUE: usize = 10_000;
/// From this many rows on, the names are repeated at the bottom.
const FOOTER_ROWS: usize = 50;

pub struct Table {
    fields: Vec<Field>,
    most_rows: usize,
    rows: usize,
    /// When there are too many rows, the first and the last are shown.
    head: Vec<Vec<String>>,
    tail: VecDeque<Vec<String>>,
}

impl Table {
    pub fn new(fields: &[Field], settings: &FormatSettings) -> Self {
        let most_rows = settings.output_format_pretty_max_rows;
        Self { fields: fields.to_vec(), most_rows, rows: 0, head: Vec::new(), tail: VecDeque::new() }
    }

    fn draw(&self) -> String {
        let shown = || self.head.iter().chain(&self.tail);
        let layout = |(index, field): (usize, &Field)| {
            let name = harmless(field.name.as_bytes(), LONGEST_VALUE).replace('\n', "␊");
            let widest = shown().flat_map(|row| row[index].split('\n')).map(str::width).max().unwrap_or(0);
            let base = field.data_type.base();
            let right = base.is_date_or_time() || (base.is_number() && *base != DataType::Bool);
            Layout { width: widest.min(WIDEST_COLUMN).max(name.width()), name, right }
        };
        let columns: Vec<_> = self.fields.iter().enumerate().map(layout).collect();
        let margin = " ".repeat(self.rows.to_string().len() + 2);
        let border = |left: char, middle: &str, right: char, named: bool| {
            let pieces: Vec<_> =
                columns.iter().map(|column| column.pad(if named { &column.name } else { "" }, "─")).collect();
            format!("{margin}{left}─{}─{right}\n", pieces.join(middle))
        };
        let mut text = border('┌', "─┬─", '┐', true);
        let left_out = self.rows - shown().count();
        for (index, row) in shown().enumerate() {
            if index == self.head.len() && left_out > 0 {
                let width = columns.iter().map(|column| column.width + 3).sum::<usize>() + 1;
                text.extend(margin.chars().chain("─ ".chars().cycle().take(width)).chain(['\n']));
            }
            let number = 1 + index + if index < self.head.len() { 0 } else { left_out };
            draw_row(&columns, row, number, &margin, &mut text);
            text += &self.large_number_tip(row).unwrap_or_default();
            text.push('\n');
        }
        text += &border('└', "─┴─", '┘', self.rows >= FOOTER_ROWS);
        if left_out > 0 {
            text += &format!("Showed {} out of {} rows.\n", self.rows - left_out, self.rows);
        }
        text
    }

    fn large_number_tip(&self, row: &[String]) -> Option<String> {
        if self.rows != 1 || row.len() != 1 || !self.fields[0].data_type.base().is_number() {
            return None;
        }
        let value = row[0].parse::<f64>().ok().filter(|value| value.is_finite() && value.abs() > 1e6)?;
        let units = [(1e15, "quadrillion"), (1e12, "trillion"), (1e9, "billion"), (1e6, "million")];
        let (unit, name) = units.into_iter().find(|(unit, _)| value.abs() >= *unit)?;
        Some(format!(" -- {:.2} {name}", value / unit))
    }
}

impl FormatWriter for Table {
    fn write(&mut self, batch: &Batch, _: &mut Vec<u8>) -> Result<()> {
        let columns = self.fields.iter().zip(&batch.columns);
        let writers: Vec<_> =
            columns.map(|(field, column)| ColumnWriter::new(&field.data_type, column, Style::Raw)).collect();
        let is_single_value = writers.len() == 1 && self.rows + batch.rows == 1;
        let longest = if is_single_value { usize::MAX } else { LONGEST_VALUE };
        let mut text = Vec::new();
        let mut render = |row: usize| {
            let cell = |writer: &ColumnWriter<'_>| {
                text.clear();
                writer.write(row, &mut text);
                harmless(&text, longest)
            };
            writers.iter().map(cell).collect()
        };
        let tail_rows = self.most_rows / 2;
        let for_head = (self.most_rows - tail_rows - self.head.len()).min(batch.rows);
        self.head.extend((0..for_head).map(&mut render));
        self.tail.extend((for_head.max(batch.rows.saturating_sub(tail_rows))..batch.rows).map(render));
        self.tail.drain(..self.tail.len().saturating_sub(tail_rows));
        self.rows += batch.rows;
        Ok(())
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()> {
        if self.rows > 0 {
            out.extend_from_slice(self.draw().as_bytes());
        }
        Ok(())
    }
}

struct Layout {
    name: String,
    width: usize,
    right: bool,
}

impl Layout {
    fn pad(&self, text: &str, filler: &str) -> String {
        let padding = filler.repeat(self.width.saturating_sub(text.width()));
        if self.right { padding + text } else { text.to_owned() + &padding }
    }
}

/// Leaves the last line open.
fn draw_row(columns: &[Layout], row: &[String], number: usize, margin: &str, text: &mut String) {
    let cells: Vec<Vec<_>> = row.iter().map(|cell| cell.split('\n').collect()).collect();
    for line in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
        *text += &if line == 0 { format!("{number:>0$}. │", margin.len() - 2) } else { format!("\n{margin}│") };
        for (column, lines) in columns.iter().zip(&cells) {
            text.push(if (1..lines.len()).contains(&line) { '↳' } else { ' ' });
            *text += &column.pad(lines.get(line).unwrap_or(&""), " ");
            *text += if line + 1 < lines.len() { "↴│" } else { " │" };
        }
    }
}

/// Text that cannot steer a terminal: control characters other than the line feed become their pictures.
fn harmless(bytes: &[u8], longest: usize) -> String {
    let picture = |character: char| match character {
        '\n' => character,
        '\0'..' ' => char::from_u32(0x2400 + u32::from(character)).unwrap_or(char::REPLACEMENT_CHARACTER),
        '\x7f' => '␡',
        // More control characters, and those that reverse the text after them.
        '\u{80}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    let text = String::from_utf8_lossy(bytes);
    let mut characters = text.chars();
    let mut shown: String = characters.by_ref().take(longest).map(picture).collect();
    shown.extend(characters.next().map(|_| '⋯'));
    shown
}
