//! A sequence of moves, and the positions that they lead through.

use alloy_primitives::U256;
use turngrid_bindings::ITurnGame::{Outcome, Seat};
use turngrid_domain::Card;

use crate::{
    Hand, Move, Mover, Position, Result, RulesRunner, Step,
    steps::{is_card, is_secret},
};

/// A line of play: moves from the start of a match, and the positions that they lead through. In a dealt game the
/// rolls, the cards and the hidden moves are among the moves, and shows come between them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    moves: Vec<Move>,
    /// One more than the moves.
    positions: Vec<Position>,
    shows: Vec<Show>,
    secrets: Vec<SecretTurn>,
    closing_hands: Option<[Hand; 2]>,
}

/// A hidden move, or a card that was dealt face down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SecretTurn {
    /// How many moves came before it.
    pub turn: usize,
    /// The seat whose hand it went into.
    pub seat: Seat,
    /// Whether it is a card.
    pub is_card: bool,
    /// Whether the line has its value, from a show or from [`Line::disclose`].
    pub is_known: bool,
}

/// Two hands that were shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Show {
    /// How many moves came before it.
    pub turn: usize,
    /// The position in which the show was due. The hands are named in this position.
    pub position: Position,
    /// A's hand and B's hand.
    pub hands: [Hand; 2],
}

impl Show {
    /// Returns the names of A's and B's hands. A hand that the rules do not name is shown as a hexadecimal number.
    pub fn names(&self, rules: &mut RulesRunner) -> [String; 2] {
        let [a, b] = &self.hands;
        [(Seat::A, a), (Seat::B, b)].map(|(seat, hand)| {
            rules.hand_name(&self.position, seat, hand).unwrap_or_else(|| format!("{:#x}", hand.random))
        })
    }
}

impl Line {
    /// The line with no moves.
    pub fn start(rules: &RulesRunner) -> Self {
        Self::recall(rules, [])
    }

    /// Plays `moves` from the start.
    ///
    /// # Errors
    ///
    /// Fails if the rules refuse one of the moves.
    pub fn replay(rules: &mut RulesRunner, moves: impl IntoIterator<Item = Move>) -> Result<Self> {
        Self::replay_dealt(rules, moves, [])
    }

    /// Plays `moves` from the start, and shows the next pair of hands wherever the rules call for one.
    ///
    /// # Errors
    ///
    /// Fails if the rules refuse one of the moves or shows.
    pub fn replay_dealt(
        rules: &mut RulesRunner,
        moves: impl IntoIterator<Item = Move>,
        shows: impl IntoIterator<Item = [Hand; 2]>,
    ) -> Result<Self> {
        Self::start(rules).continued(rules, moves, shows)
    }

    /// Like [`replay_dealt`](Self::replay_dealt), from the end of this line.
    ///
    /// # Errors
    ///
    /// Fails if the rules refuse one of the moves or shows.
    pub fn continued(
        self,
        rules: &mut RulesRunner,
        moves: impl IntoIterator<Item = Move>,
        shows: impl IntoIterator<Item = [Hand; 2]>,
    ) -> Result<Self> {
        let mut line = self;
        let mut moves = moves.into_iter();
        let mut shows = shows.into_iter().peekable();
        let mut outcome = Outcome::Ongoing;
        loop {
            let is_due = shows.peek().is_some() && outcome == Outcome::Ongoing && rules.step(line.end())? == Step::Show;
            outcome = if let Some(hands) = shows.next_if(|_| is_due) {
                line.show(rules, hands)?
            } else if let Some(chosen) = moves.next() {
                line.play(rules, chosen)?
            } else {
                return Ok(line);
            };
        }
    }

    /// Rebuilds a line with no shows and no secrets from each move and the position after it, without calling the rules.
    pub fn recall(rules: &RulesRunner, steps: impl IntoIterator<Item = (Move, Position)>) -> Self {
        let (moves, after): (_, Vec<_>) = steps.into_iter().unzip();
        let positions = [vec![rules.initial()], after].concat();
        Self { moves, positions, shows: Vec::new(), secrets: Vec::new(), closing_hands: None }
    }

    /// Adds a move, and returns its outcome. At `Hide` and `Deal`, `chosen` is dropped, and the turn stays secret until
    /// its hand is shown or [disclosed](Self::disclose).
    ///
    /// # Errors
    ///
    /// Fails if the rules refuse the move. The line is then unchanged.
    pub fn play(&mut self, rules: &mut RulesRunner, chosen: Move) -> Result<Outcome> {
        let step = if rules.is_audited() { rules.step(self.end())? } else { Step::Move };
        if !is_secret(step) {
            let (next, outcome) = rules.apply(self.end(), chosen)?;
            self.moves.push(chosen);
            self.positions.push(next);
            return Ok(outcome);
        }
        let seat = rules.seat(self.end())?;
        let next = rules.apply_secret(self.end())?;
        self.secrets.push(SecretTurn { turn: self.moves.len(), seat, is_card: step == Step::Deal, is_known: false });
        self.moves.push(0);
        self.positions.push(next);
        Ok(Outcome::Ongoing)
    }

    /// Like [`play`](Self::play), for a caller who may see every secret: at `Hide` and `Deal`, `chosen` is kept.
    ///
    /// # Errors
    ///
    /// Fails if the rules refuse the move. The line is then unchanged.
    pub fn play_openly(&mut self, rules: &mut RulesRunner, chosen: Move) -> Result<Outcome> {
        let turn = self.moves.len();
        let outcome = self.play(rules, chosen)?;
        if let Some(secret) = self.secrets.last_mut().filter(|secret| secret.turn == turn) {
            secret.is_known = true;
            self.moves[turn] = chosen;
        }
        Ok(outcome)
    }

    /// A seat's hand with this random word, unless one of its secrets since the last show is not visible.
    pub fn hand(&self, seat: Seat, random: U256) -> Option<Hand> {
        let mut hand = Hand::from(random);
        for secret in self.secrets_of_round().iter().filter(|secret| secret.seat == seat) {
            let list = if secret.is_card { &mut hand.cards } else { &mut hand.hidden };
            list.push(secret.is_known.then_some(self.moves[secret.turn])?);
        }
        Some(hand)
    }

    /// The visible cards that have left the deck since the last show, face up or face down.
    ///
    /// # Errors
    ///
    /// Fails if `stepOf` fails.
    pub fn cards_drawn(&self, rules: &mut RulesRunner) -> Result<Vec<Card>> {
        let mut cards = Vec::new();
        for turn in self.round_start()..self.moves.len() {
            if is_card(rules.step(&self.positions[turn])?) {
                cards.extend(self.visible_move(turn));
            }
        }
        Ok(cards)
    }

    /// Fills in a seat's hidden moves and cards since the last show, from its hand. Only that seat's player may see the
    /// line afterwards, unless the hand is public.
    pub fn disclose(&mut self, seat: Seat, hand: &Hand) {
        let earlier = self.secrets_before_round();
        let mut cards = hand.cards.iter();
        let mut hidden = hand.hidden.iter();
        for secret in self.secrets[earlier..].iter_mut().filter(|secret| secret.seat == seat) {
            let Some(value) = (if secret.is_card { cards.next() } else { hidden.next() }) else { continue };
            self.moves[secret.turn] = *value;
            secret.is_known = true;
        }
    }

    /// Ends the line with the hands that a closing audit revealed. They are public, but the rules are not shown them.
    pub fn close(&mut self, hands: [Hand; 2]) {
        self.disclose(Seat::A, &hands[0]);
        self.disclose(Seat::B, &hands[1]);
        self.closing_hands = Some(hands);
    }

    /// A's and B's last hands, if the line was [closed](Self::close).
    pub fn closing_hands(&self) -> Option<&[Hand; 2]> {
        self.closing_hands.as_ref()
    }

    /// The names of the [closing hands](Self::closing_hands), in the last position, if the rules name them.
    pub fn closing_names(&self, rules: &mut RulesRunner) -> Option<[String; 2]> {
        let [a, b] = self.closing_hands()?;
        Some([rules.hand_name(self.end(), Seat::A, a)?, rules.hand_name(self.end(), Seat::B, b)?])
    }

    /// How many moves came before the last show, or zero if there has been none.
    pub fn round_start(&self) -> usize {
        self.shows.last().map_or(0, |show| show.turn)
    }

    /// The hidden moves and the face-down cards, in order.
    pub fn secrets(&self) -> &[SecretTurn] {
        &self.secrets
    }

    /// The hidden moves and the face-down cards since the last show, in order.
    pub fn secrets_of_round(&self) -> &[SecretTurn] {
        &self.secrets[self.secrets_before_round()..]
    }

    /// The secret that a turn is, if it is one.
    pub fn secret_at(&self, turn: usize) -> Option<SecretTurn> {
        self.secrets.binary_search_by_key(&turn, |secret| secret.turn).ok().map(|index| self.secrets[index])
    }

    /// Each move, or `None` for a secret whose value the line does not have.
    pub fn visible_moves(&self) -> Vec<Option<Move>> {
        (0..self.moves.len()).map(|turn| self.visible_move(turn)).collect()
    }

    /// Shows A's and B's hands, and returns the outcome.
    ///
    /// # Errors
    ///
    /// Fails if the rules refuse the show. The line is then unchanged.
    pub fn show(&mut self, rules: &mut RulesRunner, hands: [Hand; 2]) -> Result<Outcome> {
        let turn = self.moves.len();
        let position = self.end().clone();
        let (next, outcome) = rules.apply_show(&position, &hands)?;
        self.disclose(Seat::A, &hands[0]);
        self.disclose(Seat::B, &hands[1]);
        self.shows.push(Show { turn, position, hands });
        self.positions[turn] = next;
        Ok(outcome)
    }

    /// The moves' numbers, with a zero for each secret that is not [visible](Self::visible_moves).
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The shows, in order.
    pub fn shows(&self) -> &[Show] {
        &self.shows
    }

    /// The position in which each move was made, and the last one.
    pub fn positions(&self) -> &[Position] {
        &self.positions
    }

    /// Returns [`positions`](Self::positions), with the position of each show inserted in its place.
    pub fn all_positions(&self) -> Vec<Position> {
        let mut all = self.positions.clone();
        self.shows.iter().rev().for_each(|show| all.insert(show.turn, show.position.clone()));
        all
    }

    /// Returns the start of this line, up to the position at `index` in [`all_positions`](Self::all_positions).
    ///
    /// # Panics
    ///
    /// Panics if `index` is out of range.
    pub fn up_to(&self, index: usize) -> Self {
        let shown = self.shows.iter().zip(0..).take_while(|(show, earlier)| show.turn + earlier < index).count();
        let length = index - shown;
        let mut positions = self.positions[..=length].to_vec();
        if let Some(due) = self.shows.get(shown).filter(|show| show.turn == length) {
            positions[length] = due.position.clone();
        }
        Self {
            moves: self.moves[..length].to_vec(),
            positions,
            shows: self.shows[..shown].to_vec(),
            secrets: self.secrets.iter().copied().take_while(|secret| secret.turn < length).collect(),
            closing_hands: self.closing_hands.clone().filter(|_| index == self.moves.len() + self.shows.len()),
        }
    }

    /// The position after the last move, and after any show that followed it.
    pub fn end(&self) -> &Position {
        &self.positions[self.moves.len()]
    }

    /// Returns each move, paired with the position in which it was made.
    pub fn steps(&self) -> impl Iterator<Item = (&Position, Move)> {
        self.positions.iter().zip(self.moves.iter().copied())
    }

    /// The moves' names. A secret that is not visible is called "hidden move" or "face-down card".
    pub fn names(&self, rules: &mut RulesRunner) -> Vec<String> {
        let mut names = rules.names_of(self.visible_steps()).into_iter();
        self.label_each(|_| names.next().unwrap_or_default())
    }

    /// The moves as records write them, such as in SAN.
    pub fn record(&self, rules: &mut RulesRunner) -> Vec<String> {
        self.label_each(|turn| rules.record_name(&self.positions[turn], self.moves[turn]))
    }

    /// What a turn did, in the rules' own sentence, if they have one. They are not asked about a card that was dealt face
    /// down, or about a hidden move that is not visible.
    pub fn event_text(&self, rules: &mut RulesRunner, turn: usize) -> Option<String> {
        if self.secret_at(turn).is_some_and(|secret| secret.is_card || !secret.is_known) {
            return None;
        }
        rules.event_text(self.positions.get(turn)?, *self.moves.get(turn)?)
    }

    /// Returns the outcome of the last move or show, according to the rules.
    ///
    /// # Errors
    ///
    /// Fails if the rules refuse that move or show.
    pub fn outcome(&self, rules: &mut RulesRunner) -> Result<Outcome> {
        if let Some(show) = self.shows.last().filter(|show| show.turn == self.moves.len()) {
            return Ok(rules.apply_show(&show.position, &show.hands)?.1);
        }
        let Some(turn) = self.moves.len().checked_sub(1) else { return Ok(Outcome::Ongoing) };
        Ok(rules.apply_turn(&self.positions[turn], self.moves[turn])?.1)
    }

    /// Who made each move.
    ///
    /// # Errors
    ///
    /// Fails if `stepOf` or `seatToMove` fails.
    pub fn movers(&self, rules: &mut RulesRunner) -> Result<Vec<Mover>> {
        self.steps().map(|(position, _)| rules.mover(position)).collect()
    }

    /// How many secrets came before the last show.
    fn secrets_before_round(&self) -> usize {
        self.secrets.partition_point(|secret| secret.turn < self.round_start())
    }

    fn visible_move(&self, turn: usize) -> Option<Move> {
        self.secret_at(turn).is_none_or(|secret| secret.is_known).then_some(self.moves[turn])
    }

    fn visible_steps(&self) -> impl Iterator<Item = (&Position, Move)> {
        self.positions.iter().zip(self.visible_moves()).filter_map(|(position, chosen)| Some((position, chosen?)))
    }

    /// Calls `label` for each turn that is visible, in order.
    fn label_each(&self, mut label: impl FnMut(usize) -> String) -> Vec<String> {
        let label_of = |turn| match self.secret_at(turn).filter(|secret| !secret.is_known) {
            Some(secret) if secret.is_card => "face-down card".into(),
            Some(_) => "hidden move".into(),
            None => label(turn),
        };
        (0..self.moves.len()).map(label_of).collect()
    }
}
