//! Bots and engines in games with dice, sealed moves and hands, through the referee.

use std::{
    fs,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use alloy_primitives::{U256, keccak256};
use alloy_sol_types::SolValue;
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use serde_json::json;
use turngrid_agent::{
    Agent, Result,
    strategy::{self, Choice, Context, Player, Strategy},
};
use turngrid_arena::{ChainMode, Options, Randomness, Results, Season};
use turngrid_bindings::{Artifact, Backgammon, Goofspiel, ITurnGame::Seat, LiarsDice};
use turngrid_client::{Game, keys};
use turngrid_domain::Turn;
use turngrid_rules::{Line, Mover};

use crate::experiments::deployed;

fn season(game: &'static Artifact, players: &[&str], matches: u64, seed: u64) -> Results {
    let mut players: Vec<Player> = players.iter().map(|player| player.parse().unwrap()).collect();
    turngrid_arena::make_names_unique(&mut players);
    let season = Season { players, matches, randomness: Randomness { seed: Some(seed), ..Randomness::default() } };
    season.play(&[deployed(game)], &ChainMode::Private, &Options::default(), &|_| {}).unwrap()
}

#[test]
fn every_bot_finishes_every_dealt_game() {
    let without_search = ["random", "first", "steady", "adaptive", "forgetful"];
    for (game, players) in [
        (&Backgammon::ARTIFACT, &without_search[..]),
        (&Goofspiel::ARTIFACT, &strategy::NAMES),
        (&LiarsDice::ARTIFACT, &strategy::NAMES),
    ] {
        let results = season(game, players, players.len() as u64, 1);
        assert!(results.matches.iter().all(|it| ["Win", "Draw"].contains(&&*it.played.reason)), "{}", game.name);
        assert!(
            results.table.players.iter().all(|player| player.wins + player.losses + player.draws == 2),
            "{}",
            game.name
        );
    }
}

#[test]
fn a_seed_fixes_the_dice_and_a_return_match_has_the_same() {
    let prizes = |seed| {
        let matches = season(&Goofspiel::ARTIFACT, &["first", "first"], 4, seed).matches;
        Vec::from_iter(matches.into_iter().map(|it| it.played.moves))
    };
    let one = prizes(1);
    let other = prizes(2);
    assert_eq!((&one, &one[0], &one[2]), (&prizes(1), &one[1], &one[3]));
    assert!(one[0] != other[0] && one[0] != one[2]);
}

/// A strategy that is shown the same hand whatever it was dealt, since each hand depends on both keys.
struct Holding(Box<dyn Strategy>);

impl Strategy for Holding {
    fn choose(&mut self, context: &mut Context, turn: &Turn) -> Result<Choice> {
        context.hand = context.hand.take().and(Some(U256::from(1555).into()));
        self.0.choose(context, turn)
    }
}

/// Always the legal move at this place, or else the last.
struct Nth(usize);

impl Strategy for Nth {
    fn choose(&mut self, _: &mut Context, turn: &Turn) -> Result<Choice> {
        Ok(turn.legal_moves[self.0.min(turn.legal_moves.len() - 1)].into())
    }
}

/// The first `length` moves between a bot as A and an opponent with this key, which always makes its `nth` move.
fn start_of_match(game: &Game, bot: &str, opponent: &str, nth: usize, length: u16) -> Vec<u8> {
    let game = game.private_copy().unwrap();
    let agent = |name, strategy| Agent::new(&game, keys::derive(&keys::development(), name), strategy).unwrap();
    let mut agents =
        [agent("bot", Box::new(Holding(strategy::named(bot, 7).unwrap()))), agent(opponent, Box::new(Nth(nth)))];
    let id = agents[0].offer().unwrap();
    agents[1].accept(&game.read_match(id).unwrap()).unwrap();
    loop {
        let view = game.read_match(id).unwrap();
        if view.total_turns >= length {
            return game.past_match(id).unwrap().line()[..length.into()].to_vec();
        }
        let due = agents.iter_mut().find(|agent| Some(agent.address) == view.due_player()).unwrap();
        due.make_move(&view, Duration::MAX, Duration::MAX).unwrap();
    }
}

#[test]
fn no_bots_choice_depends_on_the_opponents_sealed_move_or_hand() {
    let goofspiel = deployed(&Goofspiel::ARTIFACT);
    let liars_dice = deployed(&LiarsDice::ARTIFACT);
    for bot in strategy::NAMES {
        // The prize, the bot's bid, and the bid that was sealed before it.
        let [low, high] = [0, 12].map(|nth| start_of_match(&goofspiel, bot, "rival", nth, 3));
        assert_eq!((&low[..2], low[2], high[2]), (&high[..2], 1, 13), "{bot}");

        let bids = ["one", "two", "three"].map(|opponent| start_of_match(&liars_dice, bot, opponent, 0, 1));
        assert!(bids.iter().all(|bid| *bid == bids[0]), "{bot}: {bids:?}");
    }
}

#[test]
fn an_engine_is_asked_once_for_a_whole_turn_of_backgammon() {
    // A season with an engine has other dice than a season of bots, so the first match needs an engine too. This
    // engine makes the first legal move each time, and resigns once the match has 40 moves.
    let one_move_at_a_time = r#"mine=engine:sed -n '/"request":"move"/{
        s/.*"turn":[4-9][0-9].*/{"resign": true}/p
        s/.*"legal_moves":.\([0-9]*\).*/{"move": \1}/p
    }'"#;
    let first_match = season(&Backgammon::ARTIFACT, &[one_move_at_a_time, "first"], 1, 1).matches.remove(0).played;
    let names = first_match.move_names.unwrap();
    let movers = json!(first_match.movers);
    let turns: Vec<usize> =
        (1..names.len()).filter(|at| movers[*at] == "A" && movers[*at - 1] != "A").take(4).collect();

    // The same name and seed meet the same dice. This engine repeats three of those turns, and then resigns.
    let folder = tempfile::TempDir::new().unwrap();
    for &start in &turns[..3] {
        let turn: Vec<_> = (start..).take_while(|at| movers[*at] == "A").map(|at| &names[at]).collect();
        assert!(turn.len() > 1);
        fs::write(folder.path().join(start.to_string()), json!({ "move": turn }).to_string()).unwrap();
    }
    let engine = format!(
        r#"mine=engine:cat "{}/$(sed -n 's/.*"turn":\([0-9]*\).*/\1/p')" 2>&- || echo '{{"resign": true}}'"#,
        folder.path().display()
    );
    let results = season(&Backgammon::ARTIFACT, &[&engine, "first"], 1, 1);
    assert_eq!(results.matches[0].played.move_names.as_deref(), Some(&names[..turns[3]]));
    // With an opening, the resignation and a reflection.
    assert_eq!(results.table.players[0].effort.questions, 3 + 3);
}

/// The share of a `random` bot's bids at Goofspiel that are derived from its address and the match's number.
fn share_of_bids_predicted(opponent: &str) -> f64 {
    let game = deployed(&Goofspiel::ARTIFACT);
    let mut rules = game.rules().unwrap();
    let players = vec!["bot=random".parse().unwrap(), opponent.parse().unwrap()];
    let season = Season { players, matches: 2, randomness: Randomness { seed: Some(1), ..Randomness::default() } };
    let chain_mode = ChainMode::Shared { host: keys::derive(&keys::development(), "private"), allowance: U256::ZERO };
    let results = season.play(&[game], &chain_mode, &Options::default(), &|_| {}).unwrap();

    let bot = results.table.players[0].address;
    let mut guesses = Vec::new();
    for (played, number) in results.matches.iter().map(|it| &it.played).zip(1_u64..) {
        let public_seed = ChaCha8Rng::from_seed(keccak256((bot, number).abi_encode()).0).random();
        let mut rng = ChaCha8Rng::seed_from_u64(public_seed);
        let seat = Mover::Seat(if played.player_a == bot { Seat::A } else { Seat::B });
        for (position, bid) in
            Line::replay(&mut rules, played.moves.iter().flatten().flatten().copied()).unwrap().steps()
        {
            if rules.mover(position).unwrap() == seat {
                guesses.push(rules.turn(position).unwrap().1.choose(&mut rng) == Some(&bid));
            }
        }
    }
    guesses.iter().filter(|is_right| **is_right).count() as f64 / guesses.len() as f64
}

#[test]
fn an_engine_cannot_compute_a_bots_sealed_bids_from_its_address() {
    assert_eq!(share_of_bids_predicted("first"), 1.0, "the guess is right where no outsider plays");
    let engine = r#"engine:sed -n '/"request":"move"/s/.*"legal_moves":.\([0-9]*\).*/{"move": \1}/p'"#;
    assert!(share_of_bids_predicted(engine) < 0.5);
}

/// Plays as `steady`, and counts the moves that differ from what an opponent would compute from the address.
struct SecondGuessed(Box<dyn Strategy>, Arc<AtomicUsize>);

impl Strategy for SecondGuessed {
    fn choose(&mut self, context: &mut Context, turn: &Turn) -> turngrid_agent::Result<Choice> {
        let real = self.0.choose(context, turn)?;
        context.secret = context.me.into_word();
        self.1.fetch_add(usize::from(self.0.choose(context, turn)? != real), Ordering::Relaxed);
        Ok(real)
    }
}

#[test]
fn the_habits_of_steady_cannot_be_computed_from_its_address() {
    let game = deployed(&Goofspiel::ARTIFACT);
    let wrong_guesses = Arc::new(AtomicUsize::new(0));
    let [mut a, mut b] = ["a", "b"].map(|name| {
        let strategy = SecondGuessed(strategy::named("steady", 0).unwrap(), wrong_guesses.clone());
        Agent::new(&game, keys::derive(&keys::development(), name), Box::new(strategy)).unwrap()
    });
    let id = a.challenge(b.address).unwrap();
    while a.respond(&game.read_match(id).unwrap()).unwrap() | b.respond(&game.read_match(id).unwrap()).unwrap() {}
    assert!(wrong_guesses.load(Ordering::Relaxed) > 0);
}
