//! What others can make an agent spend.

use alloy_primitives::Address;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use turngrid_agent::Policy;
use turngrid_bindings::ITurnGame::{Status, rivalriesCall};
use turngrid_client::{Note, Write, chain::Chain};

use crate::club::{A_WINS, Club, DAY, HOUR, address, usual};

const ME: usize = 0;

fn encounters(club: &Club, other: usize) -> u32 {
    club.game.read(rivalriesCall { a: address(ME), b: address(other) }).unwrap().encounters
}

/// Asks for a match in every way that there is.
fn pester(club: &Club, member: usize) {
    club.attempt(member, Write::Offer { opponent: address(ME), opening: Note::Silent });
    for view in club.live(ME).iter().filter(|view| view.status == Status::Open) {
        club.attempt(member, Write::Accept { id: view.matchId.to(), opening: Note::Silent });
    }
}

fn resign_all(club: &Club, member: usize) {
    for view in club.live(member) {
        club.attempt(member, Write::Resign { id: view.matchId.to() });
    }
}

#[test]
fn an_account_that_resigns_once_and_challenges_again_and_again_gets_one_place() {
    let club = Club::new();
    club.play([1, ME], &[]);
    resign_all(&club, 1);
    for _ in 0..10 {
        club.attempt(1, Write::Offer { opponent: address(ME), opening: Note::Silent });
        club.tick(ME, &Policy::default());
    }
    assert_eq!(club.live(ME).len(), 1);
}

#[test]
fn an_account_that_keeps_taking_its_lobby_offer_gets_no_third_place() {
    let club = Club::new();
    for _ in 0..10 {
        pester(&club, 1);
        club.tick(ME, &usual());
    }
    assert_eq!(club.live(ME).len(), 2);
}

#[test]
fn however_one_account_asks_it_gets_ten_matches_in_a_day_and_then_costs_nothing() {
    for seed in 0..8 {
        let (club, mut rng) = (Club::new(), ChaCha8Rng::seed_from_u64(seed));
        for day in 1..=2 {
            for _ in 0..60 {
                match rng.random_range(0..3) {
                    0 => pester(&club, 1),
                    1 => resign_all(&club, 1),
                    _ => [resign_all, pester, resign_all].iter().for_each(|act| act(&club, 1)),
                }
                club.tick(ME, &usual());
                club.chain.pass_time(60);
            }
            assert_eq!(encounters(&club, 1), 10 * day, "seed {seed}");
            resign_all(&club, 1);
            club.tick(ME, &usual());
            club.chain.pass_time(DAY - HOUR);
            pester(&club, 1);
            assert!(club.why_idle(ME, &usual()).contains("has had its 10 matches"));
            club.chain.pass_time(HOUR);
        }
    }
}

#[test]
fn throwaway_accounts_get_five_places_in_a_day_and_a_rival_still_plays() {
    let club = Club::new();
    club.play([ME, 1], &A_WINS);
    let policy = Policy { seek: true, ..Policy::default() };
    let met = |accounts: std::ops::Range<usize>| {
        for throwaway in accounts.clone() {
            pester(&club, throwaway);
            club.attempt(throwaway, Write::Offer { opponent: Address::ZERO, opening: Note::Silent });
            club.tick(ME, &policy);
            accounts.clone().take_while(|earlier| *earlier <= throwaway).for_each(|earlier| resign_all(&club, earlier));
        }
        accounts.filter(|throwaway| encounters(&club, *throwaway) > 0).count()
    };
    assert_eq!(met(100..120), 5);
    let challenge = club.offer(1, address(ME));
    assert!(club.tick(ME, &policy).contains(&format!("accept {challenge}")));
    assert!((100..120).map(|throwaway| encounters(&club, throwaway)).sum::<u32>() <= 50);
}

#[test]
fn accounts_that_play_their_matches_out_are_ten_in_a_day() {
    let club = Club::new();
    let meets = |other| {
        let id = club.offer(other, address(ME));
        club.tick(ME, &Policy::default());
        let has_started = club.game.view(id).unwrap().status == Status::Active;
        if has_started {
            club.moves(id, [other, ME], &A_WINS);
        } else {
            club.attempt(other, Write::Cancel { id });
        }
        has_started
    };
    assert_eq!((1..=15).filter(|other| meets(*other)).count(), 10);
    club.chain.pass_time(DAY);
    assert!(meets(16));
}

#[test]
fn an_opponent_at_a_given_cap_is_not_declined_for_ever() {
    let (club, policy) = (Club::new(), Policy { max_per_opponent: Some(1), ..Policy::default() });
    club.play([1, ME], &A_WINS);
    club.offer(1, address(ME));
    assert_eq!(club.tick(ME, &policy), ["conclude 1", "decline 2"]);
    club.chain.pass_time(30 * DAY);
    club.offer(1, address(ME));
    assert!(club.why_idle(ME, &policy).contains("--max-per-opponent"));
}
