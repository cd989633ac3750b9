//! The page's own words: what each player should do now, and how the match ended.

use turngrid_bindings::IDealer::Phase;
use turngrid_client::dealing::{SafeWait, UnsafeStep, rounded};
use turngrid_domain::{Outcome, Reason, Seat, WaitingFor, other_seat};

use super::MatchPage;

const STAY: &str = "Keep a page of this site open.";

/// The message for a player of an active match.
pub(super) struct Prompt {
    pub headline: String,
    pub detail: String,
    /// Whether the match waits for this player to decide something.
    pub is_urgent: bool,
}

impl Prompt {
    fn urgent(headline: &str, detail: &str) -> Self {
        Self { headline: headline.into(), detail: detail.into(), is_urgent: true }
    }

    fn calm(headline: &str, detail: &str) -> Self {
        Self { headline: headline.into(), detail: detail.into(), is_urgent: false }
    }
}

impl MatchPage {
    pub(super) fn prompt(&self, seat: &Seat) -> Prompt {
        let is_due = self.state.due_seat() == Some(*seat);
        let wait = self.dealing.as_ref().and_then(|dealing| dealing.wait).filter(|_| is_due);
        let is_forced = self.dealing.as_ref().is_some_and(|dealing| dealing.is_forced);
        match (self.state.waiting_for, wait) {
            (WaitingFor::TimeoutClaim(_), _) if is_due => Prompt::calm("Your time is up.", ""),
            (WaitingFor::TimeoutClaim(_), _) => Prompt::urgent("Your opponent's time is up.", ""),
            (_, Some(wait)) => Prompt::calm(&reason_to_wait(wait), STAY),
            (WaitingFor::Audit, _) => Prompt::calm("The audit is checking both hands.", STAY),
            (WaitingFor::Move(_), _) if is_due && is_forced => Prompt::calm("Sending your only possible move…", ""),
            (WaitingFor::Move(_), _) if is_due => self.prompt_to_choose(*seat),
            (WaitingFor::Move(_), _) => Prompt::calm(
                match self.phase() {
                    _ if is_forced => "Waiting for your opponent's answer.",
                    Phase::Hide => "Your opponent is choosing in secret.",
                    Phase::Seal | Phase::Answer => "Your opponent is choosing.",
                    _ => "Your opponent is to move.",
                },
                if self.dealing.is_some() { STAY } else { "" },
            ),
            _ => Prompt::calm(self.secret_step(is_due), STAY),
        }
    }

    fn prompt_to_choose(&self, seat: Seat) -> Prompt {
        if self.plan.is_complete {
            return Prompt::urgent("Ready to send.", "Your opponent will not see what you chose.");
        }
        if !self.shows_the_present() {
            return Prompt::urgent("Your move.", "This is an earlier position.");
        }
        if self.choices.is_empty() {
            return Prompt::urgent("It is your move, but the rules list none.", "");
        }
        let secrecy = match self.phase() {
            Phase::Seal => "It stays sealed until your opponent has chosen.",
            Phase::Answer => "Your opponent has chosen, in secret.",
            Phase::Hide if self.choices.on_board.is_empty() => "Your opponent will not see it.",
            _ if !self.plan.moves.is_empty() => "The turn is sent after its last move.",
            _ => "",
        };
        let detail = format!("{} {secrecy}", self.where_to_click(seat));
        let goes_on = self.is_mid_turn(&seat) && self.phase() == Phase::Move;
        Prompt::urgent(if goes_on { "Your turn goes on." } else { "Your move." }, detail.trim())
    }

    /// It is empty if every move has a button.
    fn where_to_click(&self, seat: Seat) -> String {
        let cells = || self.choices.on_board.iter().flat_map(|it| it.clicks.concat());
        let Some(first) = cells().next() else { return String::new() };
        let is_all_opponents = cells().all(|cell| self.board.owner_of(cell) == Some(other_seat(seat)));
        match self.board.owned_area_at(first).filter(|_| is_all_opponents) {
            _ if self.choices.on_board[0].is_reversible => "Click one end, and then the other.".into(),
            _ if self.choices.has_buttons() => "Click the board, or a button.".into(),
            Some(area) => format!("Click in {area}."),
            None => "Click it on the board.".into(),
        }
    }

    /// A step that the players' programs send without asking.
    fn secret_step(&self, is_due: bool) -> &'static str {
        let has_begun = self.dealing.as_ref().is_some_and(|dealing| !dealing.deal.word.is_zero());
        let [own, opponents] = match self.phase() {
            Phase::Reveal if has_begun => ["Rolling…", "Waiting for your opponent's part of the roll."],
            Phase::Open => ["Opening your sealed move…", "Waiting for your opponent to open its move."],
            Phase::Show => ["Showing your hand…", "Waiting for your opponent to show its hand."],
            Phase::Deal => ["Dealing…", "Waiting for your opponent's part of the deal."],
            _ => ["Setting up…", "Waiting for your opponent to set up."],
        };
        if is_due { own } else { opponents }
    }

    /// Where the match stands, in a few words.
    pub(super) fn summary(&self) -> String {
        let offerer = self.draw_offered_by.map(|player| self.seat_name(self.state.seat_of(player)));
        match offerer {
            _ if self.ending().is_some() && !self.state.is_expired() => "Waiting for the closing audit".into(),
            Some(offerer) => format!("{}, and {offerer} offers a draw", self.card.summary),
            None => self.card.summary.clone(),
        }
    }

    /// The message for a player of a settled match.
    pub(super) fn result_for(&self, seat: &Seat) -> &'static str {
        match self.state.winner {
            None => "It is a draw.",
            Some(winner) if winner == self.state.player(*seat) => "You won.",
            Some(_) => "You lost.",
        }
    }

    /// What the closing audit will decide, or has decided.
    pub(super) fn audit_text(&self) -> Option<String> {
        let dealing = self.dealing.as_ref()?;
        if let Some(ending) = self.ending() {
            let result = match (ending.outcome, ending.reason) {
                (Outcome::AWins, Reason::Resignation) => self.resigned(Seat::B),
                (Outcome::BWins, Reason::Resignation) => self.resigned(Seat::A),
                (Outcome::AWins, _) => format!("{} wins", self.seat_name(Seat::A)),
                (Outcome::BWins, _) => format!("{} wins", self.seat_name(Seat::B)),
                _ => "The match is drawn".into(),
            };
            return Some(format!("{result}, unless the audit finds cheating. Both players must now show their hands."));
        }
        let loser = self.state.winner.map(|winner| self.seat_name(other_seat(self.state.seat_of(winner))));
        match (self.state.reason, loser) {
            (Reason::Cheating, Some(loser)) => Some(format!(
                "{loser} cheated. The audit found a move that {loser}'s hand did not allow, or a false message. A cheat \
                 loses the match, whatever the board shows."
            )),
            (Reason::Timeout, Some(loser)) if dealing.ending.is_some() => {
                Some(format!("The play was over, but {loser} did not show its hand for the closing audit in time."))
            }
            _ if self.is_settled() && dealing.has_passed_audit => {
                Some("The audit checked both hands, and found no cheating.".into())
            }
            _ => None,
        }
    }

    fn resigned(&self, seat: Seat) -> String {
        format!("{} has resigned, so {} wins", self.seat_name(seat), self.seat_name(other_seat(seat)))
    }

    fn seat_name(&self, seat: Seat) -> &str {
        &self.card.seats[seat as usize].0
    }
}

fn reason_to_wait(wait: SafeWait) -> String {
    let step = match wait.step {
        UnsafeStep::Opponents => "your opponent's last step",
        UnsafeStep::OwnMove => "your last move",
    };
    format!("Waiting until {step} cannot be undone, which takes about {}.", rounded(wait.estimate.as_secs()))
}
