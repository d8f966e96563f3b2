//! Source text as tokens that can be replaced in place.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use crate::Error;
use crate::gpu::source::Source;

struct Token<'a> {
    /// The blanks and comments in front of it.
    lead: &'a str,
    original: &'a str,
    text: Cow<'a, str>,
    line: usize,
    in_directive: bool,
}

/// Words, numbers, quoted text and single punctuation marks. An index past the end reads as "".
pub(super) struct Tokens<'a> {
    file: &'a str,
    tokens: Vec<Token<'a>>,
}

/// The length of the blanks and comments that `text` starts with, and whether they end a line.
fn lead(text: &str) -> (usize, bool) {
    let (mut rest, mut ends_line) = (text, false);
    loop {
        let skip = if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.find("*/").map_or(rest.len(), |end| end + 4)
        } else if let Some(splice) = ["\\\n", "\\\r\n"].iter().find(|&s| rest.starts_with(s)) {
            splice.len()
        } else if rest.starts_with(|c: char| c.is_ascii_whitespace()) {
            ends_line |= rest.starts_with('\n');
            1
        } else {
            return (text.len() - rest.len(), ends_line);
        };
        rest = &rest[skip..];
    }
}

pub(super) fn is_number(text: &str) -> bool {
    text.strip_prefix('.').unwrap_or(text).starts_with(|c: char| c.is_ascii_digit())
}

/// The length of the token that `text` starts with.
fn token_len(text: &str) -> usize {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    let Some(first) = text.chars().next() else { return 0 };
    let mut pairs = text.chars().zip(text.char_indices().skip(1));
    let end = if is_number(text) {
        let signs_exponent = |before, c| "eEpP".contains(before) && "+-".contains(c);
        pairs.find(|&(before, (_, c))| {
            !(in_word(c) || ".'".contains(c) || signs_exponent(before, c))
        })
    } else if in_word(first) {
        pairs.find(|&(_, (_, c))| !in_word(c))
    } else if "\"'".contains(first) {
        let (mut escaped, mut closed) = (false, false);
        pairs.find(|&(_, (_, c))| {
            let past_end = closed || c == '\n';
            (closed, escaped) = (c == first && !escaped, c == '\\' && !escaped);
            past_end
        })
    } else {
        pairs.next()
    };
    end.map_or(text.len(), |(_, (at, _))| at)
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a Source) -> Self {
        let (mut rest, mut line, mut in_directive) = (source.text.as_str(), 1, false);
        let mut tokens = Vec::new();
        while !rest.is_empty() {
            let (lead_len, ends_line) = lead(rest);
            let (lead, after) = rest.split_at(lead_len);
            let (original, after) = after.split_at(token_len(after));
            line += lead.matches('\n').count();
            if ends_line || tokens.is_empty() {
                in_directive = original == "#";
            }
            tokens.push(Token { lead, original, text: original.into(), line, in_directive });
            rest = after;
        }
        Self { file: &source.name, tokens }
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    /// A token as the user wrote it.
    pub fn text(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.original)
    }

    /// The token before `at`, as the user wrote it.
    pub fn before(&self, at: usize) -> &'a str {
        self.text(at.wrapping_sub(1))
    }

    pub fn are(&self, at: usize, expected: &[&str]) -> bool {
        expected.iter().zip(at..).all(|(&text, at)| self.text(at) == text)
    }

    /// What remains of a range after the replacements so far.
    pub fn rewritten(&self, range: Range<usize>) -> Vec<String> {
        let texts = self.tokens[range].iter().map(|token| token.text.to_string());
        texts.filter(|text| !text.is_empty()).collect()
    }

    pub fn line(&self, at: usize) -> usize {
        self.tokens.get(at).or(self.tokens.last()).map_or(1, |token| token.line)
    }

    pub fn in_directive(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.in_directive)
    }

    /// The index just past the bracket that closes the one at `open`.
    pub fn past_group(&self, open: usize) -> usize {
        let mut depth = 0;
        let close = (open..self.len()).find(|&at| {
            match self.text(at) {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                _ => {}
            }
            depth == 0
        });
        close.map_or(self.len(), |close| close + 1)
    }

    /// The index just past the `>` that closes the `<` at `open`, or just past a `<` that nothing in
    /// its statement closes.
    pub fn past_template_arguments(&self, open: usize) -> usize {
        let (mut depth, mut at) = (0, open);
        loop {
            match self.text(at) {
                ";" | "{" | ")" | "" => return open + 1,
                "(" | "[" => at = self.past_group(at) - 1,
                "<" => depth += 1,
                ">" if depth == 1 => return at + 1,
                ">" => depth -= 1,
                _ => {}
            }
            at += 1;
        }
    }

    pub fn replace(&mut self, at: usize, text: impl Into<Cow<'a, str>>) {
        self.tokens[at].text = text.into();
    }

    pub fn erase(&mut self, range: Range<usize>) {
        range.for_each(|at| self.replace(at, ""));
    }

    /// The error for something at `at` that is outside the subset.
    pub fn refuse(&self, at: usize, what: impl fmt::Display) -> Error {
        Error::unsupported(format!(
            "{}:{}: {what} is outside the MSL subset of the host and cuda devices",
            self.file,
            self.line(at)
        ))
    }
}

impl fmt::Display for Tokens<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.tokens.iter().try_for_each(|token| write!(f, "{}{}", token.lead, token.text))
    }
}
