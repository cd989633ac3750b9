//! Checks hidden hands: that they have names, that any two can be shown, and that a name tells all that a show reads.

use alloy_primitives::{
    U256, keccak256,
    map::{HashMap, HashSet},
};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::{Outcome, Seat};
use turngrid_rules::{
    Line, Position, Step, calls,
    labels::{TEXT_LIMIT, is_label},
};

use super::{
    checker::Checker,
    flaw::{Check, CheckError, Finding, Flaw, fail},
    solidity::assert_text_changes,
};
use crate::hands::{in_seat_order, random_hands};

/// The search for a seat's hands that share a name stops at this many pairs, hands or gas. With 2,048 hands, it usually
/// finds a pair among a million names.
const NAMESAKES: usize = 16;
const NAMESAKE_HANDS: usize = 2048;
const NAMESAKE_GAS: u64 = 20_000_000;

impl Checker {
    /// Tries other hands at the shows of some lines, until that has used `gas`.
    pub fn check_shows(&mut self, lines: &[Line], gas: u64) -> Result<(), Box<Finding>> {
        let gas_limit = self.rules.work() + gas;
        let mut seen: HashSet<&Position> = HashSet::default();
        for line in lines {
            for (earlier_shows, show) in line.shows().iter().enumerate() {
                if self.rules.work() > gas_limit || !seen.insert(&show.position) {
                    continue;
                }
                let special = special_hands(show.hands[0].random).map(Check::Show);
                for check in [Check::ShowFollowsNames].into_iter().chain(special) {
                    self.check(check, &show.position)
                        .map_err(|flaw| Finding::on(line, Outcome::Ongoing, show.turn + earlier_shows, flaw))?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn show(&mut self, position: &Position, hands: [U256; 2]) -> Result<(), CheckError> {
        if self.rules.step(position)? != Step::Show {
            return Ok(());
        }
        let check = Check::Show(hands);
        // Clients use the first position to find out whether packed rules have hands.
        if !self.rules.has_hands() {
            let problem = "a Show is due, but handName names no hand in the first position".into();
            let first = self.dialect().first_position();
            let assertion =
                format!("assert(bytes(rules.handName({first}, Seat.A, {})).length != 0);", self.dialect().hand(1));
            return fail(
                check,
                &calls::hand_name(&self.rules.initial(), Seat::A, &U256::ONE.into()),
                problem,
                assertion,
            );
        }
        self.hand_names(check, position, hands)?;
        let (next, outcome) = self.rules.apply_show(position, &hands.map(Into::into))?;
        if outcome == Outcome::Ongoing && self.rules.step(&next)? == Step::Show {
            let assertion = format!(
                "(board, outcome) = {};\n\
                 assert(outcome != Outcome.Ongoing || rules.stepOf(board) != Step.Show);",
                self.dialect().apply_show(hands)
            );
            return fail(
                check,
                &calls::apply_show(position, &hands.map(Into::into)),
                "a Show follows a Show".into(),
                assertion,
            );
        }
        Ok(())
    }

    pub(super) fn hands(&mut self, position: &Position) -> Result<(), CheckError> {
        if !self.rules.has_hands() {
            return Ok(());
        }
        let hand = keccak256(position.board().to_be_bytes::<24>());
        self.hand_names(Check::Hands, position, [hand.into(), (!hand).into()])
    }

    pub(super) fn hand_names(&mut self, check: Check, position: &Position, hands: [U256; 2]) -> Result<(), CheckError> {
        self.hand_name(check, position, Seat::A, hands[0])?;
        self.hand_name(check, position, Seat::B, hands[1])?;
        Ok(())
    }

    fn hand_name(&mut self, check: Check, position: &Position, seat: Seat, hand: U256) -> Result<String, CheckError> {
        let call = calls::hand_name(position, seat, &hand.into());
        let name = self.rules.call(&call)?;
        if is_label(&name, TEXT_LIMIT) {
            return Ok(name);
        }
        let problem = format!("handName is {name:?}, but must be one line of 1 to {TEXT_LIMIT} visible characters");
        Err(Flaw::of(check, &call, problem, assert_text_changes(&self.name_expression(seat, hand), &name)).into())
    }

    /// A player sees only a hand's name, so two hands with one name must be worth the same. The hands that are tried
    /// depend on the position alone, so the check fails in the same way each time.
    pub(super) fn show_follows_names(&mut self, position: &Position) -> Result<(), CheckError> {
        if self.rules.step(position)? != Step::Show || !self.rules.has_hands() {
            return Ok(());
        }
        let mut rng = ChaCha8Rng::from_seed(keccak256(position.board().to_be_bytes::<24>()).0);
        for seat in [Seat::A, Seat::B] {
            for (index, (name, hands)) in self.namesakes(position, seat, &mut rng)?.into_iter().enumerate() {
                // Random hands seldom tie, so in every other trial the opponent has a third hand of that name.
                let [third, first, second] = hands;
                let opposing = if index % 2 == 0 { random_hands(&mut rng)[0] } else { third };
                let shows = [first, second].map(|hand| in_seat_order(seat, hand, opposing));
                if self.rules.apply_show(position, &shows[0].map(Into::into))?
                    != self.rules.apply_show(position, &shows[1].map(Into::into))?
                {
                    return Err(self.namesakes_differ(position, seat, &name, shows).into());
                }
            }
        }
        Ok(())
    }

    /// Finds names that several hands have. Each comes with the first, the previous and the latest of its hands so far.
    fn namesakes(
        &mut self,
        position: &Position,
        seat: Seat,
        rng: &mut ChaCha8Rng,
    ) -> Result<Vec<(String, [U256; 3])>, CheckError> {
        let gas_limit = self.rules.work() + NAMESAKE_GAS;
        let mut by_name: HashMap<String, Vec<U256>> = HashMap::default();
        let mut found = Vec::new();
        for _ in 0..NAMESAKE_HANDS {
            if found.len() == NAMESAKES || self.rules.work() > gas_limit {
                break;
            }
            let [hand, _] = random_hands(rng);
            let name = self.hand_name(Check::ShowFollowsNames, position, seat, hand)?;
            let earlier = by_name.entry(name.clone()).or_default();
            if let Some((&first, &previous)) = earlier.first().zip(earlier.last()) {
                found.push((name, [first, previous, hand]));
            }
            earlier.push(hand);
        }
        Ok(found)
    }

    fn namesakes_differ(&self, position: &Position, seat: Seat, name: &str, shows: [[U256; 2]; 2]) -> Flaw {
        let [first, second] = shows.map(|hands| hands[seat as usize]);
        let problem = format!(
            "handName calls two hands of seat {seat:?} {name:?}, but applyShow gives them different results, so a \
             player does not see the hand that counts. Derive the hand in one function, and call it from both. The two \
             hands are {first:#x} and {second:#x}"
        );
        let dialect = self.dialect();
        let assertion = format!(
            "if (!_same({}, bytes({}))) return;\n\
             ({position_type} one, Outcome oneOutcome) = {};\n\
             ({position_type} other, Outcome otherOutcome) = {};\n\
             assert(keccak256(abi.encode(one, oneOutcome)) == keccak256(abi.encode(other, otherOutcome)));",
            self.name_expression(seat, first),
            self.name_expression(seat, second),
            dialect.apply_show(shows[0]),
            dialect.apply_show(shows[1]),
            position_type = dialect.position_type(),
        );
        Flaw::of(Check::ShowFollowsNames, &calls::hand_name(position, seat, &second.into()), problem, assertion)
    }

    fn name_expression(&self, seat: Seat, hand: U256) -> String {
        format!("rules.handName(board, Seat.{seat:?}, {})", self.dialect().hand(hand))
    }
}

/// Every pair of an ordinary hand, the smallest and the largest. Three of the pairs are ties.
fn special_hands(ordinary: U256) -> impl Iterator<Item = [U256; 2]> {
    let hands = [ordinary, U256::ZERO, U256::MAX];
    hands.into_iter().flat_map(move |a| hands.map(|b| [a, b]))
}
