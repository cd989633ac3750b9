//! The gateway's index, through its pages and its JSON routes. What needs a browser is in examples/pages.test.mjs.

use std::{
    collections::BTreeSet,
    sync::{
        Arc, RwLock,
        atomic::{AtomicU32, Ordering::SeqCst},
    },
    thread,
};

use alloy_primitives::{Address, U256, keccak256};
use nix::sys::signal::Signal;
use serde_json::{Value, json};
use turngrid_bindings::{Clocks, ITurnGame::*};
use turngrid_client::{Game, keys};
use turngrid_tests::{ExpeditionRegistry, Guestbook};

use crate::{
    gateway::{Owner, post},
    inspect::registry_manifest,
    logs::{aged, lagging_logs},
    support::{A_WINS, Daemon, HOSTILE, Proxy, Reply, World, eventually, http},
};

/// A gateway, and the path of a game's page.
struct Site {
    daemon: Daemon,
    url: String,
    app: String,
}

impl Site {
    fn of(world: &World, game: &Game, args: &[&str]) -> Self {
        let (daemon, url) = world.serve(args);
        Self { daemon, url, app: format!("/apps/{}", game.address) }
    }

    fn get(&self, path: &str) -> (u16, String) {
        http(&format!("{}{path}", self.url), None).unwrap()
    }

    /// A page under the game's.
    #[track_caller]
    fn page(&self, path: &str) -> String {
        let (status, page) = self.get(&format!("{}{path}", self.app));
        assert_eq!(status, 200, "{path}: {page}");
        page
    }

    /// A route under the game's.
    fn json(&self, path: &str) -> (u16, Value) {
        let (status, text) = self.get(&format!("/v1{}{path}", self.app));
        (status, text.parse().unwrap())
    }

    #[track_caller]
    fn comes_to_say(&self, path: &str, text: &str) {
        eventually(|| self.get(&format!("{}{path}", self.app)).1.contains(text));
    }

    /// Has the gateway prepare a call, signs it and sends it.
    fn call(&self, owner: &Owner, contract: Address, function: &str, args: Value) -> (u16, Value) {
        let mut request =
            json!({ "contract": contract, "function": function, "args": args, "owner": owner.key.address() });
        let prepared = post(&self.url, "prepare", &request).1;
        request["signature"] =
            json!(keys::sign(&owner.key, serde_json::from_value(prepared["digest"].clone()).unwrap()));
        (request["nonce"], request["expiry"]) = (prepared["nonce"].clone(), prepared["expiry"].clone());
        post(&self.url, "call", &request)
    }

    /// The ids of the matches or offers on each page of a list, following its links to the end.
    fn pages_of(&self, path: &str, kind: &str) -> Vec<Vec<u64>> {
        let (mut pages, mut query) = (Vec::new(), Some(String::new()));
        while let Some(next) = query {
            let page = self.page(&format!("{path}{next}"));
            pages.push(ids(&page, kind));
            query = between(&page, r#"rel="next" href=""#, '#').pop();
        }
        pages
    }
}

fn between(text: &str, before: &str, after: char) -> Vec<String> {
    text.split(before).skip(1).map(|rest| rest.split(after).next().unwrap().to_owned()).collect()
}

fn ids(page: &str, kind: &str) -> Vec<u64> {
    between(page, &format!(r#"data-key="{kind}-"#), '"').iter().map(|id| id.parse().unwrap()).collect()
}

#[test]
fn every_page_renders_and_keeps_text_as_text() {
    let (world, game) = World::with_game();
    let guestbook = world.install(&Guestbook::ARTIFACT);
    world.play(&game, [1, 2], &A_WINS);
    world.run_as(2, &["conclude", "1", "--retrospective", HOSTILE]).ok();
    world.run_as(2, &["doctrine", HOSTILE]).ok();
    game.send(&world.keys[2], setNameCall { name: "<img src=x onerror=alert(1)>".into() }).unwrap();
    world.offer(&game, 2);
    let site = Site::of(&world, &game, &["--app", &guestbook.to_string()]);
    site.comes_to_say("/standings", "&#60;img src=x");
    let (app, alice, bob) = (&site.app, world.address(1), world.address(2));
    for (path, text) in [
        ("/".to_owned(), "&#60;/script&#62;"),
        (format!("/apps/{guestbook}"), r"\u003c/script\u003e"),
        (app.clone(), "X won in 5 moves"),
        (format!("{app}/matches/1"), "&#60;/script&#62;"),
        (format!("{app}/rivalries/{alice}/{bob}"), "&#60;/script&#62;"),
        (format!("{app}/players/{bob}"), "&#60;/script&#62;"),
        (format!("{app}/rivalries"), "&#60;img src=x"),
        (format!("{app}/lobby"), "&#60;img src=x"),
        ("/search?q=%3Cimg%20src%3Dy".into(), "&#60;img src=y"),
        ("/openapi.json".into(), "/v1/sites"),
    ] {
        let page = site.get(&path);
        assert!(page.0 == 200 && page.1.contains(text) && !page.1.contains("<img"), "{path}: {page:?}");
    }
    world.run(&["inspect", &format!("{}/apps/{guestbook}", site.url)]).ok();
}

#[test]
fn a_wrong_link_gives_a_page_with_a_way_back() {
    let (world, game) = World::with_game();
    let site = Site::of(&world, &game, &[]);
    let app = &site.app;
    for (path, status, text) in [
        ("/apps".to_owned(), 200, "Apps on chain 31337"),
        ("/apps/".into(), 200, "Apps on chain 31337"),
        (format!("{app}/"), 200, "Offer a match"),
        (format!("{app}/standings/"), 200, "Nobody is rated yet"),
        (app[..20].into(), 404, "Back to the apps"),
        (format!("/apps/{}", world.address(1)), 404, "Back to the apps"),
        (format!("{app}/matches/7"), 404, "Back to TurnGrid"),
        (format!("{app}/matches/{}", u64::MAX), 404, "Back to TurnGrid"),
        (format!("{app}/matches/seven"), 404, "Back to the apps"),
        (format!("{app}/players/0x12"), 404, "40 hex digits"),
        (format!("/search?q={}", world.keys[1].to_bytes()), 404, "private key"),
        ("/nowhere".into(), 404, "Back to the apps"),
    ] {
        let page = site.get(&path);
        assert!(page.0 == status && page.1.starts_with("<!doctype html>") && page.1.contains(text), "{path}: {page:?}");
    }
    assert!(site.get("/v1/nowhere").1.parse::<Value>().unwrap()["error"]["message"].to_string().contains("/llms.txt"));
}

#[test]
fn lists_page_to_their_end_and_a_long_match_is_first_among_the_results() {
    let (world, game) = World::with_game();
    let long = world.play(&game, [1, 2], &[4]);
    let live: Vec<u64> = (0..28).map(|_| world.play(&game, [1, 2], &[]).to()).collect();
    for _ in 0..26 {
        game.send(&world.keys[4], resignCall { id: world.play(&game, [3, 4], &[]) }).unwrap();
    }
    game.send(&world.keys[2], resignCall { id: long }).unwrap();
    let offers: Vec<u64> = (0..27).map(|_| world.offer(&game, 5).to()).collect();
    let site = Site::of(&world, &game, &[]);
    site.comes_to_say("", "82 matches · 4 players · 28 being played");

    let newest_first =
        |ids: &[u64]| ids.rchunks(24).map(|page| page.iter().rev().copied().collect()).collect::<Vec<Vec<_>>>();
    assert_eq!(site.pages_of("/live", "match"), newest_first(&live));
    assert_eq!(site.pages_of("/lobby", "offer"), newest_first(&offers));
    assert_eq!(site.pages_of("/matches", "match"), newest_first(&(30..=55).chain([1]).collect::<Vec<_>>()));
    let of_the_pair = newest_first(&[&live[..], &[1]].concat());
    assert_eq!(site.pages_of(&format!("/rivalries/{}/{}", world.address(2), world.address(1)), "match"), of_the_pair);
    assert_eq!(site.pages_of(&format!("/players/{}", world.address(2)), "match"), of_the_pair);
    assert_eq!(ids(site.page("").split(r#"id="settled""#).nth(1).unwrap(), "match")[0], 1);

    let (mut listed, mut path) = (Vec::new(), Some("/lobby".to_owned()));
    while let Some((_, page)) = path.map(|path| site.json(&path)) {
        assert!(page.to_string().len() < 2000);
        listed.extend(page["offers"].as_array().unwrap().iter().map(|offer| offer["match_id"].as_u64().unwrap()));
        path = page["next"].as_u64().map(|cursor| format!("/lobby?cursor={cursor}"));
    }
    assert_eq!(listed, newest_first(&offers).concat());
}

#[test]
fn offers_expire_with_no_new_block_and_a_young_game_gets_no_verdict() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &[4, 0]);
    let _ = [3, 4].map(|player| world.offer(&game, player));
    let site = Site::of(&world, &game, &[]);
    site.comes_to_say("", "1 active; 2 open");
    assert_eq!(between(&site.page(""), r#"data-verdict=""#, '"'), ["no data"; 4]);

    world.pass_time(Clocks::default().offer + 1);
    site.comes_to_say("", "1 active; 0 open");
    assert!(site.page("").contains(">0 open<") && site.page("/matches/1").contains("X is out of time"));
    assert_eq!(site.json("/lobby").1["offers"], json!([]));
}

#[test]
fn while_logs_are_behind_pages_say_so_and_routes_fail_and_then_both_recover() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &A_WINS);
    let answers = Arc::new(AtomicU32::new(u32::MAX));
    let node = lagging_logs(&world, world.block() - 2, answers.clone());
    let site = Site::of(&world, &game, &["--rpc-url", &node.url]);
    site.comes_to_say("/matches/1", "This may be incomplete: the node lacks some logs of match 1");
    assert_eq!(site.json("/matches/1").0, 503);

    answers.store(0, SeqCst);
    site.comes_to_say("/matches/1", "X won in 5 moves");
    eventually(|| !site.page("/matches/1").contains("incomplete"));
    assert_eq!(site.json("/matches/1").1["moves"], json!(A_WINS));
}

#[test]
fn an_old_game_on_a_pruned_node_is_read_once_from_its_recorded_block() {
    let world = World::bare(&[]);
    world.rpc("anvil_mine", json!([9]));
    let (world, game) = world.and_game();
    let (deployed, gap_at) = (world.block(), world.block() + 1);
    world.install(&turngrid_bindings::MuseCallFactory::ARTIFACT);
    world.play(&game, [1, 2], &A_WINS);
    let node = aged(&world, gap_at, 60_000);
    let first_blocks_read = || {
        let requests = node.take_requests().into_iter().filter(|request| request["method"] == "eth_getLogs");
        let from = |request: Value| serde_json::from_value::<U256>(request["params"][0]["fromBlock"].clone()).unwrap();
        requests.map(|request| from(request).to::<u64>()).min()
    };
    let mut site = Site::of(&world, &game, &["--rpc-url", &node.url]);
    site.comes_to_say("/matches/1", "X won in 5 moves");
    site.daemon.stop(Signal::SIGKILL);
    assert!(first_blocks_read().is_some_and(|first| (10..=deployed).contains(&first)));

    let site = Site::of(&world, &game, &["--rpc-url", &node.url]);
    assert_eq!(site.json("/matches/1").1["moves"], json!(A_WINS));
    assert!(first_blocks_read() > Some(59_000));
}

#[test]
fn viewers_ask_nothing_of_the_node() {
    let (world, game) = World::with_game();
    for _ in 0..30 {
        world.play(&game, [1, 2], &[4]);
    }
    let gate = Arc::new(RwLock::new(()));
    let passage = gate.clone();
    let node = Proxy::new(&world.url, move |_, _, _| {
        drop(passage.read());
        Reply::Forward
    });
    let site = Site::of(&world, &game, &["--rpc-url", &node.url]);
    site.comes_to_say("", "30 being played");

    // With the node held still, the follower waits in one request. A viewer that asked anything would wait too.
    let held = gate.write().unwrap();
    node.take_requests();
    let (alice, bob) = (world.address(1), world.address(2));
    thread::scope(|scope| {
        for _ in 0..20 {
            scope.spawn(|| {
                assert_eq!(ids(&site.page(""), "match").len(), 12);
                site.page("/matches/30");
                site.page(&format!("/rivalries/{alice}/{bob}"));
                assert_eq!(site.json(&format!("/players/{bob}")).1["to_move"].as_array().unwrap().len(), 30);
            });
        }
    });
    assert!(node.take_requests().len() <= 2);
    drop(held);

    // Viewers who wait for news hold nothing that a relayed call needs, and hear of it.
    let revision = between(&site.page(""), r#"data-revision=""#, '"').remove(0);
    thread::scope(|scope| {
        let path = format!("/changes?app={}&revision={revision}", game.address);
        let viewers =
            [(); 20].map(|()| (&site, path.clone())).map(|(site, path)| scope.spawn(move || site.get(&path).1));
        assert_eq!(post(&site.url, "call", &Owner::new(&game, 1).request(0)).0, 200);
        assert!(viewers.into_iter().all(|viewer| !viewer.join().unwrap().contains(&revision)));
    });
    assert_eq!(site.json("/lobby").1["offers"][0]["match_id"], 31);
}

#[test]
fn after_kills_and_reorganisations_it_answers_as_a_fresh_gateway_does() {
    let (world, game) = World::with_game();
    world.install(&turngrid_bindings::MuseCallFactory::ARTIFACT);
    world.play(&game, [1, 2], &A_WINS);
    let mut site = Site::of(&world, &game, &[]);
    // The first reorganisation happens while it runs, and the second while it is dead.
    for (is_killed, id) in [(false, 2), (true, 3)] {
        let snapshot = world.rpc("evm_snapshot", json!([]));
        world.play(&game, [2, 1], &A_WINS);
        game.send(&world.keys[1], setNameCall { name: "Undone".into() }).unwrap();
        site.comes_to_say(&format!("/matches/{id}"), "Undone");
        if is_killed {
            site.daemon.stop(Signal::SIGKILL);
        }
        world.rpc("evm_revert", json!([snapshot]));
        world.play(&game, [3, 1], &[8, 0]);
        if is_killed {
            site = Site::of(&world, &game, &[]);
        }
        eventually(|| site.json(&format!("/matches/{id}")).1["moves"] == json!([8, 0]));
    }
    let fresh = Site::of(&world, &game, &["--database", "fresh.sqlite"]);
    for path in ["/events/0".to_owned(), "/standings".into(), format!("/players/{}", world.address(1))] {
        assert_eq!(site.json(&path), (200, fresh.json(&path).1));
    }
    assert!(!site.page("").contains("Undone"));
}

#[test]
fn deployments_of_one_game_are_told_apart_with_the_current_one_first() {
    let (world, earlier) = World::with_game();
    world.play(&earlier, [1, 2], &A_WINS);
    world.play(&earlier, [1, 3], &[4]);
    world.run(&["deploy", "TurnGrid", "--turn-timeout", "5m"]).ok();
    let current: Address = serde_json::from_value(world.record()["contracts"]["TurnGrid"]["address"].clone()).unwrap();
    let site = Site::of(&world, &earlier, &[]);
    eventually(|| site.get("/").1.contains("2 matches · 3 players · 1 being played"));

    let home = site.get("/").1;
    let [_, first, second] = home.split(r#"<a class="card""#).collect::<Vec<_>>()[..] else { panic!("{home}") };
    assert!(
        first.contains(&current.to_string()) && first.contains("5m a move") && !first.contains("earlier deployment")
    );
    assert!(second.contains(&earlier.address.to_string()) && second.contains("earlier deployment"));
    let guide = site.get("/llms.txt").1;
    assert!(guide.contains(&format!("TurnGrid: {current}")) && !guide.contains(&earlier.address.to_string()));
}

#[test]
fn a_manifest_with_no_name_or_with_functions_that_the_contract_lacks_is_refused() {
    let world = World::bare(&[]);
    let registry = world.install(&ExpeditionRegistry::ARTIFACT);
    let (_gateway, url) = world.serve(&[]);
    for (field, value, message) in [
        ("/name", json!(" "), "name: is empty"),
        ("/first_call/function", json!("enrol(string,string)"), "first_call.function: the bytecode has no enrol("),
        ("/read_verification/function", json!("has(address)"), "read_verification.function: the bytecode has no has("),
        ("/writable_functions", json!(["registerScout(string,string)", "retire()"]), "writable_functions[1]"),
    ] {
        let mut manifest = registry_manifest(registry);
        manifest["writable_functions"] = json!([]);
        *manifest.pointer_mut(field).unwrap() = value;
        world.write("app.json", manifest.to_string());
        world.run_as(1, &["publish", "app.json", "--gateway", &url]).fails(1, message);
    }
    assert!(http(&url, None).unwrap().1.contains("No app is listed yet"));
}

#[test]
fn a_player_is_found_by_name_by_address_and_by_the_key_behind_its_call_account() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &A_WINS);
    for (player, name) in [(1, "Émile the Bold"), (2, "Bold Ada")] {
        game.send(&world.keys[player], setNameCall { name: name.into() }).unwrap();
    }
    let (site, owner) = (Site::of(&world, &game, &[]), Owner::new(&game, 1));
    post(&site.url, "call", &owner.request(0));
    let player = site.json(&format!("/players/{}", owner.key.address())).1;
    assert_eq!((&player["address"], &player["offers_made"]), (&json!(owner.account), &json!([2])));

    let found = |text: &str| -> BTreeSet<Address> {
        let page = site.get(&format!("/search?q={text}")).1;
        let links = between(&page, r#"<a class="who" href=""#, '"');
        match between(&page, r#"<p class="muted"><span class="account">"#, '<').pop() {
            Some(only) => [only.parse().unwrap()].into(),
            None => links.iter().map(|link| link.rsplit('/').next().unwrap().parse().unwrap()).collect(),
        }
    };
    let [emile, ada] = [1, 2].map(|player| world.address(player));
    assert_eq!(found("éMILE"), [emile].into());
    assert_eq!(found("bold"), [emile, ada].into());
    assert_eq!(found(&format!("+{ada}+")), [ada].into());
    assert_eq!(found(&format!("{ada:#}")), [ada].into());
    assert_eq!(found(&owner.key.address().to_string()), [owner.account].into());
    assert_eq!(found("%25"), [].into());
}

#[test]
fn the_routes_give_what_the_commands_give() {
    let (world, game) = World::with_game();
    world.play(&game, [1, 2], &A_WINS);
    world.run_as(2, &["conclude", "1", "--retrospective", "Too slow.", "--hypothesis", "Top row."]).ok();
    let id = world.play(&game, [2, 1], &[4, 0]);
    game.send(&world.keys[1], offerDrawCall { id, turn: 2 }).unwrap();
    game.send(&world.keys[1], setDoctrineCall { doctrine: keccak256("never published") }).unwrap();
    let (site, bob) = (Site::of(&world, &game, &[]), world.address(2));

    let (mut rules, view) = (game.rules().unwrap(), game.view(2).unwrap());
    let expected = json!(turngrid_client::observation::Observation::read(&game, &mut rules, &view, bob).unwrap());
    let observed = site.json(&format!("/matches/2?as={bob}&memory=true&wait=true")).1;
    for (key, value) in expected.as_object().unwrap().iter().filter(|(key, _)| *key != "time_left_s") {
        assert_eq!(&observed[key], value, "{key}");
    }
    assert!(observed["draw_offered"] == true && observed["memory"]["you"]["hypothesis"] == "Top row.");
    assert_eq!(site.json(&format!("/matches/2?as={}", world.address(3))).0, 400);
    assert!(site.json("/matches/3").1.to_string().contains("the ids run from 1 to 2"));

    let standings = world.run(&["standings", "--json"]).ok().json();
    assert_eq!(site.json("/standings").1["players"], standings["players"]);
    assert_eq!(world.run(&["standings", "--json", "--gateway", &site.url]).ok().json(), standings);
}

#[test]
fn any_apps_first_call_can_be_prepared_signed_and_verified() {
    let (world, game) = World::with_game();
    let guestbook = world.install(&Guestbook::ARTIFACT);
    let (site, owner) = (Site::of(&world, &game, &["--app", &guestbook.to_string()]), Owner::new(&game, 1));
    let verification =
        || site.get(&format!("/v1/apps/{guestbook}/verification/{}", owner.account)).1.parse::<Value>().unwrap();
    assert_eq!(verification(), json!({ "result": "0", "is_expected": false }));
    assert_eq!(site.call(&owner, guestbook, "sign(string)", json!(["Hello"])).0, 200);
    assert_eq!(verification(), json!({ "result": "1", "is_expected": true }));
}

#[test]
fn an_error_names_the_functions_that_exist_or_the_moves_that_are_legal() {
    let (world, game) = World::with_game();
    let guestbook = world.install(&Guestbook::ARTIFACT);
    let (site, owner) = (Site::of(&world, &game, &["--app", &guestbook.to_string()]), Owner::new(&game, 1));
    let message = |(_, answer): (u16, Value)| answer["error"]["message"].as_str().unwrap_or("no error").to_owned();
    let read = |contract, function, args| {
        message(post(&site.url, "read", &json!({ "contract": contract, "function": function, "args": args })))
    };
    let call = |function, args| message(site.call(&owner, game.address, function, args));
    world.offer(&game, 1);
    assert_eq!(call("joinMatch", json!([1])), "no error");
    game.send(&world.keys[1], playMoveCall { id: U256::ONE, r#move: 4 }).unwrap();

    for (said, expected) in [
        (read(game.address, "getBoard", json!([1])), "getMatch, "),
        (read(game.address, "getBoard(uint256)", json!([1])), "getMatch, "),
        (read(game.address, "getMatch(uint64)", json!([1])), "Its signature is getMatch(uint256)"),
        (read(guestbook, "guests()", json!([])), "sign(string), stamp((int64,bytes)[],uint256), visits(address)"),
        (call("makeMove(uint256,uint8)", json!([1, 0])), "submitMove"),
        (call("playMove", json!([1, 4])), "The legal moves are 0, 1, 2, 3, 5, 6, 7, 8"),
    ] {
        assert!(said.contains(expected) && said.len() < 1500, "{said}");
    }
    assert!(!read(game.address, "getMatch(uint256)", json!([9])).contains(". "));
}
