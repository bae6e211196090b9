package http

// The head of a response. The host has checked it, and writes it in one form, so it needs little of ReadResponse.

import (
	"bytes"
	"errors"
	"fmt"
	"net/http/httptrace"
	"strconv"
	"strings"
)

const executaHeadEnd = "\r\n\r\n"

var executaErrBadHead = errors.New("net/http: the host gave a malformed response")

// executaReadHead gives the head, and the part of the body that came with it. The limit counts if it is above 0.
func executaReadHead(door *executaDoor, buffer []byte, limit int64, trace *httptrace.ClientTrace) (string, []byte, error) {
	for filled := 0; ; {
		if filled == len(buffer) {
			buffer = append(buffer, make([]byte, filled)...)
		}
		count, err := door.Read(buffer[filled:])
		if err != nil {
			return "", nil, err
		}
		if filled == 0 && trace.GotFirstResponseByte != nil {
			trace.GotFirstResponseByte()
		}
		filled += count
		head, early, isWhole := bytes.Cut(buffer[:filled], []byte(executaHeadEnd))
		if limit > 0 && int64(filled-len(early)) > limit {
			return "", nil, fmt.Errorf("net/http: the response's headers exceeded %d bytes", limit)
		}
		if isWhole {
			return string(head), early, nil
		}
	}
}

// executaParseHead also gives the length of the body that follows, or -1 if only its end will tell.
func executaParseHead(head string, req *Request) (response *Response, length int64, err error) {
	first, fields := executaCutLine(head)
	response = &Response{Request: req, Header: executaParseFields(fields), Body: NoBody}
	response.Proto, response.Status, _ = strings.Cut(first, " ")
	code, _, _ := strings.Cut(response.Status, " ")
	var isVersion bool
	response.ProtoMajor, response.ProtoMinor, isVersion = ParseHTTPVersion(response.Proto)
	if response.StatusCode, err = strconv.Atoi(code); err != nil || !isVersion {
		return nil, 0, executaErrBadHead
	}
	fixPragmaCacheControl(response.Header)
	response.Close = shouldClose(response.ProtoMajor, response.ProtoMinor, response.Header, true)

	length, err = fixLength(true, response.StatusCode, req.Method, response.Header, false)
	response.ContentLength = length
	if err == nil && req.Method == MethodHead {
		response.ContentLength, err = parseContentLength(response.Header["Content-Length"])
	}
	if response.ContentLength < 0 {
		response.Close = req.Close
	}
	return response, length, err
}

func executaParseFields(fields string) Header {
	// One array holds each name's first value.
	values := make([]string, strings.Count(fields, "\n")+1)
	header := make(Header, len(values))
	for ; fields != ""; values = values[1:] {
		var line string
		line, fields = executaCutLine(fields)
		name, value, _ := strings.Cut(line, ":")
		name, values[0] = CanonicalHeaderKey(name), strings.Trim(value, " \t")
		if earlier, isRepeated := header[name]; isRepeated {
			header[name] = append(earlier, values[0])
		} else {
			header[name] = values[:1:1]
		}
	}
	return header
}

func executaCutLine(text string) (line, rest string) {
	line, rest, _ = strings.Cut(text, "\n")
	return strings.TrimSuffix(line, "\r"), rest
}
