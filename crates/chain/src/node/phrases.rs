//! What nodes say. They share no error codes, so their words are all there is to go by. These are those of geth (and so
//! of Arbitrum and the OP Stack), Nethermind, Besu, the OP Stack's proxyd, anvil and Hardhat.

/// Parts of messages, in lower case and without spaces, since Nethermind has written `InsufficientFunds` too.
pub(super) struct Phrases(&'static [&'static str]);

impl Phrases {
    pub fn are_in(&self, message: &str) -> bool {
        let message = message.to_lowercase().replace([' ', '_'], "");
        self.0.iter().any(|phrase| message.contains(phrase))
    }
}

/// A contract reverted.
pub(super) const REVERTED: Phrases = Phrases(&["revert"]);

/// A call used up all the gas that it was given.
pub(super) const OUT_OF_GAS: Phrases = Phrases(&["outofgas", "gasrequiredexceeds"]);

/// A call stopped without reverting, for another reason.
pub(super) const HALTED: Phrases = Phrases(&[
    "invalidopcode",
    "invalidjump",
    "stackunderflow",
    "evmerror",
    "vmexecutionerror",
    "vmexception",
    "duetoanexception",
]);

/// A balancer has no backend to ask just now.
pub(super) const OVERLOADED: Phrases = Phrases(&["overcapacity", "gatewaytimeout", "healthytoserve", "timeoutexpired"]);

/// A request is too large. Infura and Besu give this the code that also means "throttled".
pub(super) const TOO_LARGE: Phrases = Phrases(&["results", "range", "responsesize", "gaslimit"]);

/// Hardhat 2 cannot estimate a call that needs over a third of the most gas that a transaction may have.
pub(super) const OVER_THE_GAS_CAP: Phrases = Phrases(&["thanthecap", "gascap"]);

/// The pool has the transaction already, or its nonce is not the next. Either way, only watching shows its fate.
pub(super) const WORTH_WATCHING: Phrases = Phrases(&["alreadyknown", "knowntransaction", "alreadyimported", "nonce"]);

/// The pool has another transaction with this nonce.
pub(super) const OCCUPIED: Phrases = Phrases(&["replacement", "tocompete"]);

/// The account has all the waiting transactions that it may: just one, if it has delegated under EIP-7702.
pub(super) const IN_FLIGHT_LIMIT: Phrases = Phrases(&["delegat", "accountlimitexceeded"]);

/// The fee is below the base fee, or below the node's own minimum.
pub(super) const UNDERPRICED: Phrases =
    Phrases(&["underpriced", "feetoolow", "basefee", "pricebelow", "toolowforthenextblock"]);

/// The sender cannot pay.
pub(super) const NO_FUNDS: Phrases = Phrases(&["insufficientfunds", "exceedsaccountbalance", "enoughfunds"]);
