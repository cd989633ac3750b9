//! In an author's project: its own games, its scripts, and what the last release made.

use std::{fs, process::Command};

use alloy_primitives::Address;
use serde_json::{Value, json};
use turngrid_bindings::Clocks;
use turngrid_build::tools;
use turngrid_client::{
    chain::create2,
    deployment::{self, RefereeBuild},
};
use turngrid_tests::Ring;

use crate::{
    support::{RECORD, Run, World},
    verify::init_code_from,
};

pub(super) const SETTINGS: &str = "optimizer = true\noptimizer_runs = 1000\nbytecode_hash = \"none\"\n";

/// The template, with other settings for the optimizer and the metadata.
pub(super) fn project(settings: &str) -> World {
    project_on(World::bare(&[]), settings)
}

pub(super) fn project_on(world: World, settings: &str) -> World {
    world.run(&["new", ".", "--name", "Kalah", "--template", "packed"]).ok();
    assert!(world.read("foundry.toml").contains(SETTINGS));
    world.write("foundry.toml", world.read("foundry.toml").replace(SETTINGS, settings));
    fs::remove_dir_all(world.path("test")).unwrap();
    world
}

pub(super) fn forge(world: &World, args: &[&str]) -> Run {
    let mut forge = Command::new(tools::pinned_foundry("forge").unwrap());
    forge.current_dir(world.folder.path()).args(args).env("FOUNDRY_LINT_LINT_ON_BUILD", "false");
    forge.env("FOUNDRY_OFFLINE", "true").env("FOUNDRY_SOLC", tools::solc().unwrap());
    Run::of(forge)
}

/// Runs a script, and returns the address that it calls `game`.
pub(super) fn broadcast(world: &World, script: &str) -> String {
    let key = world.keys[0].to_bytes().to_string();
    // Without --slow, forge sends all the transactions at once, and they reach anvil in any order while it mines.
    let ran =
        forge(world, &["script", script, "--broadcast", "--slow", "--rpc-url", &world.url, "--private-key", &key]);
    ran.ok().stdout.split_once("game: address ").unwrap().1[..42].to_owned()
}

fn names(run: &Run) -> Vec<String> {
    run.json()["contracts"].as_object().unwrap().keys().cloned().collect()
}

#[test]
#[ignore = "slow"]
fn with_no_game_named_it_is_the_project_s_own_and_nothing_else() {
    let world = project(SETTINGS);
    world.run(&["deploy", "TurnGrid"]).ok();
    assert_eq!(names(&world.run(&["verify", "--json"]).fails(1, "no code")), ["Kalah"]);

    assert_eq!(names(&world.run(&["deploy", "--turn-timeout", "1h", "--json"]).ok()), ["Kalah"]);
    assert_eq!(world.record()["contracts"]["Kalah"]["file"], "src/Kalah.sol");
    let block = world.block();
    assert!(world.run(&["deploy"]).ok().says("already there"));

    // A game that is being written fails nothing, even while it does not compile.
    world.write("src/Next.sol", world.read("src/Kalah.sol").replace("Kalah", "Next"));
    let verified = world.run(&["verify", "--json"]).ok();
    assert!(verified.says("not in the deployment record: Next") && verified.says("not part of this project: TurnGrid"));
    assert_eq!(names(&verified), ["Kalah"]);
    world.write("src/Next.sol", "contract {");
    assert!(world.run(&["verify"]).ok().says("Only the record is verified"));
    world.run(&["deploy"]).fails(1, "src/Next.sol:1");

    for command in ["deploy", "verify"] {
        let mut below = world.command(&[command]);
        below.current_dir(world.path("src"));
        Run::of(below).fails(2, "the root of the project");
    }
    ["src/Kalah.sol", "src/Next.sol"].iter().for_each(|file| fs::remove_file(world.path(file)).unwrap());
    world.run(&["deploy"]).fails(2, "this project has no game");
    assert_eq!(world.block(), block);
}

#[test]
#[ignore = "slow"]
fn the_template_s_script_deploys_what_deploy_would_under_any_settings() {
    for settings in ["", "optimizer_runs = 200\nrevert_strings = 'strip'\n"] {
        let world = project(settings);
        world.write("script/Deploy.s.sol", world.read("script/Deploy.s.sol").replace("12 hours", "1 hours"));
        let game = broadcast(&world, "script/Deploy.s.sol");
        let block = world.block();
        world.run(&["verify", "--address", &game, "--no-source"]).ok();
        world.run(&["deploy", "--address", &game, "--turn-timeout", "2h"]).fails(1, "turnTimeout is 3600 s");
        world.run(&["deploy", "TurnGrid", "--address", &game]).fails(1, "another game");
        assert!(!world.path(RECORD).exists());

        world.run(&["deploy", "out/Kalah.sol/Kalah.json", "--address", &game]).ok();
        let verified = world.run(&["verify", "--standard-json", "explorer", "--json"]).ok().json();
        let rules = &verified["contracts"]["Kalah"]["explorer"][0];
        assert_eq!(json!(create2::address_of(&init_code_from(&world, rules))), rules["address"]);
        assert!(!world.run(&["deploy"]).ok().says("keeps"));
        assert_eq!(world.block(), block);
    }
}

/// Deploys `rules` with a referee that forge compiles from the project's sources, records the game, and returns its address.
fn deploy_with_own_script(world: &World, rules: &str) -> String {
    const SCRIPT: &str = "import {Referee} from 'turngrid/Referee.sol';
        import {RULES} from 'src/RULES.sol';
        interface Vm { function startBroadcast() external; }
        contract Own {
            function run() external returns (address game) {
                Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D).startBroadcast();
                game = address(new Referee(new RULES(), 1 hours, 2 hours));
            }
        }";
    fs::remove_dir_all(world.path("script")).unwrap();
    world.write("Own.s.sol", SCRIPT.replace("RULES", rules));
    let game = broadcast(world, "Own.s.sol");
    let block = world.block();
    world.run(&["deploy", "--address", &game]).ok();
    assert_eq!(world.block(), block, "recording a game sends nothing");
    game
}

#[test]
#[ignore = "slow"]
fn a_referee_that_a_script_compiled_with_other_settings_verifies_unless_its_source_was_changed() {
    let world = project("optimizer_runs = 200\n");
    let game = deploy_with_own_script(&world, "Kalah");
    let block = world.block();
    assert!(world.run(&["verify", "--standard-json", "explorer"]).ok().says("under this project's settings"));
    assert!(world.read("explorer/Kalah.Referee.json").contains(r#""runs":200"#));
    assert!(world.run(&["deploy"]).ok().says("keeps the genuine referee"));
    assert_eq!(world.block(), block);
    world.run(&["create", "--game", "Kalah"]).ok();
    world.run(&["verify", "--address", &game, "--no-source"]).fails(1, "not one that a release");

    let input = world.read("explorer/Kalah.Referee.json");
    assert!(RefereeBuild::compiled(&Ring::ARTIFACT, &input, [].into()).is_some());
    assert!(
        RefereeBuild::compiled(
            &Ring::ARTIFACT,
            &input.replacen("contract Referee ", "contract  Referee ", 1),
            [].into()
        )
        .is_none()
    );
}

/// A project that an earlier release's `turngrid new` made.
fn released_project(archive: &[u8]) -> World {
    let world = World::bare(&[]);
    world.write("project.tar.gz", archive);
    let mut tar = Command::new("tar");
    tar.args(["-xzf", "project.tar.gz"]).current_dir(world.folder.path());
    Run::of(tar).ok();
    world
}

#[test]
#[ignore = "slow"]
fn a_referee_that_a_project_of_0_3_0_compiled_with_other_settings_still_verifies() {
    let world = released_project(include_bytes!("../released/project-0.3.0.tar.gz"));
    world.write("foundry.toml", world.read("foundry.toml").replace(SETTINGS, "optimizer_runs = 200\n"));
    deploy_with_own_script(&world, "Corners");
    assert!(world.run(&["verify"]).ok().says("the referee of TurnGrid 0.3.0 under this project's settings"));
}

#[test]
#[ignore = "slow"]
fn a_project_of_0_3_0_tests_runs_its_script_verifies_and_moves_on_only_when_asked() {
    let world = released_project(include_bytes!("../released/project-0.3.0.tar.gz"));
    world.run(&["test", "src/Corners.sol", "--playouts", "10"]).ok();
    let released = broadcast(&world, "script/Deploy.s.sol");
    assert!(world.run(&["deploy"]).ok().says("keeps the genuine referee"));
    let verified = world.run(&["verify"]).ok();
    assert!(verified.says(&released) && verified.says("with the referee of TurnGrid 0.3.0"), "{verified:?}");

    world.run(&["create", "--game", "Corners"]).ok();
    assert!(world.run(&["deploy", "--new-referee"]).ok().says("Its matches (1) stay there"));
    assert!(!world.run(&["verify"]).ok().says("0.3.0"));
    world.run(&["show", "1", "--address", &released]).ok();
}

#[test]
#[ignore = "slow"]
fn a_turn_game_on_the_contracts_of_0_3_0_tests_deploys_and_verifies() {
    let world = released_project(include_bytes!("../released/project-0.3.0.tar.gz"));
    world.write("src/Nim.sol", include_str!("../released/Nim-0.3.0.sol"));
    world.run(&["test", "src/Nim.sol", "--playouts", "10"]).ok();
    world.run(&["deploy", "Nim"]).ok();
    world.run(&["verify", "Nim"]).ok();
}

#[test]
#[ignore = "slow"]
fn a_turn_game_that_creates_a_contract_of_its_own_verifies_with_shared_lists() {
    let world = World::bare(&[]);
    let source = include_str!("../../../../../contracts/games/TurnGrid.sol").replace("\"../", "\"turngrid/");
    let with_helper = "contract Helper {}
        contract Helped is TurnGrid {
            Helper public immutable HELPER = new Helper();
            constructor(uint64 turn, uint64 offer) TurnGrid(turn, offer) {}
        }";
    world.write("Helped.sol", source + with_helper);
    assert_eq!(world.run(&["deploy", "Helped.sol", "--json"]).ok().json()["cost"]["transactions"], 3);
    world.run(&["verify"]).ok();
}

#[test]
#[ignore = "slow"]
fn a_project_of_0_2_0_tests_verifies_and_moves_on_only_when_asked() {
    let world = released_project(include_bytes!("../released/project-0.2.0.tar.gz"));
    world.run(&["test", "src/Corners.sol", "--playouts", "10"]).ok();

    // That release's own `deploy` put the game at this address.
    let released: Address = "0x056df7aedafe02a0a32352d1ec5fd206e20ed3fe".parse().unwrap();
    let deployed = world.run(&["deploy", "--turn-timeout", "1h", "--json"]).ok().json();
    let rules = serde_json::from_value(deployed["contracts"]["Corners"]["rules"].clone()).unwrap();
    world.run(&["verify"]).ok();
    fs::remove_file(world.path(RECORD)).unwrap();
    let init_code = RefereeBuild::released().last().unwrap().init_code(rules, Clocks::default());
    create2::deploy(&*world.node, &world.keys[0], &init_code).unwrap();
    assert_eq!(create2::address_of(&init_code), released);

    let block = world.block();
    let address = |run: Run| -> Value { run.ok().json()["contracts"]["Corners"]["address"].take() };
    for command in ["verify", "deploy", "verify"] {
        assert_eq!((address(world.run(&[command, "--json"])), world.block()), (json!(released), block));
    }
    world.run(&["create", "--game", "Corners"]).ok();
    let verified = world.run(&["verify", "--standard-json", "explorer", "--json"]).ok().json();
    let corners = &verified["contracts"]["Corners"];
    assert_eq!((&corners["referee"], &corners["explorer"][1]["address"]), (&json!("0.2.0"), &json!(released)));

    assert!(world.run(&["deploy", "--new-referee"]).ok().says("Its matches (1) stay there"));
    assert_ne!(address(world.run(&["verify", "--json"])), json!(released));
    assert!(deployment::examine(&*world.node, released).unwrap().is_ok());
}
