//! The macros of the `executa` crate, which re-exports them.

mod derive;
mod docs;
mod tool;

use proc_macro::TokenStream;
use syn::{DeriveInput, ItemFn, parse_macro_input};

/// Makes a function a tool, described by its doc comment.
///
/// The function takes a `&Context`, a struct that derives `Arguments`, both or neither, and returns a `Result` of
/// anything that serde can serialize. It stays an ordinary function, which tests can call.
///
/// `#[tool(name = "…")]` replaces the function's name, and `#[tool(timeout = 120)]` sets the timeout in seconds.
#[proc_macro_attribute]
pub fn tool(options: TokenStream, item: TokenStream) -> TokenStream {
    let function = parse_macro_input!(item as ItemFn);
    let generated = tool::expand(options.into(), &function).unwrap_or_else(syn::Error::into_compile_error);
    quote::quote!(#function #generated).into()
}

/// Makes each field of a struct a tool's parameter, described by its doc comment.
///
/// A field is optional if it is an `Option` or has a serde `default`. Serde's `rename`, `rename_all`, `flatten` and
/// `skip` apply too.
#[proc_macro_derive(Arguments, attributes(serde))]
pub fn arguments(item: TokenStream) -> TokenStream {
    derive::arguments(&parse_macro_input!(item as DeriveInput)).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Lets a type of your own be a parameter.
///
/// An enum of plain variants is a `string` with a list of choices, and a struct is an `object`. A newtype, or a type
/// with serde's `from` or `try_from`, is whatever it is read from.
#[proc_macro_derive(Parameter, attributes(serde))]
pub fn parameter(item: TokenStream) -> TokenStream {
    derive::parameter(&parse_macro_input!(item as DeriveInput)).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// What the macros refuse, and that they say how to fix it.
#[cfg(test)]
mod tests {
    use proc_macro2::TokenStream;
    use quote::quote;
    use syn::parse_quote;

    use crate::{derive, tool};

    #[track_caller]
    fn assert_refused(outcome: syn::Result<TokenStream>, advice: &str) {
        let message = outcome.expect_err("it was accepted").to_string();
        assert!(message.contains(advice), "{message}");
    }

    #[test]
    fn bad_tools() {
        let plain = parse_quote!(
            #[doc = "Runs."]
            fn run() {}
        );
        assert_refused(tool::expand(quote!(timeout = 0), &plain), "zero");
        assert_refused(tool::expand(quote!(name = ""), &plain), "can't be empty");
        assert_refused(tool::expand(quote!(seconds = 1), &plain), "timeout = SECONDS");
        for (function, advice) in [
            (
                parse_quote!(
                    fn run() {}
                ),
                "add a `///` comment",
            ),
            (
                parse_quote!(
                    #[doc = "Runs."]
                    async fn run() {}
                ),
                "remove `async`",
            ),
            (
                parse_quote!(
                    #[doc = "Runs."]
                    fn run(&self) {}
                ),
                "not a method",
            ),
            (
                parse_quote!(
                    #[doc = "Runs."]
                    fn run(a: u8, b: u8) {}
                ),
                "one struct",
            ),
        ] {
            assert_refused(tool::expand(quote!(), &function), advice);
        }
    }

    #[test]
    fn bad_arguments() {
        for (input, advice) in [
            (
                parse_quote!(
                    struct A {
                        a: u8,
                    }
                ),
                "add a `///` comment",
            ),
            (
                parse_quote!(
                    struct A(u8, u8);
                ),
                "field by field",
            ),
            (
                parse_quote!(
                    #[serde(from = "B")]
                    struct A {}
                ),
                "field by field",
            ),
            (
                parse_quote!(
                    struct A {
                        #[serde(with = "hex")]
                        a: Vec<u8>,
                    }
                ),
                "try_from",
            ),
            (
                parse_quote!(
                    struct A {
                        #[serde(alias = "b")]
                        a: u8,
                    }
                ),
                "remove `alias`",
            ),
        ] {
            assert_refused(derive::arguments(&input), advice);
        }
    }

    #[test]
    fn bad_parameters() {
        for (input, advice) in [
            (
                parse_quote!(
                    enum A {
                        B(u8),
                    }
                ),
                "can't hold data",
            ),
            (
                parse_quote!(
                    enum A {}
                ),
                "at least one choice",
            ),
            (
                parse_quote!(
                    #[serde(tag = "t")]
                    enum A {
                        B,
                    }
                ),
                "no parameter type",
            ),
            (
                parse_quote!(
                    struct A(u8, u8);
                ),
                "no parameter type",
            ),
        ] {
            assert_refused(derive::parameter(&input), advice);
        }
    }
}
