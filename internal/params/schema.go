package params

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Object is a part of a JSON Schema, or of the OpenAPI document.
type Object = map[string]any

// RequestSchema describes all of a request's parameters as one object.
func RequestSchema(request reflect.Type) Object { return schemas{}.of(request) }

// AnswerSchema describes a value as it is written.
func AnswerSchema(answer reflect.Type) Object { return schemas{answer: true}.of(answer) }

// Describe returns a request's OpenAPI parameters, and the schema of its JSON body if the method has one.
func Describe(method string, request reflect.Type) (parameters []Object, body Object) {
	s := shapeOf(request)
	var inBody []*field
	for _, f := range s.fields {
		if s.inBody(method, f) {
			inBody = append(inBody, f)
		} else {
			parameters = append(parameters, parameter(f))
		}
	}
	if inBody != nil {
		body = schemas{}.object(inBody)
	}
	return parameters, body
}

func parameter(f *field) Object {
	described := Object{"name": f.name, "in": "query", "required": f.required}
	if f.source == pathOnly {
		described["in"], described["required"] = "path", true
	}
	if schema := (schemas{}).field(f); schema["properties"] != nil || schema["additionalProperties"] != nil {
		described["content"] = AsJSON(schema)
	} else {
		described["schema"] = schema
	}
	return described
}

// AsJSON is the OpenAPI content of a schema.
func AsJSON(schema Object) Object { return Object{"application/json": Object{"schema": schema}} }

// schemas writes JSON Schemas for requests, or for answers.
type schemas struct {
	answer bool
	// open are the structs being described; one that holds itself is cut short.
	open []reflect.Type
}

func (s schemas) of(t reflect.Type) Object {
	switch t = valueType(t); t {
	case reflect.TypeFor[time.Time]():
		return Object{"type": "string", "format": "date-time"}
	case reflect.TypeFor[json.RawMessage]():
		return Object{}
	case reflect.TypeFor[[]byte]():
		return Object{"type": "string", "contentEncoding": "base64"}
	}
	switch t.Kind() {
	case reflect.Struct:
		if slices.Contains(s.open, t) {
			return Object{"type": "object"}
		}
		s.open = append(slices.Clip(s.open), t)
		return s.object(shapeOf(t).fields)
	case reflect.Slice, reflect.Array:
		return Object{"type": "array", "items": s.of(t.Elem())}
	case reflect.Map:
		return Object{"type": "object", "additionalProperties": s.of(t.Elem())}
	case reflect.Interface:
		return Object{}
	case reflect.String:
		if takesNumber(t) && !s.answer {
			return Object{"type": []string{"string", "integer"}}
		}
		return Object{"type": "string"}
	case reflect.Bool:
		return Object{"type": "boolean"}
	case reflect.Float32, reflect.Float64:
		return Object{"type": "number"}
	default:
		return Object{"type": "integer"}
	}
}

func (s schemas) object(fields []*field) Object {
	properties, required := Object{}, []string{}
	for _, f := range fields {
		properties[f.name] = s.field(f)
		if f.required || (s.answer && !f.optional) {
			required = append(required, f.name)
		}
	}
	schema := Object{"type": "object", "properties": properties}
	if len(required) > 0 {
		schema["required"] = required
	}
	return schema
}

func (s schemas) field(f *field) Object {
	schema := s.of(f.Type)
	if doc := f.Tag.Get("doc"); doc != "" {
		schema["description"] = doc
	}
	low, high, values := "minimum", "maximum", schema
	switch schema["type"] {
	case "string":
		low, high = "minLength", "maxLength"
	case "array":
		low, high, values = "minItems", "maxItems", schema["items"].(Object)
	}
	if f.min != nil {
		schema[low] = *f.min
	}
	if f.max != nil {
		schema[high] = *f.max
	}
	if f.enum != nil {
		values["enum"] = f.enum
	}
	mayBeNull := isNullable(f.Type) || (s.answer && !strings.Contains(f.Tag.Get("json"), ",omit") && f.Type.Kind() == reflect.Pointer)
	if name, ok := schema["type"].(string); ok && mayBeNull {
		schema["type"] = []string{name, "null"}
	}
	return schema
}
