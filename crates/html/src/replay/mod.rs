//! A match as a page shows it: its steps, the board after each, the list of turns and the latest news.
//!
//! A *frame* is the match after some number of steps. Frame 0 is the start.

mod move_list;
mod news;
mod steps;
#[cfg(test)]
mod tests;

pub use steps::{Note, ReplayStep, StepKind};
use turngrid_bindings::ITurnGame::Seat;
use turngrid_rules::{Hand, Line, Position, Result, RulesRunner, Show};

/// The steps of a match, with what is needed to draw and to describe each one.
pub struct Replay {
    line: Line,
    steps: Vec<ReplayStep>,
    /// For each frame.
    positions: Vec<Position>,
}

impl Replay {
    /// Classifies the steps of a line. `names` has a name for each of its moves. Every secret that the line knows is shown.
    pub fn new(rules: &mut RulesRunner, line: Line, names: Vec<String>) -> Self {
        Self { steps: steps::steps_of(rules, &line, names), positions: line.all_positions(), line }
    }

    /// The line of play.
    pub fn line(&self) -> &Line {
        &self.line
    }

    /// The steps, in order. Their number is the last frame.
    pub fn steps(&self) -> &[ReplayStep] {
        &self.steps
    }

    /// The steps that count as moves, which are all but the shows, for adding notes to them.
    pub fn moves_mut(&mut self) -> impl Iterator<Item = &mut ReplayStep> {
        self.steps.iter_mut().filter(|step| step.kind != StepKind::Show)
    }

    /// The position in a frame.
    ///
    /// # Panics
    ///
    /// Here and in the other methods that take a frame, panics if the frame is beyond the last.
    pub fn position(&self, frame: usize) -> &Position {
        &self.positions[frame]
    }

    /// The cells in a frame. Once a round's hands are public, its frames show both players' secret pieces.
    ///
    /// # Errors
    ///
    /// Fails if `cellsOf` fails.
    pub fn cells(&self, rules: &mut RulesRunner, frame: usize) -> Result<Vec<u8>> {
        let position = self.position(frame);
        let Some(mut hands) = self.public_hands(frame).cloned() else { return rules.cells(position) };
        for (seat, hand) in [Seat::A, Seat::B].into_iter().zip(&mut hands) {
            let [cards, hidden] = self.secrets_held(frame, seat);
            hand.cards.truncate(cards);
            hand.hidden.truncate(hidden);
        }
        rules.cells_for_both(position, &hands)
    }

    /// Whether a frame is in a round whose hands have not been revealed.
    pub fn has_secret_hands(&self, frame: usize) -> bool {
        self.public_hands(frame).is_none()
    }

    /// How many cards, and how many hidden moves, a seat's hand has in a frame.
    pub fn secrets_held(&self, frame: usize, seat: Seat) -> [usize; 2] {
        let round = self.steps[..frame].iter().rev().take_while(|step| step.kind != StepKind::Show);
        let own = round.filter(|step| step.seat == Some(seat));
        [StepKind::Deal, StepKind::Hidden].map(|kind| own.clone().filter(|step| step.kind == kind).count())
    }

    /// The frame from which the board marks what has changed, when it shows the present. The marks then cover the whole
    /// of the last turn, and any turn that was lost after it, but nothing before a show.
    pub fn marked_from(&self) -> usize {
        let Some(last) = self.steps.iter().rposition(|step| step.chooser().is_some() || step.kind == StepKind::Planned)
        else {
            return 0;
        };
        let is_by_opponent = |step: &ReplayStep| step.chooser().is_some_and(|seat| Some(seat) != self.steps[last].seat);
        let is_older = |step: &ReplayStep| is_by_opponent(step) || step.kind == StepKind::Show;
        let start = self.steps.iter().rposition(is_older).map_or(0, |index| index + 1);
        start + self.steps[start..].iter().take_while(|step| step.kind == StepKind::Forced).count()
    }

    /// The frame after the opponent's last move or roll. It stays the same for as long as a seat's turn lasts.
    pub fn turn_start(&self, seat: Seat) -> usize {
        self.steps.iter().rposition(|step| step.owner() != Some(seat)).map_or(0, |index| index + 1)
    }

    /// Such as "Move 3 of 13". Moves are counted as the referee counts them, so a show has no number of its own.
    pub fn frame_name(&self, frame: usize) -> String {
        match frame.checked_sub(1).map(|index| &self.steps[index]) {
            None => "The start".into(),
            Some(step) if step.kind == StepKind::Show => format!("The show after move {}", step.turn),
            Some(step) => format!("Move {} of {}", step.turn + 1, self.line.moves().len()),
        }
    }

    /// The show that ends a frame's round, if it has come.
    fn next_show(&self, frame: usize) -> Option<&Show> {
        self.line.shows().get(self.steps[..frame].iter().filter(|step| step.kind == StepKind::Show).count())
    }

    fn public_hands(&self, frame: usize) -> Option<&[Hand; 2]> {
        self.next_show(frame).map(|show| &show.hands).or(self.line.closing_hands())
    }
}
