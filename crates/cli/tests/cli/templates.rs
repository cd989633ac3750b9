//! `turngrid new`, and `turngrid test` on the apps that it writes.

use std::{fs, path::Path, process::Command};

use alloy_primitives::Address;
use serde_json::json;
use tempfile::TempDir;
use turngrid_bindings::{Clocks, MuseCallFactory};
use turngrid_build::tools;
use turngrid_client::chain::create2;

use crate::support::{Run, World, turngrid};

/// Each template, with its name for its own contract.
const TEMPLATES: [(&str, &str); 5] =
    [("state", "Corners"), ("packed", "Corners"), ("cards", "Leduc"), ("app", "Guestbook"), ("memory", "LastStick")];
const SOURCE: &str = "src/Mine.sol";

fn run_in(folder: &Path, args: &[&str]) -> Run {
    Run::of(turngrid(folder, args))
}

fn project(template: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    run_in(folder.path(), &["new", ".", "--name", "Mine", "--template", template]).ok();
    folder
}

#[track_caller]
fn edit(path: &Path, old: &str, new: &str) {
    let text = fs::read_to_string(path).unwrap();
    assert!(text.contains(old), "{} has no {old:?}", path.display());
    fs::write(path, text.replace(old, new)).unwrap();
}

/// The text of each of a project's own files, with its path.
fn own_files(folder: &Path) -> Vec<(String, String)> {
    let mut files = Vec::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_file() {
            files.push((path.display().to_string(), fs::read_to_string(&path).unwrap()));
        } else if !path.ends_with("lib") {
            files.extend(own_files(&path));
        }
    }
    files
}

#[test]
fn the_contract_is_named_after_the_folder_unless_the_name_cannot_be_used() {
    let folder = TempDir::new().unwrap();
    let new = |args: &[&str]| run_in(folder.path(), &[&["new", "--json"], args].concat());
    for (given, name) in [("kalah", "Kalah"), ("games/go-9/", "Go9"), ("2048", "Corners"), ("match", "Corners")] {
        assert_eq!(new(&[given]).ok().json()["game"], format!("src/{name}.sol"));
    }
    assert_eq!(new(&["json", "--template", "APP"]).ok().json()["game"], "src/Guestbook.sol");
    assert!(fs::read_to_string(folder.path().join("kalah/src/Kalah.sol")).unwrap().contains("Kalah is StateRules"));
    new(&["kalah"]).fails(1, "not empty");
    new(&["a", "--name", "Mühle"]).fails(2, "ASCII");
    new(&["a", "--template", "chess"]).fails(2, "state, packed, cards, app, memory");
    for (template, name) in [
        ("state", "State"),
        ("packed", "Rules"),
        ("packed", "Dealer"),
        ("cards", "Auditor"),
        ("cards", "Hand"),
        ("app", "AppMeta"),
        ("memory", "Stage"),
    ] {
        new(&["a", "--template", template, "--name", name]).fails(2, &format!("uses {name}"));
    }
    assert!(!folder.path().join("a").exists());
}

#[test]
fn each_template_has_the_new_name_throughout_and_pins_this_version() {
    for (template, example) in TEMPLATES {
        let folder = project(template);
        for (path, text) in own_files(folder.path()) {
            for leftover in [example, "Corners", "CONTRACT_NAME", "TURNGRID_VERSION", "hex\"\""] {
                assert!(!path.contains(leftover) && !text.contains(leftover), "{template}: {path} has {leftover}");
            }
        }
        let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
        assert!(read("README.md").contains(&format!("turngrid test {SOURCE}")));
        assert!(read(".github/workflows/test.yml").contains(&format!("turngrid test {SOURCE}")));
        assert!(read(".github/workflows/deployment.yml").contains("turngrid verify"));
        assert!(read(".github/actions/turngrid/action.yml").contains(concat!("default: v", env!("CARGO_PKG_VERSION"))));
    }
}

/// Follows a template's README with no network, and then makes an edit that `verify` must notice. `own_game` does
/// this for the packed template.
fn is_tested_deployed_and_verified(template: &str, old: &str, new: &str) {
    let world = World::bare(&[]);
    world.run(&["new", ".", "--name", "Mine", "--template", template]).ok();

    let solc = world.run(&["solc"]).ok().stdout;
    let mut forge = Command::new(tools::pinned_foundry("forge").unwrap());
    forge.current_dir(world.folder.path()).args(["test", "--offline", "--use", solc.trim_end()]);
    let tested = Run::of(forge).ok();
    assert!(tested.says("2 tests passed") && !tested.says("Warning"), "{tested:#?}");

    let checked = world.run(&["test", SOURCE, "--playouts", "50"]).ok();
    assert!(!checked.says("Note") && !checked.says("Warning"), "{checked:#?}");
    world.run(&["deploy"]).ok();
    world.run(&["verify"]).ok();
    edit(&world.path(SOURCE), old, new);
    world.run(&["verify"]).fails(1, "differ");
}

#[test]
#[ignore = "slow"]
fn the_state_template_is_tested_deployed_and_verified() {
    is_tested_deployed_and_verified("state", "if (!_isCorner(move))", "if (_isCorner(move))");
}

#[test]
#[ignore = "slow"]
fn the_cards_template_is_tested_deployed_and_verified() {
    is_tested_deployed_and_verified("cards", "MAX_RAISES = 2", "MAX_RAISES = 3");
}

/// The edit changes only the manifest, which is not in the runtime code.
#[test]
#[ignore = "slow"]
fn the_app_template_is_tested_deployed_and_verified() {
    is_tested_deployed_and_verified("app", "\"Hello\"", "\"Howdy\"");
}

#[test]
#[ignore = "slow"]
fn the_memory_template_is_tested_deployed_and_verified() {
    is_tested_deployed_and_verified("memory", "game.sticks = 10", "game.sticks = 11");
}

#[test]
#[ignore = "slow"]
fn an_app_gets_a_note_for_a_write_that_is_left_out_and_fails_for_a_false_manifest() {
    let folder = project("app");
    let source = folder.path().join(SOURCE);
    let test = |args: &[&str]| run_in(folder.path(), &[&["test", SOURCE], args].concat());
    test(&["--scenario", "test/Mine.t.sol"]).fails(2, "takes no --scenario");
    test(&["--reference", "true"]).fails(2, "takes no --reference");

    edit(&source, "_writable(", "// _writable(");
    let report = test(&["--json"]).ok().json();
    assert_eq!((&report["ok"], &report["app"]), (&json!(true), &json!("Mine")));
    assert!(report["notes"][0].as_str().unwrap().contains("erase()"), "{report}");

    edit(&source, "constructor()", "constructor(uint8 stars)");
    edit(&source, ".arg(5)", ".arg(stars)");
    test(&[]).fails(2, "--constructor-args");
    test(&["--constructor-args", "5"]).ok();
    assert_eq!(test(&["--json", "--constructor-args", "6"]).fails(1, "InvalidStars(stars: 6)").json()["ok"], false);
}

#[test]
#[ignore = "slow"]
fn a_game_with_memory_is_checked_with_the_scenario_that_is_found_or_named() {
    let folder = project("memory");
    let test = |args: &[&str]| run_in(folder.path(), &[&["test", SOURCE], args].concat());
    assert!(test(&[]).ok().says("finishMatch, finishByResignation, finishByTimeout"));

    fs::rename(folder.path().join("test/MineScenario.sol"), folder.path().join("test/Other.sol")).unwrap();
    assert!(test(&[]).ok().says("NOT checked"));
    test(&["--scenario", "test/Missing.sol"]).fails(2, "there is no file");

    // A game cannot override `conclude`, so only a changed library can let a stranger in.
    let library = folder.path().join("lib/turngrid/contracts/RivalryMemory.sol");
    edit(&library, "revert NotAPlayer(id, player);", "return pairing.playerA;");
    test(&["--scenario", "test/Other.sol"]).fails(1, "a stranger must not conclude");
}

#[test]
#[ignore = "slow"]
fn the_ladder_example_has_a_true_manifest() {
    let example = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/ladder"));
    let game = Address::repeat_byte(0x11).to_string();
    let factory = create2::address_of(&MuseCallFactory::ARTIFACT.init_code(Clocks::default())).to_string();
    let report = run_in(example, &["test", "src/Ladder.sol", "--json", "--constructor-args", &game, &factory]);
    assert_eq!(report.ok().json()["notes"], json!([]));
}
