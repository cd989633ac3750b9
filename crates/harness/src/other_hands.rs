//! Other hands that a seat could have held.

use turngrid_bindings::ITurnGame::Seat;
use turngrid_domain::Card;
use turngrid_rules::{Hand, Line, Move, Position, Result, RulesRunner, Step, steps::is_choice};

/// The choices that a seat has made in one round. They decide which other hands the seat could have held.
pub(crate) struct SeatChoices {
    choices: Vec<Choice>,
}

struct Choice {
    position: Position,
    /// The move, unless it was hidden.
    open_move: Option<Move>,
    /// How many cards and hidden moves the hand had before it.
    cards: usize,
    hidden: usize,
}

impl SeatChoices {
    /// The seat's choices in the line's last round.
    pub fn of(rules: &mut RulesRunner, line: &Line, seat: Seat) -> Result<Self> {
        let mut choices = Vec::new();
        let mut cards = 0;
        let mut hidden = 0;
        for (position, chosen) in line.steps().skip(line.round_start()) {
            let step = rules.step(position)?;
            if !(is_choice(step) || step == Step::Deal) || rules.seat(position)? != seat {
                continue;
            }
            if is_choice(step) {
                let open_move = (step != Step::Hide).then_some(chosen);
                choices.push(Choice { position: position.clone(), open_move, cards, hidden });
            }
            cards += usize::from(step == Step::Deal);
            hidden += usize::from(step == Step::Hide);
        }
        Ok(Self { choices })
    }

    /// Whether an audit would accept the choices from a seat with this hand, which must be as long as the true one.
    pub fn allow(&self, rules: &mut RulesRunner, hand: &Hand) -> bool {
        self.choices.iter().all(|choice| {
            let then = Hand {
                random: hand.random,
                cards: hand.cards[..choice.cards].to_vec(),
                hidden: hand.hidden[..choice.hidden].to_vec(),
            };
            let chosen = choice.open_move.unwrap_or_else(|| hand.hidden[choice.hidden]);
            rules.moves_for(&choice.position, &then).is_ok_and(|allowed| allowed.contains(&chosen))
        })
    }
}

/// Hands that differ from `hand` in one card. Each card is replaced by up to `tries` of the spare cards.
pub(crate) fn with_another_card(hand: &Hand, spare_cards: &[Card], tries: usize) -> Vec<Hand> {
    let mut others = Vec::new();
    for index in 0..hand.cards.len() {
        for card in spread(spare_cards, tries) {
            let mut other = hand.clone();
            other.cards[index] = card;
            others.push(other);
        }
    }
    others
}

/// Hands that differ in one hidden move from `hand`, which is the seat's at the end of the line. Each hidden move is
/// replaced by up to `tries` of the moves that were legal in its place.
pub(crate) fn with_another_hidden_move(
    rules: &mut RulesRunner,
    line: &Line,
    seat: Seat,
    hand: &Hand,
    tries: usize,
) -> Vec<Hand> {
    let hidden_moves = line.secrets_of_round().iter().filter(|secret| secret.seat == seat && !secret.is_card);
    let mut others = Vec::new();
    for (index, secret) in hidden_moves.enumerate() {
        let mut moves = rules.turn(&line.positions()[secret.turn]).expect("the line was played before").1;
        moves.retain(|other| *other != hand.hidden[index]);
        for chosen in spread(&moves, tries) {
            let mut other = hand.clone();
            other.hidden[index] = chosen;
            others.push(other);
        }
    }
    others
}

/// Up to `count` of the items, at even distances.
fn spread(items: &[u8], count: usize) -> impl Iterator<Item = u8> {
    items.iter().copied().step_by(items.len().div_ceil(count).max(1))
}
