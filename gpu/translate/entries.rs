//! Finds the kernels of a file, and writes for each a function that supplies its arguments.

use std::fmt;
use std::ops::Range;

use super::layout::{self, Contents};
use super::tokens::Tokens;
use crate::Result;
use crate::gpu::source::{BUFFER_SLOTS, TEXTURE_SLOTS};

/// The attributes for which `runtime/threads.h` has a function of the same name.
const POSITIONS: [&str; 12] = [
    "simdgroup_index_in_threadgroup",
    "simdgroups_per_threadgroup",
    "thread_execution_width",
    "thread_index_in_simdgroup",
    "thread_index_in_threadgroup",
    "thread_position_in_grid",
    "thread_position_in_threadgroup",
    "threadgroup_position_in_grid",
    "threadgroups_per_grid",
    "threads_per_grid",
    "threads_per_simdgroup",
    "threads_per_threadgroup",
];

/// Metal's argument tables. Each numbers its entries from 0.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::gpu) enum Table {
    Buffer,
    Texture,
    Sampler,
    Threadgroup,
}

/// Each table's attribute, and how many of its entries the `host` and `cuda` devices have.
pub(super) const TABLES: [(Table, &str, usize); 4] = [
    (Table::Buffer, "buffer", BUFFER_SLOTS),
    (Table::Texture, "texture", TEXTURE_SLOTS),
    (Table::Sampler, "sampler", 1),
    (Table::Threadgroup, "threadgroup", 1),
];

/// A parameter that the application binds. It prints as its attribute.
pub(in crate::gpu) struct Binding {
    pub table: Table,
    pub index: usize,
    pub name: String,
    /// The tokens of its type, with a `typedef` or `using` spelled out.
    pub declared_as: Vec<String>,
    /// What it points to, if it is a buffer.
    pub contents: Contents,
    /// The token that starts its attribute.
    at: usize,
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[[{}({})]]", TABLES[self.table as usize].1, self.index)
    }
}

/// Where a kernel's argument comes from.
enum Argument {
    Bound(Binding),
    Position(&'static str),
}

pub(in crate::gpu) struct Entry {
    pub name: String,
    pub line: usize,
    arguments: Vec<Argument>,
}

/// The index of the name of each kernel that is defined, not merely declared.
pub(super) fn find<'a>(tokens: &'a Tokens) -> impl Iterator<Item = usize> + 'a {
    let keywords = (0..tokens.len()).filter(|&at| tokens.text(at) == "kernel");
    keywords.filter(|&at| !tokens.in_directive(at)).filter_map(|keyword| {
        let mut head = (keyword..tokens.len()).take_while(|&at| tokens.text(at) != "{");
        let name = head.find(|&at| tokens.text(at) == "void")? + 1;
        let is_defined =
            tokens.text(name + 1) == "(" && tokens.text(tokens.past_group(name + 1)) != ";";
        is_defined.then_some(name)
    })
}

/// One parameter of a kernel, as indices of tokens.
pub(super) struct Declaration {
    /// All of it, between the commas or parentheses.
    pub tokens: Range<usize>,
    /// Its type and its name.
    pub words: Vec<usize>,
    /// The first word of its attribute, such as `buffer`.
    pub attribute: Option<usize>,
}

/// The parameters of the kernel whose name is the token at `name`.
pub(super) fn declarations(tokens: &Tokens, name: usize) -> Vec<Declaration> {
    let (open, close) = (name + 1, tokens.past_group(name + 1) - 1);
    let (mut declarations, mut words) = (Vec::new(), Vec::new());
    let (mut attribute, mut angle_depth) = (None, 0);
    let (mut start, mut at) = (open + 1, open + 1);
    while at <= close && close > open + 1 {
        match tokens.text(at) {
            "[" if tokens.are(at, &["[", "["]) => {
                attribute = attribute.or((tokens.text(at + 2) != "maybe_unused").then_some(at + 2));
                at = tokens.past_group(at) - 1;
            }
            text if at == close || (text == "," && angle_depth == 0) => {
                let (words, attribute) = (std::mem::take(&mut words), attribute.take());
                declarations.push(Declaration { tokens: start..at, words, attribute });
                start = at + 1;
            }
            text => {
                angle_depth += i32::from(text == "<") - i32::from(text == ">");
                words.push(at);
            }
        }
        at += 1;
    }
    declarations
}

/// The kernel whose name is the token at `name`.
pub(super) fn read(tokens: &Tokens, name: usize) -> Result<Entry> {
    let arguments = declarations(tokens, name).into_iter().map(|parameter| {
        let missing =
            || tokens.refuse(parameter.tokens.end, "a kernel parameter without an attribute");
        let words: Vec<_> = parameter.words.iter().map(|&at| tokens.text(at)).collect();
        argument(tokens, &words, parameter.attribute.ok_or_else(missing)?)
    });
    let arguments = arguments.collect::<Result<_>>()?;
    Ok(Entry { name: tokens.text(name).into(), line: tokens.line(name), arguments })
}

/// The parameter that is `declaration`, and has the attribute that starts at `at`.
fn argument(tokens: &Tokens, declaration: &[&str], at: usize) -> Result<Argument> {
    let attribute = tokens.text(at);
    let index = (tokens.text(at + 1) == "(").then(|| tokens.text(at + 2));
    let table = TABLES.iter().find(|table| table.1 == attribute);
    let number = index.and_then(|index| index.trim_end_matches(['u', 'U']).parse().ok());
    if let (Some(&(table, ..)), Some(index), [words @ .., name]) = (table, number, declaration) {
        let declared_as = words.iter().flat_map(|word| spelled_out(tokens, word)).collect();
        return Ok(Argument::Bound(Binding {
            table,
            index,
            name: (*name).into(),
            declared_as,
            contents: layout::contents(tokens, words),
            at,
        }));
    }
    let known = POSITIONS.into_iter().find(|&known| known == attribute);
    known.map(Argument::Position).ok_or_else(|| {
        let index = index.map(|index| format!("({index})")).unwrap_or_default();
        tokens.refuse(at, format_args!("the attribute [[{attribute}{index}]]"))
    })
}

/// The statement that makes `word` an alias for a type, or else `word` itself.
fn spelled_out(tokens: &Tokens, word: &str) -> Vec<String> {
    let statement = |start: usize| -> Vec<&str> {
        (start..tokens.len()).map(|at| tokens.text(at)).take_while(|&text| text != ";").collect()
    };
    let alias = (0..tokens.len()).find_map(|at| match tokens.text(at) {
        "using" if tokens.are(at + 1, &[word, "="]) => Some(statement(at)),
        "typedef" => Some(statement(at)).filter(|words| words.last() == Some(&word)),
        _ => None,
    });
    alias.unwrap_or(vec![word]).into_iter().map(String::from).collect()
}

impl Entry {
    /// The name of the function that [`Entry::wrapper`] defines.
    pub fn symbol(&self) -> String {
        format!("msl_entry_{}", self.name)
    }

    pub fn bindings(&self) -> impl Iterator<Item = &Binding> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::Bound(binding) => Some(binding),
            Argument::Position(_) => None,
        })
    }

    pub fn in_table(&self, table: Table) -> impl Iterator<Item = &Binding> {
        self.bindings().filter(move |binding| binding.table == table)
    }

    pub(super) fn wrapper(&self, tokens: &Tokens) -> Result<String> {
        let value = |argument: &Argument| match *argument {
            Argument::Position(name) => Ok(format!("msl::{name}()")),
            Argument::Bound(ref binding @ Binding { table, index, at, .. }) => match table {
                _ if index >= TABLES[table as usize].2 => {
                    Err(tokens.refuse(at, format_args!("the attribute {binding}")))
                }
                Table::Buffer => Ok(format!("bindings.buffers[{index}]")),
                Table::Texture => Ok(format!("bindings.textures[{index}]")),
                Table::Sampler => Ok("metal::sampler(metal::address::mirrored_repeat)".into()),
                Table::Threadgroup => Ok("msl::threadgroup_memory()".into()),
            },
        };
        Ok(format!(
            "MSL_ENTRY {}(MSL_BINDINGS) {{ msl::Kernel<metal::shader::{}>::run({}); }}\n",
            self.symbol(),
            self.name,
            self.arguments.iter().map(value).collect::<Result<Vec<_>>>()?.join(", ")
        ))
    }
}
