//! Which MSL is under test, compiled when it is first needed.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::device::{Device, Handle, Kernel, Order};
use super::interface;
use super::parameters::{self, Revision};
use super::source::Source;
use super::translate::{self, Entry, Table};
use crate::{Error, Precision, Result};

macro_rules! bundled {
    ($($file:literal),*) => { [$(($file, include_str!(concat!("shaders/", $file)))),*] };
}

pub(super) const BUNDLED: &[(&str, &str)] = &bundled!(
    "dequant.metal",
    "idwt.metal",
    "detile.metal",
    "mct.metal",
    "sample.metal",
    "present.metal",
    "convert.metal"
);

/// The one kernel that has a function constant, and in our shader a `PRECISION` macro.
const SPECIALISED: &str = "idwt";

struct File {
    source: Source,
    modules: RefCell<HashMap<Variant, Handle>>,
}

/// The function constants with which a file is compiled, and the macros put in front of it.
type Variant = (Vec<bool>, &'static str);

/// A kernel function in a file.
struct Function {
    name: String,
    /// Its parameters, or `None` if they cannot be read. It is then bound as our shader is.
    entry: Option<Entry>,
    file: Rc<File>,
}

/// The kernel functions of `source`.
fn functions(source: Source) -> Vec<Rc<Function>> {
    let source = translate::with_explicit_parameters(&source);
    let kernels = translate::kernels(&source);
    let file = Rc::new(File { source, modules: RefCell::default() });
    let function = |(name, entry)| Rc::new(Function { name, entry, file: file.clone() });
    kernels.into_iter().map(function).collect()
}

/// A function that claims to be one of the kernels that have a reference.
pub(super) struct Shader {
    pub kernel: &'static str,
    function: Rc<Function>,
    /// Our function for the same kernel, whose parameters say what a dispatch binds.
    ours: Rc<Function>,
    /// Whether its file has the kernel that is given function constant 0.
    takes_constant: bool,
    /// The functions of its file that are taken for kernels, if there may be others.
    claimed_in_file: Option<Vec<String>>,
}

impl Shader {
    /// Whether it is ours, which also defines what the originals leave undefined.
    pub fn is_bundled(&self) -> bool {
        Rc::ptr_eq(&self.function, &self.ours)
    }

    pub fn uses_simdgroups(&self) -> bool {
        translate::uses_simdgroups(&self.function.file.source)
    }

    /// Where `shaders` are from, in words. Empty if all are ours.
    pub fn origins(shaders: &[&Self]) -> String {
        if shaders.iter().all(|shader| shader.is_bundled()) {
            return String::new();
        }
        let origin = |shader: &&Self| match &*shader.function {
            Function { name, .. } if shader.is_bundled() => format!("the built-in {name}"),
            Function { name, file, .. } => format!("{name} in {}", file.source.name),
        };
        shaders.iter().map(origin).collect::<Vec<_>>().join(", ")
    }

    /// What `order` binds to which parameter, as a clause. Empty if it is the order of our shader.
    pub fn reordering(&self, order: &Order) -> String {
        let entries = self.function.entry.as_ref().zip(self.ours.entry.as_ref());
        entries.map(|(theirs, ours)| interface::describe(theirs, ours, order)).unwrap_or_default()
    }

    /// What `compare` makes of its declaration and ours, with an error placed in its file.
    fn beside_ours<T: Default>(
        &self,
        compare: impl FnOnce(&Entry, &Entry) -> Result<T, String>,
    ) -> Result<T> {
        let (Some(theirs), Some(ours)) = (&self.function.entry, &self.ours.entry) else {
            return Ok(T::default());
        };
        compare(theirs, ours).map_err(|cause| {
            let file = &self.function.file.source.name;
            Error::malformed(format!("{file}:{}: {cause}", theirs.line))
        })
    }

    fn order(&self) -> Result<Order> {
        self.beside_ours(interface::fit)
    }

    /// The layout in which it takes its parameters.
    pub fn revision(&self) -> Result<Revision> {
        let order = self.order()?;
        self.beside_ours(|theirs, ours| parameters::revision(theirs, ours, &order))
    }

    /// Whether it has a parameter for the buffer that our shader has at `index`.
    pub fn takes_buffer(&self, index: usize) -> Result<bool> {
        let order = self.order()?;
        let is_it = |theirs: usize| order.buffers.get(theirs) == Some(&index);
        let takes = |entry: &Entry| entry.in_table(Table::Buffer).any(|theirs| is_it(theirs.index));
        Ok(self.function.entry.as_ref().is_none_or(takes))
    }

    /// The kernel, ready to dispatch. `constant` and `precision` matter to `idwt` alone, and the
    /// precision only to ours: other people's have theirs written in.
    pub fn compiled(
        &self,
        device: &dyn Device,
        constant: bool,
        precision: Precision,
    ) -> Result<Kernel> {
        // A struct of parameters that no job can fill is an error.
        self.revision()?;
        let order = self.order()?;
        let File { source, modules } = &*self.function.file;
        let macros = match precision {
            _ if !self.is_bundled() || self.kernel != SPECIALISED => "",
            Precision::Half => "#define PRECISION 0\n#line 1\n",
            Precision::HalfSpirv => "#define PRECISION 0\n#define TRUNCATED_WEIGHTS\n#line 1\n",
            Precision::Single => "#define PRECISION 2\n#line 1\n",
            Precision::Mixed | Precision::Metal => "",
        };
        let key = (Vec::from_iter(self.takes_constant.then_some(constant)), macros);
        let mut modules = modules.borrow_mut();
        let module = match modules.get(&key) {
            Some(module) => module.clone(),
            None => {
                let mut source = Source::new(&source.name, &[macros, &source.text].concat());
                if self.takes_constant {
                    source = translate::with_function_constant(&source);
                }
                device
                    .compile(&Source { kernels: self.claimed_in_file.clone(), ..source }, &key.0)?
            }
        };
        modules.insert(key, module.clone());
        Ok(Kernel { module, name: self.function.name.clone(), order })
    }
}

pub(super) struct Shaders {
    bundled: Vec<Shader>,
    /// Other people's shaders. If there are any, they are run instead of ours.
    foreign: Vec<Shader>,
}

impl Shaders {
    /// Our shader for each of `kernels`.
    pub fn bundled(kernels: &[&'static str]) -> Self {
        let files = BUNDLED.iter().flat_map(|(name, text)| functions(Source::new(name, text)));
        let functions: Vec<_> = files.collect();
        let shader = |&kernel: &&'static str| {
            let ours = functions.iter().find(|function| function.name == kernel);
            let ours = ours.expect("every kernel has a built-in shader").clone();
            let takes_constant = kernel == SPECIALISED;
            Shader { kernel, function: ours.clone(), ours, takes_constant, claimed_in_file: None }
        };
        Self { bundled: kernels.iter().map(shader).collect(), foreign: Vec::new() }
    }

    /// Takes the shaders from `sources`. Each of `entries` is a kernel, and its function's name.
    pub fn replace(&mut self, sources: Vec<Source>, entries: &[(&str, &str)]) -> Result<()> {
        let known: Vec<_> = self.bundled.iter().map(|ours| ours.kernel).collect();
        if let Some((kernel, _)) = entries.iter().find(|(kernel, _)| !known.contains(kernel)) {
            let known = known.join(", ");
            return Err(Error::argument(format!("{kernel} is not a known kernel: {known}")));
        }
        let files: Vec<_> = sources.into_iter().map(|s| (s.name.clone(), functions(s))).collect();
        let all = || files.iter().flat_map(|(_, functions)| functions);
        if let Some((_, name)) = entries.iter().find(|(_, name)| all().all(|f| f.name != *name)) {
            let cause = format!("no file has a kernel function {name}; {}", list(all()));
            return Err(Error::argument(cause));
        }

        let mut foreign = Vec::new();
        for ours in &self.bundled {
            let found = files.iter().flat_map(|(_, file)| claimants(ours.kernel, file, entries));
            let shader = |function| Shader {
                function,
                ours: ours.ours.clone(),
                claimed_in_file: None,
                ..*ours
            };
            let mut found: Vec<_> = found.map(shader).collect();
            // SPIRV-Cross calls every entry point `main0`, so only the bindings tell them apart.
            let is_shared = |shader: &Shader| {
                entries.iter().filter(|(_, name)| *name == shader.function.name).count() > 1
            };
            if found.iter().any(|shader| shader.order().is_ok()) {
                found.retain(|shader| !is_shared(shader) || shader.order().is_ok());
            }
            foreign.extend(found);
        }
        for (name, functions) in &files {
            let in_file =
                |shader: &Shader| functions.iter().any(|f| Rc::ptr_eq(f, &shader.function));
            if !foreign.iter().any(in_file) {
                return Err(Error::malformed(format!(
                    "{name} defines none of the known kernels, with or without a prefix: {}; {}",
                    known.join(", "),
                    list(functions.iter())
                )));
            }
            let takes_constant = foreign.iter().any(|s| in_file(s) && s.kernel == SPECIALISED);
            let claimed = foreign.iter().filter(|shader| in_file(shader));
            let claimed: Vec<_> = claimed.map(|shader| shader.function.name.clone()).collect();
            for shader in foreign.iter_mut().filter(|shader| in_file(shader)) {
                shader.claimed_in_file = Some(claimed.clone());
                shader.takes_constant = takes_constant;
            }
        }
        self.foreign = foreign;
        Ok(())
    }

    /// Every way to choose a shader for each of `kernels`. With `complete`, ours stand in for the
    /// kernels that other people's files lack, as long as they have one of them.
    pub fn sets(&self, kernels: &[&str], complete: bool) -> Vec<Vec<&Shader>> {
        let is_begun = self.foreign.iter().any(|shader| kernels.contains(&shader.kernel));
        let may_use_ours = self.foreign.is_empty() || (complete && is_begun);
        kernels.iter().fold(vec![Vec::new()], |sets, &kernel| {
            let is_it = |shader: &&Shader| shader.kernel == kernel;
            let mut choices: Vec<_> = self.foreign.iter().filter(is_it).collect();
            if choices.is_empty() && may_use_ours {
                choices.extend(self.bundled.iter().filter(is_it));
            }
            let longer = |set| choices.iter().map(move |&next| [set, &[next][..]].concat());
            sets.iter().flat_map(|set| longer(&set[..])).collect()
        })
    }
}

/// The functions of one file that are taken for `kernel`: those that `entries` names, or else the
/// one with its name, or else those with a prefix before it.
fn claimants(kernel: &str, file: &[Rc<Function>], entries: &[(&str, &str)]) -> Vec<Rc<Function>> {
    let is_free = |name: &str| entries.iter().all(|&(_, taken)| taken != name);
    let rules: [&dyn Fn(&str) -> bool; 3] = [
        &|name| entries.contains(&(kernel, name)),
        &|name| name == kernel && is_free(name),
        &|name| name.strip_suffix(kernel).is_some_and(|rest| rest.ends_with('_')) && is_free(name),
    ];
    let matching = rules.map(|rule| file.iter().filter(|f| rule(&f.name)).cloned().collect());
    matching.into_iter().find(|found: &Vec<_>| !found.is_empty()).unwrap_or_default()
}

fn list<'a>(functions: impl Iterator<Item = &'a Rc<Function>>) -> String {
    let names: Vec<_> = functions.map(|function| &function.name[..]).collect();
    if names.is_empty() {
        "there is no kernel function".into()
    } else {
        format!("the kernel functions are {}", names.join(", "))
    }
}
