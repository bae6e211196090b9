package executa

// ImageOptions are the options of [Context.GenerateImage] and [Context.EditImage].
type ImageOptions struct {
	Count         int      `json:"n,omitempty"`
	Size          string   `json:"size,omitempty"` // Such as 1024x1024.
	Quality       string   `json:"quality,omitempty"`
	OutputFormat  string   `json:"output_format,omitempty"`        // Such as png.
	ReferenceURLs []string `json:"reference_image_urls,omitempty"` // Images for a new one to resemble.
	MaskURL       string   `json:"mask_url,omitempty"`             // An image that marks the part to edit.
}

// Image is a generated or edited image.
type Image struct {
	URL           string
	MIMEType      string
	Width, Height int
}

// GenerateImage draws prompt. options may be nil. It needs [LLMImage].
func (c *Context) GenerateImage(prompt string, options *ImageOptions) ([]Image, error) {
	reply, err := ask[struct{ Images []Image }](c, "image/generate", options, object{"prompt": prompt})
	return reply.Images, err
}

// EditImage changes the image at url as prompt says. options may be nil. It needs [LLMImageEdit].
func (c *Context) EditImage(url, prompt string, options *ImageOptions) ([]Image, error) {
	reply, err := ask[struct{ Images []Image }](c, "image/edit", options, object{"image_url": url, "prompt": prompt})
	return reply.Images, err
}
