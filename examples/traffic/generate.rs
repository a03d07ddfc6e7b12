//! Writes the inputs of the traffic queries: what a toll road's camera sees, and what its toll
//! station collects.
//!
//! The same seed gives the same files on every machine.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use symbiote::Value;

/// 2024-03-01 07:00:00 UTC, in milliseconds.
const START: i64 = 1_709_276_400_000;
const TOLL_CENTS_AN_AXLE: u32 = 125;
const LANES: u32 = 4;

/// Writes vehicles.csv and payments.jsonl for the traffic queries
#[derive(Parser)]
struct Arguments {
    /// How many vehicles pass, about 12,000 an hour
    #[arg(long, default_value_t = 11_500)]
    vehicles: u32,
    /// What chooses the traffic
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Where the files go
    #[arg(long, default_value = "build/traffic")]
    folder: PathBuf,
}

struct Vehicle {
    plate: String,
    class: &'static str,
    axles: u32,
    lane: u32,
    speed: u32,
}

impl Vehicle {
    fn random(random: &mut impl Rng) -> Self {
        let (class, axles, usual_speed) = match random.random_range(0..100) {
            0..30 => ("compact", 2, 100),
            30..70 => ("mid-size", 2, 105),
            70..85 => ("full-size", 2, 105),
            85..89 => ("bus", 3, 85),
            _ => ("truck", random.random_range(3..=6), 80),
        };
        // A sum of three, so that extreme speeds are rare.
        let spread: u32 = (0..3).map(|_| random.random_range(0..=20)).sum();
        let letters: String = (0..3).map(|_| random.random_range('A'..='Z')).collect();
        Self {
            plate: format!("{letters}-{:04}", random.random_range(0..10_000)),
            class,
            axles,
            lane: random.random_range(1..=LANES),
            speed: usual_speed - 30 + spread,
        }
    }

    /// What it pays. Now and then a large vehicle passes itself off as a car.
    fn payment(&self, random: &mut impl Rng) -> Value {
        let cheats = self.axles > 2 && random.random_ratio(1, 150);
        let axles = if cheats { 2 } else { self.axles };
        Value::Decimal { unscaled: (axles * TOLL_CENTS_AN_AXLE).into(), scale: 2 }
    }
}

fn generate(arguments: &Arguments) -> io::Result<()> {
    fs::create_dir_all(&arguments.folder)?;
    let create = |name| File::create(arguments.folder.join(name)).map(BufWriter::new);
    let (mut vehicles, mut payments) = (create("vehicles.csv")?, create("payments.jsonl")?);
    let time = |milliseconds: i64| Value::Timestamp(milliseconds * 1_000_000);
    let mut random = ChaCha8Rng::seed_from_u64(arguments.seed);
    let mut now = START;
    writeln!(vehicles, "seen,plate,class,axles,lane,speed")?;
    for _ in 0..arguments.vehicles {
        now += random.random_range(1..600);
        let vehicle = Vehicle::random(&mut random);
        let paid = vehicle.payment(&mut random);
        let Vehicle { plate, class, axles, lane, speed } = vehicle;
        writeln!(vehicles, "{},{plate},{class},{axles},{lane},{speed}", time(now))?;
        // Some queue longer than others, so payments are out of order by up to 18 seconds.
        let paid_at = time(now + random.random_range(2_000..20_000));
        writeln!(payments, r#"{{"paid_at":"{paid_at}","plate":"{plate}","paid":{paid}}}"#)?;
    }
    vehicles.flush()?;
    payments.flush()
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let folder = arguments.folder.display();
    if let Err(error) = generate(&arguments) {
        eprintln!("error: cannot write to {folder}: {error}");
        return ExitCode::FAILURE;
    }
    eprintln!("Wrote {} vehicles and their payments to {folder}", arguments.vehicles);
    ExitCode::SUCCESS
}

#[cfg(test)]
mod tests {
    use symbiote::{Device, Query, Results};
    use tempfile::TempDir;

    use super::*;

    fn traffic(seed: u64) -> TempDir {
        let folder = TempDir::new().unwrap();
        let arguments = Arguments { vehicles: 3000, seed, folder: folder.path().into() };
        generate(&arguments).unwrap();
        folder
    }

    fn read(folder: &TempDir, name: &str) -> String {
        fs::read_to_string(folder.path().join(name)).unwrap()
    }

    fn run(sql: &str, folder: &TempDir) -> Results {
        let sql = sql.replace("build/traffic", folder.path().to_str().unwrap());
        let results = Query::new(&sql).unwrap().on(&Device::cpu()).collect().unwrap();
        assert!(results.statistics.sources.values().all(|source| source.late == 0));
        results
    }

    #[test]
    fn the_seed_decides_the_traffic() {
        let [first, again, other] = [1, 1, 2].map(|seed| read(&traffic(seed), "vehicles.csv"));
        assert!(first == again && first != other);
    }

    #[test]
    fn every_mid_size_car_is_counted() {
        let folder = traffic(1);
        let rows = run(include_str!("mid_size_cars.sql"), &folder).rows;
        let counted = rows.iter().map(|row| row[1].to_string().parse::<usize>().unwrap());
        let expected = read(&folder, "vehicles.csv").matches("mid-size").count();
        assert_eq!(counted.sum::<usize>(), expected);
    }

    #[test]
    fn exactly_the_underpayers_are_found() {
        let folder = traffic(1);
        let (vehicles, payments) = (read(&folder, "vehicles.csv"), read(&folder, "payments.jsonl"));
        let underpayer = |(vehicle, payment): (&str, &str)| {
            let fields: Vec<_> = vehicle.split(',').collect();
            (fields[3] != "2" && payment.ends_with(":2.50}")).then(|| fields[1].to_owned())
        };
        let passages = vehicles.lines().skip(1).zip(payments.lines());
        let mut expected: Vec<_> = passages.filter_map(underpayer).collect();
        let rows = run(include_str!("underpaid_tolls.sql"), &folder).rows;
        let mut found: Vec<_> = rows.iter().map(|row| row[1].to_string()).collect();
        expected.sort();
        found.sort();
        assert!(!expected.is_empty());
        assert_eq!(found, expected);
    }
}
