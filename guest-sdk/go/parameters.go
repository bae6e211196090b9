package executa

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// shape is a parameter's type, as the manifest states it.
type shape struct {
	Type  string            `json:"type"`
	Enum  []json.RawMessage `json:"enum,omitempty"`
	Items *shape            `json:"items,omitempty"`
}

type parameter struct {
	Name string `json:"name"`
	shape
	Description string          `json:"description"`
	Required    bool            `json:"required"`
	Default     json.RawMessage `json:"default,omitempty"`
	field       []int
}

// maxNesting ends the search in a type that contains itself.
const maxNesting = 8

func parametersOf(args reflect.Type) ([]parameter, error) {
	if args.Kind() != reflect.Struct {
		return nil, fmt.Errorf("its arguments must be a struct, not %v", args)
	}
	parameters := []parameter{}
	for i := range args.NumField() {
		field := args.Field(i)
		found, err := parametersOfField(field)
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", field.Name, err)
		}
		for _, p := range found {
			if slices.ContainsFunc(parameters, func(other parameter) bool { return other.Name == p.Name }) {
				return nil, fmt.Errorf("two parameters are named %q", p.Name)
			}
			p.field = append([]int{i}, p.field...)
			parameters = append(parameters, p)
		}
	}
	return parameters, nil
}

// parametersOfField returns none for a hidden field, and several for an embedded struct.
func parametersOfField(field reflect.StructField) ([]parameter, error) {
	tag := field.Tag.Get("json")
	options := strings.Split(tag, ",")
	name, options := options[0], options[1:]
	switch {
	case tag == "-":
		return nil, nil
	case field.Anonymous && name == "":
		if field.Type.Kind() != reflect.Struct {
			return nil, errors.New("embed only structs, and not by pointer")
		}
		return parametersOf(field.Type)
	case !field.IsExported() && tag == "" && field.Tag.Get("description") == "":
		return nil, nil
	case !field.IsExported():
		return nil, errors.New("a parameter's field must start with a capital letter")
	case slices.Contains(options, "string"):
		return nil, errors.New("remove the string option, which hides the parameter's type")
	case name == "":
		name = field.Name
	}
	optional := field.Type.Kind() == reflect.Pointer || slices.Contains(options, "omitempty") || slices.Contains(options, "omitzero")
	p := parameter{Name: name, Description: field.Tag.Get("description"), Required: !optional}
	if p.Description == "" {
		return nil, errors.New(`add a tag description:"…", which the model reads`)
	}
	var err error
	if p.shape, err = shapeOf(field.Type, maxNesting); err != nil {
		return nil, err
	}
	if choices, ok := field.Tag.Lookup("enum"); ok {
		if err := p.restrict(strings.Split(choices, ",")); err != nil {
			return nil, fmt.Errorf("its enum: %w", err)
		}
	}
	if text, ok := field.Tag.Lookup("default"); ok {
		p.Required = false
		if p.Default, err = p.literal(name, text); err == nil {
			err = p.decode(p.Default, reflect.New(field.Type).Interface())
		}
		if err != nil {
			return nil, fmt.Errorf("its default: %w", err)
		}
	}
	return []parameter{p}, nil
}

func shapeOf(t reflect.Type, depth int) (shape, error) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	reads := reflect.PointerTo(t).Implements
	switch kind := t.Kind(); {
	case reads(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return shape{Type: "string"}, nil
	case reads(reflect.TypeFor[json.Unmarshaler]()) || t == reflect.TypeFor[json.Number]():
		return shape{}, fmt.Errorf("%v reads its own JSON, so its type is unknown; implement UnmarshalText instead", t)
	case kind == reflect.String, kind == reflect.Slice && t.Elem() == reflect.TypeFor[byte]():
		return shape{Type: "string"}, nil
	case kind == reflect.Bool:
		return shape{Type: "boolean"}, nil
	case reflect.Int <= kind && kind <= reflect.Uint64:
		return shape{Type: "integer"}, nil
	case kind == reflect.Float32, kind == reflect.Float64:
		return shape{Type: "number"}, nil
	case kind == reflect.Struct, kind == reflect.Map && t.Key().Kind() == reflect.String:
		return shape{Type: "object"}, nil
	case kind == reflect.Slice && depth > 0:
		items, err := shapeOf(t.Elem(), depth-1)
		return shape{Type: "array", Items: &items}, err
	}
	return shape{}, fmt.Errorf("%v is not one of Anna's types; use a string, number, bool, slice, struct or map with string keys", t)
}

func (s *shape) restrict(choices []string) error {
	if s.Items != nil {
		return s.Items.restrict(choices)
	}
	var enum []json.RawMessage
	for _, choice := range choices {
		value, err := s.literal(choice, strings.TrimSpace(choice))
		if err != nil {
			return err
		}
		enum = append(enum, value)
	}
	s.Enum = enum
	return nil
}

// literal reads a value from a tag, where a string needs no quotes.
func (s *shape) literal(name, text string) (value json.RawMessage, err error) {
	value = json.RawMessage(text)
	if s.Type == "string" {
		if value, err = marshal(text); err != nil {
			return nil, err
		}
	}
	return s.check(name, value)
}
