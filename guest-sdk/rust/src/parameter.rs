//! The Rust types that Anna's six parameter types can express.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::Hash;
use std::num::{NonZeroU8, NonZeroU16, NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Error, Object, Result};

/// A type that a parameter can have. Derive it for your own enums and structs.
///
/// A type that Anna can't express doesn't compile. It has no tuples, no type for "anything" and no null:
///
/// ```compile_fail,E0277
/// #[derive(serde::Deserialize, executa::Arguments)]
/// struct Plot {
///     /// The points.
///     points: Vec<Option<f64>>,
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "Anna has no parameter type for `{Self}`",
    note = "use a string, number, bool, list or map, or `#[derive(Parameter)]` on a type of your own"
)]
pub trait Parameter: DeserializeOwned {
    #[doc(hidden)]
    fn shape() -> Shape;
}

/// A parameter, or an `Option` of one. Anna has no null type, so an `Option` can't go any deeper.
#[diagnostic::on_unimplemented(
    message = "Anna has no parameter type for `{Self}`",
    note = "use a string, number, bool, list or map, or `#[derive(Parameter)]` on a type of your own"
)]
pub trait Field {
    type Inner: Parameter;
    const REQUIRED: bool;
}

#[diagnostic::do_not_recommend]
impl<T: Parameter> Field for T {
    type Inner = T;
    const REQUIRED: bool = true;
}

impl<T: Parameter> Field for Option<T> {
    type Inner = T;
    const REQUIRED: bool = false;
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    String,
    Integer,
    Number,
    Boolean,
    Array,
    Object,
}

/// A parameter's type, as the manifest states it.
#[derive(Serialize)]
pub struct Shape {
    #[serde(rename = "type")]
    kind: Kind,
    #[serde(rename = "enum", skip_serializing_if = "Option::is_none")]
    choices: Option<&'static [&'static str]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    items: Option<Box<Shape>>,
}

impl Shape {
    fn plain(kind: Kind) -> Self {
        Self { kind, choices: None, items: None }
    }

    fn array_of<T: Parameter>() -> Self {
        Self { items: Some(Box::new(T::shape())), ..Self::plain(Kind::Array) }
    }

    /// Any object: Anna reads no nested properties.
    pub fn object() -> Self {
        Self::plain(Kind::Object)
    }

    /// A string from a list.
    pub fn one_of(choices: &'static [&'static str]) -> Self {
        Self { choices: Some(choices), ..Self::plain(Kind::String) }
    }

    /// Holds `value` to the manifest, which is stricter than serde: that would take an array for a struct.
    pub(crate) fn check(&self, name: &str, value: &Value) -> Result<()> {
        let (fits, expected) = match self.kind {
            Kind::String => (value.is_string(), "a string"),
            Kind::Integer => (value.is_i64() || value.is_u64(), "an integer"),
            Kind::Number => (value.is_number(), "a number"),
            Kind::Boolean => (value.is_boolean(), "true or false"),
            Kind::Array => (value.is_array(), "an array"),
            Kind::Object => (value.is_object(), "an object"),
        };
        if !fits {
            return Err(Error::invalid_argument(name, format_args!("expected {expected}")));
        }
        if let (Some(choices), Value::String(choice)) = (self.choices, value)
            && !choices.contains(&choice.as_str())
        {
            return Err(Error::invalid_argument(name, format_args!("expected one of {}", choices.join(", "))));
        }
        if let (Some(shape), Value::Array(items)) = (&self.items, value) {
            for (index, item) in items.iter().enumerate() {
                shape.check(&format!("{name}[{index}]"), item)?;
            }
        }
        Ok(())
    }
}

macro_rules! parameters {
    (@one [$($generics:tt)*] $shape:expr => $ty:ty) => {
        impl<$($generics)*> Parameter for $ty {
            fn shape() -> Shape {
                $shape
            }
        }
    };
    ($generics:tt $shape:expr => $($ty:ty),+) => { $(parameters!(@one $generics $shape => $ty);)+ };
}

parameters!([] Shape::plain(Kind::String) => String, char, PathBuf);
parameters!([] Shape::plain(Kind::Integer) => i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);
parameters!([] Shape::plain(Kind::Integer) => NonZeroU8, NonZeroU16, NonZeroU32, NonZeroU64, NonZeroUsize);
parameters!([] Shape::plain(Kind::Number) => f32, f64);
parameters!([] Shape::plain(Kind::Boolean) => bool);
parameters!([T: Parameter] Shape::array_of::<T>() => Vec<T>, VecDeque<T>);
parameters!([T: Parameter + Ord] Shape::array_of::<T>() => BTreeSet<T>);
parameters!([T: Parameter + Eq + Hash] Shape::array_of::<T>() => HashSet<T>);
parameters!([T: DeserializeOwned] Shape::object() => BTreeMap<String, T>, HashMap<String, T>);
parameters!([] Shape::object() => Object);
