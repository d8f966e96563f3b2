//! Keyword arguments that many functions share. The stubs list them.

use std::str::FromStr;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::{OrRaise, invalid};

pub type Dict<'py> = Bound<'py, PyDict>;

/// The keyword arguments that have not been taken yet.
pub struct Keywords<'py>(Option<Dict<'py>>);

impl<'py> Keywords<'py> {
    /// Lets `take` pick its keywords, and refuses any that it leaves.
    pub fn parse<T>(
        given: Option<&Dict<'py>>,
        take: impl FnOnce(&Self) -> PyResult<T>,
    ) -> PyResult<T> {
        let keywords = Self(given.map(|given| given.copy()).transpose()?);
        let taken = take(&keywords)?;
        match keywords.0.and_then(|left| left.iter().next()) {
            Some((name, _)) => {
                Err(PyTypeError::new_err(format!("unexpected keyword argument '{name}'")))
            }
            None => Ok(taken),
        }
    }

    /// The value of a keyword, unless it is absent or `None`.
    pub fn take<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<T>> {
        let Some(left) = &self.0 else { return Ok(None) };
        let Some(value) = left.get_item(name)? else { return Ok(None) };
        left.del_item(name)?;
        value.extract::<Option<T>>().map_err(|error| {
            let (py, error): (_, PyErr) = (value.py(), error.into());
            PyErr::from_type(error.get_type(py), format!("argument '{name}': {}", error.value(py)))
        })
    }

    /// Overwrites a default if its keyword was given.
    pub fn set<T: FromPyObjectOwned<'py>>(&self, name: &str, field: &mut T) -> PyResult<()> {
        if let Some(value) = self.take(name)? {
            *field = value;
        }
        Ok(())
    }

    /// A keyword whose value is a name that the library parses.
    pub fn named<T: FromStr<Err = bitmirror::Error>>(&self, name: &str) -> PyResult<Option<T>> {
        self.take::<String>(name)?.map(|text| text.parse().or_raise()).transpose()
    }

    /// A keyword whose value is one of the names of `choices`.
    pub fn chosen<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> PyResult<Option<T>> {
        self.take::<String>(name)?.map(|text| choose(name, &text, choices)).transpose()
    }
}

pub fn choose<T: Copy>(argument: &str, text: &str, choices: &[(&str, T)]) -> PyResult<T> {
    let found = choices.iter().find(|(name, _)| *name == text);
    found.map(|&(_, choice)| choice).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        invalid(format!("{argument} is {text:?}, but must be one of {}", names.join(", ")))
    })
}
