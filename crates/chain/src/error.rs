use std::sync::LazyLock;

use alloy_primitives::{Address, B256, Bytes};
use turngrid_bindings::{ARTIFACTS, CREATE2_FACTORY as FACTORY, sol_types::SolInterface};
use turngrid_evm::{Decoder, json::FieldError};

/// The result of anything that is asked of a chain.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Decodes the calls, events and errors of every contract in this build.
pub static DECODER: LazyLock<Decoder> =
    LazyLock::new(|| Decoder::new(ARTIFACTS.iter().map(|artifact| &**artifact.abi)));

/// What can go wrong. No message holds a key, or the secret parts of a URL.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// A contract reverted with this data.
    #[error("reverted: {}", DECODER.explain_revert(.0))]
    Reverted(Bytes),
    /// A call ran and failed without reverting, or could not be run.
    #[error("the call {0}")]
    Execution(turngrid_evm::Error),
    /// A call cannot be written as JSON.
    #[error(transparent)]
    Encoding(#[from] FieldError),
    /// The address has no code.
    #[error("there is no contract at {0} on this chain: run `turngrid deploy`, or check the address and the node")]
    NoContract(Address),

    /// A URL is malformed, or has another scheme.
    #[error("the URL is not a valid http:// or https:// URL")]
    BadUrl,
    /// The system's TLS or proxy settings are unusable.
    #[error("no HTTP client: {0}")]
    NoHttpClient(String),
    /// No answer came, or none in time.
    #[error("no answer from {server}: {cause}")]
    Unreachable {
        /// The server's scheme, host and port.
        server: String,
        /// What happened instead.
        cause: String,
    },
    /// A server answered with an error.
    #[error("{server} refused {request}: {reason}")]
    Refused {
        /// The server's scheme, host and port.
        server: String,
        /// The method or route.
        request: String,
        /// The server's message.
        reason: String,
    },
    /// A gateway was asked to do this, which only a node can.
    #[error("a gateway cannot {0}: pass --rpc-url")]
    NeedsNode(&'static str),

    /// A call was not sent, because it needs more gas than its sender allows.
    #[error("the call needs {needed} gas, and the limit is {limit}")]
    TooMuchGas {
        /// The estimate.
        needed: u64,
        /// The most that is allowed.
        limit: u64,
    },
    /// A call was not sent, because a node's estimate ran out of gas. It holds the node's message.
    #[error("the call needs more gas than the node's cap on estimates allows: {0}")]
    OverGasCap(String),
    /// A gateway did not relay a call, because the call needs too much gas. It holds the gateway's message.
    #[error("the gateway refused the call: {0}")]
    OverGatewayGasLimit(String),
    /// A call was not made, because its precondition no longer holds.
    #[error("the chain has changed since the call was decided on")]
    Outdated,
    /// A call was not sent, because it would have to replace a transaction that may be the user's own.
    #[error(
        "{} from {account} waits at nonce {nonce}, and is left alone, since turngrid cannot tell that it sent it: \
         wait for it to be mined, or speed it up or cancel it in your wallet",
        hash.map_or("a transaction".into(), |hash| format!("transaction {hash}"))
    )]
    Obstructed {
        /// The sender of both.
        account: Address,
        /// The nonce that both need.
        nonce: u64,
        /// The other transaction, if the node shows it.
        hash: Option<B256>,
    },
    /// A call was not sent, because the node takes no more while the account's others are pending.
    #[error("the node takes no further transaction from this account for now: {0}")]
    InFlightLimit(String),
    /// A call was not sent, because gas is too expensive.
    #[error("gas costs {} gwei, which is above the cap of {} gwei: wait, or raise --max-fee", gwei(*price), gwei(*cap))]
    FeeAboveCap {
        /// What a unit of gas would cost, in wei.
        price: u128,
        /// The most that is allowed.
        cap: u128,
    },
    /// A call was not sent, because this account cannot pay for it.
    #[error("{0} cannot pay for the transaction: fund it, or use a gateway")]
    NoFunds(Address),
    /// A transaction was held back by its sender's own check.
    #[error("the transaction was held back")]
    Withheld,
    /// A call was not mined, because other transactions from this account kept using its nonce.
    #[error("other transactions from {0} keep taking the nonce")]
    Contended(Address),
    /// A transaction was mined and failed.
    #[error("transaction {hash} was mined, and reverted: {}", DECODER.explain_revert(revert))]
    Failed {
        /// The transaction.
        hash: B256,
        /// What running its call again reverts with, if anything.
        revert: Bytes,
    },
    /// A call was sent, and whether it was mined is not known.
    #[error("{} may yet be mined, or have been: {cause}", hash.map_or("the call".into(), |hash| format!("transaction {hash}")))]
    Unsettled {
        /// Its latest transaction, if that is known.
        hash: Option<B256>,
        /// Why the sender stopped waiting.
        cause: String,
    },

    /// The chain cannot run the contracts.
    #[error("this chain has not had the Cancun fork, whose instructions the contracts use")]
    BeforeCancun,
    /// The chain lacks the CREATE2 factory, for this reason.
    #[error(
        "this chain lacks the CREATE2 factory at {FACTORY}, and it cannot be deployed: {0}. \
         Ask the node's operator to put it there"
    )]
    NoFactory(String),
    /// Something else has the CREATE2 factory's address.
    #[error("the contract at {FACTORY} is not the standard CREATE2 factory")]
    ForeignFactory,
}

impl Error {
    /// The revert as one of a contract's errors, such as `ITurnGameErrors`.
    pub fn decoded<E: SolInterface>(&self) -> Option<E> {
        E::abi_decode(self.revert_data()?).ok()
    }

    /// What a contract reverted with, in a simulation or in a block.
    pub fn revert_data(&self) -> Option<&Bytes> {
        match self {
            Self::Reverted(data) | Self::Failed { revert: data, .. } => Some(data),
            _ => None,
        }
    }

    /// Whether a transaction may still be waiting in a mempool. Another one sent now would wait behind it, or take its place.
    pub fn is_unsettled(&self) -> bool {
        matches!(self, Self::Unsettled { .. } | Self::Obstructed { .. })
    }

    /// Whether a call was not sent, because it needs more gas than the sender, the node or the gateway allows.
    pub fn is_over_gas_limit(&self) -> bool {
        matches!(self, Self::TooMuchGas { .. } | Self::OverGasCap(_) | Self::OverGatewayGasLimit(_))
    }

    /// Whether a contract failed the call, as opposed to anything on the way to it.
    pub fn is_from_contract(&self) -> bool {
        use turngrid_evm::Error::{BadReturn, Halted};
        matches!(
            self,
            Self::Reverted(_) | Self::Failed { .. } | Self::OverGasCap(_) | Self::Execution(BadReturn(_) | Halted(_))
        )
    }
}

fn gwei(wei: u128) -> f64 {
    wei as f64 / 1e9
}

impl From<turngrid_evm::Error> for Error {
    fn from(error: turngrid_evm::Error) -> Self {
        match error {
            turngrid_evm::Error::Reverted(data) => Self::Reverted(data),
            other => Self::Execution(other),
        }
    }
}
