//! Plays matches with cards and hidden moves between simple bots and the search. The soak tests share this file.

use std::{ops::Range, time::Duration};

use alloy_primitives::U256;
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::{
    Artifact,
    ITurnGame::{Outcome, Seat},
};
use turngrid_domain::{Card, other_seat};
use turngrid_rules::{Hand, Line, Move, RulesRunner, Step};
use turngrid_search::{
    gas_at,
    hidden::{self, Memory, View},
    pick,
    poker::{self, Style},
};

/// As many as an agent remembers.
const REMEMBERED_MATCHES: usize = 10;

#[derive(Clone, Copy, Debug)]
pub enum Bot {
    Random,
    /// Makes the lowest move, which in hold'em is a check or a call.
    Lowest,
    /// Makes the highest move but the fold, which in hold'em puts it all in.
    AllIn,
    InStyle(Style),
    /// The search at a level, with no memory.
    Search(u8),
    /// The search at a level, with the earlier matches of the series. It cannot be the rival.
    Remembering(u8),
}

impl Bot {
    fn choose(self, rules: &mut RulesRunner, view: View, memories: &[Memory], rng: &mut ChaCha8Rng) -> Move {
        let moves = view.moves(rules).unwrap();
        let chosen = match self {
            Self::Random => pick(&moves, rng).ok(),
            Self::Lowest => moves.iter().copied().min(),
            Self::AllIn => moves.iter().copied().filter(|it| *it != Move::MAX).max(),
            Self::InStyle(style) => poker::play_in_style(rules, view, style, Duration::MAX, rng),
            Self::Search(level) => hidden::best(rules, view, &[], gas_at(level), Duration::MAX, rng).ok(),
            Self::Remembering(level) => hidden::best(rules, view, memories, gas_at(level), Duration::MAX, rng).ok(),
        };
        chosen.filter(|it| moves.contains(it)).expect("a move that the hand allows")
    }
}

/// A bot's results against one rival.
#[derive(Debug, Default)]
pub struct Series {
    pub won: u64,
    pub drawn: u64,
    pub lost: u64,
    /// Each match with all its secrets, and the rival's seat in it, newest first.
    pub matches: Vec<(Line, Seat)>,
}

impl Series {
    /// Plays one match for each seed. The bot has seat A if the seed is even.
    pub fn play(game: &Artifact, bot: Bot, rival: Bot, seeds: Range<u64>) -> Self {
        let mut rules = RulesRunner::new(game.runtime_code.into()).unwrap();
        let mut series = Self::default();
        for seed in seeds {
            let seat = if seed % 2 == 0 { Seat::A } else { Seat::B };
            let bots = if seat == Seat::A { [bot, rival] } else { [rival, bot] };
            let (line, outcome) = play_match(&mut rules, bots, &series.memories(), seed);
            match (outcome, seat) {
                (Outcome::AWins, Seat::A) | (Outcome::BWins, Seat::B) => series.won += 1,
                (Outcome::Draw, _) => series.drawn += 1,
                _ => series.lost += 1,
            }
            series.matches.insert(0, (line, other_seat(seat)));
        }
        series
    }

    pub fn memories(&self) -> Vec<Memory<'_>> {
        self.matches.iter().take(REMEMBERED_MATCHES).map(|(line, rival)| Memory { line, rival: *rival }).collect()
    }
}

/// Checks that the search wins at least `percent` of its matches against random moves.
pub fn assert_beats_random(game: &Artifact, level: u8, seeds: Range<u64>, percent: u64) {
    let Series { won, drawn, lost, .. } = Series::play(game, Bot::Search(level), Bot::Random, seeds);
    println!("{}: won {won}, drew {drawn}, lost {lost}", game.name);
    assert!(100 * won >= percent * (won + drawn + lost));
}

/// What the dealer knows of a round.
struct Round {
    hands: [Hand; 2],
    deck: Vec<Card>,
}

impl Round {
    fn new(rules: &RulesRunner, dealer: &mut ChaCha8Rng) -> Self {
        let mut deck: Vec<Card> = (0..rules.deck_size()).collect();
        deck.shuffle(dealer);
        Self { hands: [(); 2].map(|()| U256::from_limbs(dealer.random()).into()), deck }
    }
}

fn play_match(rules: &mut RulesRunner, bots: [Bot; 2], memories: &[Memory], seed: u64) -> (Line, Outcome) {
    // The cards have a generator of their own, so that a seed deals the same hands to any two bots.
    let dealer = &mut ChaCha8Rng::seed_from_u64(seed);
    let mut generators = [(); 2].map(|()| ChaCha8Rng::seed_from_u64(dealer.random()));
    let mut round = Round::new(rules, dealer);
    let mut public = Line::start(rules);
    let mut outcome = Outcome::Ongoing;
    while outcome == Outcome::Ongoing {
        let step = rules.step(public.end()).unwrap();
        if step == Step::Show {
            outcome = public.show(rules, round.hands).unwrap();
            round = Round::new(rules, dealer);
            continue;
        }
        let chosen = if step == Step::Flip {
            round.deck.pop().unwrap()
        } else {
            let seat = rules.seat(public.end()).unwrap();
            let hand = &mut round.hands[seat as usize];
            if step == Step::Deal {
                hand.cards.extend(round.deck.pop());
                0
            } else {
                let view = View { line: &public, seat, hand };
                let chosen = bots[seat as usize].choose(rules, view, memories, &mut generators[seat as usize]);
                hand.hidden.extend((step == Step::Hide).then_some(chosen));
                chosen
            }
        };
        outcome = public.play(rules, chosen).unwrap();
    }
    public.disclose(Seat::A, &round.hands[0]);
    public.disclose(Seat::B, &round.hands[1]);
    (public, outcome)
}
