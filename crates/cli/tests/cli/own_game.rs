//! A game of one's own, from a file, with the binary and forge alone.

use std::{fs, path::Path, process::Command};

use alloy_primitives::{Address, hex};
use serde_json::{Value, json};
use tempfile::TempDir;
use turngrid_bindings::{Clocks, ITurnGame::*, sol_types::SolValue};
use turngrid_build::tools;
use turngrid_client::{Game, chain::Chain, deployment::address_of};
use turngrid_tests::{Guestbook, Hostile, Reversi, Ring};

use crate::support::{Daemon, Run, World, http, turngrid};

const CORNERS: &str = "src/Corners.sol";
const RING: &str = include_str!("../../../../tests/fixtures/Ring.sol");
const RACE: &str = include_str!("../../../../tests/fixtures/Race.sol");

fn forge(project: &Path, args: &[&str]) -> Run {
    let mut forge = Command::new(tools::pinned_foundry("forge").unwrap());
    forge.current_dir(project).args(args).env("FOUNDRY_OFFLINE", "true").env("FOUNDRY_SOLC", tools::solc().unwrap());
    Run::of(forge).ok()
}

fn address_in(run: Run, game: &str) -> Address {
    run.ok().json()["contracts"][game]["address"].as_str().unwrap().parse().unwrap()
}

fn open(world: &World, game: &'static turngrid_bindings::Artifact) -> (Game, String) {
    let address = world.install(game);
    (Game::open(world.node.clone(), address, None).unwrap(), address.to_string())
}

#[test]
#[ignore = "slow"]
fn a_new_project_is_tested_played_deployed_and_verified() {
    let world = World::bare(&[]);
    world.run(&["new", ".", "--name", "Corners", "--template", "packed"]).ok();
    world.run(&["new", "."]).fails(1, "not empty");
    let forge_test = forge(world.folder.path(), &["test"]);
    assert!(forge_test.says("2 passed") && !forge_test.says("Warning"), "{forge_test:#?}");

    let tested = world.run(&["test", CORNERS, "--playouts", "100", "--json"]).ok().json();
    assert_eq!(
        (&tested["ok"], &tested["playouts"], &tested["length"]["most"]),
        (&json!(true), &json!(100), &json!(16))
    );
    assert_eq!(tested["warnings"], json!([]));
    let counted = world.run(&["perft", CORNERS, "1", "--moves", "a1 d4", "12,d1", "--json"]).ok().json();
    assert_eq!(counted["nodes"], json!([12]));
    world.run(&["arena", "--game", CORNERS, "--players", "random,first", "--matches", "2"]).ok();

    let artifact = "out/Corners.sol/Corners.json";
    let address = address_in(world.run(&["deploy", CORNERS, "--json"]), "Corners");
    let block = world.block();
    assert_eq!((address_in(world.run(&["deploy", artifact, "--json"]), "Corners"), world.block()), (address, block));
    world.run(&["verify", "--standard-json", "explorer"]).ok();
    assert!(world.read("explorer/Corners.json").contains("_hasThree") && world.path("explorer/Referee.json").exists());
    assert_eq!(world.run(&["create", "--game", "corners", "--json"]).ok().json()["match_id"], 1);

    world.write(CORNERS, world.read(CORNERS).replace("CORNERS = 0x9009", "CORNERS = 0x9008"));
    world.run(&["verify", "--game", CORNERS]).fails(1, "the rules differ");
    world.run(&["verify"]).fails(1, "src/Corners.sol has changed since out/Corners.sol/Corners.json was built");
    assert_ne!(address_in(world.run(&["deploy", CORNERS, "--json"]), "Corners"), address);
    world.run(&["verify"]).ok();
}

#[test]
#[ignore = "slow"]
fn a_stock_project_gives_the_same_code_from_the_source_and_from_forge() {
    let world = World::bare(&[]);
    world.run(&["new", ".", "--name", "Corners", "--template", "packed"]).ok();
    for folder in ["test", "script"] {
        fs::remove_dir_all(world.path(folder)).unwrap();
    }
    fs::create_dir_all(world.path("lib/other/src")).unwrap();
    world.write("lib/other/src/Other.sol", "");
    world.write(
        "foundry.toml",
        "[profile.default]\nsrc = 'src'\nout = 'out'\nlibs = ['lib']\nblock_timestamp = 5\nsolc = '0.8.28'\n",
    );
    world.write("remappings.txt", "turngrid/=lib/turngrid/contracts/\r\n");
    forge(world.folder.path(), &["build"]);
    world.run(&["deploy", "out/Corners.sol/Corners.json"]).ok();
    world.run(&["verify", CORNERS]).ok();

    world.write(CORNERS, world.read(CORNERS) + "// A comment.\n");
    world.run(&["verify", CORNERS]).fails(1, "only the metadata hash differs");
}

#[test]
#[ignore = "slow"]
fn the_example_s_compiled_in_game_conforms() {
    let example = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/own-game"));
    let tested = Run::of(turngrid(example, &["test", "contracts/Nim.sol", "--playouts", "50", "--json"])).ok().json();
    assert_eq!((&tested["game"], &tested["results"]["draws"]), (&json!("Nim"), &json!(0)));
}

/// The fixtures' first game and one of its heirs, since the others would only take time to compile.
fn race_and(heir: &str) -> String {
    let contracts: Vec<&str> = RACE.split_inclusive("\n}\n").collect();
    let heir = contracts.iter().find(|text| text.contains(&format!("contract {heir} is")));
    [contracts[0], heir.unwrap()].concat()
}

#[test]
#[ignore = "slow"]
fn a_failure_has_its_line_its_moves_its_seed_and_a_forge_test_under_either_pipeline() {
    let folder = TempDir::new().unwrap();
    let source = race_and("Overflows");
    let line = source.lines().position(|line| line.contains("move + 255")).unwrap() + 1;
    fs::write(folder.path().join("Overflows.sol"), source.replace('\n', "\r\n")).unwrap();
    for settings in ["optimizer = false", "optimizer = true\nvia_ir = true"] {
        fs::write(folder.path().join("foundry.toml"), format!("[profile.default]\nsolc = '0.8.28'\n{settings}\n"))
            .unwrap();
        let args = ["test", "Overflows.sol", "--seed", "7", "--playouts", "100", "--json"];
        let run =
            Run::of(turngrid(folder.path(), &args)).fails(1, &format!("at   Overflows.sol:{line}  return move + 255;"));
        assert!(run.stderr.contains("--seed 7 --playouts 100") && run.stderr.contains("contract OverflowsFailureTest"));
        let told = run.json();
        assert_eq!(told["source"], json!({ "file": "Overflows.sol", "line": line, "text": "return move + 255;" }));
        assert_eq!(
            (&told["ok"], &told["seed"], &told["seat_names"]),
            (&json!(false), &json!(7), &json!(["Hare", "Tortoise"]))
        );
        assert_eq!((&told["line"], &told["moves"]), (&json!(["leap walk"; 7].join(" ")), &json!([3, 1].repeat(7))));
        assert!(told["drawing"].is_string() && told["forge_test"].is_string() && told["error"].is_string(), "{told}");
    }
}

#[test]
#[ignore = "slow"]
fn console_log_is_printed_by_test_and_refused_by_deploy() {
    let world = World::bare(&[]);
    world.write("Logs.sol", race_and("Logs"));
    let tested = world.run(&["test", "Logs.sol", "--playouts", "100"]).ok();
    assert!(tested.says("\n  rare\n") && tested.says("`deploy` refuses") && tested.says("Every line"), "{tested:?}");
    world.run(&["deploy", "Logs.sol"]).fails(1, "console.log");
    assert_eq!(world.block(), 0);
}

#[test]
#[ignore = "slow"]
fn the_example_dealt_games_conform() {
    let root = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."));
    let folder = TempDir::new().unwrap();
    for file in ["Pig.sol", "Bluff.sol"] {
        let source = fs::read_to_string(root.join("examples/games").join(file)).unwrap();
        fs::write(folder.path().join(file), source).unwrap();
        let tested = Run::of(turngrid(folder.path(), &["test", file, "--playouts", "100"])).ok();
        assert!(tested.says("in 10 more matches") && tested.says("Every line"), "{tested:?}");
        assert!(!tested.says("Warning"), "{tested:?}");
    }
}

#[test]
fn a_reference_is_a_shell_command() {
    let folder = TempDir::new().unwrap();
    let test = |moves: &str| {
        let answer = format!(r#"{{"positions": [{{"seat": "A", "moves": {moves}}}]}}"#);
        let command = format!(r#"echo '{{"protocol": 1}}'; while read -r _; do echo '{answer}'; done"#);
        Run::of(turngrid(folder.path(), &["test", "ConnectFour", "--playouts", "20", "--reference", &command]))
    };
    assert!(test("[0, 1, 2, 3, 4, 5, 6]").ok().says("agrees in all 23 positions"));
    test("[0, 1, 2, 3, 4, 5]").fails(1, "only the rules allow 6");
}

#[test]
#[ignore = "slow"]
fn broken_rules_are_refused_and_nothing_is_sent() {
    let world = World::bare(&[]);
    world.write("Games.sol", RING);
    world.run(&["test", "Games.sol"]).fails(2, "has several games");
    world.run(&["test", "Absent.sol"]).fails(2, "there is no file Absent.sol");
    let endless = world.run(&["test", "Games.sol:PassesForEver", "--json"]).fails(1, "play cannot end");
    assert!(endless.stderr.contains(". . T .") && endless.json()["ok"] == false, "{endless:?}");
    for command in ["test", "deploy", "verify"] {
        world.run(&[command, "Games.sol:Peeks"]).fails(1, "the rules are not pure");
    }

    let essay = format!(
        "function howToPlay() public pure override returns (string memory) {{ return '{}'; }}",
        "a".repeat(25_000)
    );
    world.write("Large.sol", format!("{RING} contract Large is Ring {{ {essay} }}"));
    for command in ["test", "deploy"] {
        let refused = world.run(&[command, "Large.sol"]).fails(1, "over the limit of 24576: lower `optimizer_runs`");
        let numbers: Vec<usize> = refused.stderr.split(' ').filter_map(|word| word.parse().ok()).collect();
        assert_eq!(numbers[0] - numbers[1], 24_576, "{refused:?}");
    }
    assert_eq!(world.block(), 0);
}

#[test]
fn verify_names_another_game_another_compiler_and_another_referee() {
    let world = World::bare(&[]);
    world.write("Ring.sol", RING);
    let ring = address_in(world.run(&["deploy", "Ring.sol", "--json"]), "Ring");
    let (_, reversi) = open(&world, &Reversi::ARTIFACT);
    assert_eq!(ring, address_of(&Ring::ARTIFACT, Clocks::default()));
    for game in ["Ring.sol", "TurnGrid"] {
        world
            .run(&["verify", "--address", &reversi, "--game", game])
            .fails(1, r#"another game, which calls itself "Reversi""#);
    }

    let alter = |address: Address, from_the_end: usize| {
        let mut code = world.node.code(address).unwrap().to_vec();
        *code.iter_mut().nth_back(from_the_end).unwrap() += 2;
        world.rpc("anvil_setCode", json!([address, hex::encode_prefixed(code)]));
    };
    alter(ring, 20);
    world.run(&["verify"]).fails(1, &format!("the code of {ring} first differs"));
    // solc ends the code with its version and two bytes of length.
    alter(Ring::ARTIFACT.rules_address().unwrap(), 2);
    world.run(&["verify"]).fails(1, "the rules differ: the code was compiled by solc 0.8.30, and this build by 0.8.28");
}

#[test]
fn an_address_stands_for_the_game_that_is_there() {
    let world = World::bare(&[]);
    let (_, ring) = open(&world, &Ring::ARTIFACT);
    let block = world.block();
    let play = world.command(&["play", "--address", &ring, "--against", "first", "--json"]);
    let played = Run::with_input(play, "1\n1\n1\n").ok().json();
    assert_eq!((&played["cells"], world.block()), (&json!([0, 0, 0, 3]), block));

    let guestbook = world.install(&Guestbook::ARTIFACT).to_string();
    world.run(&["play", "--address", &guestbook, "--against", "first"]).fails(1, "is not a TurnGame");
    world.run(&["metrics", "--address", &guestbook]).fails(1, "is not a TurnGame");
}

#[test]
fn players_take_names_move_by_name_and_agree_on_a_draw() {
    let world = World::bare(&[]);
    let (game, address) = open(&world, &Reversi::ARTIFACT);
    let run = |player, args: &[&str]| world.run_as(player, &[args, &["--address", &address]].concat());
    run(1, &["name", "Corner Bot"]).ok();
    run(1, &["name", &"é".repeat(17)]).fails(2, "it is 34 bytes");
    assert_eq!(game.read(nameOfCall { account: world.address(1) }).unwrap(), "Corner Bot");

    world.play(&game, [1, 2], &[]);
    run(1, &["move", "1", "a1"]).fails(1, "d3 c4 f5 e6");
    run(1, &["move", "1", "d3"]).ok();
    assert!(run(1, &["draw", "1"]).ok().says("DrawOffered"));
    run(2, &["draw", "1", "--turn", "0"]).fails(1, "WrongTurn");
    run(2, &["draw", "1"]).ok();
    assert_eq!(game.view(1).map(|view| (view.reason, view.cells[19])).unwrap(), (Reason::Draw, 1));
}

#[test]
fn a_match_under_hostile_rules_can_be_resigned_and_claimed() {
    let world = World::bare(&[]);
    let (game, address) = open(&world, &Ring::ARTIFACT);
    for _ in 0..2 {
        world.play(&game, [1, 2], &[]);
    }
    let hostile = [Hostile::ARTIFACT.creation_code, &Hostile::Trick::Revert.abi_encode()].concat();
    let hostile = world.rpc("eth_call", json!([{ "data": hex::encode_prefixed(hostile) }, "latest"]));
    world.rpc("anvil_setCode", json!([Ring::ARTIFACT.rules_address(), hostile]));

    world.run_as(1, &["resign", "1", "--address", &address]).ok();
    world.pass_time(Clocks::default().turn + 1);
    world.rpc("evm_mine", json!([]));
    world.run_as(2, &["claim", "2", "--address", &address]).ok();
    assert_eq!(game.read(rivalriesCall { a: world.address(2), b: world.address(1) }).unwrap().wins, 2);
}

#[test]
#[ignore = "slow"]
fn a_devnet_serves_a_file_s_game_to_a_stranger_who_can_only_read() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("Ring.sol"), RING).unwrap();
    let args = ["devnet", "--json", "--port", "0", "--gateway-port", "0", "--game", "Ring.sol"];
    let devnet = Daemon::start(turngrid(folder.path(), &args));
    let [gateway, game] = [&devnet.announcement["gateway_url"], &devnet.announcement["contracts"]["Ring"]["address"]];
    let gateway = gateway.as_str().unwrap();
    Run::of(turngrid(folder.path(), &["create", "--game", "Ring", "--gateway", gateway])).ok();

    let read = |function: &Value, args: &Value| -> Value {
        let body = json!({ "contract": game, "function": function, "args": args });
        let body = body.to_string().replace("$CALLER_ACCOUNT", &Address::repeat_byte(1).to_string());
        let (status, answer) = http(&format!("{gateway}/v1/read"), Some(body)).unwrap();
        assert_eq!(status, 200, "{function}: {answer}");
        serde_json::from_str::<Value>(&answer).unwrap()["result"].take()
    };
    let manifest: Value = serde_json::from_str(read(&json!("appInfo()"), &json!([])).as_str().unwrap()).unwrap();
    let reads = manifest["readable_functions"].as_array().unwrap();
    let results: Vec<Value> = reads.iter().map(|example| read(&example["function"], &example["args"])).collect();
    let meaning = |list: &Value, index: &Value| list[index.as_u64().unwrap() as usize].clone();
    assert_eq!(meaning(&manifest["enums"]["Status"], &results[0]["status"]), "Open");
    assert_eq!(meaning(&manifest["legend"], &results[0]["cells"][0]), "T");
    assert!(results.contains(&json!(["stay", "step"])), "{results:?}");
}
