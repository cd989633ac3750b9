use alloy_primitives::Bytes;
use turngrid_bindings::ITurnGame;
use turngrid_evm::Decoder;

/// The result of a question to the rules.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The rules gave no answer. They are pure, so they never will to the same question.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the rules' {function} {}", explain(cause))]
pub struct Error {
    /// The name of the function that was asked.
    pub function: &'static str,
    /// The whole question.
    pub calldata: Bytes,
    /// What it did instead of answering.
    pub cause: turngrid_evm::Error,
}

fn explain(cause: &turngrid_evm::Error) -> String {
    match cause {
        turngrid_evm::Error::Reverted(data) => {
            format!("reverted: {}", Decoder::new([&*ITurnGame::ABI]).explain_revert(data))
        }
        turngrid_evm::Error::BadReturn(_) => "returned data of another type".into(),
        other => other.to_string(),
    }
}
