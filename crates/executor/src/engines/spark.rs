//! Starts Spark. A run's queries and its user functions share one application, since a second might get no cores.

use std::path::{MAIN_SEPARATOR, Path};
use std::process::Command;
use std::sync::{Arc, Mutex, Weak};

use exl_model::settings::Spark;
use serde_json::{Value, json};

use super::dialogue::Dialogue;
use super::session::{MADE, Session};
use crate::process::Scratch;
use crate::threads::lock;
use crate::{Error, Result};

/// Inside the scratch folder, it has a folder for each table.
pub const WAREHOUSE: &str = "warehouse";

impl Session {
    /// The Spark that is in use, or else a new one for the project at `root`.
    pub fn shared(root: &Path, settings: &Spark) -> Result<Arc<Session>> {
        static IN_USE: Mutex<Weak<Session>> = Mutex::new(Weak::new());
        let mut in_use = lock(&IN_USE);
        let session = in_use.upgrade().map_or_else(|| start(root, settings), Ok)?;
        *in_use = Arc::downgrade(&session);
        Ok(session)
    }

    /// Runs `main(spark, argument)` of a Python program in the driver, and gives what it prints.
    pub fn call(&self, program: &str, argument: &Value) -> Result<String> {
        let mut dialogue = self.dialogue();
        dialogue.forget_messages();
        let answer = dialogue.ask(&format!("{}\n", json!({ "call": program, "with": argument })))?;
        answer.trim_end().strip_suffix(MADE).map(str::to_owned).ok_or_else(|| dialogue.fault())
    }

    /// The number of tasks that keep the executors busy.
    pub fn parallelism(&self) -> Result<usize> {
        let answer = self.call("def main(spark, _): print(spark.sparkContext.defaultParallelism)", &Value::Null)?;
        answer.trim().parse().map_err(|_| Error::new(format!("spark gave `{}` for its number of cores", answer.trim())))
    }
}

fn start(root: &Path, settings: &Spark) -> Result<Arc<Session>> {
    let scratch = settings.scratch.as_ref().map_or_else(Scratch::new, |folder| Scratch::inside(&root.join(folder)))?;
    scratch.write("driver.py", include_str!("spark_driver.py"))?;

    // `pyspark` puts its libraries on the path, and then runs this file in place of its shell.
    let mut command = Command::new("pyspark");
    command.env("PYSPARK_DRIVER_PYTHON_OPTS", "driver.py");
    let mut dialogue = Dialogue::start(command, "spark", &scratch)?;
    dialogue.ask(&format!("{}\n", configuration(settings, scratch.path())))?;
    Ok(Session::new(dialogue, scratch))
}

fn configuration(settings: &Spark, scratch: &Path) -> Value {
    let mut conf = json!({
        "spark.app.name": "exl",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.local.dir": scratch,
        "spark.driver.defaultJavaOptions": format!("\"-Djava.io.tmpdir={}\"", scratch.display()),
    });
    match &settings.master {
        Some(master) => conf["spark.master"] = master.as_str().into(),
        None => {
            conf["spark.master"] = "local[*]".into();
            conf["spark.driver.host"] = "127.0.0.1".into();
            conf["spark.sql.shuffle.partitions"] = (4 * rayon::current_num_threads()).to_string().into();
        }
    }
    for (name, value) in &settings.conf {
        conf[name] = value.to_string().into();
    }
    // Tables must stay in the scratch folder, whatever catalog the site has.
    conf["spark.sql.catalogImplementation"] = "in-memory".into();
    conf["spark.sql.warehouse.dir"] = location(&scratch.join(WAREHOUSE)).into();
    // Otherwise a row with too many cells would pass unseen.
    conf["spark.sql.csv.parser.columnPruning.enabled"] = "false".into();
    conf["spark.sql.ansi.enabled"] = "true".into();
    for direction in ["Read", "Write"] {
        conf[format!("spark.sql.parquet.datetimeRebaseModeIn{direction}")] = "CORRECTED".into();
    }
    conf
}

/// A local path as Spark names it.
pub fn location(path: &Path) -> String {
    format!("file:///{}", path.to_string_lossy().replace(MAIN_SEPARATOR, "/").trim_start_matches('/'))
}
