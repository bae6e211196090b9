package executa

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// From here up, a float may be the rounding of some other integer.
const exactIntegerLimit = 1 << 53

// fill checks an invoke's arguments and stores them, or the defaults, in args.
func fill(args reflect.Value, parameters []parameter, arguments json.RawMessage) error {
	var given map[string]json.RawMessage
	if !isAbsent(arguments) && json.Unmarshal(arguments, &given) != nil {
		return InvalidArgument("arguments", "expected an object")
	}
	var known []string
	for _, p := range parameters {
		known = append(known, p.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !isAbsent(given[name]) && !slices.Contains(known, name) {
			return InvalidArgument(name, "the tool's parameters are ["+strings.Join(known, ", ")+"]")
		}
	}
	for _, p := range parameters {
		value := given[p.Name]
		if isAbsent(value) {
			value = p.Default
		}
		if value != nil {
			if err := p.decode(value, args.FieldByIndex(p.field).Addr().Interface()); err != nil {
				return err
			}
		} else if p.Required {
			return InvalidArgument(p.Name, "it is required")
		}
	}
	return nil
}

func (p parameter) decode(value json.RawMessage, target any) error {
	value, err := p.check(p.Name, value)
	if err != nil {
		return err
	}
	// The type can still refuse it, as a uint8 does 300.
	if err := json.Unmarshal(value, target); err != nil {
		return InvalidArgument(p.Name, strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

// check holds a value to the manifest, and returns it in the form that encoding/json reads.
func (s *shape) check(name string, text json.RawMessage) (json.RawMessage, error) {
	// Long texts are common and need no second pass.
	if s.Type == "string" && s.Enum == nil && bytes.HasPrefix(text, []byte(`"`)) {
		return text, nil
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil || decoder.InputOffset() < int64(len(text)) {
		return nil, InvalidArgument(name, "expected JSON")
	}
	value = restoreIntegers(value)
	if err := s.match(name, value); err != nil {
		return nil, err
	}
	return marshal(value)
}

func (s *shape) match(name string, value any) error {
	if actual := typeOf(value); actual != s.Type && (actual != "integer" || s.Type != "number") {
		return InvalidArgument(name, fmt.Sprintf("expected type %s, not %s", s.Type, actual))
	}
	if s.Enum != nil {
		text, err := marshal(value)
		if err != nil || !slices.ContainsFunc(s.Enum, func(choice json.RawMessage) bool { return s.equal(choice, text) }) {
			return InvalidArgument(name, fmt.Sprintf("expected one of %s", s.Enum))
		}
	}
	items, _ := value.([]any)
	for i, item := range items {
		if err := s.Items.match(fmt.Sprintf("%s[%d]", name, i), item); err != nil {
			return err
		}
	}
	return nil
}

// equal compares a number by its value, since callers respell 0.50 as 0.5.
func (s *shape) equal(a, b json.RawMessage) bool {
	var x, y float64
	return bytes.Equal(a, b) || s.Type == "number" && json.Unmarshal(a, &x) == nil && json.Unmarshal(b, &y) == nil && x == y
}

func typeOf(value any) string {
	switch value := value.(type) {
	case string:
		return "string"
	case bool:
		return "boolean"
	case json.Number:
		if isInteger(value) {
			return "integer"
		}
		return "number"
	case []any:
		return "array"
	case object:
		return "object"
	}
	return "null"
}

// restoreIntegers rewrites 3.0 as 3: models write it, and encoding/json won't read it into an int.
func restoreIntegers(value any) any {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			value[i] = restoreIntegers(item)
		}
	case object:
		for key, member := range value {
			value[key] = restoreIntegers(member)
		}
	case json.Number:
		if float, err := value.Float64(); err == nil && float == math.Trunc(float) && math.Abs(float) < exactIntegerLimit {
			return json.Number(strconv.FormatInt(int64(float), 10))
		}
	}
	return value
}

func isInteger(number json.Number) bool {
	return !strings.ContainsAny(string(number), ".eE")
}

func isAbsent(value json.RawMessage) bool {
	return len(value) == 0 || string(value) == "null"
}
