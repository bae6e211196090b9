package executa

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"executa/internal/wire"
)

// slot is where Anna wants a file's bytes.
type slot struct {
	PutURL       string `json:"put_url"`
	PresignedURL string `json:"presigned_url"`
	Key          string `json:"r2_key"`
	Headers      map[string]string
}

func (s slot) put(c *Context, contentType string, content io.Reader, size int64) (etag string, err error) {
	request := wire.Request{Method: "PUT", URL: cmp.Or(s.PutURL, s.PresignedURL), Body: &sized{content, size, size}, Length: size}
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
	if err != nil {
		return "", err
	}
	response.Body.Close()
	return response.Header("ETag"), nil
}

func (c *Context) transfer(request wire.Request) (wire.Response, error) {
	response, err := wire.Exchange(c, request)
	if err == nil && response.Status/100 != 2 {
		response.Body.Close()
		return wire.Response{}, callErrorf(CodeHTTPFailed, "the server answered with status %d", response.Status)
	}
	return response, err
}

// sizeRule is one of Anna's own limits, and its error for it.
type sizeRule struct {
	limit int64
	code  int
	name  string
}

// check refuses what is bound to fail, before anything has begun.
func (r sizeRule) check(file string, content io.Reader, size int64) error {
	switch {
	case size < 0:
		return fmt.Errorf("the size of `%s` is %d; Anna needs its real length before the upload", file, size)
	case size > r.limit:
		const format = "`%s` has %d bytes, and Anna takes at most %d MiB; split or compress it"
		return namedError(r.code, r.name, fmt.Sprintf(format, file, size, r.limit>>20))
	case size == 0:
		// A request with no body would never read it.
		_, err := io.ReadAll(&sized{content, 0, 0})
		return err
	}
	return nil
}

// sized fails in place of giving its last bytes if more follow, so a wrong file is never whole.
type sized struct {
	content    io.Reader
	size, left int64
}

func (s *sized) Read(buffer []byte) (count int, err error) {
	if s.left > 0 {
		count, err = s.content.Read(buffer[:min(int64(len(buffer)), s.left)])
		s.left -= int64(count)
	}
	if s.left > 0 && err == io.EOF {
		return 0, fmt.Errorf("the content ended after %d of its %d bytes", s.size-s.left, s.size)
	} else if s.left > 0 || err != nil {
		return count, err
	}
	if _, err = io.ReadFull(s.content, make([]byte, 1)); err == nil {
		return 0, fmt.Errorf("the content is longer than its size of %d bytes", s.size)
	}
	return count, err
}
