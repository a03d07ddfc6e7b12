//! Whatever is done to a file, it is described or refused, and then reads alike on any threads,
//! after any bookmark, and as a body.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use symbiote_model::Zone;

use super::*;
use crate::Survey;

const SAMPLES: [&[u8]; 3] = [
    b"sep=;\nTitle\nts;v;name\n14.03.2024 8:05 PM;1.234,5;Stra\xDFe\n15/03/24 20:05;1,234;\"a\nb\"\n",
    b"ts,v,at\n2024-10-27 02:59:00,1.5e3,1709280000\n\"Thu, 14 Mar 2024 20:05 GMT+1\",-0.25,NA\n",
    b"{\"ts\":\"20240314T2005Z\",\"p\":{\"x\":1.5,\"q\":{\"y\":\"\\u00df\"}},\"at\":1709280000000}\n",
];
const NOISE: &[u8] = b"0199999-+.:,;/ \"\r\n{}[]ZTe\0\xC3\xA0\xE2";

fn mutated(random: &mut ChaCha8Rng) -> Vec<u8> {
    let mut bytes = SAMPLES.choose(random).unwrap().repeat(random.random_range(1..5));
    for _ in 0..random.random_range(0..8) {
        let (at, noise) = (random.random_range(0..bytes.len()), *NOISE.choose(random).unwrap());
        match random.random_range(0..4) {
            0 => bytes[at] = noise,
            1 => bytes.insert(at, noise),
            2 => drop(bytes.splice(at..at, vec![noise; random.random_range(1..70)])),
            _ => drop(bytes.remove(at)),
        }
    }
    bytes
}

#[test]
fn a_mutated_file_never_panics() {
    let mut rows = 0;
    for seed in 0..300 {
        let bytes = mutated(&mut ChaCha8Rng::seed_from_u64(seed));
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, &bytes).unwrap();
        let Ok(survey) = Survey::of(&[file.path().into()]) else { continue };
        let schema = Schema::new(survey.columns.into_iter().map(|column| column.item));
        let scanned = (0..schema.width()).collect();
        let mut table = Table { schema, scanned, ..table(survey.format, OnError::Skip) };
        table.spelling.zone = Zone::named("Europe/Berlin");
        let (from_file, from_body) = (read(&table, &bytes), messages::body(&table, &bytes));
        if from_file.error.is_empty() {
            assert_eq!(from_body, from_file, "seed {seed}");
        }
        rows += from_file.rows.len();
    }
    assert!(rows > 200, "{rows} rows");
}
