//! Spells out what generated MSL, above all naga's, leaves to the application that binds it.
//!
//! The result is MSL again, with every token on its line, and all three devices compile it.

use super::entries::{self, Declaration, TABLES, Table};
use super::tokens::Tokens;
use crate::gpu::source::{BUFFER_SIZES_SLOT, Source};

/// naga's struct with the size in bytes of each buffer that has no fixed length.
const BUFFER_SIZES: &str = "_mslBufferSizes";

/// `source` with an index for each buffer, texture and sampler of its kernels, and with
/// threadgroup variables in place of threadgroup parameters that have no attribute.
pub(in crate::gpu) fn with_explicit_parameters(source: &Source) -> Source {
    let mut tokens = Tokens::new(source);
    for name in entries::find(&tokens).collect::<Vec<_>>() {
        let parameters = entries::declarations(&tokens, name);
        number_resources(&mut tokens, &parameters);
        move_threadgroup_parameters(&mut tokens, name, &parameters);
    }
    Source::new(&source.name, &tokens.to_string())
}

/// `source` with function constant 0 in place of its only `constant bool`, if it has no function
/// constant. naga has none, and turns an `override` of WGSL into such a constant.
pub(in crate::gpu) fn with_function_constant(source: &Source) -> Source {
    let mut tokens = Tokens::new(source);
    let is_switch = |&at: &usize| {
        tokens.are(at, &["constant", "bool"])
            && (tokens.are(at + 3, &["=", "true", ";"]) || tokens.are(at + 3, &["=", "false", ";"]))
    };
    let switches: Vec<_> = (0..tokens.len()).filter(is_switch).collect();
    if let [at] = switches[..]
        && (0..tokens.len()).all(|at| tokens.text(at) != "function_constant")
    {
        tokens.replace(at + 3, "[[function_constant(0)]]");
        tokens.replace(at + 4, "");
    }
    Source::new(&source.name, &tokens.to_string())
}

fn says(tokens: &Tokens, parameter: &Declaration, test: impl Fn(&str) -> bool) -> bool {
    parameter.words.iter().any(|&at| test(tokens.text(at)))
}

/// As Metal does, it gives each resource without an index the first one that is free.
fn number_resources(tokens: &mut Tokens, parameters: &[Declaration]) {
    let slot = |at: usize| Some((tokens.text(at), tokens.text(at + 2).parse::<usize>().ok()?));
    let mut taken: Vec<_> = parameters.iter().filter_map(|p| slot(p.attribute?)).collect();
    for parameter in parameters {
        let table = if says(tokens, parameter, |word| word == "device" || word == "constant") {
            Table::Buffer
        } else if says(tokens, parameter, |word| word.starts_with("texture2d")) {
            Table::Texture
        } else if says(tokens, parameter, |word| word == "sampler") {
            Table::Sampler
        } else {
            continue;
        };
        let table = TABLES[table as usize].1;
        // naga's command writes `[[user(fake0)]]` where an application would supply an index.
        let is_numbered = parameter.attribute.is_some_and(|at| tokens.text(at) != "user");
        let index = match says(tokens, parameter, |word| word == BUFFER_SIZES) {
            true => BUFFER_SIZES_SLOT,
            false if is_numbered => continue,
            false => (0..).find(|&index| !taken.contains(&(table, index))).unwrap_or_default(),
        };
        taken.push((table, index));
        if let Some(at) = parameter.attribute {
            tokens.erase(at - 2..tokens.past_group(at - 2));
        }
        if let Some(&name) = parameter.words.last() {
            tokens.replace(name, format!("{} [[{table}({index})]]", tokens.text(name)));
        }
    }
}

fn move_threadgroup_parameters(tokens: &mut Tokens, name: usize, parameters: &[Declaration]) {
    let body = tokens.past_group(name + 1);
    if tokens.text(body) != "{" {
        return;
    }
    let (mut opening, mut any_kept) = (String::from("{"), false);
    for parameter in parameters {
        let words: Vec<_> = parameter.words.iter().map(|&at| tokens.text(at)).collect();
        let is_moved =
            parameter.attribute.is_none() && matches!(words[..], ["threadgroup", .., "&", _]);
        if is_moved {
            let variable = words.into_iter().filter(|&word| word != "&").collect::<Vec<_>>();
            opening += &format!(" {};", variable.join(" ").replace(": :", "::"));
            tokens.erase(parameter.tokens.clone());
        }
        let comma = parameter.tokens.start - 1;
        if (is_moved || !any_kept) && tokens.text(comma) == "," {
            tokens.replace(comma, "");
        }
        any_kept |= !is_moved;
    }
    tokens.replace(body, opening);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parameters_get_free_indices_or_become_variables() {
        let text = "kernel void k(threadgroup metal::uint2& pair, device A& a [[user(fake0)]],
            constant B& b [[buffer(0)]], threadgroup C& c, texture2d<float, access::read> t,
            constant _mslBufferSizes& sizes [[buffer(30)]]) {}";
        let explicit = with_explicit_parameters(&Source::new("test.metal", text)).text;
        assert_eq!(explicit.lines().count(), 3);
        assert_eq!(
            explicit.split_whitespace().collect::<Vec<_>>().join(" "),
            "kernel void k( device A& a [[buffer(1)]] , constant B& b [[buffer(0)]] , \
             texture2d<float, access::read> t [[texture(0)]], constant _mslBufferSizes& sizes \
             [[buffer(7)]] ) { threadgroup metal :: uint2 pair; threadgroup C c;}"
        );
    }
}
