//! `#[derive(Arguments)]` and `#[derive(Parameter)]`.
//!
//! Both read a type with serde's own parser, so the manifest can't disagree with what serde accepts.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use serde_derive_internals::ast::{Container, Data, Field, Style, Variant};
use serde_derive_internals::attr::{Default, TagType};
use serde_derive_internals::{Ctxt, Derive};
use syn::spanned::Spanned;
use syn::{DeriveInput, Error, Result, Type};

use crate::docs::description;

pub fn arguments(input: &DeriveInput) -> Result<TokenStream> {
    let container = parse(input)?;
    let fields = match &container.data {
        Data::Struct(Style::Struct, fields) if read_from(&container).is_none() => fields,
        _ => return Err(Error::new_spanned(&input.ident, "`Arguments` needs a struct that is read field by field")),
    };
    let steps = fields
        .iter()
        .filter(|field| !field.attrs.skip_deserializing())
        .map(|field| declare(field, &container))
        .collect::<Result<Vec<_>>>()?;
    let method = quote! {
        fn parameters() -> ::std::vec::Vec<::executa::private::Declaration> {
            let mut parameters = ::std::vec::Vec::new();
            #(parameters.extend(#steps);)*
            parameters
        }
    };
    Ok(implement(input, quote!(Arguments), method))
}

pub fn parameter(input: &DeriveInput) -> Result<TokenStream> {
    let container = parse(input)?;
    let shape = match (read_from(&container), &container.data) {
        (Some(ty), _) => quote_spanned!(ty.span()=> <#ty as ::executa::Parameter>::shape()),
        (None, Data::Struct(Style::Struct, _)) => quote!(::executa::private::Shape::object()),
        (None, Data::Enum(variants)) if matches!(container.attrs.tag(), TagType::External) => choices(input, variants)?,
        _ => {
            return Err(Error::new_spanned(
                &input.ident,
                "Anna has no parameter type for this; use a struct with named fields",
            ));
        }
    };
    Ok(implement(input, quote!(Parameter), quote!(fn shape() -> ::executa::private::Shape { #shape })))
}

fn parse(input: &DeriveInput) -> Result<Container<'_>> {
    let errors = Ctxt::new();
    let container = Container::from_ast(&errors, input, Derive::Deserialize, &format_ident!("__private"));
    errors.check()?;
    container.ok_or_else(|| Error::new_spanned(&input.ident, "expected a struct or an enum"))
}

/// The type that serde reads in place of this one, if there is one.
fn read_from<'a>(container: &'a Container) -> Option<&'a Type> {
    let inner = match &container.data {
        Data::Struct(Style::Newtype, fields) => fields.first(),
        Data::Struct(_, fields) if container.attrs.transparent() => {
            fields.iter().find(|field| !field.attrs.skip_deserializing() && field.attrs.default().is_none())
        }
        _ => None,
    };
    container.attrs.type_from().or(container.attrs.type_try_from()).or(inner.map(|field| field.ty))
}

/// An expression for the parameters that one field contributes.
fn declare(field: &Field, container: &Container) -> Result<TokenStream> {
    let Field { ty, member, attrs, original } = field;
    if attrs.deserialize_with().is_some() {
        let fix = "`with` hides this field's JSON type; use a type with `#[serde(try_from = \"…\")]` that derives `Parameter`";
        return Err(Error::new_spanned(member, fix));
    }
    if attrs.aliases().len() > 1 {
        return Err(Error::new_spanned(member, "Anna knows a parameter by one name; remove `alias`"));
    }
    if attrs.flatten() {
        return Ok(quote_spanned!(ty.span()=> <#ty as ::executa::Arguments>::parameters()));
    }
    let name = attrs.name().deserialize_name();
    let description = description(&original.attrs, member)?;
    let default = match (attrs.default(), container.attrs.default()) {
        (Default::Path(function), _) => Some(quote!(#function())),
        (Default::Default, _) => Some(quote!(<#ty as ::core::default::Default>::default())),
        (Default::None, Default::Path(function)) => Some(quote!(#function().#member)),
        (Default::None, Default::Default) => Some(quote!(<Self as ::core::default::Default>::default().#member)),
        (Default::None, Default::None) => None,
    };
    let default = default.map(|value| quote_spanned!(ty.span()=> .with_default::<#ty>(#value)));
    Ok(quote_spanned!(ty.span()=> [::executa::private::Declaration::of::<#ty>(#name, #description) #default]))
}

fn choices(input: &DeriveInput, variants: &[Variant]) -> Result<TokenStream> {
    let mut names = Vec::new();
    for variant in variants.iter().filter(|variant| !variant.attrs.skip_deserializing()) {
        if !matches!(variant.style, Style::Unit) || variant.attrs.untagged() {
            return Err(Error::new_spanned(
                &variant.ident,
                "Anna's enums are lists of strings, so a variant can't hold data",
            ));
        }
        names.push(variant.attrs.name().deserialize_name());
    }
    if names.is_empty() {
        return Err(Error::new_spanned(&input.ident, "a parameter needs at least one choice"));
    }
    Ok(quote!(::executa::private::Shape::one_of(&[#(#names),*])))
}

fn implement(input: &DeriveInput, name: TokenStream, method: TokenStream) -> TokenStream {
    let ident = &input.ident;
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    quote! {
        #[automatically_derived]
        impl #parameters ::executa::#name for #ident #arguments #bounds { #method }
    }
}
