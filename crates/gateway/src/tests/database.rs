//! The lock on the database, and its counts of calls.

use alloy_primitives::{Address, B256};
use rusqlite::Connection;
use tempfile::TempDir;
use turngrid_client::chain::Mined;

use crate::store::{Store, Usage};

#[test]
fn a_database_is_locked_under_every_path_until_its_gateway_closes_it() {
    let folder = TempDir::new().unwrap();
    let open = |name: &str| Store::open(&folder.path().join(name), 31337);
    let first = open("data/db").unwrap();
    std::os::unix::fs::symlink("data/db", folder.path().join("link")).unwrap();
    for name in ["data/db", "link", "data/../data/db"] {
        let error = open(name).err().unwrap().to_string();
        assert!(error.contains(&format!("{name}: another gateway is using it")), "{error}");
    }
    assert!(open("data/another").is_ok());
    drop(first);
    assert!(open("data/db").is_ok());
}

#[test]
fn each_mined_call_and_each_caller_is_counted_once_before_and_after_a_restart() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("db");
    let store = Store::open(&path, 31337).unwrap();
    let [app, other_app, alice, bob] = [1, 2, 3, 4].map(Address::repeat_byte);
    let connection = Connection::open(&path).unwrap();
    for (call, app, owner) in [(1, other_app, alice), (2, app, alice), (3, app, alice), (4, app, bob), (5, app, bob)] {
        let digest = B256::repeat_byte(call);
        let values = [digest.as_slice(), app.as_slice(), owner.as_slice()];
        connection.execute("INSERT INTO calls VALUES (?1, ?2, ?3, 0)", values).unwrap();
    }

    let mined = Mined { hash: None, block: 1, gas_used: 0, cost: 0, logs: Vec::new() };
    for (call, calls, callers) in [(1, 0, 0), (2, 1, 1), (2, 1, 1), (3, 2, 1), (4, 3, 2)] {
        store.mark_mined(B256::repeat_byte(call), &mined).unwrap();
        assert_eq!(store.usage(app).unwrap(), Usage { calls, callers }, "after call {call}");
    }
    drop(store);
    assert_eq!(Store::open(&path, 31337).unwrap().usage(app).unwrap(), Usage { calls: 3, callers: 2 });
}
