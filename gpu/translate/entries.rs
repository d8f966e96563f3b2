//! Finds the kernels of a file, and writes for each a function that supplies its arguments.

use super::tokens::Tokens;
use crate::gpu::device::{BUFFER_SLOTS, Dispatch, TEXTURE_SLOTS};
use crate::{Error, Result};

/// The attributes for which `runtime/threads.h` has a function of the same name.
const POSITIONS: [&str; 11] = [
    "simdgroup_index_in_threadgroup",
    "simdgroups_per_threadgroup",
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

/// Where a kernel's argument comes from.
enum Argument {
    Buffer(usize),
    Texture(usize),
    Sampler,
    ThreadgroupMemory,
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

pub(super) fn read(tokens: &Tokens) -> Result<Vec<Entry>> {
    let entry = |name| {
        let arguments = arguments(tokens, name + 1)?;
        Ok(Entry { name: tokens.text(name).into(), line: tokens.line(name), arguments })
    };
    find(tokens).map(entry).collect()
}

fn arguments(tokens: &Tokens, open: usize) -> Result<Vec<Argument>> {
    let close = tokens.past_group(open) - 1;
    let (mut arguments, mut attribute, mut angle_depth) = (Vec::new(), None, 0);
    let mut at = open + 1;
    while at <= close && close > open + 1 {
        match tokens.text(at) {
            "<" => angle_depth += 1,
            ">" => angle_depth -= 1,
            "[" if tokens.are(at, &["[", "["]) => {
                attribute = attribute.or(Some(at + 2));
                at = tokens.past_group(at) - 1;
            }
            text if at == close || (text == "," && angle_depth == 0) => {
                let missing = || tokens.refuse(at, "a kernel parameter without an attribute");
                arguments.push(argument(tokens, attribute.take().ok_or_else(missing)?)?);
            }
            _ => {}
        }
        at += 1;
    }
    Ok(arguments)
}

fn argument(tokens: &Tokens, at: usize) -> Result<Argument> {
    let name = tokens.text(at);
    let index = (tokens.text(at + 1) == "(").then(|| tokens.text(at + 2));
    match (name, index.and_then(|index| index.parse().ok())) {
        ("buffer", Some(index)) if index < BUFFER_SLOTS => Ok(Argument::Buffer(index)),
        ("texture", Some(index)) if index < TEXTURE_SLOTS => Ok(Argument::Texture(index)),
        ("sampler", Some(0)) => Ok(Argument::Sampler),
        ("threadgroup", Some(0)) => Ok(Argument::ThreadgroupMemory),
        _ => match POSITIONS.iter().find(|&&known| known == name) {
            Some(known) => Ok(Argument::Position(known)),
            None => {
                let index = index.map(|index| format!("({index})")).unwrap_or_default();
                Err(tokens.refuse(at, format_args!("the attribute [[{name}{index}]]")))
            }
        },
    }
}

impl Entry {
    /// The name of the function that [`Entry::wrapper`] defines.
    pub fn symbol(&self) -> String {
        format!("msl_entry_{}", self.name)
    }

    pub(super) fn wrapper(&self) -> String {
        let values = self.arguments.iter().map(|argument| match argument {
            Argument::Buffer(index) => format!("bindings.buffers[{index}]"),
            Argument::Texture(index) => format!("bindings.textures[{index}]"),
            Argument::Sampler => "metal::sampler()".into(),
            Argument::ThreadgroupMemory => "msl::threadgroup_memory()".into(),
            Argument::Position(name) => format!("msl::{name}()"),
        });
        format!(
            "MSL_ENTRY {}(MSL_BINDINGS) {{ msl::Kernel<metal::shader::{}>::run({}); }}\n",
            self.symbol(),
            self.name,
            values.collect::<Vec<_>>().join(", ")
        )
    }

    /// The kernel of `entries` that `dispatch` names, if all that it takes is bound.
    pub fn for_dispatch<'a>(entries: &'a [Self], dispatch: &Dispatch) -> Result<&'a Self> {
        let name = dispatch.kernel.name;
        let Some(entry) = entries.iter().find(|entry| entry.name == name) else {
            return Err(Error::argument(format!("there is no kernel called {name}")));
        };
        let unbound = entry.arguments.iter().find_map(|argument| match *argument {
            Argument::Buffer(i) if i >= dispatch.buffers.len() => Some(format!("buffer({i})")),
            Argument::Texture(i) if i >= dispatch.textures.len() => Some(format!("texture({i})")),
            Argument::Sampler if !dispatch.mirror_sampler => Some("sampler(0)".into()),
            Argument::ThreadgroupMemory if dispatch.threadgroup_bytes == 0 => {
                Some("threadgroup(0)".into())
            }
            _ => None,
        });
        match unbound {
            None => Ok(entry),
            Some(slot) => Err(Error::malformed(format!(
                "{name} at line {} takes [[{slot}]], which is not among that kernel's bindings",
                entry.line
            ))),
        }
    }
}
