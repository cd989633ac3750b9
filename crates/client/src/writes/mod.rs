//! A player's writes, with the notes that go with them.

mod note;
mod pending;
mod publisher;
mod receipt;
mod turn;
mod write;
mod writer;

pub use note::Note;
pub use receipt::{WriteReceipt, moves_made_in, offered_or_joined};
pub use write::{GuardedWrite, Write};
pub(crate) use writer::Writer;
