//! Runs the forge tests that failures print.

use std::{collections::BTreeMap, fs, os::unix::fs::symlink, process::Command};

use serde_json::Value;
use turngrid_bindings::Artifact;
use turngrid_build::tools;

use super::surveys::failure;

/// Returns the forge test of a flawed game twice, by name: as it was printed, and with the sound game in its place.
pub fn flawed_and_fixed(flawed: &'static Artifact, sound: &str) -> [(String, String); 2] {
    let name = flawed.name;
    let test = failure(flawed).forge_test.unwrap();
    let fixed = test.replace(&format!("{{{name}}}"), &format!("{{{sound} as {name}}}"));
    [(format!("Flawed{name}"), test), (format!("Fixed{name}"), fixed)]
}

/// Runs the tests in forge, and asserts that exactly those whose names start with "Fixed" pass.
pub fn assert_only_fixed_tests_pass(tests: &BTreeMap<String, String>) {
    let project = tempfile::tempdir().unwrap();
    let here = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let there = project.path();
    fs::create_dir_all(there.join("test")).unwrap();
    fs::create_dir_all(there.join("fixtures")).unwrap();
    symlink(here.join("contracts").canonicalize().unwrap(), there.join("turngrid")).unwrap();
    for game in ["Race", "Ring", "Duel", "Wager", "Submarine", "Trick"] {
        let file = format!("fixtures/{game}.sol");
        fs::copy(here.join(&file), there.join(&file)).unwrap();
    }
    fs::write(
        there.join("foundry.toml"),
        "[profile.default]\nremappings = ['turngrid/=turngrid/']\nevm_version = 'cancun'\n",
    )
    .unwrap();
    tests.iter().for_each(|(name, test)| fs::write(there.join(format!("test/{name}.t.sol")), test).unwrap());
    let mut forge = Command::new(tools::pinned_foundry("forge").unwrap());
    forge.current_dir(there).args(["test", "--json"]).env("FOUNDRY_OFFLINE", "true");
    let ran = forge.env("FOUNDRY_SOLC", tools::solc().unwrap()).output().unwrap();

    let suites: BTreeMap<String, Value> = serde_json::from_slice(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"));
    assert_eq!(suites.len(), tests.len());
    for (name, suite) in suites {
        let expected = if name.starts_with("test/Fixed") { "Success" } else { "Failure" };
        assert_eq!(suite["test_results"]["test_Failure()"]["status"], expected, "{name}: {suite}");
    }
}
