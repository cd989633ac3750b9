//! Where earlier releases put their games. Their matches go on there, whether or not a record says so.

use alloy_primitives::{Address, address};

/// Each game that a release deployed to another address than this build does, with the default clocks. Oldest first.
const GAMES: [(&str, Address); 6] = [
    // 0.1.0
    ("ConnectFour", address!("0xABd0e5ab4187f35319452Ae9F4786C07482Cb1f9")),
    ("TurnGrid", address!("0xc3b2C4b027a3c7dC6b521DdE6a93547A3F2B326f")),
    // 0.2.0
    ("Chess", address!("0x331F6ad9FDbD2f004ea10698Fc96EbE532b8a97a")),
    ("ConnectFour", address!("0x95BB0C3Fc2bf561235c3085Fb5ddA0ca453aBe88")),
    ("Draughts", address!("0xe97dE892Ca8A047B77523b1B59AE3B460D940acc")),
    ("TurnGrid", address!("0xb366124cf1d552741b6371966FAc1B30Da93afb0")),
];

/// The addresses at which earlier releases deploy a game, named in any letter case. The latest comes first.
pub fn released_addresses(name: &str) -> impl Iterator<Item = Address> {
    GAMES.iter().rev().filter(move |(game, _)| game.eq_ignore_ascii_case(name)).map(|(_, address)| *address)
}
