//! Turns doc comments into descriptions.

use quote::ToTokens;
use syn::{Attribute, Error, Expr, Lit, Meta, Result};

/// The doc comment of `owner`. Anna requires a description, so a missing one is an error.
pub fn description(attributes: &[Attribute], owner: impl ToTokens) -> Result<String> {
    let comments = attributes.iter().filter_map(doc_text).collect::<Vec<_>>().join("\n");
    let lines: Vec<_> = comments.lines().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
    match lines.join("\n").trim() {
        "" => Err(Error::new_spanned(owner, "add a `///` comment here: it is the description that the model reads")),
        text => Ok(text.to_owned()),
    }
}

fn doc_text(attribute: &Attribute) -> Option<String> {
    if let Meta::NameValue(pair) = &attribute.meta
        && pair.path.is_ident("doc")
        && let Expr::Lit(literal) = &pair.value
        && let Lit::Str(text) = &literal.lit
    {
        return Some(text.value());
    }
    None
}
