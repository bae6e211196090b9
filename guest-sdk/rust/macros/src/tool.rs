//! `#[tool]`.

use std::num::NonZeroU32;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Error, FnArg, ItemFn, LitInt, LitStr, Result, Type};

use crate::docs::description;

pub fn expand(options: TokenStream, function: &ItemFn) -> Result<TokenStream> {
    let ItemFn { attrs, vis, sig, .. } = function;
    let ident = &sig.ident;
    let mut name = ident.unraw().to_string();
    let mut timeout = quote!(::core::option::Option::None);
    syn::meta::parser(|option| {
        if option.path.is_ident("name") {
            name = option.value()?.parse::<LitStr>()?.value();
            if name.is_empty() {
                return Err(option.error("a tool's name can't be empty"));
            }
        } else if option.path.is_ident("timeout") {
            let seconds = option.value()?.parse::<LitInt>()?.base10_parse::<NonZeroU32>()?.get();
            timeout = quote!(::core::option::Option::Some(#seconds));
        } else {
            return Err(option.error("expected `name = \"…\"` or `timeout = SECONDS`"));
        }
        Ok(())
    })
    .parse2(options)?;

    if let Some(keyword) = &sig.asyncness {
        return Err(Error::new_spanned(keyword, "remove `async`: the context's calls block until Anna answers"));
    }
    let description = description(attrs, ident)?;

    let mut arguments_type = None;
    let mut inputs = Vec::new();
    for input in &sig.inputs {
        let FnArg::Typed(typed) = input else {
            return Err(Error::new_spanned(input, "a tool is a free function, not a method"));
        };
        if let Type::Reference(_) = *typed.ty {
            inputs.push(quote_spanned!(typed.ty.span()=> _context));
        } else if arguments_type.replace(&typed.ty).is_none() {
            inputs.push(quote!(_arguments));
        } else {
            return Err(Error::new_spanned(
                input,
                "put all of a tool's parameters in one struct that derives `Arguments`",
            ));
        }
    }
    let arguments_type = arguments_type.map_or_else(|| quote!(::executa::private::NoArguments), |ty| quote!(#ty));
    let run = quote_spanned!(sig.output.span()=> ::executa::private::Outcome::encode(#ident(#(#inputs),*)));

    // Types and functions have separate namespaces, so `.tool::<greet>()` and `greet(…)` both work.
    Ok(quote! {
        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        #vis enum #ident {}

        impl ::executa::private::Tool for #ident {
            const NAME: &'static str = #name;
            const DESCRIPTION: &'static str = #description;
            const TIMEOUT: ::core::option::Option<u32> = #timeout;

            fn parameters() -> ::std::vec::Vec<::executa::private::Declaration> {
                <#arguments_type as ::executa::Arguments>::parameters()
            }

            fn run(
                _context: &::executa::Context,
                parameters: &[::executa::private::Declaration],
                arguments: ::executa::Value,
            ) -> ::executa::Result<::executa::private::Json> {
                let _arguments = ::executa::private::decode::<#arguments_type>(parameters, arguments)?;
                #run
            }
        }
    })
}
