//! Runs a sequence of actions. Each call is made on both the contract and the model, which must agree.

mod actions;
mod play;

use alloy_primitives::{Address, LogData, U256};
use turngrid_bindings::{
    Clocks,
    IAuditedDealer::{AuditPaused, DeckMessage},
};
use turngrid_evm::{Error, Receipt};

use crate::{
    Action, Fault, RulesModel, Table,
    call_log::explain,
    fault::{agree, ensure},
    ledger,
    model::{CallError, Observed, RefereeModel},
    views::ViewChecker,
};

pub(crate) struct Driver<'a> {
    table: &'a mut Table,
    rules: &'a mut dyn RulesModel,
    accounts: [Address; 4],
    forced_ether: U256,
    pub model: RefereeModel,
}

impl<'a> Driver<'a> {
    pub fn new(table: &'a mut Table, rules: &'a mut dyn RulesModel, accounts: [Address; 4]) -> Self {
        let model = RefereeModel::new(Clocks::default(), table.is_dealt, table.is_audited, table.evm.time());
        Self { table, rules, accounts, forced_ether: U256::ZERO, model }
    }

    pub fn run(&mut self, sequence: &[Action]) -> Result<(), Fault> {
        for action in sequence {
            self.perform(*action)?;
            ViewChecker { table: self.table, model: &self.model }.check_all(&self.accounts)?;
        }
        let closing = self.model.matches.iter().filter(|state| state.ending().is_some());
        for id in closing.map(|state| state.id).collect::<Vec<_>>() {
            self.deal(id)?;
            ViewChecker { table: self.table, model: &self.model }
                .check_match(self.model.get(id).expect("it exists"))?;
        }
        ViewChecker { table: self.table, model: &self.model }.check_bare(&self.accounts)?;
        agree("the game's balance", &self.table.evm.account(self.table.address).balance, &self.forced_ether)?;
        ledger::check_replay(self.table)
    }

    fn call_as_honest_player(&mut self, from: Address, calldata: Vec<u8>) -> Result<(), Fault> {
        let block = self.table.evm.block();
        self.call(from, calldata)?;
        ensure!(self.table.evm.block() > block, "an honest player's step was refused");
        Ok(())
    }

    fn wait_until(&mut self, time: u64) -> Result<(), Fault> {
        self.table.wait_until(U256::from(time));
        self.model.now = self.table.evm.time();
        Ok(())
    }

    fn call(&mut self, from: Address, calldata: Vec<u8>) -> Result<(), Fault> {
        let found = self.table.send_data(from, calldata.clone().into());
        self.model.observed = found.as_ref().map(observe).unwrap_or_default();
        let found = found.map(|receipt| (receipt.output.to_vec(), receipt.logs.into_iter().map(|l| l.data).collect()));
        let expected = match self.model.apply(self.rules, from, &calldata) {
            Ok(effects) => Ok(effects),
            Err(CallError::Revert(data)) => Err(Error::Reverted(data.into())),
            Err(CallError::Fault(fault)) => return Err(fault),
        };
        if found == expected {
            return Ok(());
        }
        let decoder = self.table.decoder();
        let describe = |result: Result<(Vec<u8>, Vec<LogData>), Error>| match result {
            Err(error) => explain(&error, &decoder),
            Ok((output, events)) => {
                let name = |event| decoder.event(event).map_or_else(|| format!("{event:?}"), |event| event.to_string());
                let events = events.iter().map(name).collect::<Vec<_>>().join(", ");
                format!("returned {} and emitted [{events}]", U256::try_from_be_slice(&output).unwrap_or_default())
            }
        };
        Err(Fault(format!("the last call {},\n  but should have {}", describe(found), describe(expected))))
    }
}

fn observe(receipt: &Receipt) -> Observed {
    Observed {
        has_paused: !receipt.events::<AuditPaused>().is_empty(),
        run_length: receipt.events::<DeckMessage>().first().map(|event| event.places.len()),
    }
}
