//! Rebuilds every match from the logs alone, and compares the result with what the contract stores.

use alloy_primitives::{Address, U256};
use alloy_sol_types::SolEventInterface;
use turngrid_bindings::{
    IAuditedDealer::IAuditedDealerEvents,
    IDealer::IDealerEvents,
    ITurnGame::{ITurnGameEvents as Event, *},
};
use turngrid_domain::dealing::{DealEvent, DealLog};
use turngrid_rules::{Position, RulesRunner};

use crate::{Fault, Table, fault::agree, model::reason_name};

/// What the logs say of a match's dealing.
struct Dealing {
    log: DealLog,
    /// Whether a player has revealed its hand link since the last show.
    is_revealing: bool,
}

pub(crate) fn check_replay(table: &mut Table) -> Result<(), Fault> {
    for replayed in replay(table)? {
        let stored = table.try_read(getMatchCall { id: replayed.matchId })?;
        // The remaining fields are derived from the board and the time.
        let stored =
            MatchView { currentTurn: Address::ZERO, expired: false, cells: vec![], legalMoves: vec![], ..stored };
        agree(format_args!("match {} rebuilt from its logs", stored.matchId), &replayed, &stored)?;
    }
    Ok(())
}

fn replay(table: &mut Table) -> Result<Vec<MatchView>, Fault> {
    let logs: Vec<_> = table.evm.logs().iter().filter(|entry| entry.log.address == table.address).cloned().collect();
    let mut matches: Vec<MatchView> = Vec::new();
    let mut positions: Vec<Position> = Vec::new();
    let mut dealings: Vec<Dealing> = Vec::new();
    let is_dealt = table.is_dealt;
    let rules = table.runner()?;
    let mut turn_timeout = 0;
    let mut offer_timeout = 0;
    for entry in logs {
        let next_deadline = U256::from(entry.time + turn_timeout);
        let index = |id: U256| id.to::<usize>() - 1;
        if is_dealt && let Ok(step) = IDealerEvents::decode_raw_log(entry.log.topics(), &entry.log.data.data) {
            let index = index(entry.log.topics()[1].into());
            matches[index].deadline = next_deadline;
            replay_step(rules, &mut matches[index], &mut positions[index], &mut dealings[index], step)?;
        }
        if is_dealt && let Ok(step) = IAuditedDealerEvents::decode_raw_log(entry.log.topics(), &entry.log.data.data) {
            let index = index(entry.log.topics()[1].into());
            matches[index].deadline = match step {
                IAuditedDealerEvents::AuditPaused(_) => U256::from(u64::MAX),
                IAuditedDealerEvents::MatchEnding(_) if dealings[index].is_revealing => matches[index].deadline,
                _ => next_deadline,
            };
            replay_secret_step(rules, &mut matches[index], &mut positions[index], &mut dealings[index], step)?;
        }
        let Ok(event) = Event::decode_raw_log(entry.log.topics(), &entry.log.data.data) else { continue };
        match event {
            Event::GameDeployed(e) => {
                turn_timeout = e.turnTimeout;
                offer_timeout = e.offerTimeout;
            }
            Event::GameCreated(e) => {
                positions.push(rules.initial());
                dealings.push(Dealing { log: DealLog::new(e.gameId.to()), is_revealing: false });
                matches.push(MatchView {
                    matchId: e.gameId,
                    playerA: e.creator,
                    playerB: Address::ZERO,
                    currentTurn: Address::ZERO,
                    deadline: U256::from(entry.time + offer_timeout),
                    status: Status::Open,
                    board: rules.initial().board(),
                    creator: e.creator,
                    winner: Address::ZERO,
                    reason: Reason::None,
                    totalTurns: 0,
                    expired: false,
                    concludedA: false,
                    concludedB: false,
                    rematchOf: U256::ZERO,
                    rematchId: U256::ZERO,
                    cells: Vec::new(),
                    legalMoves: Vec::new(),
                });
            }
            Event::ChallengeIssued(e) => {
                let state = &mut matches[index(e.id)];
                state.playerA = e.playerA;
                state.playerB = e.playerB;
            }
            Event::RematchOffered(e) => {
                matches[index(e.id)].rematchId = e.rematchId;
                matches[index(e.rematchId)].rematchOf = e.id;
            }
            Event::GameJoined(e) => {
                let state = &mut matches[index(e.gameId)];
                state.status = Status::Active;
                state.deadline = next_deadline;
                if state.playerB.is_zero() {
                    state.playerB = e.opponent;
                }
            }
            Event::MatchCancelled(e) => {
                let state = &mut matches[index(e.id)];
                state.status = Status::Cancelled;
                state.deadline = U256::ZERO;
            }
            Event::MovePlayed(e) => {
                let state = &mut matches[index(e.gameId)];
                let position = &mut positions[index(e.gameId)];
                *position = rules.apply(position, e.cell)?.0;
                let seat = if e.player == state.playerA { Seat::A } else { Seat::B };
                dealings[index(e.gameId)].log.apply(DealEvent::Moved(seat, e.cell));
                state.totalTurns += 1;
                state.deadline = next_deadline;
            }
            Event::GameFinished(e) => {
                let state = &mut matches[index(e.gameId)];
                let reasons = [Reason::Win, Reason::Draw, Reason::Timeout, Reason::Resignation, Reason::Cheating];
                state.reason =
                    reasons.into_iter().find(|reason| reason_name(*reason) == e.reason).unwrap_or(Reason::None);
                state.status = Status::Settled;
                state.deadline = U256::ZERO;
                state.winner = e.winner;
            }
            Event::MatchConcluded(e) => {
                let state = &mut matches[index(e.id)];
                *(if e.player == state.playerA { &mut state.concludedA } else { &mut state.concludedB }) = true;
            }
            _ => {}
        }
    }
    for (state, position) in matches.iter_mut().zip(positions) {
        state.board = position.board();
    }
    Ok(matches)
}

fn replay_step(
    rules: &mut RulesRunner,
    state: &mut MatchView,
    position: &mut Position,
    dealing: &mut Dealing,
    step: IDealerEvents,
) -> Result<(), Fault> {
    dealing.log.apply(DealEvent::from_abi(&step, state.playerA));
    match step {
        IDealerEvents::Rolled(e) => {
            *position = rules.apply(position, e.r#move)?.0;
            state.totalTurns += 1;
        }
        IDealerEvents::HandRevealed(_) => dealing.is_revealing = true,
        IDealerEvents::HandsShown(_) => {
            let hands = dealing.log.shown_rounds().last().map(|round| round.hands(rules.deck_size()));
            let hands = hands.ok_or_else(|| Fault("the logs have a show, and not the links for it".into()))?;
            *position = rules.apply_show(position, &hands)?.0;
            dealing.is_revealing = false;
        }
        _ => {}
    }
    Ok(())
}

fn replay_secret_step(
    rules: &mut RulesRunner,
    state: &mut MatchView,
    position: &mut Position,
    dealing: &mut Dealing,
    step: IAuditedDealerEvents,
) -> Result<(), Fault> {
    let event = DealEvent::from_audited_abi(&step, state.playerA);
    dealing.log.apply(event.ok_or_else(|| Fault(format!("the dealer logged {step:?}, which is not valid")))?);
    let turns = match step {
        IAuditedDealerEvents::MoveHidden(_) => vec![0],
        IAuditedDealerEvents::DeckMessage(e) => e.cards.to_vec(),
        _ => Vec::new(),
    };
    for chosen in turns {
        *position = rules.apply_turn(position, chosen)?.0;
        state.totalTurns += 1;
    }
    Ok(())
}
