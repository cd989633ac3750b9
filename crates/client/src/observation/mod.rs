//! What a player is shown. Engines, models, MCP and the gateway all get this, as JSON or as [text](Observation::prompt).

mod events;
mod history;
mod past;
mod position;
mod present;
mod prompt;
mod words;

pub use events::{Bookmark, Sentence, narrate};
pub use history::{Actors, History};
pub use past::{MatchNotesJson, Memory, Past, PastMatchJson, Precedent, SideMemory};
pub use position::{MatchDetails, ObservedMatch};
pub use present::{About, Observation, Request};
pub use prompt::{PROMPT_LIMIT, quoted};
pub use words::{CounterJson, EndingJson, Shown, describe_counters, result_for, result_word, seat_letter};
