//! What a player is shown in games with cards and hidden moves.

use std::sync::Arc;

use alloy_primitives::{Address, B256};
use serde_json::{Value, json};
use turngrid_bindings::{Artifact, Battleship, Clocks, Holdem};
use turngrid_client::{Game, Key, Note, Write, chain::Embedded, keys, observation::Observation};

const A: usize = 0;
const B: usize = 1;

/// Two players at one game, with fixed dice.
struct Pair {
    game: Game,
    keys: [Key; 2],
    id: u64,
}

impl Pair {
    fn new(rules: &'static Artifact) -> Self {
        Self::with_dice(rules, 7)
    }

    fn with_dice(rules: &'static Artifact, dice: u8) -> Self {
        let host = keys::development();
        let game = Game::deploy(Arc::new(Embedded::new()), &host, rules, Clocks::default()).unwrap();
        let game = game.private_copy_with(B256::repeat_byte(dice)).unwrap();
        let mut pair = Self { game, keys: ["a", "b"].map(|name| keys::derive(&host, name)), id: 0 };
        pair.start_match();
        pair
    }

    fn start_match(&mut self) {
        let offer = Write::Offer { opponent: Address::ZERO, opening: Note::Silent };
        self.id = self.game.write(&self.keys[A], &offer).unwrap().match_id.unwrap();
        self.game.write(&self.keys[B], &Write::Accept { id: self.id, opening: Note::Silent }).unwrap();
        self.send_due_steps();
    }

    fn send_due_steps(&self) {
        let mut has_sent = true;
        while std::mem::take(&mut has_sent) {
            for key in &self.keys {
                self.game.deal(key, &self.game.read_match(self.id).unwrap(), &mut |_, _| has_sent = true).unwrap();
            }
        }
    }

    fn play(&self, player: usize, text: &str) {
        let state = self.game.read_match(self.id).unwrap();
        let moves = self.game.rules().unwrap().read_turn(&state.position, state.due_seat().unwrap(), text).unwrap();
        self.game.write_turn(&self.keys[player], &state, &moves, Note::Silent).unwrap();
        self.send_due_steps();
    }

    /// A player's observation, as JSON and as a prompt.
    fn observe(&self, player: usize) -> (Value, String) {
        let key = &self.keys[player];
        let mut rules = self.game.rules().unwrap();
        let seen = self.game.seat_view(key, &mut rules, self.id).unwrap();
        let observation = Observation::read(&self.game, &mut rules, &seen.state, key.address(), seen.hand).unwrap();
        (json!(observation), observation.prompt())
    }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in {text}"));
}

#[test]
fn at_holdem_a_player_sees_its_own_cards_and_the_rivals_only_after_the_show() {
    let mut pair = Pair::new(&Holdem::ARTIFACT);
    let [(seen, prompt), (seen_by_b, _)] = [A, B].map(|player| pair.observe(player));
    let [mine, theirs] = [&seen, &seen_by_b].map(|seen| seen["hand"].as_str().unwrap().to_owned());
    let names: Vec<_> = mine.split(' ').collect();
    assert_eq!(seen["history"], json!([names[0], names[1], null, null]));
    assert_eq!(seen["moves"], json!([seen["cards"][0], seen["cards"][1], null, null]));
    assert_eq!((&seen["holders"], &seen["movers"][3]), (&json!(["A", "A", "B", "B"]), &json!("chance")));
    assert!(seen["counters"].as_array().unwrap().contains(&json!({ "name": "Pot", "owner": null, "value": 3 })));
    assert_has(
        &prompt,
        &[
            &format!("Moves so far: you got {mine}; they got 2 face-down cards."),
            &format!("Cards (Red)   {mine}"),
            "Cards (Blue)  ?? ??",
            "Legal moves: call, raise N (N from 4 to 50), fold.",
            "Pot 3.",
        ],
    );
    // The rules' text and the legend name cards too.
    let mut without_rules = seen.clone();
    without_rules["game"].take();
    let told = without_rules.to_string() + prompt.split_once("You play Red").unwrap().1;
    let words: Vec<_> = told.split(|c: char| !c.is_alphanumeric()).collect();
    assert!(theirs.split(' ').all(|card| !words.contains(&card)), "{theirs} in {told}");

    pair.play(A, "raise 6");
    assert_eq!(pair.observe(B).0["events"].as_array().unwrap().last().unwrap(), "Red raises to 6.");
    pair.play(B, "fold");
    let (seen, prompt) = pair.observe(A);
    assert_eq!(seen["shows"], json!([{ "turn": 6, "yours": mine, "opponents": theirs }]));
    assert_eq!(seen["moves"].as_array().unwrap().iter().filter(|chosen| chosen.is_null()).count(), 2);
    let first_hand = format!("you got {mine}; they got {theirs}; you raise 6; they fold; hands shown");
    assert_has(&prompt, &[&first_hand, "Latest: Blue folds. Red wins 2 chips."]);

    pair.game.write(&pair.keys[B], &Write::Resign { id: pair.id }).unwrap();
    let (seen, prompt) = pair.observe(A);
    assert_eq!(seen["ending"], json!({ "result": "won", "reason": "Resignation" }));
    assert!(prompt.contains("Play is over.") && seen["can_offer_draw"] == false, "{prompt}");

    pair.send_due_steps();
    pair.start_match();
    let (seen, prompt) = pair.observe(A);
    assert_eq!(seen["memory"]["precedents"], json!([]));
    let remembered = &seen["memory"]["matches"][0];
    assert!(remembered["history"].as_array().unwrap().iter().all(Value::is_string), "{remembered}");
    assert_eq!((&remembered["holders"][2], &remembered["history"][5]), (&json!("B"), &json!("fold")));
    assert_has(&prompt, &[&format!("In match 1 you had seat A, and won by resignation. {first_hand}")]);
}

/// Three hands of hold'em, each of which is folded at once.
fn folded_hands(dice: u8) -> Pair {
    let pair = Pair::with_dice(&Holdem::ARTIFACT, dice);
    for player in [A, B, A] {
        pair.play(player, "fold");
    }
    pair
}

#[test]
fn a_replay_that_continues_an_earlier_one_equals_a_whole_replay() {
    let [pair, with_other_cards] = [7, 8].map(folded_hands);
    let mut rules = pair.game.rules().unwrap();
    let played = pair.game.past_match(pair.id).unwrap();
    let whole = played.replay(&mut rules).unwrap();
    let reorganised = with_other_cards.game.past_match(pair.id).unwrap().replay(&mut rules).unwrap();
    assert_eq!(whole.shows().len(), 3);
    assert_ne!(whole, reorganised);
    for earlier in [&whole, &reorganised] {
        for index in 0..earlier.all_positions().len() {
            assert_eq!(played.replay_after(earlier.up_to(index), &mut rules).unwrap(), whole, "from {index}");
        }
    }
}

#[test]
fn an_observation_of_an_earlier_state_has_only_the_turns_and_shows_before_it() {
    let pair = folded_hands(7);
    let mut rules = pair.game.rules().unwrap();
    let before = pair.game.read_match(pair.id).unwrap();
    pair.play(B, "fold");
    let seen = Observation::read(&pair.game, &mut rules, &before, pair.keys[A].address(), None).unwrap();
    let seen = seen.position.unwrap();
    assert_eq!((seen.moves.len(), seen.shows.len()), (before.total_turns.into(), 3));
}

#[test]
fn a_hand_that_is_never_shown_stays_secret_in_the_memory() {
    let mut pair = Pair::new(&Holdem::ARTIFACT);
    pair.game.chain.pass_time(Clocks::default().turn + 1);
    pair.game.write(&pair.keys[B], &Write::Claim { id: pair.id }).unwrap();
    pair.start_match();
    let (seen, prompt) = pair.observe(B);
    assert_eq!(seen["memory"]["matches"][0]["history"], json!([null, null, null, null]));
    assert_has(&prompt, &["won on time. they got 2 face-down cards; you got 2 face-down cards"]);
}

#[test]
fn at_battleship_an_observation_is_the_same_whichever_fleet_the_opponent_hid() {
    let fleets = ["a1-e1 a2-d2 a3-c3 a4-c4 a5-b5", "a1-a5 j1-j4 c7-e7 c9-e9 i10-j10"];
    let [first, second] = fleets.map(|fleet| {
        let pair = Pair::new(&Battleship::ARTIFACT);
        let mut observations = Vec::new();
        for (player, text) in
            [(A, fleet), (B, "f1-f5"), (B, "g1-g4 h1-h3 i1-i3 j1-j2"), (A, "f1"), (B, "a1"), (A, "a9")]
        {
            pair.play(player, text);
            observations.push(pair.observe(B));
        }
        observations
    });
    assert_eq!(first, second);

    let (placing, prompt) = &first[1];
    let names = placing["legal_move_names"].as_array().unwrap();
    assert!(names.contains(&json!("a1-d1")) && !names.contains(&json!("c1-f1")), "{placing}");
    assert!(placing["is_hidden"] == true && placing["hidden_moves"].as_array().unwrap().len() == 1, "{placing}");
    assert_has(prompt, &["they made 5 hidden moves; you hid f1-f5.", "Your move is hidden"]);

    // Its own forced answer does not count as its last move.
    let (firing, prompt) = &first[5];
    assert_eq!(firing["events"], json!(["Blue hits a ship at a1.", "Red fires at a9.", "Red misses at a9."]));
    assert_has(
        prompt,
        &[
            "; they f1 (you: hit); you a1 (they: hit); they a9 (you: miss).",
            "Fleet (Red)",
            " 1 x . . . . . . . . .     1 . . . . . x B B B B",
        ],
    );
}
