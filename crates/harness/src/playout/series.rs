//! Plays a series of playouts, and checks each position.

use alloy_primitives::map::HashSet;
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::{Outcome, Seat};
use turngrid_rules::{Line, Position, Step, steps::is_secret};

use super::{
    Walk,
    steering::{PlayoutStyle, Steering},
};
use crate::{
    Fault,
    checks::{AUDIT_STEP_LIMIT, Check, Checker, Finding, Flaw, Options, Subject},
    explain::{Failure, console},
    hands::random_hands,
    reference::{Agreement, Reference},
    repetitions::Repetitions,
    secrets::Secrets,
};

/// A playout continues past the referee's turn limit to this many moves, to distinguish a long game from one that
/// cannot end.
const MAX_PLAYOUT_MOVES: usize = 20_000;
/// Each optional check may use an eighth of the gas that playing uses, plus `SPOT_CHECK_FLOOR` for each position.
const SPOT_CHECK_SHARE: u64 = 8;
const SPOT_CHECK_FLOOR: u64 = 1000;
/// What the referee pays to store a repetition key for the first time, and to count it again.
const KEY_GAS: [u64; 2] = [22_100, 5000];
/// The playouts of a style that are numbered below this keep their lines, for the checks that look more closely.
const KEPT_LINES: u32 = 64;

/// How many steps of each kind a match had, besides its ordinary moves.
#[derive(Clone, Copy, Default)]
pub(crate) struct StepCounts {
    pub rolls: u64,
    pub sealed_rounds: u64,
    pub shows: u64,
    pub hidden_moves: u64,
    pub cards: u64,
}

impl StepCounts {
    fn count(&mut self, step: Step) {
        match step {
            Step::Roll => self.rolls += 1,
            Step::Both => self.sealed_rounds += 1,
            Step::Show => self.shows += 1,
            Step::Hide => self.hidden_moves += 1,
            Step::Deal | Step::Flip => self.cards += 1,
            _ => {}
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct PlayoutMove {
    pub seat: Seat,
    pub chosen: u8,
    /// The part of the move's gas that differs from one move to another, near enough to rank moves by.
    pub gas: u32,
}

pub(crate) struct Playout {
    /// The moves, rolls and cards, up to the referee's turn limit.
    pub turns: Vec<PlayoutMove>,
    pub steps: StepCounts,
    /// The whole line of play, in the first few playouts.
    pub line: Option<Line>,
    pub outcome: Outcome,
    /// Whether only the referee's limit ended it.
    pub cut_short: bool,
    /// The gas of the most expensive `legalMovesOf` call, and the turn of that call.
    pub costliest_move_list: (u64, usize),
    /// The most gas that the rules used for one step, or for a show.
    pub costliest_step: u64,
}

/// Why a playout stopped.
pub(crate) enum PlayoutError {
    Flaw(Box<Finding>),
    Reference(Fault),
}

impl PlayoutError {
    pub fn explain(self, subject: &Subject, reference: Option<&Reference>) -> Box<Failure> {
        match self {
            Self::Flaw(found) => Box::new(Failure::of(subject, reference, *found)),
            Self::Reference(fault) => fault.into(),
        }
    }
}

/// Plays playouts one after another. Which checks a playout runs depends only on the earlier playouts of its series.
pub(crate) struct PlayoutSeries<'a> {
    pub checker: Checker,
    pub console: console::ConsoleSample,
    /// How much of the playouts the reference has agreed on.
    pub agreed: Agreement,
    reference: Option<&'a Reference>,
    steering: Steering,
    /// The remaining gas budget of each of [`Check::OF_DISPLAY_AND_BOTS`], of [`Check::Run`] and [`Check::Answer`], and
    /// of trying other moves.
    allowances: [i64; Check::OF_DISPLAY_AND_BOTS.len() + 3],
    passed: HashSet<(Check, Position)>,
}

impl<'a> PlayoutSeries<'a> {
    pub fn new(subject: &Subject, reference: Option<&'a Reference>) -> Self {
        let checker = Checker::with_declarations(subject).expect("they were checked at the start");
        Self {
            checker,
            console: console::ConsoleSample::default(),
            agreed: Agreement::default(),
            reference,
            steering: Steering::default(),
            allowances: Default::default(),
            passed: HashSet::default(),
        }
    }

    /// Plays the match that is determined by a seed, a style and a number.
    pub fn play(&mut self, seed: u64, style: PlayoutStyle, number: u32) -> Result<Playout, PlayoutError> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream((style as u64) << 32 | u64::from(number));
        self.steering.start(style, &mut rng);
        let mut walk = Walk::start(&self.checker.rules, self.new_round(&mut rng));
        let played = self.play_on(&mut walk, &mut rng);
        let Walk { line, secrets, outcome } = walk;
        let words = secrets.words();
        self.console.extend(self.checker.rules.take_logs().iter().map(|log| console::message(log)));

        // A difference from the reference is reported in preference to a later flaw, which the difference may have
        // caused.
        if let Some(reference) = self.reference {
            let compared =
                reference.compare(&mut self.checker.rules, &line, outcome, words).map_err(PlayoutError::Reference)?;
            self.agreed.add(compared.agreed);
            if let Some(difference) = compared.difference.filter(|found| played.is_ok() || found.line != line) {
                return Err(PlayoutError::Flaw(difference.into()));
            }
        }
        match played {
            Ok(playout) => Ok(Playout { line: (number < KEPT_LINES).then_some(line), ..playout }),
            Err(flaw) => {
                let positions = line.all_positions();
                let turn = match flaw.check {
                    Check::Ending => start_of_endless_loop(&positions, self.checker.rules.turn_limit()),
                    Check::AuditGas => positions.len() - 2,
                    _ => positions.len() - 1,
                };
                Err(PlayoutError::Flaw(Finding::on(&line, outcome, words, turn, flaw).into()))
            }
        }
    }

    fn play_on(&mut self, walk: &mut Walk, rng: &mut ChaCha8Rng) -> Result<Playout, Flaw> {
        let mut playout = Playout {
            turns: Vec::new(),
            steps: StepCounts::default(),
            line: None,
            outcome: Outcome::Draw,
            cut_short: false,
            costliest_move_list: (0, 0),
            costliest_step: 0,
        };
        let mut repetitions = Repetitions::default();
        let limit = self.checker.rules.turn_limit();
        let is_audited = self.checker.rules.is_audited();
        while walk.line.moves().len() < MAX_PLAYOUT_MOVES {
            let position = &walk.line.end().clone();
            let turn = walk.line.moves().len();
            self.checker.check(Check::Consistency, position)?;
            let (key, key_gas) = self.metered(|checker| checker.key(position))?;
            let times = repetitions.count(key);
            if let Some(last) = playout.turns.last_mut().filter(|_| turn <= limit) {
                let stored = times.checked_sub(1).map_or(0, |earlier| KEY_GAS[usize::from(earlier.min(1))]);
                last.gas += (key_gas + stored) as u32;
            }
            if times == Repetitions::DRAW {
                return Ok(playout);
            }
            playout.cut_short = turn >= limit;

            let ((step, seat, moves), list_gas) = self.metered(|checker| checker.turn(position))?;
            let options = match is_audited {
                true => self.checker.options(position, &walk.secrets)?,
                false => Options::unaudited(moves.clone()),
            };
            if !playout.cut_short {
                self.spot_check(walk, &moves, rng)?;
            }
            let secrets = walk.secrets.clone();
            let gas = match step {
                Step::Show => self.show(walk, rng)?,
                _ => options.audit_gas + self.take_turn(walk, step, seat, &options.moves, rng)?,
            };
            let chosen = walk.line.moves().get(turn).copied();
            if is_audited && gas > AUDIT_STEP_LIMIT {
                return Err(self.checker.unauditable(position, &secrets, chosen, gas));
            }
            if !playout.cut_short {
                playout.steps.count(step);
                playout.costliest_step = playout.costliest_step.max(gas);
                if let Some(chosen) = chosen {
                    playout.turns.push(PlayoutMove { seat, chosen, gas: gas as u32 });
                    playout.costliest_move_list = playout.costliest_move_list.max((list_gas, turn));
                }
                let earned = (list_gas + gas) / SPOT_CHECK_SHARE + SPOT_CHECK_FLOOR;
                self.allowances.iter_mut().for_each(|allowance| *allowance += earned as i64);
            }
            if walk.outcome != Outcome::Ongoing {
                let checks = [Check::Consistency, Check::Cells, Check::Texts];
                for check in checks.into_iter().chain(is_audited.then_some(Check::LastHands)) {
                    self.checker.check_with(check, walk.line.end(), &walk.secrets)?;
                }
                let outcome = if playout.cut_short { Outcome::Draw } else { walk.outcome };
                return Ok(Playout { outcome, ..playout });
            }
        }
        Err(endless(&self.checker, &walk.line))
    }

    /// In an audited game a random word can narrow the moves, so the words are drawn when a round starts. In any other
    /// game, they are drawn at the show.
    fn new_round(&self, rng: &mut ChaCha8Rng) -> Secrets {
        if self.checker.rules.is_audited() { Secrets::new(random_hands(rng)) } else { Secrets::default() }
    }

    /// Makes a move or a roll, or draws a card. Returns the gas of the rules.
    fn take_turn(
        &mut self,
        walk: &mut Walk,
        step: Step,
        seat: Seat,
        options: &[u8],
        rng: &mut ChaCha8Rng,
    ) -> Result<u64, Flaw> {
        let position = &walk.position();
        let chosen;
        if is_secret(step) {
            chosen = *options.choose(rng).expect("it was checked");
            self.checker.check(Check::Secret, position)?;
        } else {
            chosen = self.steering.choose(&mut self.checker, &walk.line, seat, options, rng)?;
            self.checker.try_move(position, chosen, true)?;
        }
        let rules = &mut self.checker.rules;
        let before = rules.work();
        walk.play(rules, chosen).expect("it was checked");
        Ok(rules.work() - before)
    }

    /// Shows the hands, and returns the gas of the rules.
    fn show(&mut self, walk: &mut Walk, rng: &mut ChaCha8Rng) -> Result<u64, Flaw> {
        if !self.checker.rules.is_audited() {
            walk.secrets = Secrets::new(random_hands(rng));
        }
        self.checker.check_with(Check::Show(walk.secrets.words()), walk.line.end(), &walk.secrets)?;
        let next_round = self.new_round(rng);
        let rules = &mut self.checker.rules;
        let before = rules.work();
        walk.show(rules, next_round).expect("it was checked");
        Ok(rules.work() - before)
    }

    /// Runs the optional checks: a cheap one in every position, and an expensive one as often as its budget allows.
    fn spot_check(&mut self, walk: &Walk, moves: &[u8], rng: &mut ChaCha8Rng) -> Result<(), Flaw> {
        let Walk { line, secrets, .. } = walk;
        // The moves that are most often wrongly accepted have been legal before, or lie beside legal ones.
        let near = moves.choose(rng).copied().unwrap_or_default();
        let earlier = line.moves().choose(rng).copied().unwrap_or(near);
        let others = [near, near.wrapping_add(1), near.wrapping_sub(1), earlier, earlier, rng.random()];
        let other = Check::Move(*others.choose(rng).expect("there are six"));

        let position = line.end();
        for (index, check) in
            Check::OF_DISPLAY_AND_BOTS.into_iter().chain([Check::Run, Check::Answer, other]).enumerate()
        {
            let has_other_secrets = self.checker.rules.is_audited() && check.reads_secrets();
            if self.allowances[index] >= 0 && (has_other_secrets || self.passed.insert((check, position.clone()))) {
                let gas = self.metered(|checker| checker.check_with(check, position, secrets))?.1;
                self.allowances[index] -= gas as i64;
            }
        }
        Ok(())
    }

    fn metered<T>(&mut self, ask: impl FnOnce(&mut Checker) -> Result<T, Flaw>) -> Result<(T, u64), Flaw> {
        let before = self.checker.rules.work();
        Ok((ask(&mut self.checker)?, self.checker.rules.work() - before))
    }
}

fn endless(checker: &Checker, line: &Line) -> Flaw {
    let is_dealt = checker.rules.is_dealt();
    let dialect = checker.dialect();
    let problem = format!(
        "play cannot end: after {MAX_PLAYOUT_MOVES} random moves, applyMove has given no outcome{}",
        if is_dealt { "" } else { " and no repetitionKey has drawn the match" }
    );
    // Random play in Solidity would have to keep the hands and the deck.
    if !line.secrets().is_empty() || checker.rules.deck_size() != 0 {
        return Flaw::of_the_last_move(Check::Ending, problem, String::new());
    }
    let beside_moves = if is_dealt {
        format!(
            "if (rules.stepOf(board) == Step.Show) {{\n        \
                 (board, outcome) = rules.applyShow(board, {}, {});\n        \
                 continue;\n    \
             }}",
            dialect.hand("luck"),
            dialect.hand("~luck")
        )
    } else {
        "uint192 key = rules.repetitionKey(board);\n    \
         if (key != 0 && ++_stood[key] == 3) return;"
            .to_owned()
    };
    let assertion = format!(
        "for (uint256 turn; outcome == Outcome.Ongoing; ++turn) {{\n    \
             require(turn < 3000, \"play does not end\");\n    \
             uint256 luck = uint256(keccak256(abi.encode(turn)));\n    \
             {beside_moves}\n    \
             uint8[] memory moves = rules.legalMovesOf(board);\n    \
             (board, outcome) = rules.applyMove(board, moves[luck % moves.length]);\n\
         }}"
    );
    Flaw::of_the_last_move(Check::Ending, problem, assertion)
}

/// Returns the index of the first position that still recurs in the second half of endless play, or else the turn
/// limit.
fn start_of_endless_loop(positions: &[Position], limit: usize) -> usize {
    let late: HashSet<_> = positions[positions.len() / 2..].iter().collect();
    positions.iter().take(limit).position(|position| late.contains(position)).unwrap_or(limit)
}
