package wire

import "testing"

func TestAHeadNamesItsInvokeAndStatesTheRealLength(t *testing.T) {
	request := Request{Method: "post", URL: "https://a.example/a b\n", Headers: [][2]string{{"Content-Length", "9"}, {"A", "b"}}}
	head, err := request.head("inv-1")
	if want := "POST https://a.example/a%20b inv-1\r\nA: b\r\ncontent-length: 0\r\n"; err != nil || string(head) != want {
		t.Errorf("%q, %v", head, err)
	}
}

func TestNothingAddsALineToAHead(t *testing.T) {
	for _, request := range []Request{
		{Method: "GET /"},
		{Method: "GET", Headers: [][2]string{{"A", "b\r\nC: d"}}},
		{Method: "GET", Headers: [][2]string{{"A: b", "c"}}},
	} {
		if head, err := request.head(""); err == nil {
			t.Errorf("%q", head)
		}
	}
}
