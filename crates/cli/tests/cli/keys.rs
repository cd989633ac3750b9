use std::process::Command;

use alloy_primitives::hex;

use crate::support::{Proxy, RECORD, Reply, Run, World};

const TOKEN: &str = "s3cr3t-t0ken";

#[test]
fn a_key_is_accepted_as_people_paste_it() {
    let (world, game) = World::with_game();
    let digits = hex::encode(world.keys[4].to_bytes());
    for (key, id) in
        [digits.clone(), format!("0x{digits}\n"), format!(" 0X{}\r\n", digits.to_uppercase())].iter().zip(1..)
    {
        world.run(&["create", "--private-key", key, "--address", &game.address.to_string().to_lowercase()]).ok();
        assert_eq!(game.view(id).unwrap().creator, world.address(4));
    }
}

#[test]
fn a_malformed_key_is_never_printed() {
    let world = World::bare(&[]);
    let malformed = format!("{}z", &hex::encode(world.keys[4].to_bytes())[..63]);
    let mut by_environment = world.command(&["deploy", "--json"]);
    by_environment.env("ETH_PRIVATE_KEY", &malformed);
    for run in [world.run(&["deploy", "--private-key", &malformed]), Run::of(by_environment)] {
        assert!(!run.fails(2, "64 hex digits").says(&malformed[..12]));
    }
    assert_eq!(world.block(), 0);
}

#[test]
fn a_token_in_the_url_is_never_printed_or_stored() {
    let world = World::bare(&[]);
    let with_token = |url: &str| format!("{}/v3/{TOKEN}?key={TOKEN}", url.replace("//", &format!("//me:{TOKEN}@")));
    let honest = Proxy::new(&world.url, |_, _, _| Reply::Forward);
    assert!(!world.run(&["deploy", "TurnGrid", "--rpc-url", &with_token(&honest.url)]).ok().says(TOKEN));
    assert!(!world.read(RECORD).contains(TOKEN));

    let echoing =
        Proxy::new(&world.url, |_, _, _| Reply::Error { status: 401, code: -1, message: format!("bad key {TOKEN}") });
    let silent = Proxy::new(&world.url, |_, _, _| Reply::HangUp);
    for (url, code, message) in
        [(&echoing.url[..], 1, "bad key"), (&silent.url, 1, "no answer"), ("ws://node", 2, "valid")]
    {
        assert!(!world.run(&["verify", "--json", "--rpc-url", &with_token(url)]).fails(code, message).says(TOKEN));
    }
    let mut help = world.command(&["deploy", "--help"]);
    help.env("ETH_RPC_URL", with_token(&honest.url));
    assert!(!Run::of(help).ok().says(TOKEN));
}

#[test]
fn the_development_key_is_for_development_chains_only() {
    let world = World::bare(&["--chain-id", "1"]);
    world.run(&["deploy"]).fails(2, "a key is needed");
    assert_eq!(world.block(), 0);
    world.run_as(0, &["deploy", "TurnGrid"]).ok();
    assert!(world.path("deployments/1.json").exists());
}

#[test]
fn a_keystore_from_cast_opens_by_path_or_by_name() {
    let (world, game) = World::with_game();
    let keystores = world.path(".foundry/keystores");
    let mut import = Command::new(turngrid_build::tools::foundry("cast").unwrap());
    import.args(["wallet", "import", "erin", "--unsafe-password", "pass word", "--keystore-dir"]).arg(&keystores);
    import.args(["--private-key", &world.keys[4].to_bytes().to_string()]);
    Run::of(import).ok();
    world.write("right", "pass word\r\n");
    world.write("wrong", "password");

    let path = keystores.join("erin").display().to_string();
    world.run(&["create", "--keystore", &path]).fails(2, "--password-file");
    world.run(&["create", "--keystore", &path, "--password-file", "wrong"]).fails(1, "the password is wrong");
    let mut by_name = world.command(&["create", "--account", "erin", "--password-file", "right"]);
    by_name.env("HOME", world.folder.path());
    Run::of(by_name).ok();
    assert_eq!(game.view(1).unwrap().creator, world.address(4));
}
