//! The kinds of [`Step`].

use crate::Step;

/// Whether a seat chooses the step's move.
pub fn is_choice(step: Step) -> bool {
    matches!(step, Step::Move | Step::Both | Step::Hide)
}

/// Whether the step takes a card from the deck.
pub fn is_card(step: Step) -> bool {
    matches!(step, Step::Deal | Step::Flip)
}

/// Whether the step goes into a hand, and through `applySecret`.
pub fn is_secret(step: Step) -> bool {
    matches!(step, Step::Hide | Step::Deal)
}
