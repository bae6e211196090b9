package executa

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"io"
)

// As base64, this much stays under the 2 MiB line that older Agents read.
const inlineUploadLimit = 1 << 20

var uploadRule = sizeRule{20 << 20, CodeUploadTooLarge, "UPLOAD_TOO_LARGE"}

// Upload is an uploaded file.
type Upload struct {
	URL string // Where it can be downloaded, for about half an hour.
	Key string // Anna's lasting name for it, its r2_key.
}

// Upload sends up to 20 MiB for the user to download. It needs [HostUpload].
func (c *Context) Upload(filename, mimeType string, content []byte) (Upload, error) {
	return c.UploadFrom(filename, mimeType, bytes.NewReader(content), int64(len(content)))
}

// UploadFrom is [Context.Upload] for a stream, which must hold exactly size bytes.
func (c *Context) UploadFrom(filename, mimeType string, content io.Reader, size int64) (Upload, error) {
	if err := uploadRule.check(filename, content, size); err != nil {
		return Upload{}, err
	}
	const method = "host/uploadFile"
	file := object{"filename": filename, "mime_type": mimeType, "purpose": "user_artifact"}
	var finish []any
	if size <= inlineUploadLimit {
		whole, err := io.ReadAll(&sized{content, size, size})
		if err != nil {
			return Upload{}, err
		}
		finish = []any{file, object{"mode": "inline", "content_b64": base64.StdEncoding.EncodeToString(whole)}}
	} else {
		// Anna's sources disagree on the name of the size.
		slot, err := ask[slot](c, method, file, object{"mode": "negotiate", "expected_bytes": size, "size_bytes": size})
		if err == nil {
			_, err = slot.put(c, mimeType, content, size)
		}
		if err != nil {
			return Upload{}, err
		}
		finish = []any{object{"mode": "confirm", "r2_key": slot.Key}}
	}
	reply, err := ask[struct {
		Key         string `json:"r2_key"`
		DownloadURL string `json:"download_url"`
		URL         string
	}](c, method, finish...)
	upload := Upload{cmp.Or(reply.DownloadURL, reply.URL), reply.Key}
	if err == nil && upload.URL == "" {
		err = badReply(method, "it has no `download_url`")
	}
	return upload, err
}
