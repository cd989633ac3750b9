//! An index that follows a faulty node, and its files.

mod faulty_node;

use std::{fs, sync::Arc};

use alloy_primitives::{B256, U256, address, keccak256};
use alloy_sol_types::SolEvent;
use faulty_node::{CLOCKS, Faults, FaultyNode, GAME, World};
use parking_lot::{Mutex, MutexGuard};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rusqlite::types::Value;
use tempfile::TempDir;
use turngrid_bindings::{ITurnGame::*, TurnGrid};
use turngrid_chain::{Chain, Embedded};
use turngrid_rules::RulesRunner;

use super::*;
use crate::{reader::GameReader, standings::Rated};

const TABLES: [&str; 5] = ["logs", "matches", "pairs", "hypotheses", "profiles"];

/// An index that follows a faulty node.
struct Followed {
    node: Arc<FaultyNode>,
    folder: TempDir,
    index: Arc<Index>,
    updater: IndexUpdater,
    rules: RulesRunner,
}

impl Followed {
    fn of_new_game(seed: u64) -> Self {
        Self::open(Arc::new(FaultyNode(Mutex::new(World::with_a_game(seed)))), TempDir::new().unwrap())
    }

    fn open(node: Arc<FaultyNode>, folder: TempDir) -> Self {
        let index = Arc::new(Index::open(&folder.path().join("index.sqlite")).unwrap());
        let updater = IndexUpdater::new(index.clone(), reader(&*node), CLOCKS, 1).unwrap();
        Self { node, folder, index, updater, rules: RulesRunner::new(TurnGrid::ARTIFACT.runtime_code.into()).unwrap() }
    }

    fn restarted(self) -> Self {
        Self::open(self.node, self.folder)
    }

    fn world(&self) -> MutexGuard<'_, World> {
        self.node.0.lock()
    }

    fn round(&mut self) -> Result<Freshness> {
        self.updater.follow(reader(&*self.node), self.node.head()?, &mut self.rules)
    }

    /// Follows a node that has recovered.
    fn catch_up(&mut self) {
        self.world().faults = Faults::default();
        assert!((0..50).any(|_| self.round().unwrap() == Freshness::Current), "it never caught up");
    }

    /// Whether some round comes to this, of as many as it takes to sample a few matches and players.
    fn comes_to(&mut self, is_so: impl Fn(&Self, Freshness) -> bool) -> bool {
        (0..40).any(|_| self.round().is_ok_and(|freshness| is_so(self, freshness)))
    }

    fn read<T>(&self, ask: impl FnOnce(Reader) -> Result<T>) -> T {
        self.index.read(self.updater.game(), ask).unwrap()
    }

    fn rows(&self) -> Vec<String> {
        let rows_of = |table| {
            let values = |row: &Row| (0..).map_while(|column| row.get(column).ok()).collect::<Vec<Value>>();
            let text = |row: &Row| Ok(format!("{table} {:?}", values(row)));
            self.read(|db| db.all(&format!("SELECT * FROM {table} ORDER BY 1, 2, 3"), [], text))
        };
        TABLES.into_iter().flat_map(rows_of).collect()
    }

    #[track_caller]
    fn assert_equals_a_fresh_one(&self) {
        let mut fresh = Self::open(self.node.clone(), TempDir::new().unwrap());
        fresh.catch_up();
        assert_eq!(self.rows(), fresh.rows());
        // It may know more notes, from blocks that were undone.
        let sql = "SELECT hash, text FROM notes WHERE text != ''";
        for (hash, text) in fresh.read(|db| db.all(sql, [], |row| Ok((B256::new(row.get(0)?), row.get(1)?)))) {
            assert_eq!(self.read(|db| db.note(hash)), Some(text));
        }
    }
}

#[test]
fn after_restarts_reorganisations_and_lagging_or_failing_answers_it_equals_a_fresh_index() {
    for seed in 0..6 {
        let mut followed = Followed::of_new_game(seed);
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        for step in 1..=120 {
            followed.world().faults = Faults { failing: 0.1, lagging: (0.3, 20), ..Faults::default() };
            match rng.random_range(0..20) {
                0 | 1 => followed.world().reorganise(rng.random_range(1..12)),
                2 if step % 3 == 0 => followed.world().reorganise(rng.random_range(60..200)),
                3 => followed.world().idle(rng.random_range(1..90)),
                4 | 5 => followed = followed.restarted(),
                _ => (0..rng.random_range(1..9)).for_each(|_| followed.world().act()),
            }
            followed.round().ok();
            if step % 40 == 0 {
                followed.catch_up();
                followed.assert_equals_a_fresh_one();
            }
        }
    }
}

#[test]
fn it_says_what_the_contract_says() {
    let mut followed = Followed::of_new_game(7);
    for _ in 0..60 {
        (0..10).for_each(|_| followed.world().act());
        followed.catch_up();
        let node = &*followed.node as &dyn Chain;
        let mut rules = RulesRunner::new(TurnGrid::ARTIFACT.runtime_code.into()).unwrap();
        let now = followed.world().evm.time();
        for found in followed.read(|db| db.list(List::Live, None, 100)).matches {
            let id = U256::from(found.id);
            let view = found.state(&mut rules, now).unwrap();
            assert_eq!(view, turngrid_domain::Match::from_abi(&node.view(GAME, &getMatchCall { id }).unwrap(), false));
            let offerer = found.played.draw_offered_by.filter(|_| !view.is_expired()).unwrap_or_default();
            assert_eq!(offerer, node.view(GAME, &drawOfferedByCall { id }).unwrap());
        }
    }

    let node = &*followed.node as &dyn Chain;
    let accounts = [1, 2, 3, 4].map(Address::repeat_byte);
    for (a, b) in accounts.iter().flat_map(|a| accounts.map(|b| (*a, b))) {
        let record = node.view(GAME, &rivalriesCall { a, b }).unwrap();
        let pair = followed.read(|db| db.pair(a, b));
        assert_eq!((pair.met, pair.record), (record.encounters, [record.wins, record.losses, record.draws]));
        assert_eq!(followed.read(|db| db.hypothesis(a, b)), record.lastHypothesisHash);
        assert_eq!(followed.read(|db| db.length_of(List::Between(a, b))), u64::from(record.encounters));
        assert_eq!(followed.read(|db| db.profile(a)).name, node.view(GAME, &nameOfCall { account: a }).ok());
    }
    let history = reader(node).history(crate::Since::Deployment(0), &mut |_, _| {}).unwrap();
    let standings = followed.read(standings_in);
    assert!(standings.len() == 4 && history.matches.len() > 30);
    assert_eq!(standings, crate::standings::named([&history]));
    for rated in standings {
        let results = followed.read(|db| db.rated_results(rated.address, 1000));
        assert_eq!(results.len() as u32, rated.wins + rated.losses + rated.draws);
    }
}

fn standings_in(db: Reader) -> Result<Vec<Rated>> {
    let mut results = crate::standings::Results::default();
    for pair in db.rivalries()? {
        results.add_record([pair.player, pair.rival], pair.rated);
    }
    let named = |rated: Rated| Ok(Rated { name: db.profile(rated.address)?.name, ..rated });
    results.standings().into_iter().map(named).collect()
}

#[test]
fn logs_that_stay_behind_are_reported_and_then_repaired_however_far_back_they_are() {
    let [a, b] = [1, 2].map(Address::repeat_byte);
    let mut followed = Followed::of_new_game(0);
    followed.world().send(a, createMatchCall);
    followed.world().send(b, joinMatchCall { id: U256::ONE });
    for (player, chosen) in [(a, 0), (b, 3), (a, 1), (b, 4), (a, 2)] {
        followed.world().send(player, playMoveCall::from((U256::ONE, chosen)));
    }
    let hidden_from = Some(followed.world().evm.block() - 2);
    followed.world().faults = Faults { hidden_from, ..Faults::default() };
    assert_eq!([(); 2].map(|()| followed.round().unwrap()), [Freshness::Unconfirmed, Freshness::Doubtful(1)]);

    followed.world().idle(300);
    assert_eq!([(); 3].map(|()| followed.round().unwrap()), [Freshness::Doubtful(1); 3]);
    followed.catch_up();
    assert_eq!(followed.read(|db| db.find(1)).unwrap().played.line(), [0, 3, 1, 4, 2]);
    followed.assert_equals_a_fresh_one();
}

#[test]
fn a_name_a_doctrine_and_a_note_whose_logs_are_left_out_are_read_from_the_contract() {
    let [ada, bob] = [1, 2].map(Address::repeat_byte);
    let text = "Corners first.";
    for omitted in [NameSet::SIGNATURE_HASH, DoctrineSet::SIGNATURE_HASH, NotePublished::SIGNATURE_HASH] {
        let mut followed = Followed::of_new_game(0);
        let says = |followed: &Followed, name: &str| {
            let profile = followed.read(|db| db.profile(ada));
            (profile.name.as_deref(), followed.read(|db| db.note(profile.doctrine)).as_deref())
                == (Some(name), Some(text))
        };
        followed.world().faults.omitted = Some(omitted);
        followed.world().send(ada, setNameCall { name: "Ada".into() });
        followed.world().send(ada, createMatchCall);
        followed.world().send(bob, joinMatchCall { id: U256::ONE });
        // The note is published only after it has been referred to.
        followed.world().send(ada, setDoctrineCall { doctrine: keccak256(text) });
        assert_eq!(followed.round().unwrap(), Freshness::Current);
        followed.world().send(bob, publishNoteCall { text: text.into() });
        followed.world().idle(100);
        assert!(followed.comes_to(|followed, _| says(followed, "Ada")));

        followed.world().send(ada, setNameCall { name: "Undone".into() });
        assert!(followed.comes_to(|followed, _| says(followed, "Undone")));
        followed.world().reorganise(1);
        followed.world().idle(1);
        assert_eq!([(); 2].map(|()| followed.round().unwrap()), [Freshness::Diverged, Freshness::Current]);
        assert!(says(&followed, "Ada"));
    }
}

#[test]
fn a_match_with_a_log_left_out_or_doubled_is_reported_and_then_repaired() {
    let [a, b] = [1, 2].map(Address::repeat_byte);
    let note = keccak256("A plan.");
    let left_out = [
        MovePlayed::SIGNATURE_HASH,
        GameFinished::SIGNATURE_HASH,
        MatchConcluded::SIGNATURE_HASH,
        OpeningCommitted::SIGNATURE_HASH,
        DrawOffered::SIGNATURE_HASH,
    ];
    let doubled = Faults { doubled: Some(MovePlayed::SIGNATURE_HASH), ..Faults::default() };
    for faults in left_out.map(|kind| Faults { omitted: Some(kind), ..Faults::default() }).into_iter().chain([doubled])
    {
        let mut followed = Followed::of_new_game(0);
        let id = U256::ONE;
        followed.world().faults = faults;
        followed.world().send(a, createMatchCall);
        followed.world().send(b, acceptChallengeCall::from((id, note)));
        for (player, chosen) in [(a, 0), (b, 3), (a, 1), (b, 4), (a, 2)] {
            followed.world().send(player, playMoveCall::from((id, chosen)));
        }
        followed.world().send(a, createMatchCall);
        followed.world().send(b, joinMatchCall { id: U256::from(2) });
        followed.round().unwrap();
        // These come after the matches were first checked.
        followed.world().send(b, concludeCall::from((id, note, note)));
        followed.world().send(b, offerDrawCall { id: U256::from(2), turn: 0 });
        followed.world().idle(100);
        assert!(followed.comes_to(|_, freshness| matches!(freshness, Freshness::Doubtful(_))));
        followed.catch_up();
        followed.assert_equals_a_fresh_one();
    }
}

#[test]
fn damage_that_comes_while_it_is_open_names_the_file() {
    for damage in ["DROP TABLE profiles", "INSERT INTO profiles VALUES (1, zeroblob(20), NULL, NULL, 'short')"] {
        let followed = Followed::of_new_game(0);
        followed.index.write(followed.updater.game(), |db| db.run(damage, [])).unwrap();
        let error = followed.index.read(followed.updater.game(), |db| db.profile(Address::ZERO)).unwrap_err();
        assert!(error.to_string().contains("index.sqlite is damaged"), "{error}");
    }
}

#[test]
fn an_index_of_each_version_opens_whole_and_a_later_one_is_left_alone() {
    let game = address!("0xb366124cf1d552741b6371966fac1b30da93afb0");
    let folder = TempDir::new().unwrap();
    let mut rules = RulesRunner::new(TurnGrid::ARTIFACT.runtime_code.into()).unwrap();
    let samples: [&[u8]; 2] =
        [include_bytes!("../released/index-v1.sqlite"), include_bytes!("../released/index-v2.sqlite")];
    let open = |name: &str, bytes: &[u8]| {
        fs::write(folder.path().join(name), bytes).unwrap();
        Index::open(&folder.path().join(name)).map(Arc::new)
    };
    for (version, bytes) in (1..).zip(samples) {
        let index = open(&format!("version {version}"), bytes).unwrap();
        let chain = Embedded::new();
        let source = GameReader { address: game, edition: Edition::Second, ..reader(&chain) };
        let key = IndexUpdater::new(index.clone(), source, Clocks::default(), 0).unwrap().game();
        let read = index.read(key, |db| {
            let first = db.find(1)?.unwrap().played;
            let standings = standings_in(db)?;
            let [a, b] = first.players;
            assert_eq!((first.line(), first.winner, first.rematch_id), (vec![0, 3, 1, 4, 2], Some(a), Some(2)));
            assert_eq!(db.note(first.said_by(b).retrospective)?.unwrap(), "Too slow.");
            assert_eq!(db.note(db.hypothesis(b, a)?)?.unwrap(), "Top row.");
            assert_eq!((standings[0].name.as_deref(), standings[0].wins), (Some("Ada"), 1));
            assert_eq!(db.find(1)?.unwrap().position()?, first.replay(&mut rules)?.end().clone());
            db.match_count()
        });
        assert_eq!(read.unwrap(), 2);

        let sql = "SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL ORDER BY name";
        let tables = |index: &Index| index.read(key, |db| db.all(sql, [], |row| row.get::<_, String>(0))).unwrap();
        assert_eq!(
            tables(&open(&format!("empty {version}"), &[]).unwrap()),
            tables(&index),
            "other tables need another version"
        );
    }

    // The last byte of SQLite's `user_version`.
    let mut bytes = samples[1].to_vec();
    bytes[63] = 3;
    assert!(matches!(open("new", &bytes), Err(Error::LaterVersion { version: 3, .. })));
    assert!(fs::read(folder.path().join("new")).unwrap() == bytes, "the file was changed");
}

fn reader(chain: &dyn Chain) -> GameReader<'_> {
    GameReader {
        chain,
        address: GAME,
        edition: Edition::Third,
        is_dealt: false,
        is_audited: false,
        states: None,
        block: None,
    }
}
