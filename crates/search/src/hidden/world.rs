//! A world is one assignment of a round's secrets: both hands, and the order of the deck. The literature calls it a
//! determinization.

use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::Outcome;
use turngrid_domain::Card;
use turngrid_rules::{Hand, Position, RulesRunner, Step};

use crate::{Error, Result, outcome::Reached, pick, random::random_hand};

#[derive(Clone, Debug)]
pub struct World {
    /// A's hand and B's.
    pub hands: [Hand; 2],
    /// The cards that are left, with the top card last.
    pub deck: Vec<Card>,
}

impl World {
    /// The world at the start of a round.
    pub fn shuffled(rules: &RulesRunner, rng: &mut ChaCha8Rng) -> Self {
        let mut deck: Vec<Card> = (0..rules.deck_size()).collect();
        deck.shuffle(rng);
        Self { hands: [random_hand(rng).into(), random_hand(rng).into()], deck }
    }

    /// Takes a step that nobody chooses: a card, a roll, or a show, which starts a new round.
    pub fn deal(
        &mut self,
        rules: &mut RulesRunner,
        position: &Position,
        step: Step,
        rng: &mut ChaCha8Rng,
    ) -> Result<Reached> {
        Ok(match step {
            Step::Deal => {
                let card = self.draw()?;
                self.hands[rules.seat(position)? as usize].cards.push(card);
                (rules.apply_secret(position)?, Outcome::Ongoing)
            }
            Step::Flip => rules.apply(position, self.draw()?)?,
            Step::Show => {
                let reached = rules.apply_show(position, &self.hands)?;
                *self = Self::shuffled(rules, rng);
                reached
            }
            _ => {
                let roll = pick(&rules.turn(position)?.1, rng)?;
                rules.apply(position, roll)?
            }
        })
    }

    fn draw(&mut self) -> Result<Card> {
        self.deck.pop().ok_or(Error::NoMove)
    }
}
