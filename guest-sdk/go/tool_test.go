package executa

// These tests cover what is particular to Go. All that the SDKs share is in the conformance suite.

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
)

func echo[Args any]() Tool {
	return NewTool("echo", "Echoes.", func(_ *Context, args Args) (Args, error) { return args, nil })
}

func with(tools ...Tool) Executa {
	return Executa{Name: "a", Version: "1.0.0", Description: "A.", Tools: tools}
}

func text(t *testing.T, value any) string {
	t.Helper()
	data, err := marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

type paging struct {
	Limit uint8 `json:"limit" description:"d" default:"20" enum:"20, 50"`
}

type searchArgs struct {
	paging
	ID      uint64             `json:"id,omitempty" description:"d"`
	Since   *time.Time         `json:"since,omitempty" description:"d"`
	Colours []string           `json:"colours" description:"d" enum:"red,<blue>" default:"[\"red\"]"`
	Points  []struct{ X int8 } `json:"points,omitempty" description:"d"`
	Hidden  chan int           `json:"-"`
}

func TestManifestFollowsTags(t *testing.T) {
	want := `[{"name":"limit","type":"integer","enum":[20,50],"description":"d","required":false,"default":20},` +
		`{"name":"id","type":"integer","description":"d","required":false},` +
		`{"name":"since","type":"string","description":"d","required":false},` +
		`{"name":"colours","type":"array","items":{"type":"string","enum":["red","<blue>"]},"description":"d","required":false,"default":["red"]},` +
		`{"name":"points","type":"array","items":{"type":"object"},"description":"d","required":false}]`
	if got := text(t, echo[searchArgs]().entry.Parameters); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestArguments(t *testing.T) {
	for arguments, want := range map[string]string{
		`{}`:                          `"data":{"limit":20,"colours":["red"]}`,
		`{"limit":5e1}`:               `"limit":50`,
		`{"id":18446744073709551615}`: `"id":18446744073709551615`,
		`{"points":[{"X":2.0}]}`:      `"points":[{"X":2}]`,
		`{"colours":["\u003cblue>"]}`: `"colours":["<blue>"]`,
		`{"limit":21}`:                "invalid argument `limit`: expected one of [20 50]",
		`{"LIMIT":20}`:                "invalid argument `LIMIT`",
		`{"id":-1}`:                   "invalid argument `id`",
		`{"id":1e17}`:                 "invalid argument `id`",
		`{"since":"Monday"}`:          "invalid argument `since`",
		`{"colours":["red","green"]}`: "invalid argument `colours[1]`",
		`{"points":[{"X":300}]}`:      "invalid argument `points`",
	} {
		result, refusal := echo[searchArgs]().invoke(Mock{}.Context(t.Context()), json.RawMessage(arguments))
		if got := text(t, []any{result, refusal}); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", arguments, got, want)
		}
	}
}

func TestANumberIsFoundInItsEnumHoweverItIsSpelled(t *testing.T) {
	tool := echo[struct {
		Share float64 `json:"share" description:"d" enum:"0.25,0.50"`
	}]()
	for share, isListed := range map[string]bool{"0.5": true, "5e-1": true, "0.250": true, "0.51": false} {
		_, refusal := tool.invoke(Mock{}.Context(t.Context()), json.RawMessage(`{"share":`+share+`}`))
		if (refusal == nil) != isListed {
			t.Errorf("%s: got %v", share, refusal)
		}
	}
}

type tree []tree

func TestRefusedManifests(t *testing.T) {
	fine := echo[struct{}]()
	for _, test := range []struct {
		want    string
		executa Executa
	}{
		{"needs a Name", with()},
		{"a name of its own", with(fine, fine)},
		{"whole seconds", with(fine.WithTimeout(60))},
		{`"storage" is not one of`, Executa{Capabilities: []Capability{"storage"}}},
		{"must be a struct", with(echo[string]())},
		{"field A: add a tag description", with(echo[struct{ A int }]())},
		{"not by pointer", with(echo[struct{ *paging }]())},
		{"capital letter", with(echo[struct {
			a int `description:"d"`
		}]())},
		{"not one of Anna's types", with(echo[struct {
			A []any `description:"d"`
		}]())},
		{"not one of Anna's types", with(echo[struct {
			A tree `description:"d"`
		}]())},
		{"reads its own JSON", with(echo[struct {
			A json.RawMessage `description:"d"`
		}]())},
		{"its default", with(echo[struct {
			A uint8 `description:"d" default:"300"`
		}]())},
		{"its default", with(echo[struct {
			A string `description:"d" default:"c" enum:"a,b"`
		}]())},
		{"its enum", with(echo[struct {
			A int `description:"d" enum:"1,2 3"`
		}]())},
		{"two parameters", with(echo[struct {
			paging
			A int `json:"limit" description:"d"`
		}]())},
	} {
		if _, err := test.executa.manifest(); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %s", err, test.want)
		}
	}
}
