//! From the command line's arguments to a checked program.

use std::path::PathBuf;

use exl_model::program::Program;

/// The arguments that name a project and set its parameters.
#[derive(clap::Args)]
pub struct ProjectArgs {
    /// A file or folder of the project
    #[arg(default_value = ".")]
    pub path: PathBuf,
    /// Set a parameter; repeatable
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = parse_assignment)]
    pub parameters: Vec<(String, String)>,
}

fn parse_assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

/// The arguments that choose which cubes are results.
#[derive(clap::Args)]
pub struct SelectionArgs {
    /// Every derived cube
    #[arg(long, conflicts_with_all = ["cubes", "changed"])]
    pub all: bool,
    /// This cube, and only what it needs; repeatable
    #[arg(long = "cube", value_name = "NAME", conflicts_with = "changed")]
    pub cubes: Vec<String>,
    /// The results downstream of this cube, and only what they need; repeatable
    #[arg(long, value_name = "NAME")]
    pub changed: Vec<String>,
}

/// The chosen results with what they need, and the assertions to check. Diagnostics go to standard error.
pub fn load(_project: &ProjectArgs, _selection: &SelectionArgs) -> anyhow::Result<Program> {
    anyhow::bail!("loading a project is not supported yet")
}

/// The project's tests with what they need.
pub fn load_tests(_project: &ProjectArgs) -> anyhow::Result<Program> {
    anyhow::bail!("loading a project is not supported yet")
}
