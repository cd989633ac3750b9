//! What the games that earlier releases deployed lack. Their matches are their players' data, so they are still read
//! and played.

use alloy_primitives::{Address, Bytes, FixedBytes};
use turngrid_bindings::{ITurnGame::supportsInterfaceCall, interface_ids};
use turngrid_evm::Evm;

/// Which release's contracts a game has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edition {
    /// Version 0.1.0.
    First,
    /// Version 0.2.0.
    Second,
    /// Version 0.3.0 and later. What 0.4.0 added is detected by its own interfaces.
    Third,
}

/// Each edition, with the ERC-165 id of an interface that it added. The latest comes first.
const ADDED: [(Edition, FixedBytes<4>); 3] = [
    (Edition::Third, interface_ids::GUARDED_WRITES),
    (Edition::Second, interface_ids::EXTRAS),
    (Edition::First, interface_ids::TURN_GAME),
];

impl Edition {
    /// That of a game's runtime code, or `None` if it is no game. It asks nothing of a node, or of the rules.
    pub fn of(code: &Bytes) -> Option<Self> {
        let mut evm = Evm::new();
        let home = Address::repeat_byte(0x9a);
        evm.set_code(home, code.clone());
        let mut supports = |id| evm.read(home, &supportsInterfaceCall { interfaceId: id }) == Ok(true);
        ADDED.into_iter().find(|(_, id)| supports(*id)).map(|(edition, _)| edition)
    }

    /// Whether it has offers of a draw, players' names and the rest of `ITurnGameExtras`.
    pub fn has_extras(self) -> bool {
        self >= Self::Second
    }

    /// Whether a write can name the position, or the offer's creator, that it is meant for.
    pub fn has_guarded_writes(self) -> bool {
        self >= Self::Third
    }

    /// Whether it gives a match's times, and matches and lists that ask nothing of the rules.
    pub fn has_bare_reads(self) -> bool {
        self >= Self::Third
    }

    /// Whether the hypothesis that was concluded last is kept. If not, it is that of the match with the highest id.
    pub fn keeps_latest_hypothesis(self) -> bool {
        self >= Self::Third
    }
}
