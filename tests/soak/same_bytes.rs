//! `forge build` and build.rs agree.

use std::{fs, path::Path};

use alloy_primitives::hex;
use serde_json::Value;
use turngrid_bindings::{ARTIFACTS, AuditedDealer, Dealer, StateDealer, StateReferee};

use crate::project;

#[test]
fn forge_builds_the_same_bytes() {
    let folder = project::scratch_project();
    project::forge(folder.path(), &["build"], &[]);
    let compact = [&Dealer::ARTIFACT, &StateReferee::ARTIFACT, &StateDealer::ARTIFACT, &AuditedDealer::ARTIFACT]
        .map(|referee| referee.source);
    let args = [&["build", "--out", "compact"][..], &compact].concat();
    project::forge(folder.path(), &args, &[("FOUNDRY_PROFILE", "compact".into())]);
    for contract in ARTIFACTS {
        let out = if compact.contains(&contract.source) { "compact" } else { "out" };
        let file = Path::new(contract.source).file_name().unwrap();
        let artifact = folder.path().join(out).join(file).join(format!("{}.json", contract.name));
        let artifact: Value = serde_json::from_slice(&fs::read(artifact).unwrap()).unwrap();
        for (part, ours) in [("bytecode", contract.creation_code), ("deployedBytecode", contract.runtime_code)] {
            assert!(artifact[part]["object"] == hex::encode_prefixed(ours), "the {part} of {} differs", contract.name);
        }
    }
}
