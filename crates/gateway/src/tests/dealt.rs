//! Games with a dealer, played through the routes as /llms-dealt.txt says.

use alloy_primitives::{B256, U256};
use serde_json::{Value, json};
use turngrid_bindings::{
    Artifact, Backgammon, Clocks, Goofspiel,
    ITurnGame::{Seat, drawOfferedByCall},
    LiarsDice,
    dealing::{self, HashChain, Link, Purpose},
};
use turngrid_client::Game;
use turngrid_tests::StateMedley;

use super::{owner::Owner, site::Site, world::World};

struct Player {
    owner: Owner,
    rolls: HashChain,
    hands: HashChain,
}

struct Table {
    game: Game,
    site: Site,
    players: [Player; 2],
}

impl Table {
    fn start(world: &World, rules: &'static Artifact) -> Self {
        let game = world.deploy(rules, Clocks::default());
        let address = game.address;
        let site = Site::of(world, &game, &[]);
        let players = [(1, Seat::A), (2, Seat::B)].map(|(n, seat)| {
            let owner = Owner::new(&game, n);
            let seed = |purpose| dealing::seed(&owner.key.to_bytes(), purpose, 31337, address, U256::ONE);
            let [rolls, hands] =
                [Purpose::Rolls, Purpose::Hands].map(|purpose| HashChain::new(seed(purpose), U256::ONE, seat));
            Player { owner, rolls, hands }
        });
        let table = Self { game, site, players };
        table.call(0, "createMatch", json!([]));
        table.call(1, "joinMatch", json!([1]));
        table
    }

    #[track_caller]
    fn call(&self, seat: usize, function: &str, args: Value) {
        let (status, answer) = self.site.call(&self.players[seat].owner, self.game.address, function, args);
        assert_eq!(status, 200, "{function}: {answer}");
    }

    fn seen_by(&self, seat: usize) -> Value {
        let (status, seen) = self.site.json(&format!("/matches/1?as={}", self.players[seat].owner.account));
        assert_eq!(status, 200, "{seen}");
        seen
    }

    /// Takes the step that is due, if any is. Each player makes the last of its legal moves, and A offers a draw first.
    fn step(&self) -> Option<String> {
        let (seat, seen) =
            (0..2).map(|seat| (seat, self.seen_by(seat))).find(|(_, seen)| seen["deal"]["is_due"] == true)?;
        let Player { rolls, hands, .. } = &self.players[seat];
        let deal = &seen["deal"];
        let next = |chain: &HashChain, held: &str| chain.after(deal[held].as_str().unwrap().parse().unwrap()).unwrap();
        let turn = &seen["turn"];
        let board = &seen["packed_board"];
        let phase = deal["phase"].as_str().unwrap();
        let chosen = || seen["legal_moves"].as_array().unwrap().last().unwrap().as_u64().unwrap() as u8;
        let link = || next(rolls, "roll_link");
        let text = |link: Link| link.to_string();
        assert!(seen["hand"].is_null());
        let offerer = self.game.read(drawOfferedByCall { id: U256::ONE }).unwrap();
        assert_eq!(seen["draw_offered"], offerer == self.players[1 - seat].owner.account);
        if seat == 0 && ["Move", "Seal"].contains(&phase) && offerer.is_zero() {
            self.call(seat, "offerDrawAt", json!([1, turn, board]));
        }
        let (function, args) = match phase {
            "Commit" => ("commit", json!([1, text(rolls.head()), text(hands.head())])),
            "Reveal" => ("reveal", json!([1, text(link())])),
            "Move" => ("submitMoveAt", json!([1, chosen(), turn, board, B256::ZERO])),
            "Seal" => ("seal", json!([1, turn, board, dealing::seal(link(), chosen()).to_string()])),
            "Answer" => ("answerSeal", json!([1, chosen(), turn, board, text(link())])),
            "Open" => {
                let sealed = dealing::unseal(link(), deal["seal"].as_str().unwrap().parse().unwrap());
                ("open", json!([1, sealed, text(link())]))
            }
            _ => ("showHand", json!([1, text(next(hands, "hand_link"))])),
        };
        assert!(self.site.get("/llms-dealt.txt").1.contains(&format!("| {phase} | {function}")));
        self.call(seat, function, args);
        Some(phase.to_owned())
    }
}

#[test]
fn goofspiel_is_played_to_its_end_and_a_sealed_move_is_in_no_answer() {
    let world = World::empty();
    let table = Table::start(&world, &Goofspiel::ARTIFACT);
    assert!(table.site.get("/llms.txt").1.contains(&format!("{} (dealt)", table.game.address)));
    while table.step().unwrap() != "Seal" {}
    let seen = table.seen_by(1);
    let page = table.site.page("/matches/1");
    assert_eq!((seen["moves"].as_array().unwrap().len(), &seen["deal"]["phase"]), (1, &json!("Answer")));
    assert!(page.contains("The prize is") && page.contains("answerSeal("), "{page}");

    while table.step().is_some() {}
    assert_eq!([&table.seen_by(0)["summary"], &table.seen_by(0)["deal"]], [&json!("Drawn in 36 moves"), &Value::Null]);
}

#[test]
fn a_replay_has_the_hands_once_they_are_shown_and_no_sooner() {
    let world = World::empty();
    let table = Table::start(&world, &LiarsDice::ARTIFACT);
    while table.step().unwrap() != "Show" {}
    table.seen_by(0);
    assert!(!table.site.page("/matches/1").contains("Red had"));
    table.step();
    table.seen_by(0);
    let line = table.game.past_match(1).unwrap().replay(&mut table.game.rules().unwrap()).unwrap();
    let [a, b] = line.shows()[0].names(&mut table.game.rules().unwrap());
    let page = table.site.page("/matches/1");
    assert!(page.contains("The show after move 2") && page.contains(&format!("Red had {a}, and Blue had {b}.")));
    assert!(table.site.page("/matches/1?move=2").contains("calls ten sixes a lie"));
}

#[test]
fn a_game_with_a_state_goes_through_every_phase_and_its_page_has_what_names_a_hand() {
    let world = World::empty();
    let table = Table::start(&world, &StateMedley::ARTIFACT);
    while table.step().unwrap() != "Move" {}
    table.seen_by(0);
    assert!(table.site.page("/matches/1").contains("data-private="));

    let phases = std::collections::BTreeSet::from_iter(std::iter::from_fn(|| table.step()));
    assert_eq!(Vec::from_iter(phases), ["Answer", "Move", "Open", "Reveal", "Seal", "Show"]);
    assert_eq!(table.seen_by(0)["request"], "reflection");
    assert!(table.site.page("/matches/1").contains(r#"class="show""#));
}

#[test]
fn a_link_is_due_only_once_the_opponents_step_is_safe_or_the_clock_is_nearly_out() {
    let world = World::empty();
    let table = Table::start(&world, &Backgammon::ARTIFACT);
    table.site.finalize();
    assert_eq!([(); 3].map(|()| table.step()), [Some("Commit".into()), Some("Commit".into()), None]);
    assert!(table.site.page("/matches/1").contains("Waiting until your opponent"));
    assert_eq!(table.seen_by(1)["deal"]["wait"]["step"], "opponent");

    table.site.finalize();
    assert_eq!([(); 2].map(|()| table.step()), [Some("Reveal".into()), None]);
    world.pass_time(Clocks::default().turn * 4 / 5);
    assert_eq!(table.step().unwrap(), "Reveal");
    assert_eq!(table.seen_by(0)["deal"]["phase"], "Move");
}

#[test]
fn a_hand_is_due_only_once_the_players_own_liar_is_safe() {
    let world = World::empty();
    let table = Table::start(&world, &LiarsDice::ARTIFACT);
    while table.seen_by(0)["deal"]["phase"] != "Move" {
        table.step().unwrap();
    }
    let make_last_move = |seat| {
        let seen = table.seen_by(seat);
        let last = seen["legal_moves"].as_array().unwrap().last();
        table.call(seat, "submitMoveAt", json!([1, last, seen["turn"], seen["packed_board"], B256::ZERO]));
    };
    // A makes the highest bid, so B can only call it a lie. If that call were undone, A could take B's offer of a draw.
    make_last_move(0);
    table.site.finalize();
    table.call(1, "offerDraw", json!([1, 1]));
    make_last_move(1);
    let deal = table.seen_by(1)["deal"].take();
    assert_eq!(json!([deal["phase"], deal["is_due"], deal["wait"]["step"]]), json!(["Show", false, "own_move"]));
    let page = table.site.page("/matches/1");
    assert!(page.contains("Waiting until your last move cannot be undone, which takes about"), "{page}");

    table.site.finalize();
    assert_eq!(table.step().unwrap(), "Show");
}
