package executa

import (
	"bytes"
	"cmp"
	"io"
	"iter"
	"strconv"

	"executa/internal/wire"
)

var fileRule = sizeRule{256 << 20, CodeFileTooLarge, "STORAGE_VALUE_TOO_LARGE"}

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

// Write creates or replaces the file at path, with up to 256 MiB.
// Anna drops the old file as the upload begins.
func (f Files) Write(path, contentType string, content []byte) (File, error) {
	return f.WriteFrom(path, contentType, bytes.NewReader(content), int64(len(content)))
}

// WriteFrom is [Files.Write] for a stream, which must hold exactly size bytes.
func (f Files) WriteFrom(path, contentType string, content io.Reader, size int64) (File, error) {
	if err := fileRule.check(path, content, size); err != nil {
		return File{}, err
	}
	params := object{"path": path, "scope": f.scope, "content_type": contentType, "size_bytes": size}
	slot, err := ask[slot](f.ctx, "files/upload_begin", params)
	if err != nil {
		return File{}, err
	}
	etag, err := slot.put(f.ctx, contentType, content, size)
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
	response, found, err := f.download(path)
	if !found {
		return nil, false, err
	}
	defer response.Body.Close()
	// A buffer that grew would need the file's size twice over.
	size, _ := strconv.ParseInt(response.Header("Content-Length"), 10, 64)
	buffer := bytes.NewBuffer(make([]byte, 0, min(max(size, 0), fileRule.limit)+bytes.MinRead))
	if _, err := buffer.ReadFrom(response.Body); err != nil {
		return nil, false, err
	}
	return buffer.Bytes(), true, nil
}

// Open is [Files.Read] as a stream. Closing it ends the download.
func (f Files) Open(path string) (content io.ReadCloser, found bool, err error) {
	response, found, err := f.download(path)
	return response.Body, found, err
}

func (f Files) download(path string) (response wire.Response, found bool, err error) {
	url, found, err := f.DownloadURL(path)
	if found {
		response, err = f.ctx.transfer(wire.Request{Method: "GET", URL: url})
	}
	return response, found && err == nil, err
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
// Unfinished uploads are left out, so a page may be empty and still have a next one.
func (f Files) List(prefix string, options *PageOptions) (Page[File], error) {
	rows, err := ask[Page[struct {
		File
		Metadata object
	}]](f.ctx, "files/list", options, object{"prefix": prefix, "scope": f.scope})
	page := Page[File]{Items: make([]File, 0, len(rows.Items)), NextCursor: rows.NextCursor}
	for _, row := range rows.Items {
		if row.Metadata["__pending"] != true {
			page.Items = append(page.Items, row.File)
		}
	}
	return page, err
}

// All yields every file whose path starts with prefix, fetching each page when it is reached.
func (f Files) All(prefix string) iter.Seq2[File, error] {
	return all(f.List, prefix)
}
