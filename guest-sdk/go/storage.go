package executa

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
)

// Scope says who shares a key or a file.
type Scope string

// ScopeTool is the default, and the only one that every Agent grants.
const (
	ScopeTool Scope = "tool" // One user and this Executa.
	ScopeApp  Scope = "app"  // One user and the App that bundles this Executa.
	ScopeUser Scope = "user" // One user, everywhere.
)

// Storage is Anna's key-value store.
type Storage struct {
	ctx   *Context
	scope Scope
}

// Storage returns the key-value store, in [ScopeTool]. It needs [APSKV].
func (c *Context) Storage() Storage {
	return Storage{c, ScopeTool}
}

// In returns the same store in another scope.
func (s Storage) In(scope Scope) Storage {
	return Storage{s.ctx, scope}
}

// Get stores the value of key in value, if there is one. anna-app dev gives no etag.
func (s Storage) Get(key string, value any) (etag string, found bool, err error) {
	reply, err := ask[struct {
		Value  json.RawMessage
		Exists *bool
		ETag   string
	}](s.ctx, "storage/get", object{"key": key, "scope": s.scope})
	found = !isAbsent(reply.Value)
	if reply.Exists != nil {
		found = *reply.Exists
	}
	if err != nil || !found {
		return "", false, unlessNotFound(err)
	}
	if reply.Value != nil {
		if err := json.Unmarshal(reply.Value, value); err != nil {
			return "", false, fmt.Errorf("the value stored under `%s` has another form: %w", key, err)
		}
	}
	return reply.ETag, true, nil
}

// SetOptions are the options of [Storage.Set].
type SetOptions struct {
	IfMatch    string `json:"if_match,omitempty"`    // Fail with [ErrConflict] unless the value has this etag.
	TTLSeconds int    `json:"ttl_seconds,omitempty"` // Forget the value after this long.
}

// Set stores value under key. options may be nil.
func (s Storage) Set(key string, value any, options *SetOptions) (etag string, err error) {
	reply, err := ask[struct{ ETag string }](s.ctx, "storage/set", options, object{"key": key, "value": value, "scope": s.scope})
	return reply.ETag, err
}

// DeleteOptions are the options of [Storage.Delete].
type DeleteOptions struct {
	IfMatch string `json:"if_match,omitempty"` // Fail with [ErrConflict] unless the value has this etag.
}

// Delete removes key, if it exists. options may be nil.
func (s Storage) Delete(key string, options *DeleteOptions) error {
	return unlessNotFound(s.ctx.send("storage/delete", nil, options, object{"key": key, "scope": s.scope}))
}

// Quota is the user's use of Anna's storage, over all scopes and files.
type Quota struct {
	UsedBytes    int64   `json:"used_bytes"`
	QuotaBytes   int64   `json:"quota_bytes"` // -1 on a plan with no limit.
	EntriesCount int64   `json:"entries_count"`
	Percent      float64 `json:"percent"` // From 0 to 1.
	PlanName     string  `json:"plan_name"`
	PlanLabel    string  `json:"plan_label"`
}

// Quota tells how full the user's storage is. [APSFiles] also allows it.
func (s Storage) Quota() (Quota, error) {
	return ask[Quota](s.ctx, "storage/quota_status", object{})
}

// Key is a key in a listing.
type Key struct {
	Key       string `json:"key"`
	SizeBytes int64  `json:"size_bytes"`
	UpdatedAt string `json:"updated_at"`
}

// PageOptions pick one page of a listing.
type PageOptions struct {
	Cursor string `json:"cursor,omitempty"` // An earlier page's NextCursor.
	Limit  int    `json:"limit,omitempty"`
}

// Page is one page of a listing.
type Page[Item any] struct {
	Items      []Item `json:"items"`
	NextCursor string `json:"next_cursor"` // Empty on the last page.
}

// List returns one page of the keys that start with prefix. options may be nil.
func (s Storage) List(prefix string, options *PageOptions) (Page[Key], error) {
	return ask[Page[Key]](s.ctx, "storage/list", options, object{"prefix": prefix, "scope": s.scope})
}

// All yields every key that starts with prefix, fetching each page when it is reached.
func (s Storage) All(prefix string) iter.Seq2[Key, error] {
	return all(s.List, prefix)
}

func all[Item any](list func(string, *PageOptions) (Page[Item], error), prefix string) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		var options PageOptions
		for {
			page, err := list(prefix, &options)
			if err != nil {
				var none Item
				yield(none, err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			if options.Cursor = page.NextCursor; options.Cursor == "" {
				return
			}
		}
	}
}

func unlessNotFound(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}
