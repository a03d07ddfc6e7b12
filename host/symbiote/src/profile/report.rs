//! A profile in words and tables, for the terminal and for the page.

use std::fmt::{self, Formatter};

use symbiote_offload::ONLY_PICKS;

use super::Profile;
use super::figure::{Figure, Latency};
use super::findings::Findings;
use super::shares::Share;
use super::spending::Part;
use crate::units::{duration, grouped, per_second};

/// The most characters of an operator that a table shows.
const NAME_CHARACTERS: usize = 34;

/// Its first row holds the headings, and its first column the names.
pub struct Table {
    pub title: String,
    pub rows: Vec<Vec<String>>,
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let findings = &self.findings;
        writeln!(f, "{}", findings.opening().join("\n"))?;
        for table in findings.tables() {
            write!(f, "\n{table}")?;
        }
        writeln!(f, "\n{}\n", findings.verdicts().join("\n"))?;
        findings.notes().iter().try_for_each(|(term, meaning)| writeln!(f, "{term:<11}{meaning}"))
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let width = |column: usize| {
            self.rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
        };
        writeln!(f, "{}", self.title)?;
        self.rows.iter().try_for_each(|row| {
            let cells =
                row.iter().enumerate().skip(1).map(|(at, cell)| format!("  {cell:>0$}", width(at)));
            writeln!(
                f,
                "{}",
                format!("  {:<1$}{2}", row[0], width(0), cells.collect::<String>()).trim_end()
            )
        })
    }
}

impl Findings {
    pub fn opening(&self) -> Vec<String> {
        let (rows_in, rows_out, name) =
            (grouped(self.rows_in), grouped(self.rows_out), &self.device.name);
        let mut lines = vec![format!(
            "{rows_in} rows in, {rows_out} out. The results of cpu and {name} agree."
        )];
        if self.winner.is_some() {
            let (operators, cycles) =
                (self.device.operators.join(", "), self.device.cycles_per_row.value);
            let spilled = grouped(self.device.rows_spilled);
            lines.push(format!("On the fabric: {operators}."));
            lines.push(format!("{cycles:.3} cycles a row, and {spilled} rows spilled: simulated."));
        }
        for operator in &self.operators {
            if let Some(reason) = operator.reason.as_ref().filter(|&it| it != ONLY_PICKS) {
                lines.push(format!("On the host: {} ({reason})", shortened(&operator.operator)));
            }
        }
        lines
    }

    pub fn tables(&self) -> Vec<Table> {
        let mut tables = vec![self.speeds()];
        if self.winner.is_some() {
            let spending = &self.device.spending;
            let mean = spending.mean_latency.iter().map(|part| part.seconds.value).sum();
            let whole = self.device.speed.seconds.value;
            tables.extend([
                parts("Where a row's latency goes, with the device", &spending.mean_latency, mean),
                parts(
                    "What is in use at full speed, with the device (host, link and cores overlap)",
                    &spending.whole_run,
                    whole,
                ),
                self.cores(),
            ]);
        }
        tables
    }

    fn speeds(&self) -> Table {
        let headings = ["", "", "rows/s", "p50", "p99", "worst", ""];
        let mut rows = vec![headings.map(String::from).into()];
        let (cpu, device) = (&self.cpu, &self.device.speed);
        rows.push(speed("end to end", "cpu", cpu.rows_per_second, Some(cpu.latency_seconds)));
        rows.push(speed(
            "",
            &self.device.name,
            device.rows_per_second,
            Some(device.latency_seconds),
        ));
        for operator in &self.operators {
            let mut name = shortened(&operator.operator);
            let site = if operator.is_offloaded { "core" } else { "host" };
            for (site, share) in [("cpu", &operator.cpu), (site, &operator.device)] {
                if let Some(Share { rows_per_second, latency_seconds, .. }) = share {
                    rows.push(speed(
                        &std::mem::take(&mut name),
                        site,
                        *rows_per_second,
                        *latency_seconds,
                    ));
                }
            }
        }
        let rate = per_second(self.rows_per_second_arriving);
        Table { title: format!("Throughput at full speed, and latency at {rate} rows/s"), rows }
    }

    fn cores(&self) -> Table {
        let whole = self.device.speed.seconds.value;
        let rows = self.device.spending.cores.iter().map(|core| {
            let shares = [core.busy_seconds, core.starved_seconds, core.stalled_seconds]
                .map(|it| percent(it.value, whole));
            [core.core.into()]
                .into_iter()
                .chain(shares)
                .chain([core.busy_seconds.basis.to_string()])
                .collect()
        });
        let headings = ["", "busy", "starved", "stalled", ""].map(String::from).into();
        Table {
            title: "The cores at full speed".into(),
            rows: [headings].into_iter().chain(rows).collect(),
        }
    }

    pub fn verdicts(&self) -> Vec<String> {
        self.verdicts_with("`--latency-rows` takes more")
    }

    /// `remedy` says how the reader can have the latency of more rows taken.
    pub fn verdicts_with(&self, remedy: &str) -> Vec<String> {
        let Some(winner) = &self.winner else {
            return vec!["No winner: no row of this query goes to the device.".into()];
        };
        let (cpu, device, spending) = (&self.cpu, &self.device.speed, &self.device.spending);
        let ratio = |a: Figure, b: Figure| a.value.max(b.value) / a.value.min(b.value);
        let freed = spending.host_seconds_freed.value;
        let mut verdicts = vec![
            format!(
                "{} wins on throughput ({:.1}×), and {} on latency ({:.1}×): \
                 measured against modelled.",
                winner.throughput,
                ratio(cpu.seconds, device.seconds),
                winner.latency,
                ratio(cpu.latency_seconds.median, device.latency_seconds.median)
            ),
            format!("With the device, the bottleneck is {}.", spending.bottleneck),
            format!(
                "Offloading {} {} of the host's CPU time: {} of what software takes, modelled.",
                if freed < 0.0 { "frees none, and adds" } else { "frees" },
                duration(freed.abs()),
                percent(freed.abs(), cpu.seconds.value)
            ),
            self.break_even(),
        ];
        let behind = [("cpu", cpu), (&self.device.name, device)]
            .into_iter()
            .filter(|(_, side)| !side.keeps_up);
        verdicts.extend(behind.map(|(name, _)| {
            format!("{name} cannot keep up with this rate, so its latency grows without end.")
        }));
        if self.latency_misses_windows {
            verdicts.push(format!(
                "No window closed among the rows whose latency was taken: {remedy}."
            ));
        }
        verdicts
    }

    pub fn break_even(&self) -> String {
        match self.break_even_batch_rows {
            None => "The device does not break even at any batch size.".into(),
            Some(rows) if rows == self.rows_in => {
                "The device breaks even only with several batches in flight.".into()
            }
            Some(rows) => format!("The device breaks even at batches of {} rows.", grouped(rows)),
        }
    }

    pub fn notes(&self) -> Vec<(&'static str, String)> {
        let (clock, link) = (&self.device.model.clock, &self.device.model.link);
        let batches = match self.fewest_batch_rows {
            1 => String::new(),
            rows => format!(", in batches of at least {}", grouped(rows as u64)),
        };
        let model = format!(
            "cycles at {}{} MHz + {} ({} MB/s, {} a round trip) + host",
            if clock.clock_is_assumed { "an assumed " } else { "" },
            clock.clock_hz / 1_000_000,
            link.name,
            per_second(link.bytes_per_second as f64 / 1e6),
            duration(link.round_trip_seconds),
        );
        let stale = if clock.clock_report_is_stale { ", which is of other Verilog" } else { "" };
        let rows = format!("{} rows{batches}", grouped(self.latency_rows as u64));
        vec![
            ("latency", format!("from a row's arrival until all its work is done; {rows}")),
            ("", "for one operator, its own time on the row's batch".into()),
            ("core, host", "where an operator runs when the device is used".into()),
            ("measured", "this machine's wall clock, without Verilator or printing".into()),
            ("simulated", "counted in Verilator; no board was used".into()),
            ("modelled", model),
            ("clock", format!("from {}{stale}", clock.clock_report)),
        ]
    }
}

fn speed(name: &str, site: &str, rate: Figure, latency: Option<Latency>) -> Vec<String> {
    let times = latency.map_or(["–"; 3].map(String::from), |it| {
        [it.median, it.p99, it.worst].map(|it| duration(it.value))
    });
    [name.into(), site.into(), per_second(rate.value)]
        .into_iter()
        .chain(times)
        .chain([rate.basis.to_string()])
        .collect()
}

fn parts(title: &str, parts: &[Part], whole: f64) -> Table {
    let row = |Part { part, seconds }: &Part| {
        vec![
            (*part).into(),
            duration(seconds.value),
            percent(seconds.value, whole),
            seconds.basis.to_string(),
        ]
    };
    let headings = ["", "time", "share", ""].map(String::from).into();
    Table {
        title: title.into(),
        rows: [headings].into_iter().chain(parts.iter().map(row)).collect(),
    }
}

fn percent(part: f64, whole: f64) -> String {
    format!("{:.0}%", 100.0 * part / whole.max(f64::EPSILON))
}

fn shortened(name: &str) -> String {
    match name.char_indices().nth(NAME_CHARACTERS) {
        Some((cut, _)) => format!("{}…", &name[..cut]),
        None => name.into(),
    }
}
