//! Finds a die that is the remainder of a few bits of a hand, as in `(hand & 15) % 9`.
//!
//! Counts cannot show this mistake: many fair hands, such as the sum of two dice, come unevenly, and a bias of 2% hides
//! in the noise. So this module counts upwards in one field of the word, and watches the name. A die of `n` sides goes
//! through `n` names, over and over. If the cycle breaks where the field overflows, and `n` is not a power of two, then
//! the first names of the cycle come once more than the others.

use alloy_primitives::U256;
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::Seat;
use turngrid_rules::{Hand, Position, RulesRunner};

use super::report::{Warning, WarningKind};
use crate::{hands::many_hands, secrets::Secrets};

const MOST_SIDES: usize = 128;
/// A wider field has no bias that a player could use.
const WIDEST_FIELD: usize = 16;
/// A field is reported only if it behaves as one in this many other hands too.
const CONFIRMATIONS: usize = 16;
const SEARCH_GAS: u64 = 60_000_000;

/// A die of `sides` that is the remainder of `width` bits, from bit `start` upwards.
#[derive(Clone, Copy)]
struct Field {
    start: usize,
    width: usize,
    sides: usize,
}

struct HandNames<'a> {
    rules: &'a mut RulesRunner,
    position: &'a Position,
    seat: Seat,
    /// The hand whose random word is varied.
    held: &'a Hand,
}

pub(super) fn warning(
    rules: &mut RulesRunner,
    position: &Position,
    secrets: &Secrets,
    rng: &mut ChaCha8Rng,
) -> Option<Warning> {
    let hands = many_hands(rng, CONFIRMATIONS);
    [Seat::A, Seat::B].into_iter().find_map(|seat| {
        let Field { start, width, sides } =
            HandNames { rules, position, seat, held: secrets.hand(seat) }.find_biased_field(&hands)?;
        let values = 1usize << width;
        let message = format!(
            "Seat {seat:?}'s hand is biased: handName takes {width} bits of the random word, from bit {start}, modulo \
             {sides}. {values} values do not divide evenly by {sides}, so {} of the results come {} times in {values}, \
             and the others only {}. Use Dice.roll or Dice.rollMany, which take the whole word.",
            values % sides,
            values / sides + 1,
            values / sides,
        );
        Some(Warning::new(WarningKind::BiasedHand, message))
    })
}

impl HandNames<'_> {
    fn find_biased_field(&mut self, hands: &[U256]) -> Option<Field> {
        let gas_limit = self.rules.work() + SEARCH_GAS;
        // Fields usually start at a byte, so those come first in case the gas runs out.
        for start in (0..256).step_by(8).chain((0..64).filter(|start| start % 8 != 0)) {
            if self.rules.work() > gas_limit {
                break;
            }
            if let Some(field) = self.field_at(hands[0], start)
                && hands.iter().all(|hand| self.wraps_around(*hand, field))
                && !self.continues_below(hands, field)
            {
                return Some(field);
            }
        }
        None
    }

    /// Finds a cycle of names from bit `start`, and the width at which it breaks.
    fn field_at(&mut self, hand: U256, start: usize) -> Option<Field> {
        let room = WIDEST_FIELD.min(256 - start);
        let base = with_field(hand, start, room + 1, 0);
        let mut name_at = |value: usize| self.name(base | (U256::from(value) << start));
        let mut cycle = vec![name_at(0)?];
        loop {
            let name = name_at(cycle.len())?;
            if name == cycle[0] {
                break;
            }
            if cycle.contains(&name) || cycle.len() == MOST_SIDES {
                return None;
            }
            cycle.push(name);
        }
        let sides = cycle.len();
        if sides.is_power_of_two() {
            return None;
        }
        let narrowest = sides.next_power_of_two().ilog2() as usize;
        let width = (narrowest..=room).find(|width| {
            let mut past_the_end = (1usize << width..).take(3);
            past_the_end.any(|value| name_at(value).as_ref() != Some(&cycle[value % sides]))
        })?;
        Some(Field { start, width, sides })
    }

    /// Whether the field's values past the first cycle have the names of their remainders. Rules that throw those values
    /// away and draw again are fair, and fail this test.
    fn wraps_around(&mut self, hand: U256, field: Field) -> bool {
        let mut name_at = |value| self.name(with_field(hand, field.start, field.width, value));
        let last = (1 << field.width) - 1;
        name_at(0) != name_at(1)
            && [field.sides, last].into_iter().all(|value| name_at(value) == name_at(value % field.sides))
    }

    /// Whether the bit below the field moves along the same cycle. The field is then only the top of a wider one, such
    /// as the whole word.
    fn continues_below(&mut self, hands: &[U256], field: Field) -> bool {
        let Some(below) = field.start.checked_sub(1) else { return false };
        hands.iter().all(|hand| {
            let flipped = self.name(*hand ^ (U256::ONE << below));
            flipped != self.name(*hand)
                && (0..field.sides)
                    .any(|value| self.name(with_field(*hand, field.start, field.width, value)) == flipped)
        })
    }

    fn name(&mut self, hand: U256) -> Option<String> {
        self.rules.hand_name(self.position, self.seat, &Hand { random: hand, ..self.held.clone() })
    }
}

fn with_field(hand: U256, start: usize, width: usize, value: usize) -> U256 {
    let mask = ((U256::ONE << width) - U256::ONE) << start;
    (hand & !mask) | (U256::from(value) << start)
}
