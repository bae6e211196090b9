//! Texts as vectors.

use serde::{Deserialize, Deserializer};

use super::Request;
use crate::Context;

impl Context {
    /// One vector for each text. Needs `llm.embed`.
    pub fn embed(&self, texts: &[impl AsRef<str>]) -> Request<'_, Embeddings> {
        Request::new(self, "embeddings/create").param("input", texts.iter().map(AsRef::as_ref).collect::<Vec<_>>())
    }
}

impl Request<'_, Embeddings> {
    options! {
        /// A model other than Anna's own.
        model(&str) = "model";
    }
}

replies! {
    /// The reply to [`Context::embed`].
    pub struct Embeddings {
        /// The vectors, in the order of the texts.
        #[serde(rename = "data", deserialize_with = "in_order")]
        pub vectors: Vec<Vec<f32>>,
        /// The model that made them. Only vectors from one model can be compared.
        pub model: String,
    }
}

fn in_order<'de, D: Deserializer<'de>>(data: D) -> Result<Vec<Vec<f32>>, D::Error> {
    #[derive(Deserialize)]
    struct Item {
        #[serde(default)]
        index: usize,
        embedding: Vec<f32>,
    }
    let mut items = Vec::<Item>::deserialize(data)?;
    items.sort_by_key(|item| item.index);
    Ok(items.into_iter().map(|item| item.embedding).collect())
}
