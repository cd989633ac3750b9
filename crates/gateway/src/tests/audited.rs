//! What the API tells a client about a match with cards or hidden moves.

use serde_json::{Value, json};
use turngrid_bindings::{Artifact, Battleship, Clocks, Holdem};
use turngrid_client::{Game, Note, Write, dealing::DealOutcome};

use super::{site::Site, world::World};

/// A match between the world's first two keys, which play it without the gateway.
struct Table {
    world: World,
    game: Game,
    site: Site,
}

impl Table {
    fn start(rules: &'static Artifact) -> Self {
        let world = World::empty();
        let game = world.deploy(rules, Clocks::default());
        world.play(&game, [0, 1], &[]);
        let site = Site::of(&world, &game, &[]);
        Self { world, game, site }
    }

    /// Sends the steps that need no choice, and then the first move that the mover's hand allows.
    fn make_move(&self) {
        loop {
            let state = self.game.read_match(1).unwrap();
            let key = &self.world.keys[state.due_seat().unwrap() as usize];
            if let DealOutcome::Choice(seen) = self.game.deal(key, &state, &mut |_, _| {}).unwrap() {
                let chosen = seen.legal_moves(&mut self.game.rules().unwrap()).unwrap()[0];
                let write = Write::Move { id: 1, chosen, turn: seen.state.total_turns, tag: Note::default() };
                self.game.write(key, write.on(&seen.state)).unwrap();
                return;
            }
        }
    }

    #[track_caller]
    fn seen_by(&self, seat: usize) -> Value {
        let (status, seen) = self.site.json(&format!("/matches/1?as={}", self.world.address(seat)));
        assert_eq!(status, 200, "{seen}");
        seen
    }
}

#[test]
fn a_deal_has_both_players_messages_and_no_card() {
    let table = Table::start(&Holdem::ARTIFACT);
    assert_eq!(table.seen_by(0)["deal"]["round"], json!({ "seals": [], "dealt": [], "pending": [] }));
    table.make_move();

    for seat in 0..2 {
        let seen = table.seen_by(seat);
        assert_eq!(seen["moves"], json!([null, null, null, null, 2]));
        assert!(seen["hand"].is_null());
        let bytes = |hex: &Value| hex.as_str().unwrap().len() / 2 - 1;
        let shape = |card: &Value| (card["place"].as_u64().unwrap(), bytes(&card["from_b"]), bytes(&card["from_a"]));
        let mut shapes = Vec::from_iter(seen["deal"]["round"]["dealt"].as_array().unwrap().iter().map(shape));
        shapes.sort_unstable();
        assert_eq!(shapes, [(0, 1, 0), (0, 1, 0), (1, 64, 64 + 52), (1, 64, 64 + 52)]);
    }
}

#[test]
fn a_deal_has_the_fields_that_the_openapi_document_gives_it() {
    let table = Table::start(&Holdem::ARTIFACT);
    let deal = table.seen_by(0)["deal"].take();
    let document: Value = table.site.get("/openapi.json").1.parse().unwrap();
    let schema = &document["components"]["schemas"]["Deal"];
    for field in deal.as_object().unwrap().keys() {
        assert!(schema["properties"][field].is_object(), "{field} is not described");
    }
    for field in schema["required"].as_array().unwrap() {
        assert!(deal.get(field.as_str().unwrap()).is_some(), "{field} is required, and absent");
    }
}

#[test]
fn a_client_is_never_invited_to_put_a_hidden_move_in_a_url() {
    let table = Table::start(&Battleship::ARTIFACT);
    table.make_move();
    let seen = table.seen_by(0);
    assert_eq!(seen["deal"]["phase"], "Hide");
    assert_eq!(seen["moves"], json!([null]));
    assert_eq!(seen["deal"]["round"]["seals"].as_array().unwrap().len(), 1);
    assert!(seen.get("continuing_moves").is_none());

    let (status, refusal) = table.site.json(&format!("/matches/1?planned={}", seen["legal_moves"][0]));
    assert_eq!(status, 400);
    assert!(refusal.to_string().contains("would show the gateway your secrets"), "{refusal}");
}

#[test]
fn the_answer_to_a_shot_is_forced_unless_it_would_decline_a_draw() {
    let table = Table::start(&Battleship::ARTIFACT);
    (0..10).for_each(|_| table.make_move());
    assert!(table.seen_by(0)["deal"].get("is_forced").is_none());
    table.make_move();
    assert_eq!(table.seen_by(1)["deal"]["is_forced"], true);

    let state = table.game.read_match(1).unwrap();
    table.game.write(&table.world.keys[0], Write::OfferDraw { id: 1, turn: state.total_turns }.on(&state)).unwrap();
    let seen = table.seen_by(1);
    assert_eq!(seen["draw_offered"], true);
    assert!(seen["deal"].get("is_forced").is_none());
}

#[test]
fn a_misspelt_function_gets_a_list_that_has_the_audited_dealers() {
    let table = Table::start(&Battleship::ARTIFACT);
    let read = json!({ "contract": table.game.address, "function": "hideMove(uint256)", "args": [1] });
    let refusal = table.site.post("read", &read).1.to_string();
    assert!(["hideMoves", "dealCards", "recordOf"].iter().all(|name| refusal.contains(name)), "{refusal}");
}
