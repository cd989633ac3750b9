//! The library with which authors play dealt matches in `forge test`.

use std::fs;

use crate::project;

#[test]
fn a_forge_test_fixes_rolls_hands_cards_and_hidden_moves() {
    let folder = project::scratch_project();
    let files = [
        ("test/DealtMatches.t.sol", include_str!("../forge/DealtMatches.t.sol")),
        ("fixtures/Dealt.sol", include_str!("../fixtures/Dealt.sol")),
        ("test/StateMatches.t.sol", include_str!("../forge/StateMatches.t.sol")),
        ("fixtures/StateDealt.sol", include_str!("../fixtures/StateDealt.sol")),
        ("test/AuditedMatches.t.sol", include_str!("../forge/AuditedMatches.t.sol")),
    ];
    for (name, source) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, source).unwrap();
    }
    // Forge's default, which is also the quickest to compile.
    let settings = [("FOUNDRY_OPTIMIZER", "false".to_owned())];
    let said = project::forge(folder.path(), &["test", "--match-path", "test/*"], &settings);
    let said = String::from_utf8_lossy(&said);
    let tests: usize = files.iter().map(|(_, source)| source.matches("function test_").count()).sum();
    assert!(said.contains(&format!(": {tests} tests passed, 0 failed")), "{said}");
}
