//! `exl explain`.

use std::io::{BufWriter, Write};
use std::process::ExitCode;

use exl_mappings::{Composition, Graph, Tgd};
use exl_model::Name;
use exl_model::names::{listed, written};
use exl_model::program::Definition;
use serde_json::json;

use crate::project::{self, ProjectArgs, SelectionArgs};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    project: ProjectArgs,
    #[command(flatten)]
    selection: SelectionArgs,
    /// One tgd for each operator, before composition
    #[arg(long)]
    elementary: bool,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    /// A graph for Graphviz
    Dot,
    Json,
}

pub fn execute(args: Args) -> anyhow::Result<ExitCode> {
    let program = project::load(&args.project, &args.selection)?;
    let graph = Graph::new(&program);
    let composition = if args.elementary { Composition::elementary(&graph) } else { Composition::new(&graph) };
    let mut out = BufWriter::new(std::io::stdout().lock());
    match args.format {
        Format::Text => write_text(&composition, args.elementary, &mut out)?,
        Format::Dot => write_dot(&composition, &mut out)?,
        Format::Json => write_json(&composition, &mut out)?,
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

/// The cubes that are composed into a tgd.
fn composed<'g>(composition: &Composition<'g>, tgd: &Tgd) -> Vec<&'g Name> {
    tgd.nodes.iter().flat_map(|id| composition.graph.names(*id)).filter(|name| **name != tgd.target).collect()
}

fn write_text(composition: &Composition, is_elementary: bool, out: &mut impl Write) -> std::io::Result<()> {
    for (position, tgd) in composition.tgds.iter().enumerate() {
        if is_elementary {
            writeln!(out, "{}", composition.text(tgd))?;
            continue;
        }
        let gap = if position == 0 { "" } else { "\n" };
        writeln!(out, "{gap}{} is materialized because {}", written(&tgd.target), composition.reason(tgd))?;
        let composed = composed(composition, tgd);
        if !composed.is_empty() {
            writeln!(out, "  with {} composed into it", listed(composed.iter().map(|name| written(name)), "and"))?;
        }
        writeln!(out, "  {}", composition.text(tgd))?;
    }
    Ok(())
}

fn write_json(composition: &Composition, out: &mut impl Write) -> std::io::Result<()> {
    let entry = |tgd: &Tgd| {
        json!({
            "target": tgd.target,
            "sources": tgd.sources,
            "text": composition.text(tgd),
            "mappings": composition.mappings(tgd),
            "composed": composed(composition, tgd),
            "reason": composition.reason(tgd).to_string(),
        })
    };
    let tgds: Vec<_> = composition.tgds.iter().map(entry).collect();
    writeln!(out, "{:#}", json!({ "tgds": tgds }))
}

fn write_dot(composition: &Composition, out: &mut impl Write) -> std::io::Result<()> {
    let escaped = |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
    writeln!(out, "digraph tgds {{\n  rankdir = LR;\n  node [shape = box];")?;
    for cube in composition.graph.program.cubes.iter().filter(|cube| matches!(cube.definition, Definition::Source(_))) {
        writeln!(out, "  \"{}\" [shape = cylinder];", escaped(&cube.name))?;
    }
    for tgd in &composition.tgds {
        let (target, label) = (escaped(&tgd.target), escaped(&format!("{}\n{}", tgd.target, composition.reason(tgd))));
        writeln!(out, "  \"{target}\" [label = \"{label}\", tooltip = \"{}\"];", escaped(&composition.text(tgd)))?;
        for source in &tgd.sources {
            writeln!(out, "  \"{}\" -> \"{target}\";", escaped(source))?;
        }
    }
    writeln!(out, "}}")
}
