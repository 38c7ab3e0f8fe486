//! Standing in for granules of which only the count, sum, minimum and maximum matter.
//!
//! Their statistics give those four, and any rows with the same four will do. So however many granules there are, a few
//! constant batches take their place, and the aggregates need not know.

use staffa_columns::{Batch, Column};
use staffa_plan::{GranuleBounds, Scan, ScanColumn, Segment};
use staffa_types::{DataType, Result, Value};

use super::prune::Granule;

pub struct Totals {
    rows: u64,
    columns: Vec<ColumnTotals>,
}

struct ColumnTotals {
    position: usize,
    data_type: DataType,
    least: i128,
    greatest: i128,
    sum: i128,
}

impl Totals {
    /// `None` unless every column is held as integers of at most 64 bits, and cannot be NULL.
    pub fn new(scan: &Scan) -> Option<Self> {
        let column = |column: &ScanColumn| {
            let ScanColumn::Stored(position) = *column else { return None };
            let data_type = scan.table.fields()[position].data_type.clone();
            data_type
                .without_low_cardinality()
                .primitive()
                .filter(|number| !number.is_float() && number.width() <= 8)?;
            Some(ColumnTotals { position, data_type, least: i128::MAX, greatest: i128::MIN, sum: 0 })
        };
        Some(Self { rows: 0, columns: scan.columns.iter().map(column).collect::<Option<_>>()? })
    }

    /// Takes over the granules whose every row passes all `filters`, and leaves the others.
    pub fn absorb(&mut self, segment: &dyn Segment, granules: &mut Vec<Granule>, filters: usize) -> Result<()> {
        let is_whole = |granule: &Granule| granule.passed.count_ones() as usize == filters;
        let whole: Vec<u32> =
            granules.iter().filter(|granule| is_whole(granule)).map(|granule| granule.index).collect();
        let Some(last) = whole.last() else { return Ok(()) };
        let mut statistics = Vec::new();
        for column in &self.columns {
            let Some(GranuleBounds { bounds, sums: Some(sums), .. }) =
                segment.bounds(column.position, 0..*last as usize + 1)?
            else {
                return Ok(());
            };
            statistics.push((bounds.low.take(&whole), bounds.high.take(&whole), sums));
        }
        for (column, (low, high, sums)) in self.columns.iter_mut().zip(statistics) {
            column.least = integers(&low).fold(column.least, i128::min);
            column.greatest = integers(&high).fold(column.greatest, i128::max);
            column.sum += whole.iter().map(|index| sums[*index as usize]).sum::<i128>();
        }
        let starts = segment.granule_starts()?;
        self.rows += whole.iter().map(|index| starts[*index as usize + 1] - starts[*index as usize]).sum::<u64>();
        granules.retain(|granule| !is_whole(granule));
        Ok(())
    }

    /// A row of minima, a row of maxima, and the rest of each sum spread as evenly as integers allow.
    pub fn stand_ins(&self) -> Vec<Batch> {
        let batch = |rows: i128, value: &dyn Fn(&ColumnTotals) -> i128| {
            let constant = |column: &ColumnTotals| {
                Column::from_values(&column.data_type, &[Value::Int(value(column))]).repeat(rows as usize)
            };
            Batch::new(self.columns.iter().map(constant).collect(), rows as usize)
        };
        let mut batches = vec![batch(1, &|column| column.least), batch(1, &|column| column.greatest)];
        batches.truncate(self.rows.min(2) as usize);
        if self.rows > 2 {
            let (rows, rest) =
                (i128::from(self.rows - 2), |column: &ColumnTotals| column.sum - column.least - column.greatest);
            // A column's value is one higher in as many rows as the division leaves over.
            let mut cuts: Vec<_> =
                self.columns.iter().map(|column| rest(column).rem_euclid(rows)).chain([0, rows]).collect();
            cuts.sort_unstable();
            cuts.dedup();
            for ends in cuts.windows(2) {
                let value = |column: &ColumnTotals| {
                    rest(column).div_euclid(rows) + i128::from(ends[0] < rest(column).rem_euclid(rows))
                };
                batches.push(batch(ends[1] - ends[0], &value));
            }
        }
        batches
    }
}

fn integers(column: &Column) -> impl Iterator<Item = i128> {
    (0..column.len()).filter_map(|row| column.value(row).as_int())
}
