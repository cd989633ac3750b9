//! `turngrid test` for an app: a contract that inherits `AppMeta` or `RivalryMemory`, and has no referee.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use serde_json::json;
use turngrid_bindings::Artifact;
use turngrid_build::Project;
use turngrid_harness::{
    Fault,
    app::{self, AppReport},
    memory::{self, Scenario},
};

use crate::{
    game_file::{self, GameFile},
    options::ConstructorArgs,
    output::{Output, Usage, one_line},
};

#[derive(Args)]
pub struct AppOptions {
    #[command(flatten)]
    arguments: ConstructorArgs,
    /// For a contract that inherits RivalryMemory: the contract that plays one match of it, as FILE.sol or FILE.sol:NAME
    /// [default: test/NAMEScenario.sol].
    #[arg(long, value_name = "FILE")]
    scenario: Option<String>,
}

impl AppOptions {
    /// Loads a game, or an app with its constructor's arguments.
    pub fn load(&self, text: &str) -> Result<&'static Artifact> {
        let contract = self.arguments.apply(game_file::game_or_app(text)?)?;
        if self.scenario.is_some() && (contract.is_game || !memory::is_implemented_by(contract)) {
            let name = contract.name;
            return Err(Usage::of(format!(
                "{name} takes no --scenario, which is for a contract that inherits RivalryMemory and has no referee"
            )));
        }
        Ok(contract)
    }

    pub fn check(&self, app: &'static Artifact, has_reference: bool, out: &Output) -> Result<()> {
        let name = app.name;
        if has_reference {
            return Err(Usage::of(format!("{name} has no rules to compare, so it takes no --reference")));
        }
        let scenario = self.load_scenario(app)?;
        match app::check(app, scenario.as_ref()) {
            Ok(report) => {
                let document = json!({ "ok": true, "app": name, "passed": report.passed, "notes": report.notes, "manifest": report.manifest });
                out.result(document, describe(name, &report))
            }
            Err(fault) => {
                let explanation = explain(app, &fault);
                out.result(
                    json!({ "ok": false, "app": name, "error": explanation }),
                    format!("{name} does not pass."),
                )?;
                bail!(explanation)
            }
        }
    }

    fn load_scenario(&self, app: &Artifact) -> Result<Option<Scenario>> {
        let contract = match &self.scenario {
            Some(text) => GameFile::parse(text)
                .ok_or_else(|| Usage::of("--scenario takes a .sol file or a forge artifact"))?
                .load_any()?,
            None if memory::is_implemented_by(app) => {
                let name = format!("{}Scenario", app.name);
                let Some(path) = find_scenario(app, &name)? else { return Ok(None) };
                GameFile::recorded(&path.to_string_lossy(), &name).load_any()?
            }
            None => return Ok(None),
        };
        Ok(Some(Scenario::from_contract(contract)?))
    }
}

/// Looks in the project's test folder, and then beside the app's file.
fn find_scenario(app: &Artifact, name: &str) -> Result<Option<PathBuf>> {
    let Some(file) = app.file else { return Ok(None) };
    let file = Path::new(file).canonicalize()?;
    let scenario = format!("{name}.sol");
    let in_tests = Project::root_above(&file).map(|root| root.join("test").join(&scenario));
    Ok(in_tests.into_iter().chain([file.with_file_name(&scenario)]).find(|path| path.is_file()))
}

fn describe(name: &str, report: &AppReport) -> String {
    let mut text = format!("{name} passes these checks:\n\n");
    for property in &report.passed {
        text += &format!(" ok  {}\n", one_line(property));
    }
    for note in &report.notes {
        text += &format!("\nNote: {note}\n");
    }
    text
}

fn explain(app: &Artifact, fault: &Fault) -> String {
    let mut text = fault.0.trim_end().to_owned();
    let parameters = app.abi.constructor().into_iter().flat_map(|constructor| &constructor.inputs);
    if parameters.map(|parameter| parameter.selector_type()).any(|ty| ty.contains("address")) {
        text += "\n\nThe embedded chain has only this app and the call account factory. If this check calls another \
                 contract, deploy both to `turngrid devnet`, and check the app there with `turngrid inspect`.";
    }
    text
}
