//! The closed list of rewrites. None of them knows a particular shader.

use std::collections::{HashMap, HashSet};

use super::tokens::{Tokens, is_number};
use crate::Result;

pub(super) fn apply(tokens: &mut Tokens, constants: &[bool]) -> Result<()> {
    let places = places(tokens);
    let members: HashSet<&str> = (0..tokens.len())
        .filter(|&at| places[at] == Place::Record && tokens.before(at) != ".")
        .map(|at| tokens.text(at))
        .collect();
    let given = function_constants(tokens, constants.len());
    for (at, &place) in places.iter().enumerate() {
        match tokens.text(at) {
            "#" if tokens.text(at + 1) == "include" => include(tokens, at)?,
            "[" if tokens.text(at + 1) == "[" => attribute(tokens, at, constants)?,
            "is_function_constant_defined" if tokens.text(at + 1) == "(" => {
                tokens.erase(at..tokens.past_group(at + 1));
                tokens.replace(at, given.contains(tokens.text(at + 2)).to_string());
            }
            "kernel" => tokens.replace(at, ""),
            "device" | "thread" | "threadgroup" | "constant" => address_space(tokens, at, place),
            text if is_number(text) => literal(tokens, at),
            text if tokens.before(at) == "." && !members.contains(text) => swizzle(tokens, at),
            _ => {}
        }
    }
    collapse_overloads(tokens, &places);
    Ok(())
}

/// What most closely encloses a token. A bracket belongs to the outside.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Namespace,
    Record,
    Body,
    Parentheses,
    Directive,
}

fn places(tokens: &Tokens) -> Vec<Place> {
    let mut open = Vec::new();
    let mut next_brace = Place::Body;
    let place_of = |at| {
        let text = tokens.text(at);
        if tokens.in_directive(at) {
            return Place::Directive;
        }
        if let ")" | "}" = text {
            open.pop();
        }
        let place = open.last().copied().unwrap_or(Place::Namespace);
        match text {
            "namespace" => next_brace = Place::Namespace,
            "struct" | "class" | "union" => next_brace = Place::Record,
            "(" => open.push(Place::Parentheses),
            "{" => open.push(next_brace),
            _ => {}
        }
        if let ")" | "{" | ";" = text {
            next_brace = Place::Body;
        }
        place
    };
    (0..tokens.len()).map(place_of).collect()
}

/// Metal's own headers are dropped, since ours come first. No other file is read.
fn include(tokens: &mut Tokens, at: usize) -> Result<()> {
    let line = tokens.line(at);
    let end = (at..tokens.len()).find(|&next| tokens.line(next) != line).unwrap_or(tokens.len());
    let header: String = (at + 2..end).map(|part| tokens.text(part)).collect();
    if !header.starts_with("<metal_") && header != "<simd/simd.h>" {
        return Err(tokens.refuse(at, format_args!("#include {header}")));
    }
    tokens.erase(at..end);
    Ok(())
}

/// The names of the function constants with an index below `count`.
fn function_constants<'a>(tokens: &Tokens<'a>, count: usize) -> HashSet<&'a str> {
    let is_given = |&at: &usize| {
        tokens.are(at, &["[", "[", "function_constant", "("])
            && tokens.text(at + 4).parse().is_ok_and(|index: usize| index < count)
    };
    (0..tokens.len()).filter(is_given).map(|at| tokens.before(at)).collect()
}

/// Attributes are dropped, but that of a function constant becomes its initialiser.
fn attribute(tokens: &mut Tokens, at: usize, constants: &[bool]) -> Result<()> {
    tokens.erase(at..tokens.past_group(at));
    if tokens.text(at + 2) == "function_constant" {
        let Ok(index) = tokens.text(at + 4).parse::<usize>() else {
            return Err(tokens.refuse(at, "a function constant whose index is not a number"));
        };
        tokens.replace(at, format!("= {}", constants.get(index) == Some(&true)));
    }
    Ok(())
}

/// The tokens from `start` to the end of the statement that are outside all brackets, angle
/// brackets included. An opening bracket counts as outside.
fn outside_brackets<'a>(tokens: &'a Tokens, start: usize) -> impl Iterator<Item = usize> + 'a {
    let next = move |&at: &usize| match tokens.text(at) {
        ";" | "" => None,
        "(" | "[" | "{" => Some(tokens.past_group(at)),
        "<" => Some(tokens.past_template_arguments(at)),
        _ => Some(at + 1),
    };
    std::iter::successors(Some(start), next)
}

/// Gives each variable of the declaration at `at` the two names that `runtime/threads.h` expects.
fn share(tokens: &mut Tokens, at: usize) {
    let parts: Vec<usize> = outside_brackets(tokens, at).collect();
    let Some(&end) = parts.last().filter(|&&end| tokens.text(end) == ";") else { return };
    let mut statements = String::from(";");
    for declarator in parts.split(|&part| tokens.text(part) == ",").collect::<Vec<_>>() {
        let follows_name = |part: usize| ["[", "=", "{", ";"].contains(&tokens.text(part));
        if let Some(&name) = declarator.iter().take_while(|&&part| !follows_name(part)).last() {
            statements += &format!(" MSL_SHARE({})", tokens.text(name));
            tokens.replace(name, format!("msl_declared_{}", tokens.text(name)));
        }
    }
    tokens.replace(at, "MSL_SHARED");
    tokens.replace(end, statements);
}

/// An address space says where a variable lives. On a pointer or a reference it means nothing here.
fn address_space(tokens: &mut Tokens, at: usize, place: Place) {
    let ends_type = |text: &&str| ["*", "&", "(", "[", "{", "=", ";"].contains(text);
    let end = outside_brackets(tokens, at).map(|next| tokens.text(next)).find(ends_type);
    let is_variable = !matches!(end, Some("*" | "&"));
    let says_const = |text| text == "const" || text == "constexpr";
    let is_const = says_const(tokens.before(at))
        || says_const(tokens.text(at + 1))
        || says_const(tokens.text(at + 2));
    let storage = match (tokens.text(at), place) {
        ("threadgroup", Place::Body) if is_variable && end != Some("(") => {
            return share(tokens, at);
        }
        ("constant", _) if is_const => "",
        ("constant", Place::Namespace) if is_variable => "constexpr",
        ("constant", _) => "const",
        _ => "",
    };
    tokens.replace(at, storage);
}

/// MSL has no double, so `1.0` is a float. `1.0h` is a half.
fn literal(tokens: &mut Tokens, at: usize) {
    let text = tokens.text(at).to_ascii_lowercase();
    let is_floating = text.contains(if text.starts_with("0x") { &['p'][..] } else { &['.', 'e'] });
    if let Some(digits) = text.strip_suffix('h') {
        tokens.replace(at, format!("metal::half({digits}f)"));
    } else if is_floating && !text.ends_with('f') {
        tokens.replace(at, text + "f");
    }
}

/// `.yx` becomes a call.
fn swizzle(tokens: &mut Tokens, at: usize) {
    let name = tokens.text(at);
    let indices = ["xyzw", "rgba"].iter().find_map(|letters| {
        name.chars().map(|c| Some(letters.find(c)?.to_string())).collect::<Option<Vec<_>>>()
    });
    if let Some(indices) = indices.filter(|indices| (2..=4).contains(&indices.len())) {
        tokens.replace(at, format!("swizzle({})", indices.join(", ")));
    }
}

/// Of the functions in one scope that differed only by address spaces, the first is kept.
fn collapse_overloads(tokens: &mut Tokens, places: &[Place]) {
    let mut scopes = vec![HashMap::new()];
    let (mut start, mut at) = (0, 0);
    while at < tokens.len() {
        let mut next = at + 1;
        match (tokens.text(at), places.get(next)) {
            _ if places[at] == Place::Directive => {}
            ("{", Some(Place::Body)) => {
                next = tokens.past_group(at);
                let written: Vec<_> = (start..next).map(|part| tokens.text(part)).collect();
                if let Some(scope) = scopes.last_mut()
                    && *scope.entry(tokens.rewritten(start..next)).or_insert(written.clone())
                        != written
                {
                    tokens.erase(start..next);
                }
            }
            ("{", _) => scopes.push(HashMap::new()),
            ("}", _) => drop(scopes.pop()),
            (";", _) => {}
            (":", _) if ["public", "protected", "private"].contains(&tokens.before(at)) => {}
            _ => {
                at = next;
                continue;
            }
        }
        (start, at) = (next, next);
    }
}
