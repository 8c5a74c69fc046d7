package params

import (
	"bytes"
	"encoding/json"
	"io"
	"net/url"
	"reflect"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/internal/bom"
	"github.com/troupe-project/troupe/internal/fault"
)

// Input is the parts of an HTTP request that hold parameters.
type Input struct {
	Path  map[string]string
	Query url.Values
	Body  []byte
	// Stream stands in for Body when the request Streams.
	Stream io.Reader
}

// Check applies a struct's rules to a value that did not come through Bind.
func Check(value any) error {
	body, err := json.Marshal(value)
	if err == nil {
		_, err = Bind(reflect.TypeOf(value), Input{Body: body})
	}
	return err
}

// Bind makes a request of type t from input, and checks it against its rules.
// Parameters that it does not know are ignored.
func Bind(t reflect.Type, input Input) (any, error) {
	request, s := reflect.New(t).Elem(), shapeOf(t)
	body, err := s.parseBody(input.Body)
	if err != nil {
		return nil, err
	}
	if s.stream != nil && input.Stream != nil {
		request.FieldByIndex(s.stream.Index).Set(reflect.ValueOf(input.Stream))
	}
	err = s.fill(request, "", func(f *field) (gjson.Result, error) {
		if f.source == pathOnly {
			return fromQuery(f, []string{input.Path[f.name]})
		}
		if value, ok := body[f.name]; ok && f.source == bodyOrQuery || f.source == bodyOnly {
			return value, nil
		}
		return fromQuery(f, input.Query[f.name])
	})
	return request.Interface(), err
}

func (s *shape) parseBody(body []byte) (map[string]gjson.Result, error) {
	body = bytes.TrimSpace(bom.Decode(body))
	switch {
	case len(body) == 0:
		return nil, nil
	// encoding/json bounds the depth of nesting, which gjson does not.
	case body[0] == '{' && json.Valid(body):
		return gjson.ParseBytes(body).Map(), nil
	case s.text != nil && !bytes.HasPrefix(bytes.TrimSpace(bytes.TrimPrefix(body, []byte("{"))), []byte(`"`+s.text.name+`"`)):
		return map[string]gjson.Result{s.text.name: text(string(body))}, nil
	}
	if err := json.Unmarshal(body, new(json.RawMessage)); err != nil {
		return nil, fault.Validation.New("the body is not valid JSON (%w); send one JSON object", err)
	}
	return nil, fault.Validation.New("the body must be a JSON object, like {\"name\": \"value\"}")
}

func text(value string) gjson.Result { return gjson.Result{Type: gjson.String, Str: value} }

// fromQuery reads the values of one query parameter as the JSON that they stand for.
func fromQuery(f *field, values []string) (gjson.Result, error) {
	if len(values) == 0 {
		return gjson.Result{}, nil
	}
	t := valueType(f.Type)
	isJSON := len(values) == 1 && json.Valid([]byte(values[0]))
	switch kind := t.Kind(); {
	case kind == reflect.Slice && (!isJSON || !strings.HasPrefix(values[0], "[")):
		return marshalled(values)
	case kind == reflect.Map && t.Elem().Kind() == reflect.String && !isJSON:
		return fromPairs(f.name, values)
	case len(values) > 1:
		return gjson.Result{}, fault.Invalid(f.name, "is given %d times; give it once", len(values))
	case kind == reflect.Bool:
		return fromFlag(values[0]), nil
	case kind == reflect.String || !isJSON || (values[0] == "null" && !isNullable(f.Type)):
		return text(values[0]), nil
	default:
		return gjson.Parse(values[0]), nil
	}
}

func fromFlag(value string) gjson.Result {
	switch strings.ToLower(value) {
	case "", "1", "true":
		return gjson.Parse("true")
	case "0", "false":
		return gjson.Parse("false")
	default:
		return text(value)
	}
}

func fromPairs(name string, values []string) (gjson.Result, error) {
	pairs := map[string]string{}
	for _, pair := range values {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return gjson.Result{}, fault.Invalid(name, "must be a JSON object, or NAME=value")
		}
		pairs[key] = value
	}
	return marshalled(pairs)
}

func marshalled(value any) (gjson.Result, error) {
	data, err := json.Marshal(value)
	return gjson.ParseBytes(data), err
}

func isNullable(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[nullable]())
}

// valueType looks through pointers and msg.Nullable.
func valueType(t reflect.Type) reflect.Type {
	if isNullable(t) {
		t = reflect.TypeOf(reflect.New(t).Interface().(nullable).Slot())
	}
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}
