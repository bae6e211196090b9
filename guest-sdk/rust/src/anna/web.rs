//! Searching and reading the web through Anna.

use super::Request;
use crate::Context;

/// Anna's web access.
#[derive(Clone, Copy)]
pub struct Web<'a>(&'a Context);

impl Context {
    /// Anna's web access. For an API, use [`http`](Self::http).
    pub fn web(&self) -> Web<'_> {
        Web(self)
    }
}

impl<'a> Web<'a> {
    /// Searches for pages. Needs `web.search`.
    pub fn search(self, query: &str) -> Request<'a, SearchHits> {
        Request::new(self.0, "web/search").param("query", query)
    }

    /// Reads up to ten pages, each of which may fail alone. Needs `web.fetch`.
    pub fn fetch(self, urls: &[impl AsRef<str>]) -> Request<'a, FetchedPages> {
        Request::new(self.0, "web/fetch").param("urls", urls.iter().map(AsRef::as_ref).collect::<Vec<_>>())
    }

    /// Searches for images. Needs `web.image_search`.
    pub fn search_images(self, query: &str) -> Request<'a, ImageHits> {
        Request::new(self.0, "web/image_search").param("query", query)
    }

    /// Copies an image into Anna's file store. Needs `web.image_fetch`.
    pub fn fetch_image(self, url: &str) -> Request<'a, FetchedImage> {
        Request::new(self.0, "web/image_fetch").param("url", url)
    }
}

impl Request<'_, SearchHits> {
    options! {
        /// The most results to return.
        max_results(u32) = "max_results";
        /// `general` or `news`.
        topic(&str) = "topic";
        /// `day`, `week`, `month` or `year`.
        time_range(&str) = "time_range";
        /// The only sites to search.
        include_domains(&[&str]) = "include_domains";
        /// Sites to leave out.
        exclude_domains(&[&str]) = "exclude_domains";
    }
}

impl Request<'_, FetchedPages> {
    options! {
        /// `markdown` or `text`.
        format(&str) = "format";
        /// The most characters of each page.
        max_chars(u32) = "max_chars";
    }
}

impl Request<'_, ImageHits> {
    options! {
        /// The most results to return.
        max_results(u32) = "max_results";
        /// `any`, `wide`, `tall` or `square`.
        aspect(&str) = "aspect";
    }
}

replies! {
    /// The reply to [`Web::search`].
    pub struct SearchHits {
        /// The best first.
        pub results: Vec<SearchHit>,
    }

    /// A page that was found.
    pub struct SearchHit {
        /// Its title.
        pub title: String,
        /// Its address.
        pub url: String,
        /// A passage from it.
        pub snippet: String,
        /// Its site's name.
        pub site: String,
        /// When it was published.
        pub published_at: Option<String>,
    }

    /// The reply to [`Web::fetch`].
    pub struct FetchedPages {
        /// One for each URL.
        pub pages: Vec<FetchedPage>,
    }

    /// A page that was asked for.
    pub struct FetchedPage {
        /// The address asked for.
        pub url: String,
        /// Whether it could be read.
        pub ok: bool,
        /// Its title.
        pub title: String,
        /// Its text.
        pub content: String,
        /// Whether the text was cut short.
        pub truncated: bool,
        /// Why it couldn't be read.
        pub error: Option<String>,
    }

    /// The reply to [`Web::search_images`].
    pub struct ImageHits {
        /// The best first.
        pub results: Vec<ImageHit>,
    }

    /// An image that was found.
    pub struct ImageHit {
        /// Its address.
        pub image_url: String,
        /// The page that shows it.
        pub source_url: String,
        /// Its title.
        pub title: String,
        /// Its width in pixels.
        pub width: Option<u32>,
        /// Its height in pixels.
        pub height: Option<u32>,
    }

    /// The reply to [`Web::fetch_image`].
    pub struct FetchedImage {
        /// Its path in the file store.
        pub path: String,
        /// Where the copy can be downloaded.
        #[serde(rename = "get_url")]
        pub url: String,
        /// Its type, such as `image/png`.
        pub mime_type: String,
        /// Its size.
        #[serde(rename = "bytes_size")]
        pub size_bytes: u64,
    }
}
