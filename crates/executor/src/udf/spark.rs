//! Runs a job on Spark: one task for each batch, which starts the same harness as a local worker does.

use std::fs;
use std::io::Cursor;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use exl_kernel::udf::Failure;
use exl_model::settings::{Engine, Spark};
use exl_model::step::{Activity, Step};
use serde::Deserialize;
use serde_json::json;

use super::job::{Ending, Job, Progress};
use super::worker::{STARTING, listen, missing_interpreter, require_script, scratch_failure};
use crate::Error;
use crate::engines::session::Session;
use crate::process::Scratch;

/// How a task ended. Its files are beside its request.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Replied,
    Died(String),
    TimedOut,
    NoInterpreter(String),
}

pub fn session(job: &Job, settings: &Spark) -> Result<Arc<Session>, Failure> {
    require_script(job.script)?;
    Session::shared(&job.script.folder, settings).map_err(spark_failure)
}

/// The replies to the job's batches, in order, and what they took. Without `tasks`, there is one for each core.
pub fn run(session: &Session, job: &Job, tasks: Option<usize>) -> Result<(Vec<Vec<u8>>, Step), Failure> {
    let count = job.call.arguments.len();
    let tasks = tasks.map_or_else(|| session.parallelism().map_err(spark_failure), Ok)?;
    let size = count.div_ceil(tasks);
    let batches: Vec<Range<usize>> = (0..count).step_by(size).map(|start| start..count.min(start + size)).collect();

    let started = Instant::now();
    let folder = Scratch::new().map_err(spark_failure)?;
    let file = |task: usize, name: &str| folder.path().join(format!("{task}.{name}"));
    for (task, batch) in batches.iter().enumerate() {
        fs::write(file(task, "request"), job.request(batch.clone())?).map_err(scratch_failure)?;
    }
    let (harness_name, harness) = job.harness();
    let description = json!({
        "folder": folder.path().to_string_lossy(),
        "tasks": batches.len(),
        "interpreter": job.script.interpreter.to_string_lossy(),
        "harness_name": harness_name,
        "harness": harness,
        "arguments": job.harness_arguments(),
        "script": job.script.file.to_string_lossy(),
        "project": job.script.folder.to_string_lossy(),
        "order": job.order(),
        "time_limit": job.script.timeout,
        "starting": STARTING.as_secs(),
    });
    let answer = session.call(include_str!("spark_tasks.py"), &description).map_err(spark_failure)?;
    let statuses: Vec<Status> =
        serde_json::from_str(&answer).map_err(|_| Failure::new("failed on Spark").with_details(answer.trim()))?;

    let mut replies = Vec::new();
    for (task, (status, batch)) in statuses.into_iter().zip(&batches).enumerate() {
        let read = |name: &str| fs::read(file(task, name)).map_err(scratch_failure);
        listen(Cursor::new(read("printed")?), || {});
        let ending = match status {
            Status::Replied => Ending::Replied(read("reply")?),
            Status::Died(status) => Ending::Died(status),
            Status::TimedOut => Ending::TimedOut,
            Status::NoInterpreter(cause) => return Err(missing_interpreter(job, cause)),
        };
        replies.push(job.reply(ending, &Progress(read("progress")?), batch.clone())?);
    }
    let step = Step {
        workers: Some(batches.len() as u32),
        rows_in: Some(job.value_count(0..count)),
        micros: started.elapsed().as_micros() as u64,
        ..Step::new(Activity::Call, &job.call.function.name, Engine::Spark.name())
    };
    Ok((replies, step))
}

fn spark_failure(error: Error) -> Failure {
    Failure { help: error.help, ..Failure::new("cannot run on Spark").with_details(error.cause) }
}
