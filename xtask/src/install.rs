//! Installs the program and the extension from this checkout.

use anyhow::Result;

use crate::extension;
use crate::shell::{cargo, program, root, run, target_folder};

const EDITORS: [&str; 5] = ["code", "code-insiders", "codium", "positron", "code-server"];

pub fn execute() -> Result<()> {
    run(cargo().args(["install", "--locked", "--force", "--path", "crates/exl"]))?;

    let editors: Vec<_> = EDITORS.iter().filter_map(|name| program(name).ok()).collect();
    if editors.is_empty() {
        eprintln!("No extension was installed, since none of {} is on PATH.", EDITORS.join(", "));
    } else {
        let vsix = target_folder().join("exl.vsix");
        extension::package(&vsix, None)?;
        for mut editor in editors {
            run(editor.arg("--force").arg("--install-extension").arg(&vsix))?;
        }
    }
    eprintln!("For Neovim, add {} to 'runtimepath'.", root().join("editors/neovim").display());
    Ok(())
}
