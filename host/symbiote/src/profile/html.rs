//! A profile as one web page, with no script and nothing to fetch.

mod chart;

use super::findings::Findings;
use super::report::Table;
use crate::units::{duration, grouped};
use chart::{Axis, Chart, Series};

const STYLE: &str = include_str!("html/page.css");

pub fn page(findings: &Findings) -> String {
    let paragraphs = |lines: Vec<String>| {
        lines.iter().map(|line| format!("<p>{}</p>\n", escaped(line))).collect::<String>()
    };
    let note = |(term, meaning): &(&str, String)| {
        format!("<dt>{term}</dt><dd>{}</dd>\n", escaped(meaning))
    };
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n\
         <title>Symbiote profile</title>\n<style>\n{STYLE}</style>\n\
         <h1>cpu against {}</h1>\n{}<section class=\"verdict\">\n{}</section>\n\
         <section class=\"charts\">\n{}{}</section>\n{}<dl>\n{}</dl>\n</html>\n",
        escaped(&findings.device.name),
        paragraphs(findings.opening()),
        paragraphs(findings.verdicts()),
        latencies(findings),
        batch_sizes(findings),
        findings.tables().iter().map(table).collect::<String>(),
        findings.notes().iter().map(note).collect::<String>(),
    )
}

fn legends(findings: &Findings) -> [String; 2] {
    ["cpu, measured".into(), format!("{}, modelled", escaped(&findings.device.name))]
}

fn latencies(findings: &Findings) -> Chart {
    let sides = [&findings.cpu, &findings.device.speed].map(|side| {
        let rows =
            side.latency_distribution.buckets.iter().map(|it| it.rows).sum::<u64>().max(1) as f64;
        let corners = side.latency_distribution.buckets.iter().flat_map(|bucket| {
            let share = 100.0 * bucket.rows as f64 / rows;
            [
                (bucket.from_seconds, 0.0),
                (bucket.from_seconds, share),
                (bucket.to_seconds, share),
                (bucket.to_seconds, 0.0),
            ]
        });
        corners.collect()
    });
    Chart {
        title: "Distribution of latency",
        caption: "The share of rows at each latency, from arrival until all their work is done."
            .into(),
        x: Axis { is_logarithmic: true, label: duration },
        y: Axis { is_logarithmic: false, label: |share| format!("{share:.0}%") },
        series: Series::pair(legends(findings), sides, true),
        mark: None,
    }
}

fn batch_sizes(findings: &Findings) -> Chart {
    let sizes = findings.batch_sizes.iter().filter(|size| size.rows > 0);
    let point = |rows: u64, seconds: f64| (rows as f64, seconds / rows as f64);
    let cpu = sizes.clone().map(|it| point(it.rows, it.cpu_seconds.value)).collect();
    let device = sizes.map(|it| point(it.rows, it.device_seconds.value)).collect();
    Chart {
        title: "Time a row, by rows in a batch",
        caption: format!(
            "{} The last point is the whole input, with several batches in flight.",
            findings.break_even()
        ),
        x: Axis { is_logarithmic: true, label: |rows| grouped(rows.round() as u64) },
        y: Axis { is_logarithmic: true, label: duration },
        series: Series::pair(legends(findings), [cpu, device], false),
        mark: findings.break_even_batch_rows.map(|rows| (rows as f64, "breaks even")),
    }
}

fn table(Table { title, rows }: &Table) -> String {
    let row = |(index, cells): (usize, &Vec<String>)| {
        let tag = if index == 0 { "th" } else { "td" };
        let cells: String =
            cells.iter().map(|cell| format!("<{tag}>{}</{tag}>", escaped(cell))).collect();
        format!("<tr>{cells}</tr>\n")
    };
    format!(
        "<h2>{}</h2>\n<table>\n{}</table>\n",
        escaped(title),
        rows.iter().enumerate().map(row).collect::<String>()
    )
}

/// Names and literals come from the query, and are never markup.
fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
