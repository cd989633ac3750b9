//! The ERC-165 ids that identify a deployed game's features. No release changes an id.

use alloy_primitives::{FixedBytes, fixed_bytes};

/// `ITurnGame`, which every game has.
pub const TURN_GAME: FixedBytes<4> = fixed_bytes!("0xe232dfef");

/// `ITurnGameExtras`, since 0.2.0.
pub const EXTRAS: FixedBytes<4> = fixed_bytes!("0xa6542290");

/// `IGuardedWrites`, since 0.3.0. A game that has it keeps the latest hypothesis, where earlier ones keep that of the
/// highest match id.
pub const GUARDED_WRITES: FixedBytes<4> = fixed_bytes!("0xd2f7d1d8");

/// `IBareReads`, since 0.3.0. In a game that has it, the rules cannot fail a list.
pub const BARE_READS: FixedBytes<4> = fixed_bytes!("0xc3c9ea36");

/// `IDealer`, which a game with dice, sealed moves or hidden hands has.
pub const DEALER: FixedBytes<4> = fixed_bytes!("0xe006d733");

/// `ITurnWrites`, since 0.4.0.
pub const TURN_WRITES: FixedBytes<4> = fixed_bytes!("0x981ac03d");

/// `IListSource`, since 0.4.0. A game that has it answers for its lists through `MatchLists`.
pub const LIST_SOURCE: FixedBytes<4> = fixed_bytes!("0xfef14c64");

/// `IStateGame`, which a game with `StateRules` has.
pub const STATE_GAME: FixedBytes<4> = fixed_bytes!("0x73227150");

/// `IAuditedDealer`, which a `StateRules` game with hands has instead of [`DEALER`].
pub const AUDITED_DEALER: FixedBytes<4> = fixed_bytes!("0x8534cf16");
