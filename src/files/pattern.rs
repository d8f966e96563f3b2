//! File names that number their frames, as FFmpeg's do.

use std::io;
use std::path::{Path, PathBuf};

/// A path whose file name may hold `%d`, `%3d` or `%03d` for a number, and `%%` for a percent sign.
pub(super) struct Pattern<'a> {
    path: &'a Path,
    /// Empty if the name is not Unicode.
    pieces: Vec<Piece>,
}

enum Piece {
    Character(char),
    Number { digits: usize },
}

impl<'a> Pattern<'a> {
    pub(super) fn new(path: &'a Path) -> Self {
        let mut name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let mut pieces = Vec::new();
        while let Some((piece, rest)) = first_piece(name) {
            pieces.push(piece);
            name = rest;
        }
        Self { path, pieces }
    }

    pub(super) fn is_numbered(&self) -> bool {
        self.pieces.iter().any(|piece| matches!(piece, Piece::Number { .. }))
    }

    pub(super) fn path(&self, number: u64) -> PathBuf {
        if self.pieces.is_empty() {
            return self.path.into();
        }
        let text = |piece: &Piece| match *piece {
            Piece::Character(character) => character.to_string(),
            Piece::Number { digits } => format!("{number:0digits$}"),
        };
        self.path.with_file_name(self.pieces.iter().map(text).collect::<String>())
    }

    /// The existing files that have such a name, in the order of their numbers.
    pub(super) fn files(&self) -> io::Result<Vec<PathBuf>> {
        let folder = self.path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let mut numbers = Vec::new();
        for entry in folder.unwrap_or(Path::new(".")).read_dir()? {
            numbers.extend(entry?.file_name().to_str().and_then(|name| self.number_in(name)));
        }
        numbers.sort_unstable();
        Ok(numbers.into_iter().map(|number| self.path(number)).collect())
    }

    /// The number for which the pattern gives the file name `name`, if there is one.
    fn number_in(&self, name: &str) -> Option<u64> {
        let start = self.pieces.iter().position(|piece| matches!(piece, Piece::Number { .. }))?;
        let rest = &name[name.char_indices().nth(start)?.0..];
        // The name may go on with digits of its own, so every length of the number is tried.
        let mut numbers = (1..).map_while(|len| rest.get(..len)?.parse().ok());
        numbers.find(|&number| self.path(number).file_name() == Some(name.as_ref()))
    }
}

fn first_piece(name: &str) -> Option<(Piece, &str)> {
    let mut characters = name.chars();
    let literal = (Piece::Character(characters.next()?), characters.as_str());
    Some(match name.strip_prefix("%%") {
        Some(rest) => (Piece::Character('%'), rest),
        None => number(name).unwrap_or(literal),
    })
}

fn number(name: &str) -> Option<(Piece, &str)> {
    let (width, rest) = name.strip_prefix('%')?.split_once('d')?;
    // Two digits need a leading zero, so that a downloaded `my%20dog.png` keeps its name.
    let digits: u8 = match width.as_bytes() {
        [] => 0,
        [_] | [b'0', ..] => width.parse().ok()?,
        _ => return None,
    };
    Some((Piece::Number { digits: digits.into() }, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_percent_signs_are_filled_in() {
        for (pattern, name, is_numbered) in [
            ("%d.png", "7.png", true),
            ("a%3d.png", "a007.png", true),
            ("%d/é%010d.png", "%d/é0000000007.png", true),
            ("100%%-%02d.png", "100%-07.png", true),
            ("%%%d.png", "%7.png", true),
            ("a%%d.png", "a%d.png", false),
            ("5%-dark.png", "5%-dark.png", false),
            ("my%20dog.png", "my%20dog.png", false),
        ] {
            let pattern = Pattern::new(Path::new(pattern));
            assert_eq!((pattern.path(7), pattern.is_numbered()), (name.into(), is_numbered));
        }
    }
}
