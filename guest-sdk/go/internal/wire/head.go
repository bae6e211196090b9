package wire

import (
	"bufio"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// urlSpaces treats them as the host's URL parser would. A head's first line can hold none.
var urlSpaces = strings.NewReplacer(" ", "%20", "\t", "", "\r", "", "\n", "")

// head writes a request's head for executa_http_v1.
func (r Request) head(invokeID string) ([]byte, error) {
	if !isWord(r.Method) {
		return nil, &failure{"refused", fmt.Sprintf("the HTTP method %q is not one word", r.Method)}
	}
	method := strings.ToUpper(r.Method)
	head := []byte(method + " " + urlSpaces.Replace(strings.TrimSpace(r.URL)))
	if invokeID != "" && !strings.ContainsAny(invokeID, "\r\n") {
		head = append(head, " "+invokeID...)
	}
	head = append(head, "\r\n"...)
	for _, header := range r.allHeaders() {
		name, value := header[0], header[1]
		if !isWord(name) || strings.ContainsAny(value, "\r\n") {
			return nil, &failure{"refused", fmt.Sprintf("the header %q has a line break or another illegal character", name)}
		}
		if !strings.EqualFold(name, "Content-Length") {
			head = append(head, name+": "+value+"\r\n"...)
		}
	}
	if r.Length > 0 || r.Length == 0 && slices.Contains([]string{"POST", "PUT", "PATCH"}, method) {
		head = fmt.Appendf(head, "content-length: %d\r\n", r.Length)
	}
	return head, nil
}

func isWord(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(c rune) bool { return c <= ' ' || c == ':' })
}

// readHead reads a response from executa_http_v1 up to its body.
func readHead(reader *bufio.Reader) (response Response, err error) {
	for {
		line, err := reader.ReadString('\n')
		if err != nil {
			return Response{}, err
		}
		line = strings.TrimSuffix(line, "\r\n")
		if line == "" {
			return response, nil
		} else if response.Proto != "" {
			name, value, _ := strings.Cut(line, ": ")
			response.Headers = append(response.Headers, [2]string{name, value})
			continue
		}
		proto, rest, _ := strings.Cut(line, " ")
		status, _, _ := strings.Cut(rest, " ")
		response.Proto = proto
		if response.Status, err = strconv.Atoi(status); err != nil {
			return Response{}, &failure{"failed", fmt.Sprintf("the host's response begins with %q", line)}
		}
	}
}
