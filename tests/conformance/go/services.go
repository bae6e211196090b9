package main

import (
	"errors"

	"executa"
)

type sampleArgs struct {
	Prompt      string   `json:"prompt" description:"An argument."`
	System      string   `json:"system,omitzero" description:"An argument."`
	MaxTokens   int      `json:"max_tokens,omitzero" description:"An argument."`
	Temperature *float64 `json:"temperature" description:"An argument."`
}

func sample(ctx *executa.Context, args sampleArgs) (object, error) {
	answer, err := ctx.Sample(executa.Prompt{Text: args.Prompt, System: args.System, MaxTokens: args.MaxTokens, Temperature: args.Temperature})
	return object{"text": answer.Text, "model": answer.Model, "stop_reason": answer.StopReason, "total_tokens": answer.Usage.TotalTokens}, err
}

type extractArgs struct {
	Prompt  string `json:"prompt" description:"An argument."`
	Schema  object `json:"schema" description:"An argument."`
	Lenient bool   `json:"lenient,omitzero" description:"An argument."`
}

func extract(ctx *executa.Context, args extractArgs) (result any, err error) {
	prompt := executa.Prompt{Text: args.Prompt}
	if args.Lenient {
		prompt.OnUnsupported = "json_object"
	}
	err = ctx.SampleStructured(prompt, args.Schema, &result)
	return result, err
}

type promptArgs struct {
	Prompt string `json:"prompt" description:"An argument."`
}

func think(ctx *executa.Context, args promptArgs) (object, error) {
	thinking := executa.Thinking{Effort: "high", BudgetTokens: 2000, IncludeReasoning: true}
	answer, err := ctx.Sample(executa.Prompt{Text: args.Prompt, Thinking: &thinking})
	return object{"text": answer.Text, "reasoning": orNull(answer.Reasoning), "reasoning_tokens": orNull(answer.ReasoningTokens)}, err
}

func complete(ctx *executa.Context, args promptArgs) (object, error) {
	answer, err := ctx.Complete(executa.Prompt{Text: args.Prompt})
	return object{"text": answer.Text}, err
}

type embedArgs struct {
	Texts []string `json:"texts" description:"An argument."`
}

func embed(ctx *executa.Context, args embedArgs) (object, error) {
	vectors, err := ctx.Embed(args.Texts, nil)
	return object{"vectors": vectors}, err
}

type imageArgs struct {
	Prompt string `json:"prompt" description:"An argument."`
	Source string `json:"source,omitzero" description:"An argument."`
}

func image(ctx *executa.Context, args imageArgs) (_ object, err error) {
	var images []executa.Image
	if args.Source == "" {
		images, err = ctx.GenerateImage(args.Prompt, nil)
	} else {
		images, err = ctx.EditImage(args.Source, args.Prompt, nil)
	}
	return object{"urls": collect(images, func(image executa.Image) any { return image.URL })}, err
}

type searchArgs struct {
	Query      string `json:"query" description:"An argument."`
	MaxResults int    `json:"max_results,omitzero" description:"An argument."`
}

func webSearch(ctx *executa.Context, args searchArgs) (object, error) {
	hits, err := ctx.Web().Search(args.Query, &executa.SearchOptions{MaxResults: args.MaxResults})
	return object{"results": collect(hits, func(hit executa.SearchHit) any {
		return object{"title": hit.Title, "url": hit.URL, "snippet": hit.Snippet}
	})}, err
}

type urlsArgs struct {
	URLs []string `json:"urls" description:"An argument."`
}

func webFetch(ctx *executa.Context, args urlsArgs) (object, error) {
	pages, err := ctx.Web().Fetch(args.URLs, nil)
	return object{"pages": collect(pages, func(page executa.FetchedPage) any {
		return object{"url": page.URL, "ok": page.OK, "content": page.Content}
	})}, err
}

type queryArgs struct {
	Query string `json:"query" description:"An argument."`
}

func webImage(ctx *executa.Context, args queryArgs) (object, error) {
	hits, err := ctx.Web().SearchImages(args.Query, nil)
	if err != nil {
		return nil, err
	}
	image, err := ctx.Web().FetchImage(hits[0].ImageURL)
	return object{"path": image.Path, "url": image.URL}, err
}

func agent(ctx *executa.Context, args promptArgs) (object, error) {
	session, err := ctx.CreateSession(&executa.SessionOptions{Label: "test"})
	if err != nil {
		return nil, err
	}
	run, runErr := session.Run(args.Prompt, nil)
	cancelErr := session.Cancel(run.ID)
	history, historyErr := session.History(nil)
	expiresIn, refreshErr := session.Refresh(nil)
	result := object{"session": session.ID, "text": run.Text(), "frames": len(run.Frames), "messages": len(history.Items), "expires_in": expiresIn}
	return result, errors.Join(runErr, cancelErr, historyErr, refreshErr, session.Delete())
}

func agentList(ctx *executa.Context, _ struct{}) (object, error) {
	sessions, err := ctx.ListSessions(nil)
	return object{"sessions": collect(sessions, func(session executa.Session) any { return session.ID })}, err
}
