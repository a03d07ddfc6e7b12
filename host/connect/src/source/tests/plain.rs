//! The fast way through CSV must give what the general decoder gives, whatever the bytes.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use symbiote_model::{DecimalMark, RowWriter, Spelling, Zone};

use super::*;
use crate::source::csv::CsvDecoder;
use crate::source::decoder::{Columns, Decoder, Edge, Step, Window};
use crate::source::text::TextReader;

/// The decoder, without its fast way.
#[derive(Clone)]
struct Singly(CsvDecoder);

impl Decoder for Singly {
    fn save(&self) -> Option<Stored> {
        self.0.save()
    }

    fn restore(&mut self, saved: &Stored) -> symbiote_model::Result<()> {
        self.0.restore(saved)
    }

    fn decode(&mut self, window: Window<'_>, row: &mut RowWriter<'_>) -> Step {
        self.0.decode(window, row)
    }

    fn columns(&mut self) -> &mut Columns {
        self.0.columns()
    }
}

const TIMES: &[&str] = &[
    "2024-03-01 08:00:00",
    "2024-03-01T08:00:59.5Z",
    "2024-03-01 08:01:07.123456789",
    "2024-03-01",
    "1970-01-01 00:00:00.000",
    "2262-04-11 23:47:16.854775807",
    "1677-09-21 00:12:44.12345678",
    "2024-03-01 08:00:00+01:00",
    "2024-02-29 23:59:59.25",
    "2024-10-27 02:59:00",
    "2024-10-27 02:01:00",
    "2024-10-27 03:00:00",
    "2024-03-31 02:30:00",
    "1 Mar 2024 8:00 pm",
];
const NUMBERS: &[&str] = &[
    "0",
    "7",
    "-1",
    "127",
    "-128",
    "99",
    "12345678",
    "123456789",
    "-9223372036854775808",
    "1.5",
    "-0.25",
    "999.99",
    "12.345",
    "1234567890123456",
    "12345678901234567",
    "0.12345678",
    "1e2",
    "+5",
];
const TEXTS: &[&str] =
    &["a", "", "\"\"", "\"a,b\"", "straße", "a text of more than sixteen bytes", "\"q\"\"q\""];
const NOISE: &[u8] = b"0159-+.:, \"\r\nZTe\xc3\xff";

fn spellings(data_type: DataType) -> &'static [&'static str] {
    match data_type {
        DataType::Timestamp => TIMES,
        DataType::Varchar => TEXTS,
        DataType::Boolean => &["true", "0", ""],
        DataType::TinyInt => &NUMBERS[..7],
        _ => NUMBERS,
    }
}

fn random_table(random: &mut ChaCha8Rng) -> Table {
    use DataType::*;
    let decimal = |precision, scale| Decimal { precision, scale };
    let types = [
        Timestamp,
        TinyInt,
        BigInt,
        decimal(5, 2),
        decimal(18, 8),
        decimal(30, 12),
        Double,
        Varchar,
        Boolean,
    ];
    let columns = (0..random.random_range(1..5))
        .map(|at| Column::new(format!("c{at}"), *types.choose(random).unwrap()));
    let schema = Schema::new(columns.collect::<Vec<_>>());
    let time = schema.columns().iter().position(|column| column.data_type == Timestamp);
    Table {
        scanned: (0..schema.width()).filter(|_| random.random_ratio(4, 5)).collect(),
        event_time: time.map(|column| EventTime { column, delay: symbiote_model::Interval(0) }),
        schema,
        spelling: Spelling {
            zone: Zone::named("Europe/Berlin").filter(|_| random.random()),
            null: random.random_ratio(1, 4).then(|| ["7", "a"].choose(random).unwrap().to_string()),
            decimal_mark: random.random_ratio(1, 4).then_some(DecimalMark::Comma),
            ..Spelling::default()
        },
        ..table(Format::Csv, OnError::Skip)
    }
}

fn random_file(table: &Table, random: &mut ChaCha8Rng) -> Vec<u8> {
    let mut columns = table.schema.columns().to_vec();
    columns.extend(random.random::<bool>().then(|| Column::new("extra", DataType::Varchar)));
    columns.rotate_left(1);
    let ending = *["\n", "\r\n"].choose(random).unwrap();
    let names: Vec<_> = columns.iter().map(|column| &*column.name).collect();
    let mut file = (names.join(",") + ending).into_bytes();
    for _ in 0..150 {
        let fields =
            columns.iter().map(|column| *spellings(column.data_type).choose(random).unwrap());
        let mut line = (fields.collect::<Vec<_>>().join(",") + ending).into_bytes();
        let (at, noise) = (random.random_range(0..line.len()), *NOISE.choose(random).unwrap());
        match random.random_range(0..16) {
            0 => line[at] = noise,
            1 => line.insert(at, noise),
            2 => drop(line.remove(at)),
            3 => line.retain(|byte| b",\r\n".contains(byte)),
            _ => {}
        }
        file.extend(line);
    }
    if random.random_ratio(1, 4) {
        let continental =
            |byte| b".,".iter().position(|&it| it == byte).map_or(byte, |at| b",;"[at]);
        file = file.into_iter().map(continental).collect();
    }
    file
}

#[test]
fn plain_rows_and_chunks_read_as_the_general_decoder_reads_them() {
    let (mut rows, mut malformed) = (0, 0);
    for seed in 0..300 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let table = random_table(random);
        let (bytes, file) = (random_file(&table, random), tempfile::NamedTempFile::new().unwrap());
        std::fs::write(&file, &bytes).unwrap();
        let (mut source, mut expected) = (open(&table, file.path()).unwrap(), Outcome::default());
        source.reader =
            Box::new(TextReader::new(Singly(CsvDecoder::new(&table)), &source.input, None));
        expected.take_ready(&mut source, 4096);
        assert_eq!(read(&table, bytes), expected, "seed {seed}");
        (rows, malformed) = (rows + expected.rows.len(), malformed + expected.malformed.len());
    }
    assert!(rows > 10_000 && malformed > 5_000, "{rows} rows, {malformed} malformed");
}

#[test]
fn the_fast_way_takes_the_usual_spellings() {
    let types = [
        DataType::Timestamp,
        DataType::BigInt,
        DataType::Decimal { precision: 6, scale: 2 },
        DataType::Varchar,
    ];
    let schema = Schema::new(
        ["a", "b", "c", "d"].into_iter().zip(types).map(|(name, it)| Column::new(name, it)),
    );
    let table = Table { schema, scanned: vec![0, 1, 2, 3], ..table(Format::Csv, OnError::Fail) };
    let (mut decoder, mut batch) = (CsvDecoder::new(&table), RowBatch::new(&table.scan_schema()));
    for bytes in ["a,b,c,d\n", "2024-03-01,1,0.5,a\n"].map(str::as_bytes) {
        decoder.decode(Window { bytes, edge: Edge::End }, &mut batch.clone().push());
    }
    let rows = "2024-03-01 08:00:00.5,-12,3.5,car\n2024-03-01T08:00:01Z,,4,\"a, b\"\r\n";
    let bytes = rows.to_owned() + &" ".repeat(64);
    assert_eq!(
        decoder.plain().unwrap().decode(bytes.as_bytes(), bytes.len(), &mut batch, 9),
        rows.len()
    );
    assert_eq!(batch.len(), 2);
}
