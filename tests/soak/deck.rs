//! The fairness of the deck, over 100,000 deals. The audit suite holds the contracts to the same shuffle.

use alloy_primitives::{B256, U256, keccak256};
use turngrid_bindings::dealing::{self, Link};
use turngrid_domain::{Seat, dealing::RoundKey};

const DEALS: usize = 100_000;
const CARDS: usize = 52;
/// A fair deck fails a test once in millions of seeds.
const MOST_DEVIATIONS: f64 = 5.0;

/// Each round's keys, as in one long match: the links run along two hash chains, and each show makes the next word.
fn honest_keys() -> Vec<[RoundKey; 2]> {
    let chain = |seat: Seat| {
        let seed: Link = U256::from_be_bytes(keccak256([seat as u8]).0).wrapping_to();
        let links = std::iter::successors(Some(seed), move |link| Some(dealing::previous(*link, U256::ONE, seat)));
        Vec::from_iter(links.take(DEALS)).into_iter().rev()
    };
    let mut word = B256::repeat_byte(1);
    let round = |(a, b)| {
        let keys = [a, b].map(|link| RoundKey { link, word });
        word = dealing::word([a, b]);
        keys
    };
    chain(Seat::A).zip(chain(Seat::B)).map(round).collect()
}

/// A key that a player has picked because its permutation leaves the top two cards in place. Using it in every round
/// gives the player more than the protocol does, where the word changes and is not the player's to choose.
fn picked_key() -> RoundKey {
    let mut keys = (0u64..).map(|link| RoundKey { link: Link::from(link), word: B256::ZERO });
    keys.find(|key| key.shuffle(CARDS as u8)[..2] == [0, 1]).unwrap()
}

/// Checks that no deal repeats a card. Returns by how many standard deviations Pearson's statistic, over how often each
/// card came in each position, is off its mean.
fn deviations(deals: impl Iterator<Item = [RoundKey; 2]>) -> f64 {
    let mut counts = [[0u32; CARDS]; CARDS];
    for keys in deals {
        let deck = RoundKey::deck(keys, CARDS as u8);
        assert_eq!(deck.iter().fold(0u64, |seen, card| seen | 1 << card), (1 << CARDS) - 1, "{deck:?}");
        deck.iter().enumerate().for_each(|(position, card)| counts[position][usize::from(*card)] += 1);
    }
    let cards = CARDS as f64;
    let expected = f64::from(counts[0].iter().sum::<u32>()) / cards;
    let pearson: f64 =
        counts.as_flattened().iter().map(|count| (f64::from(*count) - expected).powi(2) / expected).sum();
    // Every row and column of the table has a fixed sum.
    let freedom = (cards - 1.0).powi(2);
    (pearson * (cards - 1.0) / cards - freedom) / (2.0 * freedom).sqrt()
}

#[test]
fn each_position_is_uniform_even_against_a_player_who_picks_its_keys() {
    let honest = honest_keys();
    let picked = picked_key();
    let results = [
        deviations(honest.iter().copied()),
        deviations(honest.iter().map(|[_, b]| [picked, *b])),
        deviations(honest.iter().map(|[a, _]| [*a, picked])),
    ];
    println!("standard deviations with honest players, if A picks, and if B picks: {results:.2?}");
    assert!(results.iter().all(|result| result.abs() < MOST_DEVIATIONS), "{results:?}");
}

#[test]
fn the_statistic_notices_one_rigged_deal_in_fifty() {
    let picked = picked_key();
    let deals = honest_keys().into_iter().take(10_000).enumerate();
    assert!(deviations(deals.map(|(deal, keys)| if deal % 50 == 0 { [picked; 2] } else { keys })) > MOST_DEVIATIONS);
}
