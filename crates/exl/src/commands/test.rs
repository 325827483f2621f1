//! `exl test`.

use std::io::{self, Write};
use std::process::ExitCode;

use exl_executor::heading;
use exl_kernel::Verdict;

use crate::project::{self, ProjectArgs};
use crate::terminal::{self, printable, progress};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    project: ProjectArgs,
}

pub fn execute(args: Args) -> anyhow::Result<ExitCode> {
    let program = project::load_tests(&args.project)?;
    let verdicts = progress::show(|monitor| exl_executor::test(&program, monitor));
    let mut report = String::new();
    let mut failed = 0;
    for (test, verdict) in program.tests.iter().zip(&verdicts) {
        let fault = match verdict {
            Ok(verdict) if verdict.passed => {
                report += &format!("ok      {}\n", test.name);
                continue;
            }
            Ok(verdict) => format!("{}\n{}", verdict.summary(), first_difference(verdict)),
            Err(error) => format!("could not be computed\n{error}"),
        };
        failed += 1;
        report += &format!("FAILED  {} {}\n", heading(&test.name, &test.origin), fault.replace('\n', "\n        "));
    }
    report += &match verdicts.len() {
        0 => "the project has no `test` statement\n".to_owned(),
        count => format!("{} passed, {failed} failed\n", count - failed),
    };
    // A reader that has gone away must not turn a failure into a success.
    let printed = io::stdout().write_all(report.as_bytes());
    Ok(if failed > 0 { ExitCode::FAILURE } else { printed.map(|()| ExitCode::SUCCESS)? })
}

fn first_difference(Verdict { offenders, .. }: &Verdict) -> String {
    let side = |(label, value): (&str, Option<f64>)| format!("{label} is {}", terminal::value(value));
    let sides = offenders.headings().zip(offenders.values(0)).map(side).collect::<Vec<_>>().join(", and ");
    let place = if offenders.dims().is_empty() { String::new() } else { format!("at {}: ", offenders.describe(0)) };
    printable(&(place + &sides))
}
