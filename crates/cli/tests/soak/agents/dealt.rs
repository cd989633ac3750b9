//! Games with secrets, played by agents that are killed, on chains that change their minds. Every request is searched
//! for links that are not due. `SOAK_ALL_GAMES=1` adds backgammon and Battleship to the first test's games.

use std::{
    collections::{BTreeMap, HashMap},
    env, fs,
    io::Read,
    process::Stdio,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use alloy_primitives::{U256, hex};
use rand::RngExt;
use serde_json::{Value, json};
use turngrid_bindings::{
    Artifact, Backgammon, Battleship, DealtRules, Goofspiel, Holdem,
    IAuditedDealer::{dealCardsCall, hideMovesCall},
    IDealer::{Phase, dealOfCall},
    ITurnGame::*,
    LiarsDice, MuseCallFactory, StateRules,
    dealing::{self, CHAIN_LENGTH, Link, Purpose},
    sol_types::SolCall,
};
use turngrid_client::{
    Game,
    chain::{Gateway, Node, SendCalls},
};
use turngrid_tests::Gauntlet;

use super::{BLOCK_INTERVAL, Faults, STALL_LIMIT, faulty_answer, mine_with_faults};
use crate::support::{Dialect, Pending, Proxy, RealNode, Reply, World};

/// The accounts that sit in A and B.
const PLAYERS: [usize; 2] = [1, 2];
const ID: U256 = U256::ONE;
/// The functions of the rules that are given a hand, and so must never be run by a node.
const CALLS_WITH_A_HAND: [[u8; 4]; 4] = [
    DealtRules::handNameCall::SELECTOR,
    StateRules::handNameCall::SELECTOR,
    StateRules::movesForCall::SELECTOR,
    StateRules::cellsForCall::SELECTOR,
];

const LINK_DIGITS: usize = 48;
/// How many values the last five hex digits of a link can have.
const ENDINGS: usize = 1 << 20;

/// Both players' secrets in match 1 of a game.
struct Secrets {
    game: Game,
    /// Each link in hex, with its place in its chain. The head's is 0.
    links: HashMap<String, (Seat, Purpose, usize)>,
    /// For each value of a link's last digits, whether any link has it. A lookup in `links` at each character of each
    /// request would take most of the test's time.
    endings: Vec<bool>,
    /// How many requests have carried a deck message.
    deck_messages: AtomicUsize,
}

fn in_hex(link: Link) -> String {
    hex::encode(link.to_be_bytes::<24>())
}

/// The value of a text's last hex digits, after one more character.
fn next_ending(ending: usize, character: char) -> usize {
    (ending * 16 + character.to_digit(16).unwrap_or(0) as usize) % ENDINGS
}

impl Secrets {
    fn of(world: &World, rules: &'static Artifact) -> Self {
        let game = Game::open(Arc::new(Node::new(&world.url).unwrap()), world.install(rules), None).unwrap();
        let chain_id = game.chain.chain_id().unwrap();
        let mut links = HashMap::new();
        for (seat, player) in [Seat::A, Seat::B].into_iter().zip(PLAYERS) {
            for purpose in [Purpose::Rolls, Purpose::Hands] {
                let seed = dealing::seed(&world.keys[player].to_bytes(), purpose, chain_id, game.address, ID);
                let chain = std::iter::successors(Some(seed), |link| Some(dealing::previous(*link, ID, seat)));
                links.extend(chain.zip((0..=CHAIN_LENGTH).rev()).map(|(link, at)| (in_hex(link), (seat, purpose, at))));
            }
        }
        let mut endings = vec![false; ENDINGS];
        for link in links.keys() {
            endings[link.chars().fold(0, next_ending)] = true;
        }
        Self { game, links, endings, deck_messages: AtomicUsize::new(0) }
    }

    /// Whether a request simulates or sends a call of this function in match 1, directly or through a call account.
    fn is_called<C: SolCall>(&self, request: &str) -> bool {
        let call = hex::encode([&C::SELECTOR[..], &ID.to_be_bytes::<32>()].concat());
        request.contains(&call) && request.to_lowercase().contains(&hex::encode(self.game.address))
    }

    /// Whether a request carries a step of a game with an audit that has no link, and is a secret all the same.
    fn has_audited_step(&self, request: &str) -> bool {
        self.game.is_audited()
            && (self.is_called::<dealCardsCall>(request)
                || self.is_called::<hideMovesCall>(request)
                || self.is_called::<submitMoveAtCall>(request))
    }

    /// The seat, the purpose and the place of each link in a text, at any offset.
    fn links_in(&self, text: &str) -> Vec<(Seat, Purpose, usize)> {
        let mut found = Vec::new();
        let mut ending = 0;
        for (index, character) in text.char_indices() {
            ending = next_ending(ending, character);
            if self.endings[ending] {
                let candidate = text.get((index + 1).saturating_sub(LINK_DIGITS)..=index);
                found.extend(candidate.and_then(|candidate| self.links.get(candidate)).copied());
            }
        }
        found
    }

    /// The links in a text that the chain does not hold yet, and whether each is due.
    fn new_in(&self, text: &str) -> Vec<((Seat, Purpose, usize), bool)> {
        let judge = |(seat, purpose, place): (Seat, Purpose, usize)| {
            // In this order: a step that is still due at the second read was due at the first.
            let view = self.game.read(getBareMatchCall { id: ID }).unwrap();
            let deal = self.game.read(dealOfCall { id: ID }).unwrap();
            let (held, fits) = match purpose {
                Purpose::Rolls => (deal.rollLinks, matches!(deal.phase, Phase::Reveal | Phase::Answer | Phase::Open)),
                Purpose::Hands => (deal.handLinks, deal.phase == Phase::Show),
            };
            let held = self.links.get(&in_hex(held[seat as usize])).map_or(0, |link| link.2);
            let is_due = place == held + 1 && fits && (view.currentTurn == view.playerA) == (seat == Seat::A);
            (place > held).then_some(((seat, purpose, place), is_due))
        };
        self.links_in(text).into_iter().filter(|link| link.2 > 0).filter_map(judge).collect()
    }
}

#[test]
fn agents_that_are_killed_at_random_finish_their_matches_and_send_no_secret_before_it_is_due() {
    let world = World::bare(&[]);
    world.install(&MuseCallFactory::ARTIFACT);
    let mut rules = vec![&Goofspiel::ARTIFACT, &LiarsDice::ARTIFACT, &Holdem::ARTIFACT, &Gauntlet::ARTIFACT];
    if env::var_os("SOAK_ALL_GAMES").is_some() {
        rules.extend([&Backgammon::ARTIFACT, &Battleship::ARTIFACT]);
    }
    let games: Arc<Vec<Secrets>> = Arc::new(rules.into_iter().map(|rules| Secrets::of(&world, rules)).collect());
    games.iter().for_each(|secrets| assert_eq!(world.offer(&secrets.game, PLAYERS[0]), ID));

    // Each new link that was seen, and whether it was due then.
    let seen = Arc::new(Mutex::new(Vec::new()));
    let search = {
        let games = games.clone();
        let seen = seen.clone();
        move |text: &str| {
            let found: Vec<_> = games.iter().flat_map(|secrets| secrets.new_in(text)).collect();
            seen.lock().unwrap().extend(found);
            for secrets in games.iter().filter(|secrets| secrets.is_called::<dealCardsCall>(text)) {
                secrets.deck_messages.fetch_add(1, Ordering::SeqCst);
            }
        }
    };
    let node = RealNode::new(&world, Pending::Latest, Dialect::GETH);
    (0..3).for_each(|_| node.mine());
    let faults = Arc::new(Mutex::new(Faults { rng: crate::seeded_rng(0), injected: BTreeMap::new() }));
    let shared = faults.clone();
    let search_request = search.clone();
    let proxy = node.proxy_with(move |node, method, params| {
        search_request(&params.to_string());
        faulty_answer(node, &shared, method, params)
    });
    let addresses: Vec<_> = games.iter().map(|secrets| secrets.game.address.to_string()).collect();
    let apps = addresses.iter().flat_map(|address| ["--app", address]);
    let (_gateway, gateway_url) = world.serve(&apps.chain(["--rpc-url", &proxy.url]).collect::<Vec<_>>());
    let gateway = Gateway::connect(&gateway_url).unwrap();
    for Secrets { game, .. } in games.iter() {
        node.mining(|| gateway.send(&world.keys[PLAYERS[1]], &game.call(joinMatchCall { id: ID })).unwrap());
    }

    let kills_in_mid_deal = [0, 1].map(|_| AtomicUsize::new(0));
    let play = |player: usize, route: [&str; 2], secrets: &Secrets| {
        let game = &secrets.game;
        let state_folder = world.path(&format!("state of {player} in {}", game.address));
        let mut kills = 0;
        let mut failures = Vec::new();
        let mut progress = (0, Instant::now());
        let mut rng = crate::seeded_rng(1 + player as u32);
        let args = ["tick", "--strategy", "random", "--address", &game.address.to_string(), route[0], route[1]];
        loop {
            let view = game.read(getBareMatchCall { id: ID }).unwrap();
            progress = if view.totalTurns == progress.0 { progress } else { (view.totalTurns, Instant::now()) };
            if view.status != Status::Active || progress.1.elapsed() > STALL_LIMIT {
                return (kills, failures);
            }
            if usize::from(view.currentTurn != view.playerA) != player {
                thread::sleep(BLOCK_INTERVAL);
                continue;
            }
            let (mut output, log) = std::io::pipe().unwrap();
            let mut command = world.command_as(PLAYERS[player], &args);
            command.env("XDG_STATE_HOME", &state_folder);
            let is_dealing = game.read(dealOfCall { id: ID }).unwrap().phase == Phase::Deal;
            let deck_messages = secrets.deck_messages.load(Ordering::SeqCst);
            let mut tick = command.stdin(Stdio::null()).stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
            drop(command);
            let is_killed = rng.random_ratio(1, 3);
            if is_killed && is_dealing {
                // The deck message is then being simulated, being signed, in the mempool or mined.
                while secrets.deck_messages.load(Ordering::SeqCst) == deck_messages
                    && tick.try_wait().unwrap().is_none()
                {
                    thread::sleep(Duration::from_millis(2));
                }
                thread::sleep(Duration::from_millis(rng.random_range(0..200)));
                tick.kill().unwrap();
            } else if is_killed {
                thread::sleep(Duration::from_millis(rng.random_range(0..1200)));
                tick.kill().unwrap();
            }
            let mut said = String::new();
            output.read_to_string(&mut said).unwrap();
            search(&said);
            match tick.wait().unwrap().code() {
                Some(0) => {}
                Some(_) => failures.push(said),
                None if is_dealing => {
                    kills += 1;
                    kills_in_mid_deal[player].fetch_add(1, Ordering::SeqCst);
                    // The next tick has only its key and the chain. The folder may not have been made yet.
                    fs::remove_dir_all(&state_folder).ok();
                }
                None => kills += 1,
            }
        }
    };
    let (kills, failures): (Vec<u32>, Vec<Vec<String>>) = thread::scope(|scope| {
        let play = &play;
        let routes = [(0, ["--rpc-url", &*proxy.url]), (1, ["--gateway", &*gateway_url])];
        let start = |secrets| routes.map(|(player, route)| scope.spawn(move || play(player, route, secrets)));
        let agents: Vec<_> = games.iter().flat_map(start).collect();
        let mut has_asked_for_a_hand = false;
        while !agents.iter().all(|agent| agent.is_finished()) {
            mine_with_faults(&node, &faults);
            thread::sleep(BLOCK_INTERVAL);
            let names_a_hand = |sent: &Value| {
                let text = sent.to_string();
                CALLS_WITH_A_HAND.iter().any(|selector| text.contains(&hex::encode_prefixed(selector)))
            };
            has_asked_for_a_hand |= proxy.take_requests().iter().any(names_a_hand);
        }
        assert!(!has_asked_for_a_hand);
        agents.into_iter().map(|agent| agent.join().unwrap()).unzip()
    });

    let kills = kills.iter().sum::<u32>();
    let failures = failures.concat();
    let seen = seen.lock().unwrap();
    println!("{kills} ticks killed, {} failed; {} sightings of a new link", failures.len(), seen.len());
    let kills_in_mid_deal = kills_in_mid_deal.map(AtomicUsize::into_inner);
    println!("A's and B's ticks killed in mid-deal: {kills_in_mid_deal:?}");
    for Secrets { game, .. } in games.iter() {
        let played = game.past_match(1).unwrap();
        let line = played.replay(&mut game.rules().unwrap()).unwrap();
        println!("{} turns, and {} shows", line.moves().len(), line.shows().len());
        assert!(matches!(played.reason, Reason::Win | Reason::Draw), "{failures:#?}");
    }
    let early: Vec<_> = seen.iter().filter(|(_, is_due)| !is_due).collect();
    assert!(early.is_empty(), "{early:?}");
    for purpose in [Purpose::Rolls, Purpose::Hands] {
        assert!(seen.iter().any(|((_, seen_for, _), _)| *seen_for == purpose), "no link for {purpose:?} was seen");
    }
    assert!(!kills_in_mid_deal.contains(&0));
    assert!(kills > 0 && failures.is_empty(), "{failures:#?}");
}

#[test]
fn no_secret_answers_a_step_that_is_pending_undone_or_not_yet_safe() {
    let answer_steps_of = |rules, watched: usize| {
        // Its safe block is four behind its latest.
        let world = World::bare(&["--chain-id", "5", "--slots-in-an-epoch", "4"]);
        let secrets = Arc::new(Secrets::of(&world, rules));
        let game = &secrets.game;
        let address = secrets.game.address.to_string();
        world.play(game, PLAYERS, &[]);
        let sent = Arc::new(Mutex::new(0));
        let count = sent.clone();
        let known = secrets.clone();
        let recording = Proxy::new(&world.url, move |method, params, _| {
            let request = params.to_string();
            *count.lock().unwrap() += known.new_in(&request).len() + usize::from(known.has_audited_step(&request));
            Reply::as_geth(method)
        });
        let tick = |seat: usize, url: &str| {
            world.tick(PLAYERS[seat], &["--strategy", "random", "--address", &address, "--rpc-url", url]);
        };
        let sends_a_secret = || {
            tick(watched, &recording.url);
            std::mem::take(&mut *sent.lock().unwrap()) > 0
        };
        let make_safe = || world.rpc("anvil_mine", json!([6, 12]));
        let is_due = || game.view(1).unwrap().currentTurn == world.address(PLAYERS[watched]);
        let mut answered = 0;
        for _ in 0..4 {
            while is_due() {
                make_safe();
                answered += u32::from(sends_a_secret());
            }
            make_safe();
            let before = world.block();
            tick(1 - watched, &world.url);
            let first =
                world.rpc("eth_getBlockByNumber", json!([U256::from(before + 1), false]))["transactions"][0].take();
            let raw = world.rpc("eth_getRawTransactionByHash", json!([first]));

            // A reorganisation puts the opponent's first step back into the mempool, where it stays for a while.
            world.rpc("anvil_rollback", json!([world.block() - before]));
            world.rpc("evm_setAutomine", json!([false]));
            world.rpc("eth_sendRawTransaction", json!([raw]));
            assert!(!sends_a_secret(), "a pending step was answered");
            world.rpc("anvil_dropAllTransactions", json!([]));
            world.rpc("evm_setAutomine", json!([true]));

            while !is_due() {
                make_safe();
                tick(1 - watched, &world.url);
            }
            assert!(!sends_a_secret(), "a step that is not safe was answered");
        }
        assert!(answered > 0);
        game.past_match(1).unwrap().replay(&mut game.rules().unwrap()).unwrap();
    };
    thread::scope(|scope| {
        let cases = [
            (&Goofspiel::ARTIFACT, 0),
            (&Goofspiel::ARTIFACT, 1),
            (&LiarsDice::ARTIFACT, 1),
            (&Holdem::ARTIFACT, 0),
            (&Holdem::ARTIFACT, 1),
            (&Battleship::ARTIFACT, 1),
        ];
        for (rules, watched) in cases {
            scope.spawn(move || answer_steps_of(rules, watched));
        }
    });
}
