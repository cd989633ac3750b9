//! Text in which the game's cards and dice are drawn.

use askama::Template;
use turngrid_rules::Shape;

use crate::{
    Board,
    piece::{Face, Piece},
};

#[derive(Template)]
#[template(path = "words.html")]
struct Words<'a> {
    /// Each card, if there is one, and the text that follows it.
    parts: Vec<(Option<Face<'a>>, &'a str)>,
}

impl Board {
    /// A move's name or a sentence as HTML. A word that is the symbol of one of the game's cards is drawn as that card.
    pub fn words(&self, text: &str) -> String {
        let is_break = |c: char| " .,;:()".contains(c);
        let mut parts = Vec::new();
        for part in text.split_inclusive(is_break) {
            let word = part.trim_end_matches(is_break);
            let is_card = self.pieces.iter().any(|piece| piece.shape == Some(Shape::Card) && piece.symbol == word);
            // A symbol with no suit, such as "7", may be any number in a sentence.
            parts.push(match is_card.then(|| Face::of(word)).filter(|face| face.spoken().is_some()) {
                Some(face) => (Some(face), &part[word.len()..]),
                None => (None, part),
            });
        }
        Words { parts }.to_string()
    }
}

/// The faces in the name of a roll, such as "4" or "6-3", unless it names something else.
pub fn faces_in(name: &str) -> Option<Vec<&str>> {
    let faces: Vec<_> = name.split(['-', '+', ' ']).collect();
    faces.iter().all(|face| matches!(face.as_bytes(), [b'1'..=b'6'])).then_some(faces)
}

/// A roll's name as dice. Nothing in it needs escaping, since each face is a digit.
pub fn dice(name: &str) -> String {
    faces_in(name).unwrap_or_default().into_iter().map(|face| Piece::die(face).icon("small-die")).collect()
}
