//! A chart of two series, as SVG that takes its colours from the page.

use std::fmt::{self, Formatter};

/// The corners of the plot, within a picture of 480 by 280.
const LEFT: f64 = 64.0;
const RIGHT: f64 = 456.0;
const TOP: f64 = 34.0;
const BOTTOM: f64 = 254.0;

pub struct Chart {
    pub title: &'static str,
    pub caption: String,
    pub x: Axis,
    pub y: Axis,
    pub series: [Series; 2],
    /// A place on the horizontal axis, and what it is.
    pub mark: Option<(f64, &'static str)>,
}

pub struct Axis {
    /// If not, it starts at zero.
    pub is_logarithmic: bool,
    pub label: fn(f64) -> String,
}

pub struct Series {
    legend: String,
    class: &'static str,
    points: Vec<(f64, f64)>,
    is_filled: bool,
}

impl Series {
    /// Those of software and of the device.
    pub fn pair(
        [cpu, device]: [String; 2],
        [on_cpu, on_device]: [Vec<(f64, f64)>; 2],
        is_filled: bool,
    ) -> [Self; 2] {
        [(cpu, "cpu", on_cpu), (device, "device", on_device)].map(|(legend, class, points)| Self {
            legend,
            class,
            points,
            is_filled,
        })
    }
}

/// An axis that has been fitted to its values.
struct Scale {
    is_logarithmic: bool,
    ticks: Vec<f64>,
    pixels: [f64; 2],
}

impl Scale {
    fn new(axis: &Axis, values: impl Iterator<Item = f64> + Clone, pixels: [f64; 2]) -> Self {
        let positive = values.filter(|&value| value > 0.0);
        let least = positive.clone().reduce(f64::min).unwrap_or(1.0);
        let greatest = positive.reduce(f64::max).unwrap_or(1.0);
        let ticks = if axis.is_logarithmic {
            let first = least.log10().floor() as i32;
            (first..=(greatest.log10().ceil() as i32).max(first + 1))
                .map(|power| 10_f64.powi(power))
                .collect()
        } else {
            (0..=4).map(|step| f64::from(step) * (greatest / 20.0).ceil() * 5.0).collect()
        };
        Self { is_logarithmic: axis.is_logarithmic, ticks, pixels }
    }

    fn at(&self, value: f64) -> f64 {
        let [first, last, value] =
            [self.ticks[0], self.ticks[self.ticks.len() - 1], value.max(self.ticks[0])]
                .map(|value| if self.is_logarithmic { value.log10() } else { value });
        self.pixels[0] + (self.pixels[1] - self.pixels[0]) * (value - first) / (last - first)
    }
}

impl fmt::Display for Chart {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let points = self.series.iter().flat_map(|series| &series.points);
        let x = Scale::new(&self.x, points.clone().map(|point| point.0), [LEFT, RIGHT]);
        let y = Scale::new(&self.y, points.map(|point| point.1), [BOTTOM, TOP]);
        writeln!(
            f,
            "<figure><h2>{0}</h2>\n<svg viewBox=\"0 0 480 280\" role=\"img\" aria-label=\"{0}\">",
            self.title
        )?;
        for (at, label) in x.ticks.iter().map(|&tick| (x.at(tick), (self.x.label)(tick))) {
            writeln!(f, "<path class=\"grid\" d=\"M{at:.1} {TOP}V{BOTTOM}\"/>")?;
            writeln!(
                f,
                "<text x=\"{at:.1}\" y=\"{}\" text-anchor=\"middle\">{label}</text>",
                BOTTOM + 17.0
            )?;
        }
        for (at, label) in y.ticks.iter().map(|&tick| (y.at(tick), (self.y.label)(tick))) {
            writeln!(f, "<path class=\"grid\" d=\"M{LEFT} {at:.1}H{RIGHT}\"/>")?;
            writeln!(
                f,
                "<text x=\"{}\" y=\"{:.1}\" text-anchor=\"end\">{label}</text>",
                LEFT - 7.0,
                at + 4.0
            )?;
        }
        if let Some((at, what)) = self.mark.map(|(value, what)| (x.at(value), what)) {
            writeln!(f, "<path class=\"mark\" d=\"M{at:.1} {TOP}V{BOTTOM}\"/>")?;
            writeln!(
                f,
                "<text x=\"{:.1}\" y=\"{}\" text-anchor=\"end\">{what}</text>",
                at - 5.0,
                TOP + 14.0
            )?;
        }
        for (Series { legend, class, points, is_filled }, indent) in
            self.series.iter().zip([LEFT, 240.0])
        {
            let placed = points.iter().map(|&(across, up)| (x.at(across), y.at(up)));
            let path: String =
                placed.clone().map(|(across, up)| format!("{across:.1},{up:.1} ")).collect();
            writeln!(
                f,
                "<g class=\"{class}\"><{} points=\"{path}\"/>",
                if *is_filled { "polygon" } else { "polyline" }
            )?;
            for (across, up) in placed.filter(|_| !is_filled) {
                writeln!(f, "<circle cx=\"{across:.1}\" cy=\"{up:.1}\" r=\"3\"/>")?;
            }
            writeln!(
                f,
                "<circle cx=\"{}\" cy=\"12\" r=\"5\"/></g><text x=\"{}\" y=\"16\">{legend}</text>",
                indent + 5.0,
                indent + 16.0
            )?;
        }
        writeln!(f, "</svg>\n<figcaption>{}</figcaption></figure>", self.caption)
    }
}
