//! The user's settings.

use exl_ide::Target;
use exl_ide::types::HintKind;
use lsp_types::MessageType;
use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

use crate::server::Server;

#[derive(Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    #[serde(deserialize_with = "target")]
    pub target: Target,
    pub inlay_hints: InlayHints,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { target: Target::DuckDb, inlay_hints: InlayHints::default() }
    }
}

#[derive(Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct InlayHints {
    dimensions: bool,
    materialization: bool,
    last_run: bool,
}

impl Default for InlayHints {
    fn default() -> InlayHints {
        InlayHints { dimensions: true, materialization: true, last_run: true }
    }
}

impl InlayHints {
    pub fn shows(&self, kind: HintKind) -> bool {
        match kind {
            HintKind::Type => self.dimensions,
            HintKind::Materialization => self.materialization,
            HintKind::LastRun => self.last_run,
        }
    }
}

pub fn target_named(name: &str) -> Result<Target, String> {
    Target::from_name(name).ok_or_else(|| {
        let known = Target::all().iter().map(|target| format!("`{}`", target.name()));
        format!("`{name}` is not a target; the targets are {}", exl_model::names::listed(known, "and"))
    })
}

fn target<'de, D: Deserializer<'de>>(name: D) -> Result<Target, D::Error> {
    target_named(&String::deserialize(name)?).map_err(de::Error::custom)
}

impl Server {
    /// Settings with a mistake leave the earlier ones in force.
    pub fn configure(&mut self, value: Value) {
        match Option::<Settings>::deserialize(value) {
            Ok(Some(settings)) if settings != self.settings => {
                self.settings = settings;
                if !self.documents.is_empty() {
                    self.refresh_soon();
                }
            }
            Ok(_) => {}
            Err(error) => self.outbox.log(MessageType::WARNING, format!("The settings are ignored: {error}")),
        }
    }
}
