//! Editing a wrangle file whose source is huge, beside one whose source is small.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;

use super::FRAME_MILLISECONDS;
use super::client::Client;
use super::document::Document;
use super::session::median_of;
use crate::bench::Case;
use crate::bench::wrangle::{METERS, lines, meter};

/// These many records are about a megabyte, which is repeated.
const BLOCK: usize = 650;

/// A wait that is shorter is not felt as one.
const AT_ONCE_MILLISECONDS: f64 = 100.0;

pub fn compare_sources(case: &mut Case) -> Result<()> {
    let (small, huge) = (take_timings(case, "small", 1)?, take_timings(case, "huge", case.scaled(1_000))?);
    for ((what, small, _), (_, huge, most)) in small.into_iter().zip(huge) {
        let value = format!("{huge:.2} ms; with 1 MB, {small:.2} ms");
        case.figure(what, value, &format!("at most {most:.0} ms"), Some(huge <= most));
    }
    Ok(())
}

/// Each with its goal.
fn take_timings(case: &Case, name: &str, megabytes: usize) -> Result<Vec<(&'static str, f64, f64)>> {
    case.write(&format!("{name}/meters.wrangle"), format!("from \"../{name}.jsonl\"{METERS}"))?;
    case.data(&format!("{name}.jsonl"), |out, rng| {
        let mut block = Vec::new();
        lines(&mut block, rng, BLOCK, meter)?;
        Ok((0..megabytes).try_for_each(|_| out.write_all(&block))?)
    })?;
    let folder = case.folder().join(name);
    let mut client = Client::start(case.exl(&["lsp"]).command(), &folder)?;

    let start = Instant::now();
    let mut document = Document::open_file(&mut client, &folder.join("meters.wrangle"), "wrangle")?;
    let field = document.find("\"ID\"", "customerID")?;
    let params = json!({"textDocument": {"uri": document.uri}, "position": field.to_json()});
    while !client.request("textDocument/completion", params.clone())?.1.to_string().contains("consumption") {
        ensure!(start.elapsed() < Duration::from_secs(60), "the data's fields are never offered");
        std::thread::sleep(Duration::from_millis(2));
    }
    let sampled = start.elapsed().as_secs_f64() * 1000.0;

    let mut type_key = |client: &mut Client, round: usize| {
        document.edit(client, document.find("\"ID\"", "D")?, 1, ["E", "D"][round % 2], 0)
    };
    let keystroke = median_of(30, |round| type_key(&mut client, round))?;
    let mut timings = vec![
        ("from opening to the data's fields", sampled, AT_ONCE_MILLISECONDS),
        ("keystroke to diagnostics", keystroke, FRAME_MILLISECONDS),
    ];
    for (what, method, most) in [
        ("hover", "textDocument/hover", FRAME_MILLISECONDS),
        ("completion", "textDocument/completion", FRAME_MILLISECONDS),
        ("preview", "exl/preview", AT_ONCE_MILLISECONDS),
    ] {
        let time = median_of(10, |round| {
            type_key(&mut client, round)?;
            Ok(client.request(method, params.clone())?.0)
        })?;
        timings.push((what, time, most));
    }
    Ok(timings)
}
