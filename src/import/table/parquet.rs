//! Parquet files as tables. A row's number stands for its line.

use std::panic::{AssertUnwindSafe, catch_unwind};

use parquet::basic::{LogicalType, TimeUnit};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;

use super::layout::TableHead;
use super::read::read_table;
use crate::Error;
use crate::import::batch::{BatchSink, FieldKind, RowBatch};
use crate::import::cell::{FileCell, WordTable};
use crate::import::draft::FileRuns;
use crate::import::options::ReadTask;
use crate::import::roles::Format;
use crate::import::source::InputFile;
use crate::import::{date, limits};
use crate::record::TimeScale;

pub(in crate::import) fn read(source: &InputFile, task: ReadTask) -> Result<FileRuns, Error> {
    let place = &source.place;
    let damaged =
        |cause: &dyn std::fmt::Display| place.error(format!("cannot be read as Parquet: {cause}"));
    let read = || {
        let file = source.open_raw().map_err(|error| place.unreadable(error))?;
        let file = SerializedFileReader::new(file).map_err(|error| damaged(&error))?;
        let groups = file.metadata().row_groups();
        let fields = file.metadata().file_metadata().schema().get_fields();
        let unpacked = groups.iter().map(|group| {
            (group.total_byte_size() as f64).max(group.num_rows() as f64 * fields.len() as f64)
        });
        let limit = limits::unpacked(source.size);
        if unpacked.sum::<f64>() > limit as f64 {
            return Err(
                place.error(format!("unpacks to more than the limit of {} MiB", limit >> 20))
            );
        }
        // pandas stores an index that has no name under this one.
        let names: Vec<String> =
            fields.iter().map(|field| field.name().replace("__index_level_0__", "")).collect();
        let are_nanoseconds = Vec::from_iter(fields.iter().map(|field| {
            matches!(field.get_basic_info().logical_type_ref(), Some(LogicalType::Timestamp(stamp)) if stamp.unit == TimeUnit::NANOS)
        }));
        let rows = |kinds: Vec<FieldKind>, sink: &mut BatchSink| {
            let mut batch = RowBatch::new(names.len());
            let rows = file.get_row_iter(None).map_err(|error| damaged(&error))?;
            for (number, row) in (1..).zip(rows) {
                let row = row.map_err(|error| damaged(&error))?;
                for (column, (_, field)) in row.get_column_iter().enumerate() {
                    let cell = match field {
                        Field::Long(count) if are_nanoseconds[column] => {
                            moment(*count as f64 / 1e9, &mut batch.words)
                        }
                        Field::Long(_) | Field::ULong(_) if kinds[column] == FieldKind::Label => {
                            batch.words.label(&field.to_string())
                        }
                        _ => cell_in(field, &mut batch.words),
                    };
                    batch.columns[column].push(cell);
                }
                batch.lines.push(number);
                if !batch.send_if_full(sink)? {
                    return Ok(true);
                }
            }
            sink(&mut batch).map(|_| true)
        };
        let mut sample = Vec::new();
        rows(vec![FieldKind::Value; names.len()], &mut |batch| {
            let texts =
                |row| batch.columns.iter().map(|cells| batch.words.show(cells[row])).collect();
            sample = (0..batch.len().min(20)).map(texts).collect();
            Ok(false)
        })?;
        let head = TableHead {
            names: &names,
            sample: &sample,
            parameters: &[],
            format: Format::Parquet,
            place: place.clone(),
        };
        read_table(&rows, &head, task)
    };
    // The library panics on some damaged files, and on types that it does not know.
    catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err(damaged(&"it is damaged, or has a column of an unusual type")))
}

/// A date as the text that a CSV file would hold.
fn moment(seconds: f64, words: &mut WordTable) -> FileCell {
    let whole = TimeScale { is_date: true, ..TimeScale::STEPS }.show(seconds.floor());
    let fraction = format!("{:.6}", (seconds - seconds.floor()).min(0.999_999));
    words.text(&(whole + fraction[1..].trim_end_matches(['0', '.'])))
}

fn cell_in(field: &Field, words: &mut WordTable) -> FileCell {
    match field {
        Field::Null => FileCell::MISSING,
        Field::Int(number) => FileCell::of((*number).into()),
        Field::Long(number) => FileCell::of(*number as f64),
        Field::Double(number) if number.is_finite() => FileCell::of(*number),
        Field::Str(text) => words.parse(text.trim()),
        Field::Date(days) => moment(f64::from(*days) * date::DAY, words),
        Field::TimestampMillis(count) => moment(*count as f64 / 1e3, words),
        Field::TimestampMicros(count) => moment(*count as f64 / 1e6, words),
        Field::ListInternal(list) => {
            let items = list.elements().iter().map(|item| cell_in(item, words)).collect();
            words.list(items)
        }
        other => words.parse(&other.to_string()),
    }
}
