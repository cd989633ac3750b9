//! A match with all that was said in it, for export.

use alloy_primitives::{Address, B256};
use serde::{Deserialize, Serialize};
use turngrid_bindings::ITurnGame::{Outcome, Reason, Status};
use turngrid_domain::{Match, Seat, WaitingFor};
use turngrid_rules::{Line, Piece, RulesRunner, Shape, summary_with};

use crate::{
    GameContract, MatchJson, Result,
    history::{NoteHashes, PastMatch},
    memory::{MatchNotes, Notes},
    observation::About,
    reason_named,
    strict_replay::replay_strictly,
};

/// The version of the format.
pub const VERSION: u32 = 1;

/// What begins each line of an export: enough of where a match was played for anyone to check it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MatchOrigin {
    /// The format's version.
    pub version: u32,
    /// The game's name.
    pub game: String,
    /// Its chain.
    pub chain_id: u64,
    /// Its address.
    pub contract: Address,
}

/// A match, and what its players said.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Transcript {
    /// The match, with its moves.
    #[serde(flatten)]
    pub played: MatchJson,
    /// The moves that have a tag.
    #[serde(default)]
    pub tags: Vec<Tag>,
    /// What A said before and after.
    #[serde(default)]
    pub thoughts_a: MatchNotes,
    /// What B said.
    #[serde(default)]
    pub thoughts_b: MatchNotes,
    /// What A and B were called in an arena.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub names: Option<[String; 2]>,
}

/// What a player said of a move.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tag {
    /// The number of moves before it.
    pub turn: u16,
    /// The text, or its hash if that was never published.
    pub text: Option<String>,
}

impl MatchOrigin {
    /// The origin of a game's matches.
    pub fn of(game: &GameContract, rules: &mut RulesRunner) -> Result<Self> {
        let name = About::read(game, rules)?.name;
        let chain_id = game.chain.chain_id()?;
        Ok(Self { version: VERSION, game: name, chain_id, contract: game.address })
    }
}

impl Transcript {
    /// Reads a match from the contract and its logs.
    pub fn read(game: &GameContract, rules: &mut RulesRunner, id: u64) -> Result<Self> {
        let state = game.read_match(id)?;
        let past = game.past_match(id)?;
        // The logs that were read may end with the match, before its reflections.
        let thoughts =
            [MatchNotes::read(game, id, state.player_a)?, MatchNotes::read(game, id, state.player(Seat::B))?];
        let mut transcript = Self::of(game, rules, &state, &past)?;
        for (logged, stored) in [&mut transcript.thoughts_a, &mut transcript.thoughts_b].into_iter().zip(thoughts) {
            *logged = MatchNotes { hypothesis: logged.hypothesis.take(), ..stored };
        }
        Ok(transcript)
    }

    /// A match as its view and its logs tell it.
    pub fn of(game: &GameContract, rules: &mut RulesRunner, state: &Match, past: &PastMatch) -> Result<Self> {
        let said = past.players.map(|player| past.said_by(player));
        let hashes = said.iter().flat_map(|said| [said.opening, said.retrospective, said.hypothesis]);
        let notes =
            Notes::read(hashes.chain(past.tags.iter().map(|tag| tag.1)).map(|hash| (game.address, hash)), game)?;
        let text = |hash: B256| notes.of(game.address, hash);
        let [thoughts_a, thoughts_b] = said.map(|NoteHashes { opening, retrospective, hypothesis }| MatchNotes {
            opening: text(opening),
            retrospective: text(retrospective),
            hypothesis: text(hypothesis),
        });
        let line = past.replay(rules)?;
        // If a move landed after the view was read, the logs give the state that goes with their moves.
        let state = match game.clocks() {
            Some(clocks) if line.moves().len() > usize::from(state.total_turns) => {
                &past.state(state.id, line.end(), rules, clocks, past.touched_at)?
            }
            _ => state,
        };
        Ok(Self {
            played: MatchJson::named(state, Some(&line), rules)?,
            tags: notes.of_tags(game.address, &past.tags),
            thoughts_a,
            thoughts_b,
            names: None,
        })
    }

    /// Plays a settled match again, and says why if the rules do not bear out what is written of it.
    pub fn replay(&self, rules: &mut RulesRunner) -> Result<(Match, Line), String> {
        let exported = &self.played;
        let (line, outcome) = replay_strictly(exported, rules)?;
        let a = exported.player_a;
        let b = exported.player_b.filter(|b| *b != exported.player_a).ok_or("it lacks two players")?;
        let reason = reason_named(&exported.reason).ok_or("its reason is unknown")?;
        let has_winner = [Some(a), Some(b)].contains(&exported.winner);
        let holds = match (outcome, reason) {
            (Outcome::AWins, Reason::Win) => exported.winner == Some(a),
            (Outcome::BWins, Reason::Win) => exported.winner == Some(b),
            (Outcome::Draw | Outcome::Ongoing, Reason::Draw) => exported.winner.is_none(),
            (Outcome::Ongoing, Reason::Timeout | Reason::Resignation) => has_winner,
            // The closing audit can override what the rules decided.
            (_, Reason::Timeout | Reason::Cheating) => has_winner && rules.is_audited(),
            _ => false,
        };
        if !holds {
            return Err("its result is not the one that its moves lead to".into());
        }
        let state = Match {
            id: exported.id,
            player_a: a,
            player_b: Some(b),
            creator: exported.creator,
            status: Status::Settled,
            waiting_for: WaitingFor::Nothing,
            deadline: None,
            position: line.end().clone(),
            total_turns: line.moves().len().try_into().map_err(|_| "it has too many moves")?,
            winner: exported.winner,
            reason,
            concluded: [true; 2],
            rematch_of: exported.rematch_of,
            rematch_id: exported.rematch_id,
        };
        let found = MatchJson::named(&state, Some(&line), rules).map_err(|error| error.to_string())?;
        let differences = [
            ("total_turns", exported.total_turns != found.total_turns),
            ("move_names", exported.move_names.is_some() && exported.move_names != found.move_names),
            ("movers", exported.movers.is_some() && exported.movers != found.movers),
            ("shows", exported.shows.is_some() && exported.shows != found.shows),
            ("closing_show", exported.closing_show.is_some() && exported.closing_show != found.closing_show),
            ("cells", exported.cells != found.cells && exported.cells != without_rolled_dice(&found.cells, rules)),
            ("summary", exported.summary != found.summary && exported.summary != summary_by_symbols(&state, rules)),
        ];
        match differences.into_iter().find(|(_, differs)| *differs) {
            Some((key, _)) => Err(format!("its {key} and its moves or result disagree")),
            None => Ok((state, line)),
        }
    }
}

/// The cells as release 0.3.0 exported them, whose backgammon drew no dice.
fn without_rolled_dice(cells: &[u8], rules: &RulesRunner) -> Vec<u8> {
    let rolled_die = Piece { shape: Shape::Die, owner: None };
    let pieces = &rules.diagram().style.pieces;
    let is_rolled_die = |cell: u8| cell > 0 && pieces.get(usize::from(cell) - 1) == Some(&rolled_die);
    cells.iter().map(|&cell| if is_rolled_die(cell) { 0 } else { cell }).collect()
}

/// The summary as release 0.3.0 exported it, when most games called their seats by the legend's first two symbols.
fn summary_by_symbols(state: &Match, rules: &RulesRunner) -> String {
    summary_with(state, [&rules.legend()[1], &rules.legend()[2]])
}
