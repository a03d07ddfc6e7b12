//! An explanation as `explain` prints it.

use std::fmt::{self, Display};

use symbiote_model::SERVER;

use super::{Explanation, LinkExplanation, OperatorExplanation, SiteExplanation};

impl Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts: Vec<_> = self.sites.iter().map(ToString::to_string).collect();
        parts.extend(self.links.iter().map(ToString::to_string));
        if !self.assumptions.is_empty() {
            let lines: Vec<_> = self.assumptions.iter().map(|it| format!("  - {it}\n")).collect();
            parts.push(format!("The model takes it that:\n{}", lines.concat()));
        }
        f.write_str(&parts.join("\n"))
    }
}

impl Display for SiteExplanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}{}", if self.site == SERVER { "" } else { "node " }, self.site)?;
        for OperatorExplanation { number, text, reason, .. } in &self.operators {
            writeln!(f, "{:>4}  {text}", number.map(|it| it.to_string()).unwrap_or_default())?;
            if !reason.is_empty() {
                writeln!(f, "{:10}({reason})", "")?;
            }
        }
        if let Some(placement) = &self.placement {
            writeln!(f, "  on its device:")?;
            placement.lines().try_for_each(|line| writeln!(f, "    {line}"))?;
        } else if let Some(bounds) = &self.bounds {
            // A placement tells them itself.
            writeln!(f, "      bounds: {bounds}")?;
        }
        Ok(())
    }
}

impl Display for LinkExplanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { id, from, to, columns, bytes_per_row, source, .. } = self;
        writeln!(f, "link {id}: {from} → {to}")?;
        writeln!(f, "  carries {}: {bytes_per_row} bytes a row", columns.join(", "))?;
        let (rows, bytes) = (figure(self.rows_per_second), rate(self.bytes_per_second));
        let whole = rate(self.source_bytes_per_second);
        writeln!(
            f,
            "  sends {rows} rows/s, {bytes}, where {source} would take {whole} (modelled)"
        )?;
        let saved = self.saved_bytes_per_second;
        if saved <= 0.0 {
            return writeln!(f, "  saves nothing (modelled)");
        }
        // Rounded down, so that it never claims that nothing crosses.
        let percent = (saved / self.source_bytes_per_second * 1e4).floor() / 100.0;
        writeln!(f, "  saves {}, or {percent}% (modelled)", rate(saved))
    }
}

/// A number to three digits, or a whole one.
pub(super) fn figure(number: f64) -> String {
    let decimals = (2.0 - number.log10().floor()).clamp(0.0, 9.0) as usize;
    let text = format!("{number:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
}

pub(super) fn rate(bytes: f64) -> String {
    let units = [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
    // What rounds to 1000 takes the next unit.
    let (size, unit) =
        units.into_iter().find(|(size, _)| bytes >= size * 0.9995).unwrap_or((1.0, "B"));
    format!("{} {unit}/s", figure(bytes / size))
}
