//! Deploying at deterministic addresses, recording it, and verifying it.

mod deploy;
mod record;
mod verify;

pub use deploy::{Deployed, State, address_of, deploy, plan};
pub use record::{Entry, Record};
pub use verify::{Difference, verify};
