//! The random actions from which a stateful fuzz run is built.

use proptest::{prelude::*, prop_oneof};

/// Who sends a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Who {
    /// The account that is entitled to make the call, such as the player to move.
    Fitting,
    /// One of the four test accounts, whether or not it is entitled to make the call.
    Player(u8),
}

/// One step of a stateful fuzz run.
///
/// An action never names a match id, so it stays meaningful when shrinking removes the steps before it. Instead, `on`
/// selects one of the matches to which the action applies. From 200 upwards, `on` selects among all ids, including two
/// unknown ones. `note` is a short stand-in for a hash, where 0 means the zero hash.
#[allow(missing_docs, reason = "the fields are explained once, above")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// `createMatch`, or `issueChallenge` if there is an opponent or a note.
    Offer { by: u8, to: Option<u8>, note: u8 },
    /// `joinMatch`, or `acceptChallenge` if there is a note.
    Accept { on: u8, by: Who, note: u8 },
    /// `cancelMatch`.
    Cancel { on: u8, by: Who },
    /// A legal move, sent with `playMove`, or with `submitMove` if there is a note. In a dealt game, the commit-reveal
    /// steps are sent first, up to the next choice, which may be a seal or an answer. With note 2, only the one step
    /// that is due is sent.
    Move { on: u8, by: Who, choice: u8, note: u8 },
    /// `playMove` with exactly this move number, whether or not it is legal. In an audited game the move may be hidden,
    /// and if the mover's hand does not allow it, the opponent then resigns.
    AnyMove { on: u8, number: u8 },
    /// A legal move through `submitMove`, for the wrong turn.
    StaleMove { on: u8 },
    /// Legal moves until the match ends.
    PlayOut { on: u8, seed: u16 },
    /// `offerDraw`. A fitting account is the one that can accept a standing offer, if there is one.
    OfferDraw { on: u8, by: Who, stale: bool },
    /// `resign`.
    Resign { on: u8, by: Who },
    /// `acceptChallengeFrom`, naming the offer's creator or, if `stale`, somebody else.
    AcceptFrom { on: u8, by: Who, note: u8, stale: bool },
    /// `submitMoveAt`, `offerDrawAt` or `resignAt`, by `call`'s remainder after division by 3. Bit 0 of `stale` makes
    /// the turn wrong, and bit 1 the board.
    Guarded { on: u8, by: Who, call: u8, stale: u8 },
    /// `submitTurnAt` with `length` moves that the rules allow one after another, whichever seat's they are. `stale` is
    /// as in `Guarded`.
    Turn { on: u8, by: Who, choice: u8, length: u8, stale: u8 },
    /// `claimTimeout`.
    Claim { on: u8, by: Who },
    /// `conclude`, or `concludeAndRematch`.
    Conclude { on: u8, by: Who, note: u8, hypothesis: u8, rematch: bool },
    /// `rematch`.
    Rematch { on: u8, by: Who, note: u8 },
    /// `setDoctrine`.
    Doctrine { by: u8, note: u8 },
    /// `publishNote` with this many bytes.
    Note { by: u8, length: u16 },
    /// `setName` with this many bytes.
    Name { by: u8, length: u8 },
    /// Time passes.
    Wait { seconds: u32 },
    /// Time passes until this many seconds after a match's deadline.
    WaitForDeadline { on: u8, offset: i8 },
    /// Ether arrives without a call.
    ForceEther,
}

/// Generates sequences of up to `max_steps` actions. Most actions are valid, so that matches make progress.
pub fn actions(max_steps: usize) -> impl Strategy<Value = Vec<Action>> {
    proptest::collection::vec(action(), 0..=max_steps)
}

fn action() -> impl Strategy<Value = Action> {
    use Action::*;
    let on = || 0..224u8;
    let player = || 0..4u8;
    let note = || 0..3u8;
    let by = || prop_oneof![3 => Just(Who::Fitting), 1 => player().prop_map(Who::Player)];
    prop_oneof![
        14 => (player(), proptest::option::of(player()), note()).prop_map(|(by, to, note)| Offer { by, to, note }),
        13 => (on(), by(), note()).prop_map(|(on, by, note)| Accept { on, by, note }),
        4 => (on(), by(), note(), proptest::bool::weighted(0.25))
            .prop_map(|(on, by, note, stale)| AcceptFrom { on, by, note, stale }),
        3 => (on(), by()).prop_map(|(on, by)| Cancel { on, by }),
        12 => (on(), by(), any::<u8>(), note()).prop_map(|(on, by, choice, note)| Move { on, by, choice, note }),
        3 => (on(), prop_oneof![0..10u8, any::<u8>()]).prop_map(|(on, number)| AnyMove { on, number }),
        1 => on().prop_map(|on| StaleMove { on }),
        7 => (on(), any::<u16>()).prop_map(|(on, seed)| PlayOut { on, seed }),
        9 => (on(), by(), proptest::bool::weighted(0.1)).prop_map(|(on, by, stale)| OfferDraw { on, by, stale }),
        3 => (on(), by()).prop_map(|(on, by)| Resign { on, by }),
        5 => (on(), by(), any::<u8>(), prop_oneof![Just(0), 1..4u8])
            .prop_map(|(on, by, call, stale)| Guarded { on, by, call, stale }),
        4 => (on(), by(), any::<u8>(), 0..4u8, prop_oneof![5 => Just(0), 1 => 1..4u8])
            .prop_map(|(on, by, choice, length, stale)| Turn { on, by, choice, length, stale }),
        6 => (on(), by()).prop_map(|(on, by)| Claim { on, by }),
        8 => (on(), by(), note(), note(), any::<bool>())
            .prop_map(|(on, by, note, hypothesis, rematch)| Conclude { on, by, note, hypothesis, rematch }),
        6 => (on(), by(), note()).prop_map(|(on, by, note)| Rematch { on, by, note }),
        1 => (player(), note()).prop_map(|(by, note)| Doctrine { by, note }),
        1 => (player(), prop_oneof![0..40u16, 1023..1026u16]).prop_map(|(by, length)| Note { by, length }),
        1 => (player(), prop_oneof![0..3u8, 31..34u8]).prop_map(|(by, length)| Name { by, length }),
        4 => (0..7200u32).prop_map(|seconds| Wait { seconds }),
        6 => (on(), -1..=1i8).prop_map(|(on, offset)| WaitForDeadline { on, offset }),
        1 => Just(ForceEther),
    ]
}
