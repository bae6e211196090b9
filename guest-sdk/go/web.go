package executa

// Web searches and reads the web through Anna. For an API, use package executahttp.
type Web struct{ ctx *Context }

// Web returns Anna's web access.
func (c *Context) Web() Web {
	return Web{c}
}

// SearchOptions are the options of [Web.Search].
type SearchOptions struct {
	MaxResults     int      `json:"max_results,omitempty"`
	Topic          string   `json:"topic,omitempty"`      // general or news.
	TimeRange      string   `json:"time_range,omitempty"` // day, week, month or year.
	IncludeDomains []string `json:"include_domains,omitempty"`
	ExcludeDomains []string `json:"exclude_domains,omitempty"`
}

// SearchHit is a page that was found.
type SearchHit struct {
	Title       string `json:"title"`
	URL         string `json:"url"`
	Snippet     string `json:"snippet"`
	Site        string `json:"site"`
	PublishedAt string `json:"published_at"`
}

// Search returns pages, the best first. options may be nil. It needs [WebSearch].
func (w Web) Search(query string, options *SearchOptions) ([]SearchHit, error) {
	reply, err := ask[struct{ Results []SearchHit }](w.ctx, "web/search", options, object{"query": query})
	return reply.Results, err
}

// FetchOptions are the options of [Web.Fetch].
type FetchOptions struct {
	Format   string `json:"format,omitempty"` // markdown or text.
	MaxChars int    `json:"max_chars,omitempty"`
}

// FetchedPage is a page that was asked for.
type FetchedPage struct {
	URL       string `json:"url"`
	OK        bool   `json:"ok"`
	Title     string `json:"title"`
	Content   string `json:"content"`
	Truncated bool   `json:"truncated"`
	Error     string `json:"error"` // Why it is not OK.
}

// Fetch reads up to ten pages, each of which may fail alone. options may be nil. It needs [WebFetch].
func (w Web) Fetch(urls []string, options *FetchOptions) ([]FetchedPage, error) {
	reply, err := ask[struct{ Pages []FetchedPage }](w.ctx, "web/fetch", options, object{"urls": urls})
	return reply.Pages, err
}

// ImageSearchOptions are the options of [Web.SearchImages].
type ImageSearchOptions struct {
	MaxResults int    `json:"max_results,omitempty"`
	Aspect     string `json:"aspect,omitempty"` // any, wide, tall or square.
}

// ImageHit is an image that was found.
type ImageHit struct {
	ImageURL  string `json:"image_url"`
	SourceURL string `json:"source_url"` // The page that shows it.
	Title     string `json:"title"`
	Width     int    `json:"width"`
	Height    int    `json:"height"`
}

// SearchImages returns images, the best first. options may be nil. It needs [WebImageSearch].
func (w Web) SearchImages(query string, options *ImageSearchOptions) ([]ImageHit, error) {
	reply, err := ask[struct{ Results []ImageHit }](w.ctx, "web/image_search", options, object{"query": query})
	return reply.Results, err
}

// FetchedImage is an image in Anna's file store.
type FetchedImage struct {
	Path      string `json:"path"`
	URL       string `json:"get_url"`
	MIMEType  string `json:"mime_type"`
	SizeBytes int64  `json:"bytes_size"`
}

// FetchImage copies an image into Anna's file store. It needs [WebImageFetch].
func (w Web) FetchImage(url string) (FetchedImage, error) {
	return ask[FetchedImage](w.ctx, "web/image_fetch", object{"url": url})
}
