package executa

import (
	"cmp"
	"encoding/base64"
	"iter"
	"strings"

	"executa/internal/wire"
)

// As base64, this much stays under the 2 MiB line that older Agents read.
const inlineUploadLimit = 1 << 20

// Files is Anna's file store. A file's bytes travel over HTTP, to a URL that Anna signs.
type Files struct {
	ctx   *Context
	scope Scope
}

// File is a stored file.
type File struct {
	Path      string `json:"path"`
	SizeBytes int64  `json:"size_bytes"`
	ETag      string `json:"etag"`
	UpdatedAt string `json:"updated_at"`
}

// Files returns the file store, in [ScopeTool]. It needs [APSFiles].
func (c *Context) Files() Files {
	return Files{c, ScopeTool}
}

// In returns the same store in another scope.
func (f Files) In(scope Scope) Files {
	return Files{f.ctx, scope}
}

// Write creates or replaces the file at path.
func (f Files) Write(path, contentType string, content []byte) (File, error) {
	params := object{"path": path, "scope": f.scope, "content_type": contentType, "size_bytes": len(content)}
	slot, err := ask[slot](f.ctx, "files/upload_begin", params)
	if err != nil {
		return File{}, err
	}
	etag, err := slot.put(f.ctx, contentType, content)
	if err != nil {
		return File{}, err
	}
	if etag != "" {
		params["etag"] = etag
	}
	return ask[File](f.ctx, "files/upload_complete", params)
}

// Read returns the content of the file at path, if there is one.
func (f Files) Read(path string) (content []byte, found bool, err error) {
	url, found, err := f.DownloadURL(path)
	if !found {
		return nil, false, err
	}
	response, err := f.ctx.transfer(wire.Request{Method: "GET", URL: url})
	return response.Body, err == nil, err
}

// DownloadURL returns a short-lived link to the file at path, if there is one.
func (f Files) DownloadURL(path string) (url string, found bool, err error) {
	reply, err := ask[struct {
		GetURL string `json:"get_url"`
		URL    string
	}](f.ctx, "files/download_url", object{"path": path, "scope": f.scope})
	if err != nil {
		return "", false, unlessNotFound(err)
	}
	if url = cmp.Or(reply.GetURL, reply.URL); url == "" {
		return "", false, badReply("files/download_url", "it has no `get_url`")
	}
	return url, true, nil
}

// Delete removes the file at path, if it exists.
func (f Files) Delete(path string) error {
	return unlessNotFound(f.ctx.send("files/delete", nil, object{"path": path, "scope": f.scope}))
}

// List returns one page of the files whose paths start with prefix. options may be nil.
func (f Files) List(prefix string, options *PageOptions) (Page[File], error) {
	return ask[Page[File]](f.ctx, "files/list", options, object{"prefix": prefix, "scope": f.scope})
}

// All yields every file whose path starts with prefix, fetching each page when it is reached.
func (f Files) All(prefix string) iter.Seq2[File, error] {
	return all(f.List, prefix)
}

// Upload is an uploaded file.
type Upload struct {
	URL string // Where it can be downloaded, for about half an hour.
	Key string // Anna's lasting name for it, its r2_key.
}

// Upload sends a file for the user to download. It needs [HostUpload].
func (c *Context) Upload(filename, mimeType string, content []byte) (Upload, error) {
	const method = "host/uploadFile"
	file := object{"filename": filename, "mime_type": mimeType, "purpose": "user_artifact"}
	var finish []any
	if len(content) <= inlineUploadLimit {
		finish = []any{file, object{"mode": "inline", "content_b64": base64.StdEncoding.EncodeToString(content)}}
	} else {
		// Anna's sources disagree on the name of the size.
		slot, err := ask[slot](c, method, file, object{"mode": "negotiate", "expected_bytes": len(content), "size_bytes": len(content)})
		if err == nil {
			_, err = slot.put(c, mimeType, content)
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

// slot is where Anna wants a file's bytes.
type slot struct {
	PutURL       string `json:"put_url"`
	PresignedURL string `json:"presigned_url"`
	Key          string `json:"r2_key"`
	Headers      map[string]string
}

func (s slot) put(c *Context, contentType string, content []byte) (etag string, err error) {
	request := wire.Request{Method: "PUT", URL: cmp.Or(s.PutURL, s.PresignedURL), Body: content}
	if request.URL == "" {
		return "", badReply("an upload", "it has no `put_url`")
	}
	for name, value := range s.Headers {
		if strings.EqualFold(name, "Content-Type") {
			contentType = value
		} else {
			request.Headers = append(request.Headers, [2]string{name, value})
		}
	}
	request.Headers = append(request.Headers, [2]string{"Content-Type", contentType})
	response, err := c.transfer(request)
	for _, header := range response.Headers {
		if strings.EqualFold(header[0], "ETag") {
			etag = header[1]
		}
	}
	return etag, err
}

func (c *Context) transfer(request wire.Request) (wire.Response, error) {
	response, err := ask[wire.Response](c, wire.Method, request)
	if err == nil && response.Status/100 != 2 {
		return wire.Response{}, callErrorf(CodeHTTPFailed, "the server answered with status %d", response.Status)
	}
	return response, err
}
