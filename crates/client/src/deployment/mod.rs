//! Deploying at deterministic addresses, recording it, and verifying it.

pub(crate) mod create2;
mod deploy;
mod record;
mod verify;

pub use create2::address_of;
pub use deploy::{Deployed, State, deploy, plan};
pub use record::{Entry, Record};
pub use verify::{Difference, verify};
