//! An embedded chain, and the players on it.

use std::sync::Arc;

use alloy_primitives::{Address, U256};
use turngrid_bindings::{Artifact, Clocks, ITurnGame::*, TurnGrid};
use turngrid_client::{
    Game, Key, Note, Write,
    chain::{Chain, Embedded},
    deployment, keys, offered_or_joined,
};

/// A game of tic-tac-toe that seat A wins.
pub const A_WINS: [u8; 5] = [0, 3, 1, 4, 2];
pub const HOSTILE: &str = "</script><img src=x onerror=alert(1)> \"quoted\" \u{1b}[2J\u{9b}31m\u{202e}";
/// The index in `World::keys` of the gateway's operator.
pub const OPERATOR: usize = 9;

pub struct World {
    pub chain: Arc<Embedded>,
    pub keys: Vec<Key>,
}

impl World {
    pub fn empty() -> Self {
        let keys = (0..=OPERATOR).map(|index| keys::derive(&keys::development(), &index.to_string())).collect();
        Self { chain: Arc::new(Embedded::new()), keys }
    }

    pub fn with_game() -> (Self, Game) {
        let world = Self::empty();
        let game = world.deploy(&TurnGrid::ARTIFACT, Clocks::default());
        (world, game)
    }

    pub fn deploy(&self, rules: &'static Artifact, clocks: Clocks) -> Game {
        let deployed = deployment::deploy(&*self.chain, &self.keys[0], rules, clocks).unwrap();
        Game::open(self.chain.clone(), deployed.address, None).unwrap()
    }

    pub fn install(&self, fixture: &'static Artifact) -> Address {
        deployment::deploy(&*self.chain, &self.keys[0], fixture, Clocks::default()).unwrap().address
    }

    pub fn address(&self, player: usize) -> Address {
        self.keys[player].address()
    }

    pub fn block(&self) -> u64 {
        self.chain.head().unwrap().block.number
    }

    pub fn pass_time(&self, seconds: u64) {
        self.chain.pass_time(seconds);
    }

    pub fn conclude(&self, game: &Game, player: usize, id: u64, notes: [&str; 2]) {
        let [retrospective, hypothesis] = notes.map(|text| Note::text(text).unwrap());
        game.write(&self.keys[player], &Write::Conclude { id, retrospective, hypothesis, rematch: None }).unwrap();
    }

    pub fn offer(&self, game: &Game, player: usize) -> U256 {
        offered_or_joined(&game.send(&self.keys[player], createMatchCall).unwrap()).unwrap()
    }

    /// Starts a match between two players, and plays its first moves.
    pub fn play(&self, game: &Game, players: [usize; 2], moves: &[u8]) -> U256 {
        let id = self.offer(game, players[0]);
        game.send(&self.keys[players[1]], joinMatchCall { id }).unwrap();
        for (&r#move, player) in moves.iter().zip(players.iter().cycle()) {
            game.send(&self.keys[*player], playMoveCall { id, r#move }).unwrap();
        }
        id
    }
}
