package params

import (
	"encoding/json"
	"io"
	"net/url"
	"reflect"

	"github.com/tidwall/gjson"
)

// Encode is the reverse of Bind. Parameters go in the body if the method has
// one, else in the query.
func Encode(method string, request any) (Input, error) {
	input := Input{Path: map[string]string{}, Query: url.Values{}}
	s, value := shapeOf(reflect.TypeOf(request)), reflect.ValueOf(request)
	if s.stream != nil {
		input.Stream, _ = value.FieldByIndex(s.stream.Index).Interface().(io.Reader)
	}
	body := map[string]json.RawMessage{}
	for _, f := range s.fields {
		member := value.FieldByIndex(f.Index)
		if member.IsZero() && !f.required {
			continue
		}
		data, err := json.Marshal(member.Interface())
		if err != nil {
			return input, err
		}
		plain := string(data)
		if data[0] == '"' {
			plain = gjson.ParseBytes(data).Str
		}
		switch {
		case f.source == pathOnly:
			input.Path[f.name] = plain
		case s.inBody(method, f):
			body[f.name] = data
		default:
			input.Query.Set(f.name, plain)
		}
	}
	var err error
	if len(body) > 0 {
		input.Body, err = json.Marshal(body)
	}
	return input, err
}

// inBody reports whether a parameter belongs in the body of a request.
func (s *shape) inBody(method string, f *field) bool {
	return f.source <= bodyOnly && method != "GET" && method != "DELETE" && s.stream == nil
}
