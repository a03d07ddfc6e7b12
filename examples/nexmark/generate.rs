//! Writes the inputs of the Nexmark queries: the people, auctions and bids of an auction site.
//!
//! The `nexmark` crate seeds each event with its number, so every run writes the same files.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use nexmark::EventGenerator;
use nexmark::config::NexmarkConfig;
use nexmark::event::{Auction, Bid, Event, Person};
use symbiote::Value;

/// 2024-03-01 23:59:45 UTC in milliseconds, so that even a short run has two days.
const START: u64 = 1_709_337_585_000;
const SIDE_INPUT_ROWS: u32 = 10_000;

/// Writes person.csv, auction.csv, bid.csv and side_input.csv for the Nexmark queries
#[derive(Parser)]
struct Arguments {
    /// How many events: of every 50, one is a person, three are auctions and the rest are bids
    #[arg(long, default_value_t = 500_000)]
    events: usize,
    /// Events in a second of event time
    #[arg(long, default_value = "10000")]
    rate: NonZero<usize>,
    /// Where the files go
    #[arg(long, default_value = "build/nexmark")]
    folder: PathBuf,
}

fn time(milliseconds: u64) -> Value {
    Value::Timestamp(milliseconds as i64 * 1_000_000)
}

fn generate(Arguments { events, rate, folder }: &Arguments) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let create = |name: &str, header: &str| {
        let mut file = BufWriter::new(File::create(folder.join(name))?);
        writeln!(file, "{header}").map(|()| file)
    };
    let mut people =
        create("person.csv", "id,name,email_address,credit_card,city,state,date_time,extra")?;
    let mut auctions = create(
        "auction.csv",
        "id,item_name,description,initial_bid,reserve,date_time,expires,seller,category,extra",
    )?;
    let mut bids = create("bid.csv", "auction,bidder,price,channel,url,date_time,extra")?;
    let mut side_input = create("side_input.csv", "key,value")?;

    let (first_rate, next_rate) = (rate.get(), rate.get());
    let config = NexmarkConfig { base_time: START, first_rate, next_rate, ..Default::default() };
    for event in EventGenerator::new(config).take(*events) {
        match event {
            Event::Person(it) => write_person(&mut people, it),
            Event::Auction(it) => write_auction(&mut auctions, it),
            Event::Bid(it) => write_bid(&mut bids, it),
        }?;
    }
    (0..SIDE_INPUT_ROWS).try_for_each(|key| writeln!(side_input, "{key},value {key}"))?;
    [people, auctions, bids, side_input].iter_mut().try_for_each(Write::flush)
}

fn write_person(file: &mut impl Write, person: Person) -> io::Result<()> {
    let Person { id, name, email_address, credit_card, city, state, date_time, extra } = person;
    let at = time(date_time);
    writeln!(file, "{id},{name},{email_address},{credit_card},{city},{state},{at},{extra}")
}

fn write_auction(file: &mut impl Write, auction: Auction) -> io::Result<()> {
    let Auction { id, item_name, description, initial_bid, reserve, seller, category, .. } =
        &auction;
    let (opens, closes) = (time(auction.date_time), time(auction.expires));
    write!(file, "{id},{item_name},{description},{initial_bid},{reserve},")?;
    writeln!(file, "{opens},{closes},{seller},{category},{}", auction.extra)
}

fn write_bid(file: &mut impl Write, bid: Bid) -> io::Result<()> {
    let Bid { auction, bidder, price, channel, url, date_time, extra } = bid;
    writeln!(file, "{auction},{bidder},{price},{channel},{url},{},{extra}", time(date_time))
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    generate(&arguments).map_or_else(
        |why| {
            eprintln!("error: cannot write to {}: {why}", arguments.folder.display());
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use symbiote::{Device, Query};

    use super::*;

    const MANUAL: &str = include_str!("../../docs/nexmark.md");

    /// Each query that the manual links to, over the files of a folder, and the last cell of its row.
    fn queries(folder: &Path) -> Vec<(&'static str, Query, &'static str)> {
        let query = |row: &'static str| {
            let (name, _) = row.strip_prefix("| [")?.split_once(']')?;
            let path = format!("{}/../../examples/nexmark/{name}.sql", env!("CARGO_MANIFEST_DIR"));
            let sql = fs::read_to_string(path).unwrap();
            let query = Query::new(&sql.replace("build/nexmark", folder.to_str()?)).unwrap();
            Some((name, query, row.rsplit('|').nth(1)?))
        };
        let queries: Vec<_> = MANUAL.lines().filter_map(query).collect();
        assert_eq!(queries.len(), 22);
        queries
    }

    #[test]
    fn each_query_in_the_manual_gives_rows() {
        let folder = tempfile::tempdir().unwrap();
        let rate = NonZero::new(100).unwrap();
        generate(&Arguments { events: 3_000, rate, folder: folder.path().into() }).unwrap();
        for (name, query, _) in queries(folder.path()) {
            assert!(!query.on(&Device::cpu()).collect().unwrap().rows.is_empty(), "{name}");
        }
    }

    #[test]
    #[cfg(feature = "sim")]
    fn the_manual_says_what_is_offloaded() {
        let device = Device::open("sim").unwrap();
        for (name, query, offloaded) in queries(Path::new("unread")) {
            let plan = query.explain(&device);
            for kind in ["filter", "map", "join", "aggregate"] {
                let is_offloaded = plan.contains(&format!("║ {kind}"));
                assert_eq!(offloaded.contains(kind), is_offloaded, "{name}'s {kind}:\n{plan}");
            }
        }
    }

    #[test]
    fn processing_time_is_refused() {
        let sql = include_str!("q0.sql").replace("SELECT", "SELECT PROCTIME(),");
        assert!(Query::new(&sql).unwrap_err().to_string().contains("would depend on the run"));
    }
}
