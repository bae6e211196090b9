package main

import (
	"bytes"
	"cmp"
	"errors"

	"executa"
)

type getArgs struct {
	Key   string        `json:"key" description:"An argument."`
	Scope executa.Scope `json:"scope,omitzero" description:"An argument."`
}

func kvGet(ctx *executa.Context, args getArgs) (object, error) {
	storage := ctx.Storage()
	if args.Scope != "" {
		storage = storage.In(args.Scope)
	}
	var value any
	etag, found, err := storage.Get(args.Key, &value)
	return object{"found": found, "value": value, "etag": orNull(etag)}, err
}

type setArgs struct {
	Key        string `json:"key" description:"An argument."`
	Value      object `json:"value" description:"An argument."`
	IfMatch    string `json:"if_match,omitzero" description:"An argument."`
	TTLSeconds int    `json:"ttl_seconds,omitzero" description:"An argument."`
}

func kvSet(ctx *executa.Context, args setArgs) (object, error) {
	etag, err := ctx.Storage().Set(args.Key, args.Value, &executa.SetOptions{IfMatch: args.IfMatch, TTLSeconds: args.TTLSeconds})
	return object{"etag": orNull(etag)}, err
}

type deleteArgs struct {
	Key     string `json:"key" description:"An argument."`
	IfMatch string `json:"if_match,omitzero" description:"An argument."`
}

func kvDelete(ctx *executa.Context, args deleteArgs) (any, error) {
	return nil, ctx.Storage().Delete(args.Key, &executa.DeleteOptions{IfMatch: args.IfMatch})
}

type prefixArgs struct {
	Prefix string `json:"prefix" description:"An argument."`
}

func kvList(ctx *executa.Context, args prefixArgs) (object, error) {
	var keys []string
	for item, err := range ctx.Storage().All(args.Prefix) {
		if err != nil {
			return nil, err
		}
		keys = append(keys, item.Key)
	}
	return object{"keys": keys}, nil
}

func kvQuota(ctx *executa.Context, _ struct{}) (object, error) {
	quota, err := ctx.Storage().Quota()
	return object{"used_bytes": quota.UsedBytes, "quota_bytes": quota.QuotaBytes, "percent": quota.Percent, "plan_label": quota.PlanLabel}, err
}

type writeArgs struct {
	Path string `json:"path" description:"An argument."`
	Text string `json:"text" description:"An argument."`
}

func fileWrite(ctx *executa.Context, args writeArgs) (object, error) {
	file, err := ctx.Files().Write(args.Path, "text/plain", []byte(args.Text))
	return object{"path": file.Path, "size_bytes": file.SizeBytes}, err
}

type pathArgs struct {
	Path string `json:"path" description:"An argument."`
}

func fileRead(ctx *executa.Context, args pathArgs) (object, error) {
	content, found, err := ctx.Files().Read(args.Path)
	if !found {
		return object{"text": nil}, err
	}
	return object{"text": string(content)}, nil
}

func fileList(ctx *executa.Context, args prefixArgs) (object, error) {
	var paths []string
	for file, err := range ctx.Files().All(args.Prefix) {
		if err != nil {
			return nil, err
		}
		paths = append(paths, file.Path)
	}
	return object{"paths": paths}, nil
}

func fileDelete(ctx *executa.Context, args pathArgs) (any, error) {
	return nil, ctx.Files().Delete(args.Path)
}

type copyArgs struct {
	Source string `json:"source" description:"An argument."`
	Size   int64  `json:"size" description:"An argument."`
	Target string `json:"target,omitzero" description:"An argument."`
}

func fileCopy(ctx *executa.Context, args copyArgs) (object, error) {
	content, found, err := ctx.Files().Open(args.Source)
	if !found {
		return nil, cmp.Or(err, errors.New("no such file"))
	}
	defer content.Close()
	if args.Target == "" {
		upload, err := ctx.UploadFrom("a.txt", "text/plain", content, args.Size)
		return object{"url": upload.URL}, err
	}
	file, err := ctx.Files().WriteFrom(args.Target, "text/plain", content, args.Size)
	return object{"size_bytes": file.SizeBytes}, err
}

type uploadArgs struct {
	Size int `json:"size" description:"An argument."`
}

func upload(ctx *executa.Context, args uploadArgs) (object, error) {
	file, err := ctx.Upload("a.txt", "text/plain", bytes.Repeat([]byte("a"), args.Size))
	return object{"url": file.URL}, err
}
