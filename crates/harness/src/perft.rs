//! Perft counts the lines of play of each length, for comparison with published numbers or with another program.

use rayon::prelude::*;
use turngrid_bindings::{
    Artifact,
    ITurnGame::{Outcome, Seat},
    limits::TURN_LIMIT,
};
use turngrid_rules::{Line, Position, RulesRunner, Step};

use crate::{Fault, checks::Subject, conformance, fault::ensure, next_actor::describe_position, secrets::Secrets};

/// Counts the lines of each length from 1 to `depth` steps that follow `moves`. Each string in `moves` holds one or
/// more moves, by name or by number.
///
/// A step ends when the seat changes or the match ends, so a run of extra turns is one step. A line that has ended is
/// counted at its own length only. Draws by repetition are the referee's, and end no line here. Each roll, card and
/// hidden move is a step of its own, and only the moves that the mover's hand allows are counted. A show ends a
/// line, unless it is among `moves`, since there are too many hands to count.
///
/// ```
/// let nodes = turngrid_harness::perft::count(&turngrid_bindings::TurnGrid::ARTIFACT, &["4"], 3)?;
/// assert_eq!(nodes, [8, 56, 336]);
/// # Ok::<(), turngrid_harness::Fault>(())
/// ```
///
/// # Errors
///
/// Fails if the game cannot be deployed, if one of `moves` is not legal, or if a call to the rules fails.
pub fn count(game: &'static Artifact, moves: &[impl AsRef<str>], depth: u8) -> Result<Vec<u64>, Fault> {
    conformance::check_deployment(game)?;
    let mut rules = RulesRunner::new(Subject::of(game).code)?;
    let (line, outcome) = Line::read(&mut rules, moves).map_err(Fault::of)?;
    let mut nodes = vec![0; depth.into()];
    let is_known = line.secrets_of_round().iter().all(|secret| secret.is_known);
    ensure!(is_known, "the lines depend on the cards and the hidden moves since the last show, so name each of them");
    let secrets = Secrets::along(&mut rules, &line, Default::default()).pop().expect("a line has a position");
    let Some(start) = node(&mut rules, line.end().clone(), secrets, outcome)? else { return Ok(nodes) };
    let Some((first, deeper)) = nodes.split_first_mut() else { return Ok(nodes) };
    let branches = steps(&mut rules, start)?;
    *first = branches.len() as u64;

    let branches: Vec<_> = branches.into_iter().map(|branch| (rules.fork(), branch)).collect();
    let count_below = |(mut rules, branch): (RulesRunner, Option<Node>)| {
        let mut share = vec![0; deeper.len()];
        descend(&mut rules, branch, &mut share).map(|()| share)
    };
    for share in branches.into_par_iter().map(count_below).collect::<Result<Vec<_>, Fault>>()? {
        deeper.iter_mut().zip(share).for_each(|(total, found)| *total += found);
    }
    Ok(nodes)
}

/// A position in which a line goes on.
struct Node {
    position: Position,
    secrets: Secrets,
    /// The seat whose further moves belong to the same step, if there is one.
    open_mover: Option<Seat>,
}

/// Returns `None` where the line ends.
fn node(
    rules: &mut RulesRunner,
    position: Position,
    secrets: Secrets,
    outcome: Outcome,
) -> Result<Option<Node>, Fault> {
    if outcome != Outcome::Ongoing {
        return Ok(None);
    }
    let open_mover = match rules.step(&position)? {
        Step::Show => return Ok(None),
        Step::Move | Step::Both => Some(rules.seat(&position)?),
        _ => None,
    };
    Ok(Some(Node { position, secrets, open_mover }))
}

fn descend(rules: &mut RulesRunner, node: Option<Node>, nodes: &mut [u64]) -> Result<(), Fault> {
    let Some(node) = node else { return Ok(()) };
    let Some((here, deeper)) = nodes.split_first_mut() else { return Ok(()) };
    for step in steps(rules, node)? {
        *here += 1;
        descend(rules, step, deeper)?;
    }
    Ok(())
}

fn steps(rules: &mut RulesRunner, start: Node) -> Result<Vec<Option<Node>>, Fault> {
    let mut found = Vec::new();
    let mut unfinished = vec![(start, 0)];
    while let Some((Node { position, secrets, open_mover }, turns)) = unfinished.pop() {
        ensure!(
            turns < TURN_LIMIT,
            "one seat can move {TURN_LIMIT} times in a row, to {}, so a step has no end",
            describe_position(&position)
        );
        let moves = secrets.options(rules, &position)?;
        ensure!(
            !moves.is_empty(),
            "there is no legal move and no outcome in {}: `turngrid test` says more",
            describe_position(&position)
        );
        for chosen in moves {
            let (next, outcome) = rules.apply_turn(&position, chosen)?;
            let mut secrets = secrets.clone();
            secrets.follow(rules, &position, chosen)?;
            match node(rules, next, secrets, outcome)? {
                Some(next) if open_mover.is_some() && next.open_mover == open_mover => {
                    unfinished.push((next, turns + 1))
                }
                other => found.push(other),
            }
        }
    }
    Ok(found)
}
