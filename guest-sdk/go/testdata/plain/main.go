// A guest for tests/e2e/plain_compilers.rs.
package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"executa"
)

func mumble(*executa.Context, struct{}) (bool, error) {
	fmt.Print("no newline")
	return true, nil
}

func spin(parent *executa.Context, _ struct{}) (bool, error) {
	limited, cancel := context.WithTimeout(parent, time.Millisecond)
	defer cancel()
	ctx, err := executa.From(limited)
	for err == nil {
		err = ctx.Err()
	}
	return errors.Is(err, context.DeadlineExceeded), nil
}

func main() {
	executa.Serve(executa.Executa{
		Name:        "plain",
		Version:     "1.0.0",
		Description: "Does what only matters in the sandbox.",
		Tools: []executa.Tool{
			executa.NewTool("mumble", "Leaves a line open on stdout.", mumble),
			executa.NewTool("spin", "Computes until its context ends.", spin),
		},
	})
}
