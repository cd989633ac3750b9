use std::{path::PathBuf, time::Duration};

use alloy_primitives::{Address, Bytes, Log, U256};
use parking_lot::Mutex;
use reqwest::{Method, StatusCode, Url};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use turngrid_bindings::{
    MuseCallAccount::WrongNonce,
    MuseCallFactory::{accountOfCall, executeCall, nonceOfCall},
    sol_types::SolError,
};
use turngrid_evm::{
    Account, TimedLog,
    json::{self as abi_json, FieldError},
};

use crate::{
    BlockId, Call, Chain, Error, Events, GatewayRoutes, Head, Key, LogQuery, Mined, ReadBlocks, ReadLogs, Result,
    SendCalls,
    block::poll_interval,
    call_account,
    chain::{NONCE_RACES, read_each, user_state_folder},
    concurrent::in_parts,
    http::{REQUEST_TIME_LIMIT, Server, block_on, with_retries},
    keys::key::sign,
    retry, wire,
};

const CALL_ROUTE: &str = "v1/call";
/// A gateway answers a call once it is mined, and stops waiting for that before this limit.
const CALL_TIME_LIMIT: Duration = Duration::from_secs(130);

/// A gateway. Calls go through the key's call account, so the key needs no funds.
pub struct Gateway {
    server: Server,
    chain_id: u64,
    factory: Address,
    block_interval: Duration,
    /// A call account takes one call at a time, so this process's threads take turns.
    sending: Mutex<()>,
}

impl Gateway {
    /// Connects to the gateway at a URL.
    pub fn connect(url: &str) -> Result<Self> {
        let mut gateway = Self {
            server: Server::new(url, REQUEST_TIME_LIMIT)?,
            chain_id: 0,
            factory: Address::ZERO,
            block_interval: Duration::ZERO,
            sending: Mutex::default(),
        };
        let chain: wire::ChainInfo = gateway.get("v1/chain")?;
        gateway.chain_id = chain.chain_id;
        gateway.factory = chain.factory;
        gateway.block_interval = poll_interval(Duration::from_millis(chain.block_interval_ms));
        Ok(gateway)
    }

    /// The apps that it relays to.
    pub fn apps(&self) -> Result<Vec<wire::App>> {
        Ok(self.get::<wire::Apps>("v1/apps")?.apps)
    }

    /// Publishes a manifest, given as JSON text, as the page of `app`.
    pub fn publish(&self, key: &Key, app: Address, manifest: &str) -> Result<wire::App> {
        let revision = self
            .apps()?
            .iter()
            .find(|listed| listed.address == app)
            .map_or(1, |listed| listed.revision.saturating_add(1));
        let signature = sign(key, wire::site_digest(manifest, revision, self.chain_id));
        let site = wire::SiteRequest { publisher: key.address(), manifest: manifest.to_owned(), revision, signature };
        self.post("v1/sites", json!(site))
    }

    fn relay(&self, key: &Key, call: &Call) -> Result<wire::CallResponse> {
        let executeCall { owner, nonce, expiry, signature, .. } =
            call_account::authorize(self, self.factory, key, call)?;
        call.check_precondition(|read| self.read(read))?;
        let wire::ReadRequest { contract, function, args, .. } = by_name(call)?;
        let body = json!(wire::CallRequest { contract, function, args, owner, nonce, expiry, signature });
        let unsettled = |cause| Error::Unsettled { hash: None, cause };
        let mut is_repeat = false;
        let answer = with_retries(|| {
            if std::mem::replace(&mut is_repeat, true) && !self.may_repeat(call, owner, nonce)? {
                return Err(unsettled(format!("its answer was lost, and {}", Error::Outdated)));
            }
            self.request(Method::POST, CALL_ROUTE, Some(&body))
        });
        answer.map_err(|error| if let Error::Unreachable { .. } = error { unsettled(error.to_string()) } else { error })
    }

    /// Once a call's nonce is used, repeating it only fetches its result, whatever has become of its precondition.
    fn may_repeat(&self, call: &Call, owner: Address, nonce: U256) -> Result<bool> {
        match call.check_precondition(|read| self.read(read)) {
            Err(Error::Outdated) => Ok((self as &dyn Chain).view(self.factory, &nonceOfCall { owner })? > nonce),
            checked => checked.map(|()| true),
        }
    }

    /// The answer of one of its routes, such as `v1/chain`.
    pub fn get<R: DeserializeOwned>(&self, route: &str) -> Result<R> {
        with_retries(|| self.request(Method::GET, route, None))
    }

    fn post<R: DeserializeOwned>(&self, route: &str, body: Value) -> Result<R> {
        with_retries(|| self.request(Method::POST, route, Some(&body)))
    }

    fn request<R: DeserializeOwned>(&self, method: Method, route: &str, body: Option<&Value>) -> Result<R> {
        let request = self.server.client.request(method, url_of(&self.server.url, route));
        let request = if let Some(body) = body { request.json(body) } else { request };
        let request = if route == CALL_ROUTE { request.timeout(CALL_TIME_LIMIT) } else { request };
        let answer = block_on(async {
            let response = request.send().await?;
            Ok((response.status(), response.bytes().await?))
        });
        let (status, bytes) = answer.map_err(|error: reqwest::Error| self.server.unreachable(&error))?;
        let unexpected = |_| self.server.refused(route, &format!("its answer ({status}) is not a gateway's"));
        if status.is_success() {
            return serde_json::from_slice(&bytes).map_err(unexpected);
        }
        let problem = serde_json::from_slice::<wire::Failure>(&bytes).map(|failure| failure.error);
        if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS {
            let cause = problem.map_or(status.to_string(), |problem| problem.message);
            return Err(self.server.unreachable(&std::io::Error::other(cause)));
        }
        let problem = problem.map_err(unexpected)?;
        Err(match problem.data {
            Some(data) => Error::Reverted(data),
            None if problem.is_over_gas_limit() => Error::OverGatewayGasLimit(self.server.scrub(&problem.message)),
            None => self.server.refused(route, &problem.message),
        })
    }
}

/// A route's URL. The gateway's own URL may have a path and a query, as behind a proxy, and the route may have a query.
fn url_of(gateway: &Url, route: &str) -> Url {
    let (path, query) = route.split_once('?').unwrap_or((route, ""));
    let mut url = gateway.clone();
    url.set_path(&format!("{}/{path}", gateway.path().trim_end_matches('/')));
    let queries: Vec<&str> = gateway.query().into_iter().chain([query]).filter(|part| !part.is_empty()).collect();
    url.set_query((!queries.is_empty()).then(|| queries.join("&")).as_deref());
    url
}

fn by_name(call: &Call) -> Result<wire::ReadRequest> {
    let args = abi_json::decode_args(&abi_json::parse_function(&call.function, None)?, &call.data);
    let args = args.ok_or_else(|| FieldError::new("args", format!("are not those of {}", call.function)))?;
    Ok(wire::ReadRequest { contract: call.to, function: call.function.clone(), args, returns: None })
}

fn to_log(event: wire::Event) -> Log {
    Log::new_unchecked(event.address, event.topics, event.data)
}

impl Chain for Gateway {
    fn chain_id(&self) -> Result<u64> {
        Ok(self.chain_id)
    }

    fn is_local(&self) -> bool {
        self.server.is_loopback()
    }

    fn head(&self) -> Result<Head> {
        let chain: wire::ChainInfo = self.get("v1/chain")?;
        Ok(Head { block: BlockId { number: chain.block, hash: chain.block_hash }, now: chain.time })
    }

    fn safe_time(&self) -> Result<u64> {
        Ok(self.get::<wire::ChainInfo>("v1/chain")?.safe_time)
    }

    fn block_interval(&self) -> Result<Duration> {
        Ok(self.block_interval)
    }

    fn account(&self, address: Address) -> Result<Account> {
        let wire::AccountInfo { balance, nonce, code } = self.get(&format!("v1/accounts/{address}"))?;
        Ok(Account { balance, nonce, code })
    }

    fn storage(&self, address: Address, slot: U256) -> Result<U256> {
        Ok(self.get::<wire::Slot>(&format!("v1/accounts/{address}/storage/{slot:#x}"))?.value)
    }

    fn read(&self, call: &Call) -> Result<Bytes> {
        Ok(self.post::<wire::ReadResponse>("v1/read", json!(by_name(call)?))?.data)
    }

    fn read_all(&self, calls: &[Call]) -> Result<Vec<Bytes>> {
        in_parts(calls, |part| read_each(part, |call| self.read(call)))
    }

    fn as_gateway(&self) -> Option<&dyn GatewayRoutes> {
        Some(self)
    }
}

impl ReadLogs for Gateway {
    /// A gateway returns all of a match's logs, whatever the range.
    fn logs(&self, query: LogQuery, each: &mut dyn FnMut(TimedLog)) -> Result<()> {
        let timed = |wire::TimedEvent { event, block, time }| TimedLog { log: to_log(event), block, time };
        let events = |route: String| self.get::<Vec<wire::TimedEvent>>(&format!("v1/apps/{}/{route}", query.address));
        if let Events::OfMatches(ids) = query.events {
            let read_matches = |ids: &[u64]| ids.iter().map(|id| events(format!("matches/{id}/events"))).collect();
            let mut logs: Vec<TimedLog> = in_parts(ids, read_matches)?.into_iter().flatten().map(timed).collect();
            logs.sort_by_key(|log| log.block);
            logs.into_iter().for_each(each);
            return Ok(());
        }
        let mut from = query.from;
        while from <= query.to {
            let page = events(format!("events/{from}"))?;
            let Some(last) = page.last() else { break };
            from = last.block.max(from).saturating_add(1);
            let logs = page.into_iter().filter(|event| event.block <= query.to).map(timed);
            logs.filter(|entry| query.events.include(&entry.log)).for_each(&mut *each);
        }
        Ok(())
    }

    fn last_logs(&self, query: LogQuery) -> Result<(u64, Vec<TimedLog>)> {
        let mut logs = Vec::new();
        self.logs(LogQuery { from: 0, ..query }, &mut |log| logs.push(log))?;
        Ok((0, logs))
    }

    /// A gateway serves no blocks, and finds a match's logs by itself.
    fn blocks(&self) -> Option<&dyn ReadBlocks> {
        None
    }
}

impl SendCalls for Gateway {
    fn actor(&self, owner: Address) -> Result<Address> {
        (self as &dyn Chain).view(self.factory, &accountOfCall { owner })
    }

    fn rehearse(&self, key: &Key, call: &Call) -> Result<()> {
        self.read(&Call::new(self.factory, &call_account::authorize(self, self.factory, key, call)?))?;
        Ok(())
    }

    fn send(&self, key: &Key, call: &Call) -> Result<Mined> {
        let _guard = self.sending.lock();
        // Another process with this key may use the account's nonce first. Signing again then simulates again.
        let is_nonce_race =
            |error: &Error| matches!(error, Error::Reverted(data) if data.starts_with(&WrongNonce::SELECTOR));
        let done = retry::with_pauses(&[0; NONCE_RACES], is_nonce_race, || self.relay(key, call))?;
        let logs = done.events.into_iter().map(to_log).collect();
        Ok(Mined { hash: Some(done.tx_hash), block: done.block, gas_used: done.gas_used, cost: 0, logs })
    }

    fn state_folder(&self) -> Option<PathBuf> {
        Some(user_state_folder())
    }
}

impl GatewayRoutes for Gateway {
    fn get_json(&self, route: &str) -> Result<Value> {
        self.get(route)
    }

    fn unexpected_answer(&self, route: &str) -> Error {
        self.server.refused(route, "its answer is not a gateway's")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_route_keeps_its_query_and_the_path_and_query_of_the_gateway() {
        for (gateway, route, expected) in [
            ("http://a.invalid", "v1/chain", "http://a.invalid/v1/chain"),
            ("http://a.invalid/", "v1/list?limit=1&cursor=2", "http://a.invalid/v1/list?limit=1&cursor=2"),
            ("http://a.invalid/games/?key=k", "v1/chain", "http://a.invalid/games/v1/chain?key=k"),
            ("http://a.invalid/games?key=k", "v1/list?limit=1", "http://a.invalid/games/v1/list?key=k&limit=1"),
        ] {
            assert_eq!(url_of(&Url::parse(gateway).unwrap(), route).as_str(), expected);
        }
    }
}
