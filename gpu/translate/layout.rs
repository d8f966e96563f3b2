//! Works out the memory layout of the types that a kernel's buffers point to.

use super::tokens::Tokens;

/// What a buffer parameter points to.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::gpu) enum Contents {
    /// A scalar, a vector, a matrix or an array of them, of this many bytes.
    Plain(usize),
    /// As many elements as the buffer holds. Generated MSL declares that as an array of one.
    OpenArray,
    /// A struct, with the members that hold data: padding at its end is left out.
    Struct { name: String, members: Vec<Member> },
    /// A struct with a member whose size cannot be worked out here.
    OpaqueStruct { name: String },
    /// Anything else.
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::gpu) struct Member {
    pub name: String,
    pub bytes: std::ops::Range<usize>,
}

#[derive(Clone, Default)]
struct Layout {
    size: usize,
    alignment: usize,
    members: Vec<Member>,
    /// Whether it is, or ends in, an array of one element.
    is_open: bool,
}

impl Layout {
    fn plain(size: usize, alignment: usize) -> Self {
        Self { size, alignment, ..Self::default() }
    }

    fn repeated(self, count: usize) -> Option<Self> {
        let array = Self::plain(self.size.checked_mul(count)?, self.alignment);
        Some(Self { is_open: count == 1, ..array })
    }
}

/// Words of a declaration that say nothing about the layout.
const QUALIFIERS: [&str; 10] =
    ["const", "constant", "device", "volatile", "coherent", "struct", "metal", ":", "&", "*"];

/// How many named types one question may look up, which ends cycles and keeps any file quick.
const MAX_LOOKUPS: usize = 64;

/// What a parameter points to, given the words of its type.
pub(super) fn contents(tokens: &Tokens, declared_as: &[&str]) -> Contents {
    let file: Vec<_> = (0..tokens.len()).map(|at| tokens.text(at)).collect();
    let mut reader = Reader { file: &file, lookups: 0 };
    let name = declared_as.iter().copied().find(|word| !QUALIFIERS.contains(word)).unwrap_or("");
    match reader.type_of(declared_as) {
        Some(layout) if layout.is_open => Contents::OpenArray,
        Some(layout) if layout.members.is_empty() => Contents::Plain(layout.size),
        Some(Layout { mut members, .. }) => {
            while members.len() > 1 && members.pop_if(|last| is_padding(&last.name)).is_some() {}
            Contents::Struct { name: name.into(), members }
        }
        None if reader.body_of(name).is_some() => Contents::OpaqueStruct { name: name.into() },
        None => Contents::Unknown,
    }
}

fn is_padding(name: &str) -> bool {
    ["pad", "reserved", "unused"].iter().any(|word| name.to_ascii_lowercase().contains(word))
}

/// A scalar, vector or matrix such as `uint`, `packed_float3` or `half4x2`.
fn built_in(name: &str) -> Option<Layout> {
    const SCALARS: [(usize, &[&str]); 4] = [
        (1, &["bool", "char", "uchar", "int8_t", "uint8_t"]),
        (2, &["short", "ushort", "half", "int16_t", "uint16_t"]),
        (4, &["int", "uint", "unsigned", "float", "int32_t", "uint32_t"]),
        (8, &["long", "ulong", "size_t", "int64_t", "uint64_t"]),
    ];
    let unpacked = name.strip_prefix("packed_").unwrap_or(name);
    let scalar = unpacked.trim_end_matches(['2', '3', '4', 'x']);
    let (bytes, _) = SCALARS.into_iter().find(|(_, names)| names.contains(&scalar))?;
    let (columns, rows) = match unpacked.as_bytes()[scalar.len()..] {
        [] => (1, 1),
        [rows] => (1, usize::from(rows - b'0')),
        [columns, b'x', rows] => (usize::from(columns - b'0'), usize::from(rows - b'0')),
        _ => return None,
    };
    let column = bytes * rows.next_power_of_two();
    let is_packed = unpacked != name;
    Some(if is_packed {
        Layout::plain(bytes * rows, bytes)
    } else {
        Layout::plain(columns * column, column)
    })
}

/// `words`, split at the commas that are outside angle brackets.
fn split_at_commas<'a, 'b>(words: &'a [&'b str]) -> impl Iterator<Item = &'a [&'b str]> {
    let mut depth = 0;
    words.split(move |&word| {
        depth += i32::from(word == "<") - i32::from(word == ">");
        word == "," && depth == 0
    })
}

struct Reader<'a> {
    file: &'a [&'a str],
    lookups: usize,
}

impl<'a> Reader<'a> {
    fn type_of(&mut self, words: &[&str]) -> Option<Layout> {
        let words: Vec<_> = words.iter().copied().filter(|w| !QUALIFIERS.contains(w)).collect();
        if let [name] | ["unsigned" | "signed", name] = words[..]
            && let Some(layout) = built_in(name)
        {
            return Some(layout);
        }
        self.lookups += 1;
        match words[..] {
            _ if self.lookups > MAX_LOOKUPS => None,
            [name] => match self.body_of(name) {
                Some(body) => self.record(body),
                None => self.alias(name),
            },
            // Each generator has its own: `array`, `spvUnsafeArray`, `tint_array`.
            [template, "<", ref element @ .., ",", count, ">"]
                if template.to_ascii_lowercase().ends_with("array") =>
            {
                self.type_of(element)?.repeated(self.number(count)?)
            }
            _ => None,
        }
    }

    /// The words between the braces of the struct `name`, up to the first closing one.
    fn body_of(&self, name: &str) -> Option<&'a [&'a str]> {
        let start = self.file.windows(3).position(|head| head == ["struct", name, "{"])?;
        self.file[start + 3..].split(|&word| word == "}").next()
    }

    fn alias(&mut self, name: &str) -> Option<Layout> {
        for statement in self.file.split(|&word| word == ";") {
            let keyword = statement.iter().position(|&word| word == "using" || word == "typedef");
            match &statement[keyword.unwrap_or(statement.len())..] {
                ["using", alias, "=", rest @ ..] if *alias == name => return self.type_of(rest),
                ["typedef", rest @ ..] => {
                    if let Some((words, alias, lengths)) = declarator(rest)
                        && alias == name
                    {
                        let element = self.type_of(words)?;
                        return self.array_of(element, lengths);
                    }
                }
                _ => {}
            }
        }
        None
    }

    fn record(&mut self, body: &[&str]) -> Option<Layout> {
        let mut record = Layout::plain(0, 1);
        for statement in body.split(|&word| word == ";").filter(|words| !words.is_empty()) {
            let (type_words, ..) = declarator(split_at_commas(statement).next()?)?;
            let element = self.type_of(type_words)?;
            for words in split_at_commas(statement) {
                let (_, name, lengths) = declarator(words)?;
                let member = self.array_of(element.clone(), lengths)?;
                let start = record.size.checked_next_multiple_of(member.alignment)?;
                record.size = start.checked_add(member.size)?;
                record.alignment = record.alignment.max(member.alignment);
                record.is_open = member.is_open && !is_padding(name);
                record.members.push(Member { name: name.into(), bytes: start..record.size });
            }
        }
        Some(Layout { size: record.size.checked_next_multiple_of(record.alignment)?, ..record })
    }

    /// `lengths` are words such as `[ 2 ] [ N ]`.
    fn array_of(&self, element: Layout, lengths: &[&str]) -> Option<Layout> {
        lengths.rchunks(3).try_fold(element, |inner, length| match length {
            ["[", count, "]"] => inner.repeated(self.number(count)?),
            _ => None,
        })
    }

    /// The value of a literal, or of a constant or macro that stands for one.
    fn number(&self, word: &str) -> Option<usize> {
        let literal = |word: &str| word.trim_end_matches(['u', 'U']).parse().ok();
        literal(word).or_else(|| {
            self.file.windows(4).find_map(|words| match *words {
                [name, "=", value, ";"] | ["#", "define", name, value] if name == word => {
                    literal(value)
                }
                _ => None,
            })
        })
    }
}

/// Splits a declaration into the words of its type, its name, and its array lengths.
fn declarator<'a, 'b>(words: &'a [&'b str]) -> Option<(&'a [&'b str], &'b str, &'a [&'b str])> {
    let (head, lengths) =
        words.split_at(words.iter().position(|&w| w == "[").unwrap_or(words.len()));
    head.split_last().map(|(name, type_words)| (type_words, *name, lengths))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::source::Source;

    fn contents_of_s(text: &str) -> Contents {
        contents(&Tokens::new(&Source::new("test.metal", text)), &["constant", "S", "&"])
    }

    /// The offsets follow the tables of sizes and alignments in the MSL specification.
    #[test]
    fn members_lie_where_msl_puts_them() {
        let text = "constant int N = 3; struct Pair { half a, b; }; typedef Pair Pairs[2];
            struct S { bool flag; metal::float3 wide; packed_float3 tight; Pairs pairs;
                       array<ushort, N> list; float2x3 matrix; unsigned int last; char _pad7[12]; };";
        let Contents::Struct { members, .. } = contents_of_s(text) else { panic!() };
        let places: Vec<_> = members.into_iter().map(|member| member.bytes).collect();
        assert_eq!(places, [0..1, 16..32, 32..44, 44..52, 52..58, 64..96, 96..100]);
    }

    #[test]
    fn open_arrays_and_unreadable_structs_are_told_apart() {
        assert_eq!(contents_of_s("typedef uint S[1];"), Contents::OpenArray);
        assert_eq!(contents_of_s("struct S { uint count; uint data[1]; };"), Contents::OpenArray);
        for text in ["struct S { S again; };", "struct S { uint list[2 * N]; };"] {
            assert_eq!(contents_of_s(text), Contents::OpaqueStruct { name: "S".into() });
        }
    }
}
