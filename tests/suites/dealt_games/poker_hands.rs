//! The order of poker hands. The soak test `poker_hands` counts the categories of all five-card hands.

use alloy_primitives::U256;
use alloy_sol_types::SolCall;
use turngrid_evm::PureCode;
use turngrid_tests::PokerHands::{self, strengthOfCall};

use super::{pick, random_word};

struct Ranking(PureCode);

impl Ranking {
    fn new() -> Self {
        Self(PureCode::new(PokerHands::ARTIFACT.runtime_code.into()))
    }

    fn strength(&mut self, cards: Vec<u8>) -> U256 {
        let (output, _) = self.0.call(&strengthOfCall { cards }.abi_encode(), 1_000_000).unwrap();
        strengthOfCall::abi_decode_returns(&output.unwrap()).unwrap()
    }
}

fn cards(names: &str) -> Vec<u8> {
    let number = |name: &str| 4 * "23456789TJQKA".find(&name[..1]).unwrap() + "cdhs".find(&name[1..]).unwrap();
    names.split(' ').map(|name| number(name) as u8).collect()
}

#[test]
fn hands_are_ordered_by_category_then_by_rank_and_then_by_kickers() {
    let from_the_weakest = [
        "7c 5d 4h 3s 2c",
        "7c 6d 4h 3s 2c",
        // A straight does not go round the corner.
        "Ac Kd 4h 3s 2c",
        "Ac Kd Qh Js 8c",
        "Ac Kd Qh Js 9c",
        "2c 2d Ah Ks Tc",
        "2c 2d Ah Ks Qc",
        "3c 3d 5h 4s 2c",
        "Ac Ad Kh Qs Jc",
        "3c 3d 2h 2s 4c",
        "Kc Kd Qh Qs Ac",
        "Ac Ad 2h 2s Qc",
        "Ac Ad 2h 2s Kc",
        "Ac Ad 3h 3s 2c",
        "2c 2d 2h As Qc",
        "2c 2d 2h As Kc",
        "3c 3d 3h 4s 2c",
        "Ac 2d 3h 4s 5c",
        "2d 3h 4s 5c 6c",
        "Ac Kd Qh Js Tc",
        "7h 5h 4h 3h 2h",
        "As Ks Qs Js 8s",
        "Ac Kc Qc Jc 9c",
        "2c 2d 2h Ks Kc",
        "2c 2d 2h As Ac",
        "3c 3d 3h 2s 2c",
        "2c 2d 2h 2s Kc",
        "2c 2d 2h 2s Ac",
        "3c 3d 3h 3s 2c",
        "Ad 2d 3d 4d 5d",
        "2c 3c 4c 5c 6c",
        "As Ks Qs Js Ts",
    ];
    let mut ranking = Ranking::new();
    for pair in from_the_weakest.windows(2) {
        assert!(ranking.strength(cards(pair[0])) < ranking.strength(cards(pair[1])), "{pair:?}");
    }
    assert_eq!(ranking.strength(cards("As Ks Qs Js 9s")), ranking.strength(cards("Ac Kc Qc Jc 9c")));
}

/// Short decks make the rare categories common.
#[test]
fn seven_cards_are_as_strong_as_their_best_five() {
    let mut ranking = Ranking::new();
    let decks: [Vec<u8>; 4] = [
        (0..52).collect(),
        (0..16).collect(),
        (0..52).filter(|card| card % 4 < 2).collect(),
        (0..52).filter(|card| card % 4 < 2 && !(24..44).contains(card)).collect(),
    ];
    let mut categories = [0; 9];
    for (seed, mut deck) in (0..2000).zip(decks.into_iter().cycle()) {
        let mut seven = Vec::new();
        for draw in 0..7 {
            let card = pick(&deck, random_word(seed, draw));
            deck.retain(|other| *other != card);
            seven.push(card);
        }

        let mut best = U256::ZERO;
        for later in 0..7 {
            for earlier in 0..later {
                let mut five = seven.clone();
                five.remove(later);
                five.remove(earlier);
                best = best.max(ranking.strength(five));
            }
        }
        assert_eq!(ranking.strength(seven.clone()), best, "{seven:?}");
        categories[best.to::<usize>() >> 32] += 1;
    }
    assert!(categories.iter().all(|count| *count >= 5), "{categories:?}");
}
