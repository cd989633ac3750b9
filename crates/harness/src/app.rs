//! Checks an app: a contract that inherits `AppMeta`, `RivalryMemory` or both, and has no referee.
//!
//! This is what `turngrid test` runs for such a contract. If the constructor takes arguments, pass
//! `ARTIFACT.with_constructor_args(&encoded)`.
//!
//! Every game is also an app with a manifest and memory, so this example checks the built-in tic-tac-toe.
//!
//! ```
//! use turngrid_bindings::TurnGrid;
//! use turngrid_harness::app;
//!
//! let report = app::check(&TurnGrid::ARTIFACT, None)?;
//! assert_eq!(report.passed[0], "The manifest is well-formed");
//!
//! // With no scenario, no match is played, and a note says so.
//! assert!(report.notes.iter().any(|note| note.starts_with("No match was played")));
//! # Ok::<(), turngrid_harness::Fault>(())
//! ```

use serde::Serialize;
use turngrid_bindings::{Artifact, Clocks};

use crate::{
    Fault, Seating, Table,
    fault::ensure,
    manifest,
    memory::{self, Scenario},
    table::install_call_account_factory,
    zero_value,
};

/// What the checks of an app found, when none of them failed.
#[derive(Clone, Debug, Default, Serialize)]
pub struct AppReport {
    /// Each property that was checked and holds.
    pub passed: Vec<String>,
    /// What could not be checked, and what is allowed but may not be meant.
    pub notes: Vec<String>,
    /// The manifest that was checked, if the app has one.
    pub manifest: Option<serde_json::Value>,
}

impl AppReport {
    pub(crate) fn pass(&mut self, property: impl Into<String>) {
        self.passed.push(property.into());
    }

    pub(crate) fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    fn append(&mut self, other: Self) {
        self.manifest = self.manifest.take().or(other.manifest);
        self.passed.extend(other.passed);
        self.notes.extend(other.notes);
    }
}

/// Runs every check that applies to an app. If the app has a manifest, they are the manifest's checks and the
/// zero-value checks. If the app has memory, they are those of [`memory::check`], most of which need a `scenario`.
///
/// # Errors
///
/// Fails if the app cannot be deployed, if it has neither a manifest nor memory, or with the first check that fails.
pub fn check(app: &'static Artifact, scenario: Option<&Scenario>) -> Result<AppReport, Fault> {
    let has_manifest = app.abi.function("appInfo").is_some();
    let has_memory = memory::is_implemented_by(app);
    ensure!(has_manifest || has_memory, "{} inherits neither AppMeta nor RivalryMemory", app.name);

    let mut report = AppReport::default();
    if has_manifest {
        report.append(manifest::report_on(app)?);
        report.append(zero_value::report_on_app(app)?);
    }
    match scenario {
        Some(scenario) => report.append(memory::check(app, scenario)?),
        None if has_memory => report.append(memory::check_without_scenario(app)?),
        None => {}
    }
    Ok(report)
}

/// Deploys a contract on a chain that has the call account factory at its usual address, as an app may call it there.
pub(crate) fn deploy(app: &'static Artifact, seating: Seating) -> Result<Table, Fault> {
    let mut table = Table::try_with(app, Clocks::default(), seating)?;
    install_call_account_factory(&mut table.evm)?;
    Ok(table)
}
