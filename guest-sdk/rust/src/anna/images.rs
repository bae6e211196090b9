//! Generated and edited images.

use super::Request;
use crate::Context;

impl Context {
    /// Draws `prompt`. Needs `llm.image`.
    pub fn generate_image(&self, prompt: &str) -> Request<'_, Images> {
        Request::new(self, "image/generate").param("prompt", prompt)
    }

    /// Changes the image at `url` as `prompt` says. Needs `llm.image.edit`.
    pub fn edit_image(&self, url: &str, prompt: &str) -> Request<'_, Images> {
        Request::new(self, "image/edit").param("image_url", url).param("prompt", prompt)
    }
}

impl Request<'_, Images> {
    options! {
        /// How many images to make.
        count(u32) = "n";
        /// Their size, such as `1024x1024`.
        size(&str) = "size";
        /// Their quality, in the model's terms.
        quality(&str) = "quality";
        /// Their file format, such as `png`.
        output_format(&str) = "output_format";
        /// Images for a new one to resemble.
        reference_urls(&[&str]) = "reference_image_urls";
        /// An image that marks the part to edit.
        mask_url(&str) = "mask_url";
    }
}

replies! {
    /// The reply to [`Context::generate_image`] and [`Context::edit_image`].
    pub struct Images {
        /// The images.
        pub images: Vec<Image>,
        /// The model that made them.
        pub model: String,
    }

    /// One image.
    #[serde(rename_all = "camelCase")]
    pub struct Image {
        /// Where it can be downloaded.
        pub url: String,
        /// Its type, such as `image/png`.
        pub mime_type: String,
        /// Its width in pixels.
        pub width: Option<u32>,
        /// Its height in pixels.
        pub height: Option<u32>,
    }
}
