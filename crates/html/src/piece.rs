//! One piece, centred in a cell of 10 by 10.

use askama::Template;
use turngrid_bindings::ITurnGame::Seat;
use turngrid_rules::{RulesRunner, Shape};

const FIGURINES: [(Shape, char, &str); 6] = [
    (Shape::King, '♚', "king"),
    (Shape::Queen, '♛', "queen"),
    (Shape::Rook, '♜', "rook"),
    (Shape::Bishop, '♝', "bishop"),
    (Shape::Knight, '♞', "knight"),
    (Shape::Pawn, '♟', "pawn"),
];

/// Each suit's letter, sign and name, and the class of its colour.
const SUITS: [(char, char, &str, &str); 4] = [
    ('s', '♠', "spades", "black"),
    ('h', '♥', "hearts", "red"),
    ('d', '♦', "diamonds", "red"),
    ('c', '♣', "clubs", "black"),
];

/// What is printed on a card.
pub struct Face<'a> {
    pub rank: &'a str,
    pub sign: String,
    /// The class of its colour.
    pub colour: &'static str,
    suit: Option<&'static str>,
}

#[derive(Template)]
#[template(path = "piece.html")]
pub struct Piece {
    shape: Shape,
    /// `a` or `b` for a seat's usual colour, and otherwise how light its own is.
    class: &'static str,
    colour: Option<String>,
    label: String,
    /// For a screen reader.
    pub spoken: String,
}

impl Piece {
    pub fn new(rules: &RulesRunner, shape: Shape, owner: Option<Seat>, symbol: &str) -> Self {
        let colour = owner.zip(rules.diagram().style.colours).map(|(seat, colours)| colours[seat as usize]);
        let class = match (owner, colour.map(u32::to_be_bytes)) {
            (_, Some([_, red, green, blue])) if 3 * u32::from(red) + 6 * u32::from(green) + u32::from(blue) > 1400 => {
                "pale"
            }
            (_, Some(_)) => "deep",
            (Some(Seat::A), _) => "a",
            (Some(_), _) => "b",
            (None, _) => "nobodys",
        };
        let figurine = FIGURINES.iter().find(|(known, ..)| *known == shape);
        let number = symbol.matches(char::is_numeric).collect();
        let card = Face::of(symbol).spoken();
        let (label, kind) = match (shape, figurine) {
            (_, Some((_, glyph, kind))) => (glyph.to_string(), *kind),
            (Shape::Count | Shape::Die, _) => (number, symbol),
            (Shape::Crowned, _) => (String::new(), "king"),
            (Shape::Stone, _) => (String::new(), ""),
            (Shape::CardBack, _) => (String::new(), "face-down card"),
            (Shape::Card, _) => (symbol.to_owned(), card.as_deref().unwrap_or(symbol)),
            (Shape::Block, _) => (String::new(), "block"),
            (Shape::Dot, _) => (String::new(), "miss"),
            (Shape::Burst, _) => (String::new(), "hit"),
            _ => (symbol.to_owned(), symbol),
        };
        let whose = owner.map(|seat| rules.seat_name(seat)).filter(|name| *name != kind).unwrap_or_default();
        let words = format!("{whose} {kind}");
        let spoken = if words.trim().is_empty() { symbol } else { words.trim() }.to_owned();
        Self { shape, class, colour: colour.map(|colour| format!("#{colour:06x}")), label, spoken }
    }

    /// A die that belongs to nobody.
    pub fn die(face: &str) -> Self {
        Self { shape: Shape::Die, class: "nobodys", colour: None, label: face.into(), spoken: face.into() }
    }

    /// The piece as an element that can stand in a line of text.
    pub fn icon(&self, class: &str) -> String {
        format!(r#"<svg class="{class}" viewBox="-5 -5 10 10" aria-hidden="true">{self}</svg>"#)
    }

    /// Whether a card's symbol has no rank. The name of its cell is then printed as the rank.
    pub fn is_bare_suit(symbol: &str) -> bool {
        Face::of(symbol).rank.is_empty()
    }

    fn face(&self) -> Face<'_> {
        Face::of(&self.label)
    }

    /// Where a die has its pips.
    fn pips(&self) -> Vec<(i8, i8)> {
        let face = self.label.parse().ok().filter(|face| *face <= 6).unwrap_or(0);
        let pairs = [(2, 2), (2, -2), (2, 0)].into_iter().take(face / 2).flat_map(|(x, y)| [(x, y), (-x, -y)]);
        pairs.chain((face % 2 == 1).then_some((0, 0))).collect()
    }
}

impl<'a> Face<'a> {
    /// Reads a symbol such as "As", "10♥" or "♠". Any other symbol is printed as it is.
    pub fn of(symbol: &'a str) -> Self {
        for (letter, sign, suit, colour) in SUITS {
            let before_letter = symbol.strip_suffix(letter).filter(|rank| is_rank(rank));
            if let Some(rank) = before_letter.or(symbol.strip_suffix(sign)) {
                let rank = if rank == "T" { "10" } else { rank };
                return Self { rank, sign: sign.into(), colour, suit: Some(suit) };
            }
        }
        match symbol.contains(char::is_alphanumeric) {
            true => Self { rank: symbol, sign: String::new(), colour: "black", suit: None },
            false => Self { rank: "", sign: symbol.into(), colour: "gold", suit: None },
        }
    }

    /// Such as "queen of hearts", for a card that has a rank and a suit.
    pub fn spoken(&self) -> Option<String> {
        let rank = match self.rank {
            "" => return None,
            "A" => "ace",
            "K" => "king",
            "Q" => "queen",
            "J" => "jack",
            number => number,
        };
        Some(format!("{rank} of {}", self.suit?))
    }
}

fn is_rank(text: &str) -> bool {
    matches!(text, "A" | "K" | "Q" | "J" | "T") || text.parse::<u8>().is_ok()
}
