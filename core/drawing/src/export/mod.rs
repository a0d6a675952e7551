//! A trace in the formats of other tools.

mod sequence;
mod xmi;

use serde::{Deserialize, Serialize};
use statewalk_report::table::Table;
use statewalk_report::timing::{Axis, Timing};
use statewalk_report::wording::printable;
use statewalk_report::{Outline, Trace, TraceValue, diagram};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Format {
    /// The timing diagram, by steps.
    TimingSvg,
    /// The sequence diagram.
    Svg,
    PlantUml,
    Mermaid,
    Csv,
    /// A UML Interaction.
    Xmi,
}

impl Format {
    /// An extension comes before those that it ends in.
    pub const ALL: [Format; 6] =
        [Format::TimingSvg, Format::Svg, Format::PlantUml, Format::Mermaid, Format::Csv, Format::Xmi];

    /// Without the first dot.
    pub fn extension(self) -> &'static str {
        match self {
            Format::TimingSvg => "timing.svg",
            Format::Svg => "svg",
            Format::PlantUml => "puml",
            Format::Mermaid => "mmd",
            Format::Csv => "csv",
            Format::Xmi => "xmi",
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Format::TimingSvg | Format::Svg => "image/svg+xml",
            Format::PlantUml | Format::Mermaid => "text/plain",
            Format::Csv => "text/csv",
            Format::Xmi => "application/xml",
        }
    }
}

/// Only XMI uses the outline; without it, the Interaction refers to no model.
pub fn export(trace: &Trace, outline: Option<&Outline>, format: Format) -> String {
    match format {
        Format::TimingSvg => {
            Timing::new(trace, Axis::Steps, (trace.steps.len() as f32 * 24.0).clamp(480.0, 2400.0)).document()
        }
        Format::Svg => diagram::svg(trace),
        Format::PlantUml => sequence::plant_uml(trace),
        Format::Mermaid => sequence::mermaid(trace),
        Format::Csv => csv(trace),
        Format::Xmi => xmi::interaction(trace, outline.unwrap_or(&Outline::default())),
    }
}

fn csv(trace: &Trace) -> String {
    let table = Table::new(trace);
    let names = ["step", "time (s)", "events"]
        .into_iter()
        .chain(table.columns.iter().map(|column| column.name.as_str()));
    let rows = (0..).map_while(|step| table.row(trace, step)).enumerate().map(|(step, row)| {
        let cells = row.cells.iter().map(|cell| cell.value.map(TraceValue::to_string).unwrap_or_default());
        [step.to_string(), row.time.to_string(), row.events.join(" | ")].into_iter().chain(cells).collect()
    });
    spreadsheet(std::iter::once(names.map(str::to_owned).collect()).chain(rows))
}

/// CSV in which no cell is a formula: text that starts like one gets an apostrophe in front.
pub fn spreadsheet(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let inert = |cell: String| {
        let cell = printable(&cell);
        let is_number = cell.parse::<f64>().is_ok_and(f64::is_finite);
        if cell.trim_start().starts_with(['=', '+', '-', '@']) && !is_number {
            format!("'{cell}")
        } else {
            cell
        }
    };
    let mut writer = csv::WriterBuilder::new()
        .flexible(true)
        .quote_style(csv::QuoteStyle::NonNumeric)
        .from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.into_iter().map(inert)).expect("a vector takes any bytes");
    }
    String::from_utf8(writer.into_inner().expect("a vector takes any bytes")).expect("every cell is text")
}
