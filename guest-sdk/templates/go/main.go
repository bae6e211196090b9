package main

import "executa"

type greetArgs struct {
	Name string `json:"name" description:"Who to greet."`
}

func greet(_ *executa.Context, args greetArgs) (map[string]string, error) {
	return map[string]string{"message": "Hello, " + args.Name + "!"}, nil
}

func main() {
	executa.Serve(executa.Executa{
		Name:        "{{name}}",
		Version:     "0.1.0",
		Description: "Greets people by name.",
		Tools:       []executa.Tool{executa.NewTool("greet", "Greets someone by name.", greet)},
	})
}
