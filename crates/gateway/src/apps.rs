//! The apps that the gateway lists and relays calls to: the operator's own, and those whose manifests were published.

use std::{collections::HashMap, sync::Arc};

use alloy_primitives::Address;
use axum::http::StatusCode;
use parking_lot::RwLock;
use turngrid_client::{
    chain::Chain,
    deployment::Record,
    manifest::{self, Manifest, Target},
    wire,
};
use turngrid_evm::json::FieldError;

use crate::{
    claims,
    error::{ApiError, Error},
    store::{PublishedManifest, Store, Usage},
    text,
};

const MAX_APPS: usize = 1000;

/// An app in the gateway's list.
#[derive(Clone)]
pub(crate) struct Listing {
    pub manifest: Manifest,
    pub publisher: Address,
    revision: u32,
    pub by_operator: bool,
    /// Whether the app was only found on a devnet's chain, so that its author may still publish it under any key.
    is_unclaimed: bool,
}

impl Listing {
    fn of_operator(manifest: Manifest, operator: Address) -> Self {
        Self { manifest, publisher: operator, revision: 0, by_operator: true, is_unclaimed: false }
    }

    pub fn name(&self) -> String {
        text::app_name(&self.manifest.fields.name)
    }
}

pub(crate) struct Apps {
    chain: Arc<dyn Chain>,
    store: Arc<Store>,
    pub operator: Address,
    /// Whether anyone may list an app, and have calls to it relayed.
    is_permissionless: bool,
    listings: RwLock<Vec<Arc<Listing>>>,
    /// The contract name under which the deployment record has each address.
    recorded_names: RwLock<HashMap<Address, String>>,
}

impl Apps {
    pub fn open(
        chain: Arc<dyn Chain>,
        store: Arc<Store>,
        operator: Address,
        own: &[Address],
        is_permissionless: bool,
    ) -> Result<Self, Error> {
        let mut listings = Vec::new();
        for &app in own {
            insert_or_replace(&mut listings, Listing::of_operator(own_manifest(&*chain, app)?, operator));
        }
        // The operator's listing overrides a manifest that somebody else published first.
        for PublishedManifest { app, publisher, revision, manifest } in store.sites()? {
            if publisher == operator || !own.contains(&app) {
                let manifest =
                    Manifest::parse(&manifest).map_err(|error| Error::Unlistable { app, cause: error.into() })?;
                insert_or_replace(
                    &mut listings,
                    Listing { manifest, publisher, revision, by_operator: own.contains(&app), is_unclaimed: false },
                );
            }
        }
        let listings = RwLock::new(listings);
        Ok(Self { chain, store, operator, is_permissionless, listings, recorded_names: RwLock::default() })
    }

    /// Learns from the deployment record which addresses belong to one app.
    pub fn read_names_from(&self, record: &Record) {
        let mut names = HashMap::new();
        for (name, current) in &record.contracts {
            names.extend(current.previous.iter().chain([current]).map(|entry| (entry.address, name.clone())));
        }
        *self.recorded_names.write() = names;
    }

    /// Whether two listings are deployments of one of the operator's apps. The record decides if it has both, as it
    /// does for the commands, since a copy of a game's source may keep the name in its manifest.
    pub fn are_one_app(&self, a: &Listing, b: &Listing) -> bool {
        let names = self.recorded_names.read();
        let have_one_name = match (names.get(&a.manifest.contract), names.get(&b.manifest.contract)) {
            (Some(a), Some(b)) => a == b,
            _ => a.manifest.fields.name == b.manifest.fields.name,
        };
        a.by_operator && b.by_operator && have_one_name
    }

    /// Whether a listing is an earlier deployment of one of the operator's apps. The current one is listed first.
    pub fn is_replaced(&self, listing: &Listing) -> bool {
        if !listing.by_operator {
            return false;
        }
        let first = self.listings().into_iter().find(|other| self.are_one_app(other, listing));
        first.is_some_and(|first| first.manifest.contract != listing.manifest.contract)
    }

    /// Lists any of the operator's apps that are new and deployed.
    pub fn list_own(&self, own: &[Address]) -> Result<(), Error> {
        let is_listed = |app: Address| self.get(app).is_ok_and(|listing| listing.by_operator && !listing.is_unclaimed);
        for &app in own.iter().filter(|app| !is_listed(**app)) {
            if !self.chain.code(app)?.is_empty() {
                let listing = Listing::of_operator(own_manifest(&*self.chain, app)?, self.operator);
                insert_or_replace(&mut self.listings.write(), listing);
            }
        }
        Ok(())
    }

    /// Lists an app that was found on a devnet's chain as one of the operator's. If the app has been published, it keeps
    /// its publisher and its manifest.
    pub fn list_deployed(&self, app: Address) -> Result<(), Error> {
        if self.get(app).is_ok_and(|listing| listing.by_operator) || self.chain.code(app)?.is_empty() {
            return Ok(());
        }
        let manifest = own_manifest(&*self.chain, app)?;
        let mut listings = self.listings.write();
        let listing = match listings.iter().find(|listing| listing.manifest.contract == app) {
            Some(published) => Listing { by_operator: true, ..Listing::clone(published) },
            None => Listing { is_unclaimed: true, ..Listing::of_operator(manifest, self.operator) },
        };
        insert_or_replace(&mut listings, listing);
        Ok(())
    }

    /// Moves these apps to the front of the list, in the given order.
    pub fn put_first(&self, apps: &[Address]) {
        let place = |listing: &Arc<Listing>| {
            apps.iter().position(|app| *app == listing.manifest.contract).unwrap_or(apps.len())
        };
        self.listings.write().sort_by_key(place);
    }

    /// Every listed app. Games with dice or secrets come last, so that a client which picks the first game that has
    /// `submitMove` needs no other call to play it. The deployments of one game keep their order.
    pub fn all(&self) -> Result<Vec<wire::App>, Error> {
        let mut listings = self.listings();
        let dealt =
            listings.iter().filter(|listing| listing.by_operator && listing.manifest.json.get("dealing").is_some());
        let dealt: Vec<_> = dealt.map(|listing| listing.name()).collect();
        listings.sort_by_key(|listing| listing.by_operator && dealt.contains(&listing.name()));
        listings.iter().map(|listing| self.describe(listing)).collect()
    }

    pub fn listings(&self) -> Vec<Arc<Listing>> {
        self.listings.read().clone()
    }

    pub fn get(&self, app: Address) -> Result<Arc<Listing>, ApiError> {
        let listings = self.listings.read();
        let found = listings.iter().find(|listing| listing.manifest.contract == app).cloned();
        found.ok_or_else(|| ApiError::not_found(format!("{app} is not a listed app: publish it with POST /v1/sites")))
    }

    /// Fails unless the gateway relays calls to this app.
    pub fn admit(&self, app: Address) -> Result<(), ApiError> {
        match self.get(app) {
            Ok(listing) if listing.publisher == self.operator || self.is_permissionless => Ok(()),
            Err(unlisted) if self.is_permissionless => Err(unlisted),
            _ => Err(operators_apps_only()),
        }
    }

    pub fn describe(&self, listing: &Listing) -> Result<wire::App, Error> {
        let Manifest { fields, contract, json } = listing.manifest.clone();
        let Usage { calls, callers } = self.store.usage(contract)?;
        Ok(wire::App {
            address: contract,
            name: fields.name,
            purpose: fields.purpose,
            calls,
            callers,
            page: format!("/apps/{contract}"),
            publisher: listing.publisher,
            listed_by_operator: listing.by_operator,
            revision: listing.revision,
            manifest: json,
        })
    }

    /// Lists an app under a signed manifest, or replaces its publisher's earlier revision.
    pub fn publish(&self, publisher: Address, text: String, revision: u32) -> Result<wire::App, ApiError> {
        if !self.is_permissionless && publisher != self.operator {
            return Err(operators_apps_only());
        }
        let manifest = Manifest::parse(&text)?;
        let app = manifest.contract;
        if manifest.fields.chain_id.is_some_and(|claimed| self.chain.chain_id().ok() != Some(claimed)) {
            return Err(FieldError::new("chain_id", "is not this gateway's chain").into());
        }
        if manifest.fields.name.trim().is_empty() {
            return Err(FieldError::new("name", "is empty").into());
        }
        claims::require_functions(&manifest, &self.chain.contract_code(app)?)?;
        if let Some((field, detail)) = manifest.differences_from_app_info(&*self.chain)?.into_iter().flatten().next() {
            return Err(FieldError::new(field, detail).into());
        }

        let mut listings = self.listings.write();
        let refuse = |status, why: String| Err(ApiError::new(status, why));
        let by_operator = match listings.iter().find(|listing| listing.manifest.contract == app) {
            Some(current) if current.is_unclaimed => current.by_operator,
            Some(current) if current.publisher != publisher => {
                return refuse(StatusCode::FORBIDDEN, format!("only {} may replace this page", current.publisher));
            }
            Some(current) if current.revision == revision && current.manifest.json == manifest.json => {
                return Ok(self.describe(current)?);
            }
            Some(current) if current.revision >= revision => {
                return refuse(StatusCode::CONFLICT, format!("the revision must be above {}", current.revision));
            }
            None if listings.len() >= MAX_APPS => {
                return refuse(StatusCode::FORBIDDEN, format!("the gateway lists {MAX_APPS} apps already"));
            }
            current => current.is_some_and(|current| current.by_operator),
        };
        self.store.put_site(&PublishedManifest { app, publisher, revision, manifest: text })?;
        let listing = Listing { manifest, publisher, revision, by_operator, is_unclaimed: false };
        insert_or_replace(&mut listings, listing.clone());
        Ok(self.describe(&listing)?)
    }
}

fn operators_apps_only() -> ApiError {
    let why = "except on a local development chain, a gateway lists and relays only its operator's apps: \
               ask the operator to add this one with `serve --app`";
    ApiError::new(StatusCode::FORBIDDEN, why)
}

/// The manifest that an app's `appInfo()` returns.
pub(crate) fn own_manifest(chain: &dyn Chain, app: Address) -> Result<Manifest, Error> {
    let load = || -> manifest::Result<Manifest> {
        let manifest = Manifest::parse(&Target::Contract(app).load(chain)?)?;
        if manifest.contract != app {
            return Err(FieldError::new("contract", format!("its manifest names {}", manifest.contract)).into());
        }
        Ok(manifest)
    };
    load().map_err(|cause| Error::Unlistable { app, cause })
}

fn insert_or_replace(listings: &mut Vec<Arc<Listing>>, listing: Listing) {
    match listings.iter_mut().find(|known| known.manifest.contract == listing.manifest.contract) {
        Some(known) => *known = Arc::new(listing),
        None => listings.push(Arc::new(listing)),
    }
}
