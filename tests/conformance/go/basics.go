package main

import (
	"errors"
	"time"

	"executa"
)

type greetArgs struct {
	Name string `json:"name" description:"Who to greet."`
}

func greet(_ *executa.Context, args greetArgs) (object, error) {
	return object{"message": "Hello, " + args.Name + "!"}, nil
}

type kindsArgs struct {
	Text    string  `json:"text" description:"Any text."`
	Count   int     `json:"count" description:"A whole number."`
	Ratio   float64 `json:"ratio" description:"Any number." default:"0.5"`
	Flag    bool    `json:"flag" description:"On or off." default:"true"`
	Unit    string  `json:"unit" description:"A unit." default:"celsius" enum:"celsius,fahrenheit"`
	Sizes   *[]int  `json:"sizes" description:"Whole numbers."`
	Options *object `json:"options" description:"Anything else."`
}

func kinds(_ *executa.Context, args kindsArgs) (kindsArgs, error) {
	return args, nil
}

type giveArgs struct {
	Kind    string   `json:"kind" description:"An argument."`
	Display []string `json:"display,omitzero" description:"An argument."`
}

func give(ctx *executa.Context, args giveArgs) (any, error) {
	for _, block := range args.Display {
		ctx.Display(block)
	}
	return object{"object": object{"a": 1}, "string": "text", "list": []int{1, 2}}[args.Kind], nil
}

type failArgs struct {
	How string `json:"how" description:"An argument."`
}

func fail(_ *executa.Context, args failArgs) (any, error) {
	switch args.How {
	case "expected":
		return nil, errors.New("no such city")
	case "argument":
		return nil, executa.InvalidArgument("how", "not like that")
	}
	panic("boom")
}

func describeCall(ctx *executa.Context, _ struct{}) (object, error) {
	token, _ := ctx.Credential("API_TOKEN")
	result := object{"invoke_id": ctx.InvokeID(), "token": orNull(token), "seconds_left": nil}
	if deadline, ok := ctx.Deadline(); ok {
		result["seconds_left"] = time.Until(deadline).Seconds()
	}
	return result, nil
}

type progressArgs struct {
	Steps int `json:"steps" description:"An argument."`
}

func progress(ctx *executa.Context, args progressArgs) (any, error) {
	for step := range args.Steps {
		ctx.Progress(object{"step": step + 1, "total": args.Steps})
	}
	return nil, nil
}

type callArgs struct {
	Method string `json:"method" description:"An argument."`
	Params object `json:"params,omitzero" description:"An argument."`
}

func call(ctx *executa.Context, args callArgs) (object, error) {
	var result any
	err := ctx.Call(args.Method, args.Params, &result)
	if refusal := (*executa.CallError)(nil); errors.As(err, &refusal) {
		return object{"code": refusal.Code, "name": orNull(refusal.Name()), "message": refusal.Message, "data": refusal.Data}, nil
	}
	return object{"result": result}, err
}
