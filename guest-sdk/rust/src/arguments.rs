//! A tool's parameters: how they are declared, checked and read.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_path_to_error::Segment;

use crate::error::INVALID_PARAMS;
use crate::parameter::{Field, Parameter, Shape};
use crate::{Error, Object, Result};

/// From here up, a float may be the rounding of some other integer.
const EXACT_INTEGER_LIMIT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// A struct whose fields are a tool's parameters. Derive it, along with serde's `Deserialize`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be a tool's arguments",
    note = "put the parameters in a struct with `#[derive(Deserialize, Arguments)]`"
)]
pub trait Arguments: DeserializeOwned {
    #[doc(hidden)]
    fn parameters() -> Vec<Declaration>;
}

/// The arguments of a tool that has no parameters.
#[derive(Deserialize)]
pub struct NoArguments {}

impl Arguments for NoArguments {
    fn parameters() -> Vec<Declaration> {
        Vec::new()
    }
}

/// One entry of a tool's `parameters` in the manifest.
#[derive(Serialize)]
pub struct Declaration {
    pub(crate) name: &'static str,
    #[serde(flatten)]
    shape: Shape,
    description: &'static str,
    required: bool,
    #[serde(skip_serializing_if = "Value::is_null")]
    default: Value,
    #[serde(skip)]
    try_read: fn(&str, &Value) -> Result<()>,
}

impl Declaration {
    /// The parameter for a field of type `T`.
    pub fn of<T: Field>(name: &'static str, description: &'static str) -> Self {
        Self {
            name,
            shape: T::Inner::shape(),
            description,
            required: T::REQUIRED,
            default: Value::Null,
            try_read: try_as::<T::Inner>,
        }
    }

    /// States the default. Serde is what fills it in.
    pub fn with_default<T: Serialize>(self, default: T) -> Self {
        // Through text, because `to_value` would widen 0.1f32 to 0.10000000149.
        let default = serde_json::to_string(&default)
            .and_then(|text| serde_json::from_str(&text))
            .unwrap_or_else(|error| panic!("the default of `{}` can't be written as JSON: {error}", self.name));
        Self { required: false, default, ..self }
    }

    /// Serde may write a type differently from how it reads it, which would put a wrong default in the manifest.
    pub(crate) fn check_default(&self) -> Result<()> {
        if self.default.is_null() { Ok(()) } else { self.shape.check(self.name, &self.default) }
    }
}

/// Checks an invoke's `arguments` and reads them.
pub fn decode<T: Arguments>(parameters: &[Declaration], arguments: Value) -> Result<T> {
    let arguments = check(parameters, arguments)?;
    // A type can refuse what the manifest allows, as a `u8` does 300, and serde doesn't say which field it was.
    T::deserialize(&arguments).or_else(|error| {
        for parameter in parameters {
            if let Some(value) = arguments.get(parameter.name) {
                (parameter.try_read)(parameter.name, value)?;
            }
        }
        Err(Error::protocol(INVALID_PARAMS, format!("invalid arguments: {error}")))
    })
}

/// Holds `arguments` to the manifest, and returns them in the form that serde reads.
fn check(parameters: &[Declaration], arguments: Value) -> Result<Value> {
    let mut arguments = match arguments {
        Value::Null => Object::new(),
        Value::Object(arguments) => arguments,
        _ => return Err(Error::protocol(INVALID_PARAMS, "`arguments` must be an object".into())),
    };
    arguments.retain(|_, value| !value.is_null());
    for (name, value) in &mut arguments {
        let Some(parameter) = parameters.iter().find(|parameter| parameter.name == name) else {
            let known: Vec<_> = parameters.iter().map(|parameter| parameter.name).collect();
            return Err(Error::invalid_argument(
                name,
                format_args!("the tool's parameters are [{}]", known.join(", ")),
            ));
        };
        restore_integers(value);
        parameter.shape.check(name, value)?;
    }
    match parameters.iter().find(|parameter| parameter.required && !arguments.contains_key(parameter.name)) {
        Some(missing) => Err(Error::invalid_argument(missing.name, "it is required")),
        None => Ok(Value::Object(arguments)),
    }
}

/// Reads one argument as a `T`, only to learn whether and where that fails.
fn try_as<T: DeserializeOwned>(name: &str, value: &Value) -> Result<()> {
    serde_path_to_error::deserialize::<_, T>(value).map(drop).map_err(|error| {
        let place = match error.path().iter().next() {
            None => name.into(),
            Some(Segment::Seq { .. }) => format!("{name}{}", error.path()),
            Some(_) => format!("{name}.{}", error.path()),
        };
        Error::invalid_argument(&place, error.inner())
    })
}

/// Models write `3.0` for 3. Serde reads an integer as a float, but not the other way round.
fn restore_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(restore_integers),
        Value::Object(members) => members.values_mut().for_each(restore_integers),
        Value::Number(number) => {
            if let Some(float) = number.as_f64()
                && float.fract() == 0.0
                && float.abs() < EXACT_INTEGER_LIMIT
            {
                *number = (float as i64).into();
            }
        }
        _ => {}
    }
}
