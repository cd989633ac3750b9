//! How a season or a comparison is run, and the events that it reports.

use std::{
    path::PathBuf,
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use alloy_primitives::U256;
use turngrid_agent::strategy::Setup;
use turngrid_client::{Key, Secrets};

use crate::{Export, private};

/// The default for [`Options::max_wait`].
pub const MAX_WAIT: Duration = Duration::from_secs(10 * 60);

/// How the openings and the dice of a season or a comparison are drawn.
#[derive(Clone, Copy, Debug, Default)]
pub struct Randomness {
    /// How many of the players' first moves are random. Every pair in a round gets the same ones.
    pub openings: u16,
    /// Determines the players' accounts, the bots' choices, the openings and the dice. Without one, bots alone get
    /// [`DEFAULT_SEED`](crate::DEFAULT_SEED), and a season with an engine or a model gets a secret seed.
    pub seed: Option<u64>,
    /// Whether a return match has the first match's dice even with an engine or a model, which could remember them.
    /// Between bots it always has.
    pub repeats_dice: bool,
}

/// Whether each match gets a chain of its own.
pub enum ChainMode {
    /// Each match is played on a private copy of its game, which lets a return match have the same dice.
    Private,
    /// All matches are played in the deployed games themselves.
    Shared {
        /// The key that funds the players, and gets back what they do not spend. Their keys are derived from it.
        host: Key,
        /// The wei that each player should hold for each match that it is playing.
        allowance: U256,
    },
}

/// How a season is run. None of these options changes the moves of its matches.
pub struct Options {
    /// How many matches to play in parallel. By default it is four with an engine or a model. With bots alone, it is
    /// one for each core, or one on a shared chain.
    pub jobs: Option<usize>,
    /// What engines and models need.
    pub setup: Setup,
    /// What must be neither published nor saved.
    pub secrets: Secrets,
    /// How long a match waits for a model's server, before the season stops.
    pub max_wait: Duration,
    /// The most that the models may cost, over all runs in one folder.
    pub budget: Option<f64>,
    /// The folder in which answers and matches are saved, and from which a season is resumed.
    pub folder: Option<PathBuf>,
    /// Where seasons keep their secrets. It must be outside the folder in which engines run.
    pub private_root: Option<PathBuf>,
    /// A file to which the matches are also written.
    pub export: Option<Export>,
    /// Setting this flag stops the season: no further request is sent to a player.
    pub halt: Arc<AtomicBool>,
}

/// Something that happens during a season.
#[derive(Clone, Debug)]
pub enum Event {
    /// Play is about to begin.
    Begun {
        /// How many matches earlier runs finished.
        finished: u64,
        /// How many matches there are in all.
        matches: u64,
    },
    /// A match is over.
    Finished,
    /// A player or its server failed.
    Warning {
        /// The player's name.
        name: String,
        /// What failed, and the consequence.
        message: String,
    },
}

impl Default for Options {
    fn default() -> Self {
        Self {
            jobs: None,
            setup: Setup::default(),
            secrets: Secrets::default(),
            max_wait: MAX_WAIT,
            budget: None,
            folder: None,
            private_root: private::default_root(),
            export: None,
            halt: Arc::default(),
        }
    }
}

impl ChainMode {
    pub(crate) fn is_private(&self) -> bool {
        matches!(self, Self::Private)
    }
}
