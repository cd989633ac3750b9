//! Checks hidden hands: that they have names, that any two can be shown, and that a name tells all that a show reads.

use alloy_primitives::{
    U256, keccak256,
    map::{HashMap, HashSet},
};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::{Outcome, Seat};
use turngrid_rules::{
    Hand, Line, Position, Step, calls,
    labels::{TEXT_LIMIT, is_label},
};

use super::{
    checker::Checker,
    flaw::{Check, CheckError, Finding, Flaw, fail},
    solidity::assert_text_changes,
};
use crate::{
    hands::{in_seat_order, random_hands},
    other_hands::{SeatChoices, with_another_card, with_another_hidden_move},
    secrets::{Secrets, holds_something},
};

/// The search for a seat's hands that share a name stops at this many pairs, hands or gas. With 2,048 hands, it usually
/// finds a pair among a million names.
const NAMESAKES: usize = 16;
const NAMESAKE_HANDS: usize = 2048;
const NAMESAKE_GAS: u64 = 20_000_000;
/// In how many ways each card and each hidden move is replaced, in the search for such hands.
const REPLACEMENTS: usize = 6;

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
                let line = line.up_to(show.turn + earlier_shows);
                let drawn = line.cards_drawn(&mut self.rules).expect("the line was played before");
                let secrets = Secrets { hands: show.hands.clone(), drawn };
                if let Err(flaw) = self.check_show(&line, &secrets) {
                    return Err(Finding { flaw, line, outcome: Outcome::Ongoing, words: secrets.words() }.into());
                }
            }
        }
        Ok(())
    }

    /// Tries other hands at the show that is due at the end of a line. The rules never see a hand that fails the audit,
    /// so no such hand is tried.
    fn check_show(&mut self, line: &Line, secrets: &Secrets) -> Result<(), Flaw> {
        let position = line.end();
        self.check_with(Check::Hands, position, secrets)?;
        self.check_with(Check::ShowFollowsNames, position, secrets)?;

        let choices = [Seat::A, Seat::B]
            .map(|seat| SeatChoices::of(&mut self.rules, line, seat).expect("the line was played before"));
        for words in special_hands(secrets.hands[0].random) {
            let hands = secrets.hands_with(words);
            if choices.iter().zip(&hands).all(|(choices, hand)| choices.allow(&mut self.rules, hand)) {
                self.check_with(Check::Show(words), position, secrets)?;
            }
        }

        let spare_cards = secrets.cards_left(&self.rules);
        for (seat, choices) in [Seat::A, Seat::B].into_iter().zip(choices) {
            let mut others = with_another_card(secrets.hand(seat), &spare_cards, REPLACEMENTS);
            others.extend(with_another_hidden_move(&mut self.rules, line, seat, secrets.hand(seat), REPLACEMENTS));
            others.retain(|other| choices.allow(&mut self.rules, other));
            for other in others {
                let compared = self.replacement_follows_name(position, seat, &secrets.hands, other);
                compared.map_err(|stop| self.flaw(Check::SecretsFollowNames, stop))?;
            }
        }
        Ok(())
    }

    pub(super) fn show(&mut self, position: &Position, hands: &[Hand; 2]) -> Result<(), CheckError> {
        if self.rules.step(position)? != Step::Show {
            return Ok(());
        }
        let check = Check::Show(hands.each_ref().map(|hand| hand.random));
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
        let (next, outcome) = self.rules.apply_show(position, hands)?;
        if outcome == Outcome::Ongoing && self.rules.step(&next)? == Step::Show {
            let assertion = format!(
                "(board, outcome) = {};\n\
                 assert(outcome != Outcome.Ongoing || rules.stepOf(board) != Step.Show);",
                self.dialect().apply_show(hands)
            );
            return fail(check, &calls::apply_show(position, hands), "a Show follows a Show".into(), assertion);
        }
        Ok(())
    }

    pub(super) fn hands(&mut self, position: &Position, secrets: &Secrets) -> Result<(), CheckError> {
        if !self.rules.has_hands() {
            return Ok(());
        }
        // A playout of packed rules draws its hands only at the show.
        let word = keccak256(position.board().to_be_bytes::<24>());
        let words = if self.rules.is_audited() { secrets.words() } else { [word.into(), (!word).into()] };
        let hands = secrets.hands_with(words);
        self.hands_as_seen(Check::Hands, position, &hands)?;
        if self.rules.step(position)? != Step::Show {
            return Ok(());
        }
        let [a, b] = hands.each_ref().map(|hand| self.dialect().whole_hand(hand));
        self.text(Check::Hands, &calls::show_text(position, &hands), &format!("rules.showText(board, {a}, {b})"))
    }

    /// Checks the name and the cells that each seat sees.
    pub(super) fn hands_as_seen(
        &mut self,
        check: Check,
        position: &Position,
        hands: &[Hand; 2],
    ) -> Result<(), CheckError> {
        self.hand_names(check, position, hands)?;
        for (seat, hand) in [Seat::A, Seat::B].into_iter().zip(hands) {
            let expression = format!("rules.cellsFor(board, Seat.{seat:?}, {})", self.dialect().whole_hand(hand));
            self.cells_of_call(check, &calls::cells_for(position, seat, hand), &expression)?;
        }
        Ok(())
    }

    pub(super) fn hand_names(
        &mut self,
        check: Check,
        position: &Position,
        hands: &[Hand; 2],
    ) -> Result<(), CheckError> {
        self.hand_name(check, position, Seat::A, &hands[0])?;
        self.hand_name(check, position, Seat::B, &hands[1])?;
        Ok(())
    }

    /// In an audited game, a hand with no card and no hidden move needs no name, since its random word may be unused.
    fn hand_name(&mut self, check: Check, position: &Position, seat: Seat, hand: &Hand) -> Result<String, CheckError> {
        let call = calls::hand_name(position, seat, hand);
        let name = self.rules.call(&call)?;
        let may_be_empty = self.rules.is_audited() && !holds_something(hand);
        if is_label(&name, TEXT_LIMIT) || (name.is_empty() && may_be_empty) {
            return Ok(name);
        }
        let mut problem = format!("handName is {name:?}, but must be one line of 1 to {TEXT_LIMIT} visible characters");
        if holds_something(hand) {
            let held = self.describe_hand(hand);
            problem += &format!(". Seat {seat:?} holds {held}, and agents and records learn of a hand from its name");
        }
        Err(Flaw::of(check, &call, problem, assert_text_changes(&self.name_expression(seat, hand), &name)).into())
    }

    /// A player sees only a hand's name, so two hands with one name must be worth the same. The random words that are
    /// tried depend on the position alone, so the check fails in the same way each time.
    pub(super) fn show_follows_names(&mut self, position: &Position, secrets: &Secrets) -> Result<(), CheckError> {
        if self.rules.step(position)? != Step::Show || !self.rules.has_hands() {
            return Ok(());
        }
        let mut rng = ChaCha8Rng::from_seed(keccak256(position.board().to_be_bytes::<24>()).0);
        for seat in [Seat::A, Seat::B] {
            let namesakes = self.namesakes(position, seat, secrets.hand(seat), &mut rng)?;
            for (index, (name, words)) in namesakes.into_iter().enumerate() {
                // Random hands seldom tie, so in every other trial the opponent has a third hand of that name.
                let [third, first, second] = words;
                let opposing = if index % 2 == 0 { random_hands(&mut rng)[0] } else { third };
                let shows = [first, second].map(|word| secrets.hands_with(in_seat_order(seat, word, opposing)));
                if self.rules.apply_show(position, &shows[0])? != self.rules.apply_show(position, &shows[1])? {
                    return Err(self.namesakes_differ(Check::ShowFollowsNames, position, seat, &name, &shows).into());
                }
            }
        }
        Ok(())
    }

    /// Like [`Self::show_follows_names`], for a hand in which one card or one hidden move has been replaced.
    fn replacement_follows_name(
        &mut self,
        position: &Position,
        seat: Seat,
        hands: &[Hand; 2],
        other: Hand,
    ) -> Result<(), CheckError> {
        let check = Check::SecretsFollowNames;
        let name = self.hand_name(check, position, seat, &hands[seat as usize])?;
        if self.hand_name(check, position, seat, &other)? != name {
            return Ok(());
        }
        let mut shows = [hands.clone(), hands.clone()];
        shows[1][seat as usize] = other;
        if self.rules.apply_show(position, &shows[0])? == self.rules.apply_show(position, &shows[1])? {
            return Ok(());
        }
        Err(self.namesakes_differ(check, position, seat, &name, &shows).into())
    }

    /// Finds names that a hand has with several random words. Each comes with the first, the previous and the latest of
    /// its words so far.
    fn namesakes(
        &mut self,
        position: &Position,
        seat: Seat,
        hand: &Hand,
        rng: &mut ChaCha8Rng,
    ) -> Result<Vec<(String, [U256; 3])>, CheckError> {
        let gas_limit = self.rules.work() + NAMESAKE_GAS;
        let mut by_name: HashMap<String, Vec<U256>> = HashMap::default();
        let mut found = Vec::new();
        for _ in 0..NAMESAKE_HANDS {
            if found.len() == NAMESAKES || self.rules.work() > gas_limit {
                break;
            }
            let [random, _] = random_hands(rng);
            let name = self.hand_name(Check::ShowFollowsNames, position, seat, &Hand { random, ..hand.clone() })?;
            let earlier = by_name.entry(name.clone()).or_default();
            if let Some((&first, &previous)) = earlier.first().zip(earlier.last()) {
                found.push((name, [first, previous, random]));
            }
            earlier.push(random);
        }
        Ok(found)
    }

    fn namesakes_differ(
        &mut self,
        check: Check,
        position: &Position,
        seat: Seat,
        name: &str,
        shows: &[[Hand; 2]; 2],
    ) -> Flaw {
        let [first, second] = shows.each_ref().map(|hands| &hands[seat as usize]);
        let advice = if first.random == second.random {
            let [first, second] = [first, second].map(|hand| self.describe_hand(hand));
            format!("Name all that applyShow reads. One hand has {first}, and the other has {second}")
        } else {
            format!(
                "Derive the hand in one function, and call it from both. The two hands are {:#x} and {:#x}",
                first.random, second.random
            )
        };
        let problem = format!(
            "handName calls two hands of seat {seat:?} {name:?}, but applyShow gives them different results, so a \
             player does not see the hand that counts. {advice}"
        );
        let dialect = self.dialect();
        let assertion = format!(
            "if (!_same({}, bytes({}))) return;\n\
             ({position_type} one, Outcome oneOutcome) = {};\n\
             ({position_type} other, Outcome otherOutcome) = {};\n\
             assert(keccak256(abi.encode(one, oneOutcome)) == keccak256(abi.encode(other, otherOutcome)));",
            self.name_expression(seat, first),
            self.name_expression(seat, second),
            dialect.apply_show(&shows[0]),
            dialect.apply_show(&shows[1]),
            position_type = dialect.position_type(),
        );
        Flaw::of(check, &calls::hand_name(position, seat, second), problem, assertion)
    }

    fn name_expression(&self, seat: Seat, hand: &Hand) -> String {
        format!("rules.handName(board, Seat.{seat:?}, {})", self.dialect().whole_hand(hand))
    }
}

/// Every pair of an ordinary hand, the smallest and the largest. Three of the pairs are ties.
fn special_hands(ordinary: U256) -> impl Iterator<Item = [U256; 2]> {
    let hands = [ordinary, U256::ZERO, U256::MAX];
    hands.into_iter().flat_map(move |a| hands.map(|b| [a, b]))
}
