//! Finds cards and hidden moves that decide nothing.
//!
//! A secret counts only through `movesFor` and `applyShow`. If neither reads it, its owner can say anything about it,
//! and every audit passes.

use rand::{SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::Seat;
use turngrid_rules::{Hand, Move, RulesRunner, Step, calls, steps::is_choice};

use super::Walk;
use crate::{
    checks::{Check, Finding, Flaw},
    hands::random_hands,
    next_actor::describe_moves,
    other_hands::{with_another_card, with_another_hidden_move},
    secrets::Secrets,
};

/// The search stops once every secret that it has seen has decided something, but not before this many matches.
const FEWEST_MATCHES: usize = 2;
/// A seat's secrets are idle only if they decided nothing in at least this many matches.
const FEWEST_IDLE_MATCHES: usize = 20;
/// A secret may matter only now and then, so the search goes on for this many matches, or this much gas.
const MOST_MATCHES: usize = 400;
const SEARCH_GAS: u64 = 600_000_000;
/// In how many ways each card and each hidden move is replaced.
const REPLACEMENTS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Cards,
    HiddenMoves,
}

/// One seat's cards or hidden moves, until they are seen to decide something.
struct Suspect {
    seat: Seat,
    kind: Kind,
    /// The numbers of the matches in which the seat had such a secret.
    matches: Vec<usize>,
    /// The seat's shortest list of open moves while it had such a secret, which is the likeliest to be an answer.
    example: Option<(Vec<Move>, Walk)>,
}

/// Checks that each seat's cards and hidden moves decide something. The rules must have passed their playouts.
pub(crate) fn check_secrets_matter(rules: &mut RulesRunner, seed: u64) -> Result<(), Box<Finding>> {
    if !rules.is_audited() {
        return Ok(());
    }
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let gas_limit = rules.work() + SEARCH_GAS;
    let mut suspects = Vec::new();
    for seat in [Seat::A, Seat::B] {
        for kind in [Kind::Cards, Kind::HiddenMoves] {
            suspects.push(Suspect { seat, kind, matches: Vec::new(), example: None });
        }
    }
    for number in 0..MOST_MATCHES {
        let is_cleared = number >= FEWEST_MATCHES && suspects.iter().all(|suspect| suspect.matches.is_empty());
        if is_cleared || (number >= FEWEST_IDLE_MATCHES && rules.work() > gas_limit) {
            break;
        }
        let mut walk = Walk::start(rules, Secrets::new(random_hands(&mut rng)));
        while walk.goes_on(rules) && advance(rules, &mut walk, &mut suspects, number, &mut rng).is_some() {}
    }
    match suspects.into_iter().find(|suspect| suspect.matches.len() >= FEWEST_IDLE_MATCHES) {
        Some(suspect) => Err(suspect.finding(rules)),
        None => Ok(()),
    }
}

/// Takes one honest step, and drops the suspects that decide it. Returns `None` if the rules fail.
fn advance(
    rules: &mut RulesRunner,
    walk: &mut Walk,
    suspects: &mut Vec<Suspect>,
    number: usize,
    rng: &mut ChaCha8Rng,
) -> Option<()> {
    let position = &walk.position();
    let step = rules.step(position).ok()?;
    if step == Step::Show {
        if walk.has_just_shown() {
            return None;
        }
        suspects.retain(|suspect| !suspect.decides_the_show(rules, walk));
        return walk.show(rules, Secrets::new(random_hands(rng))).ok();
    }
    let (seat, legal) = rules.turn(position).ok()?;
    let options = walk.secrets.options(rules, position).ok()?;
    if is_choice(step) && options.len() < legal.len() {
        // Ships that only keep other ships off their cells decide nothing yet.
        let is_exempt = |suspect: &Suspect| step == Step::Hide && suspect.kind == Kind::HiddenMoves;
        suspects.retain(|it| it.seat != seat || is_exempt(it) || !it.decides_the_moves(rules, walk, &options));
    }
    for suspect in suspects.iter_mut().filter(|suspect| suspect.seat == seat && options.len() > 1) {
        suspect.note(step, &options, walk, number);
    }
    walk.play(rules, *options.choose(rng)?).ok()
}

impl Suspect {
    /// Takes note of a step of the seat's that can go more than one way.
    fn note(&mut self, step: Step, options: &[Move], walk: &Walk, number: usize) {
        let hand = walk.secrets.hand(self.seat);
        let (own_step, held) = match self.kind {
            Kind::Cards => (Step::Deal, &hand.cards),
            Kind::HiddenMoves => (Step::Hide, &hand.hidden),
        };
        if step == own_step && self.matches.last() != Some(&number) {
            self.matches.push(number);
        }
        let is_shorter = self.example.as_ref().is_none_or(|(moves, _)| options.len() < moves.len());
        if step == Step::Move && !held.is_empty() && is_shorter && self.matches.len() == 1 {
            self.example = Some((options.to_vec(), walk.clone()));
        }
    }

    fn other_hands(&self, rules: &mut RulesRunner, walk: &Walk) -> Vec<Hand> {
        let hand = walk.secrets.hand(self.seat);
        if self.kind == Kind::HiddenMoves {
            return with_another_hidden_move(rules, &walk.line, self.seat, hand, REPLACEMENTS);
        }
        let mut spare_cards = walk.secrets.cards_left(rules);
        // A few spare cards may all be worth the same, and there are none once the whole deck has been dealt.
        if spare_cards.len() < REPLACEMENTS {
            spare_cards = (0..rules.deck_size()).filter(|card| !hand.cards.contains(card)).collect();
        }
        with_another_card(hand, &spare_cards, REPLACEMENTS)
    }

    // In both of these, a call that reverts for another hand has read the hand too.

    fn decides_the_moves(&self, rules: &mut RulesRunner, walk: &Walk, allowed: &[Move]) -> bool {
        let others = self.other_hands(rules, walk);
        others.iter().any(|other| rules.moves_for(walk.line.end(), other).ok().is_none_or(|moves| moves != allowed))
    }

    fn decides_the_show(&self, rules: &mut RulesRunner, walk: &Walk) -> bool {
        let mut hands = walk.secrets.hands.clone();
        let actual = rules.apply_show(walk.line.end(), &hands).ok();
        self.other_hands(rules, walk).into_iter().any(|other| {
            hands[self.seat as usize] = other;
            rules.apply_show(walk.line.end(), &hands).ok() != actual
        })
    }

    fn finding(self, rules: &mut RulesRunner) -> Box<Finding> {
        let Self { seat, kind, matches, example } = self;
        let (secrets, field) = match kind {
            Kind::Cards => ("cards", "hand.cards"),
            Kind::HiddenMoves => ("hidden moves", "hand.hidden"),
        };
        let mut problem = format!(
            "seat {seat:?} can lie about its {secrets}, and still pass every audit. In {} random matches, they never \
             changed which open moves movesFor allowed, or the result of applyShow. Override movesFor to allow only \
             the moves that are true of {field}, or read {field} in applyShow",
            matches.len()
        );
        let Some((moves, walk)) = example else {
            let flaw = Flaw::of_the_last_move(Check::IdleSecrets, problem, String::new());
            return Walk::start(rules, Secrets::default()).finding(flaw);
        };
        let position = walk.line.end();
        problem += &format!(". Here the seat may choose among {}", describe_moves(rules, position, &moves));
        // No single call shows that a secret never matters, so there is no forge test.
        let call = calls::moves_for(position, walk.secrets.hand(seat));
        walk.finding(Flaw::of(Check::IdleSecrets, &call, problem, String::new()))
    }
}
