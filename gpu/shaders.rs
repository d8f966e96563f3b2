//! Which MSL is under test, compiled when it is first needed.

use std::cell::RefCell;
use std::collections::HashMap;

use super::device::{Device, Handle, Kernel, Source};
use super::translate::kernel_names;
use crate::{Error, Result};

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

/// Files of MSL, and the entry points in them that have a reference.
pub(super) struct Shaders {
    files: Vec<Source>,
    file_of: HashMap<String, usize>,
    is_bundled: bool,
    /// By file, and by the value of function constant 0.
    modules: RefCell<HashMap<(usize, bool), Handle>>,
}

impl Shaders {
    fn new(files: Vec<Source>, is_bundled: bool) -> Self {
        let names = |(index, file)| kernel_names(file).into_iter().map(move |name| (name, index));
        let file_of = files.iter().enumerate().flat_map(names).collect();
        Self { files, file_of, is_bundled, modules: RefCell::default() }
    }

    pub fn bundled() -> Self {
        Self::new(BUNDLED.iter().map(|(name, text)| Source::new(name, text)).collect(), true)
    }

    /// Someone else's file, which must define at least one of `known`.
    pub fn foreign(file: Source, known: &[&str]) -> Result<Self> {
        let shaders = Self::new(vec![file], false);
        if !known.iter().any(|name| shaders.has(name)) {
            return Err(Error::malformed(format!(
                "{} defines none of the known kernels: {}",
                shaders.files[0].name,
                known.join(", ")
            )));
        }
        Ok(shaders)
    }

    pub fn has(&self, name: &str) -> bool {
        self.file_of.contains_key(name)
    }

    /// Whether they are ours, which also define what the originals leave undefined.
    pub fn is_bundled(&self) -> bool {
        self.is_bundled
    }

    /// The kernel `name`, which [`Shaders::has`], with function constant 0 set to `constant`.
    pub fn kernel(
        &self,
        device: &dyn Device,
        name: &'static str,
        constant: bool,
    ) -> Result<Kernel> {
        let key = (self.file_of[name], constant);
        let mut modules = self.modules.borrow_mut();
        let module = match modules.get(&key) {
            Some(module) => module.clone(),
            None => device.compile(&self.files[key.0], &[constant])?,
        };
        modules.insert(key, module.clone());
        Ok(Kernel { module, name })
    }
}
