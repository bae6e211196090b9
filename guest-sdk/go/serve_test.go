package executa

import (
	"context"
	"encoding/json"
	"errors"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

func transcript(t *testing.T, tool Tool, lines ...string) string {
	t.Helper()
	var out strings.Builder
	if err := serve(with(tool), strings.NewReader(strings.Join(lines, "\n")), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

const invoke = `{"id":1,"method":"invoke","params":{"tool":"t"}}`

func TestCallsOverlap(t *testing.T) {
	var both sync.WaitGroup
	both.Add(2)
	var ambiguous sync.WaitGroup
	ambiguous.Add(2)
	tool := NewTool("t", "T.", func(ctx *Context, _ struct{}) (bool, error) {
		both.Done()
		both.Wait()
		_, unrelated := From(context.Background())
		ambiguous.Done()
		ambiguous.Wait()
		derived, err := From(context.WithoutCancel(ctx))
		return unrelated != nil && derived.call == ctx.call, err
	})
	if got := transcript(t, tool, invoke, invoke); strings.Count(got, `{"value":true}`) != 2 {
		t.Error(got)
	}
}

func TestAnUnrelatedContextFindsTheOnlyCall(t *testing.T) {
	tool := NewTool("t", "T.", func(ctx *Context, _ struct{}) (bool, error) {
		found, err := From(context.Background())
		return err == nil && found.call == ctx.call, err
	})
	if got := transcript(t, tool, invoke); !strings.Contains(got, `{"value":true}`) {
		t.Error(got)
	}
}

func TestAReverseCallEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	conn := newConn(writerFunc(cancel))
	if _, err := conn.call(ctx, "web/search", nil); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	// The late reply has nowhere to go, and must not block the reader.
	conn.deliver(frame{ID: json.RawMessage(`"call-1"`)})
}

type writerFunc func()

func (f writerFunc) Write(line []byte) (int, error) {
	f()
	return len(line), nil
}

func TestNothingIsSentAfterTheDeadline(t *testing.T) {
	ctx, cancel := context.WithDeadline(t.Context(), time.Now())
	defer cancel()
	if err := (Mock{}).Context(ctx).Call("web/search", nil, nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Error(err)
	}
}

func TestErrorsMatchInEachSpelling(t *testing.T) {
	for _, err := range []error{
		&CallError{Code: CodeConflict},
		&CallError{Code: codeInternalError, Data: json.RawMessage(`{"errorCode":"precondition_failed"}`)},
	} {
		if !errors.Is(err, ErrConflict) || errors.Is(err, ErrNotFound) {
			t.Error(err)
		}
	}
}

func TestDoneIsClosedAsSoonAsTheDeadlineHasPassed(t *testing.T) {
	// One thread, as in the sandbox: the timer cannot fire beside the loop.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	deadline := time.Now().Add(time.Millisecond)
	parent, cancel := context.WithDeadline(t.Context(), deadline)
	defer cancel()
	ctx := Mock{}.Context(parent)
	for time.Now().Before(deadline) {
	}
	select {
	case <-ctx.Done():
	default:
		t.Error("Done is still open")
	}
}

func TestTheCallersContextIsKept(t *testing.T) {
	ctx := Mock{}.Context(t.Context())
	ctx.call.id = "i"
	got, err := ctx.stamp(object{"context": object{"k": 1, "invoke_id": "other"}})
	if want := `{"context":{"invoke_id":"i","k":1}}`; err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
