package api

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/build"
	"github.com/troupe-project/troupe/internal/params"
)

// Object is a part of a JSON Schema, or of the OpenAPI document.
type Object = params.Object

const overview = "Browsers and terminals behind one port. Choose browser-N, cdp-N, terminal-N or display-N " +
	"by the end of the first host label, by the first path segment, or by the browser_id or terminal_id parameter. " +
	"Browser routes also answer without their /api/v1/browser prefix. " +
	"A parameter that is shown in a JSON body may go in the query instead."

// OpenAPI returns the OpenAPI 3.1 document of the operations.
func OpenAPI(operations []*Operation) Object {
	paths := map[string]Object{}
	for _, o := range operations {
		for i, route := range o.Routes {
			method, path := SplitRoute(route)
			path = strings.ReplaceAll(o.Group.Prefixes[0]+path, ":*}", "}")
			if o.Group.Kind == msg.CDPKind || o.Group.Kind == msg.DisplayKind {
				path = "/" + string(o.Group.Kind) + "-{n}" + path
			}
			if paths[path] == nil {
				paths[path] = Object{}
			}
			paths[path][strings.ToLower(method)] = o.describe(i, method, path)
		}
	}
	return Object{
		"openapi":  "3.1.0",
		"info":     Object{"title": "troupe", "version": build.Version(), "description": overview},
		"paths":    paths,
		"security": []Object{{"bearer": []string{}}, {"query": []string{}}},
		"components": Object{
			"securitySchemes": Object{
				"bearer": Object{"type": "http", "scheme": "bearer"},
				"query":  Object{"type": "apiKey", "in": "query", "name": "token"},
			},
			"responses": Object{"Failure": Object{
				"description": "An error.",
				"content":     params.AsJSON(params.AnswerSchema(reflect.TypeFor[Failure]())),
			}},
		},
	}
}

func (o *Operation) describe(route int, method, path string) Object {
	description := Object{"operationId": o.Name, "summary": o.Summary, "tags": []string{o.Group.Name}, "responses": o.responses()}
	if route > 0 {
		description["operationId"] = o.Name + strconv.Itoa(route+1)
	}
	if o.Open {
		description["security"] = []Object{}
	}
	parameters, body := params.Describe(method, o.Request)
	parameters = slices.DeleteFunc(append([]Object{}, parameters...), func(p Object) bool {
		return p["in"] == "path" && !strings.Contains(path, fmt.Sprintf("{%s}", p["name"]))
	})
	description["parameters"] = o.withSelector(parameters, path)
	switch {
	case o.Streams():
		description["requestBody"] = Object{"content": Object{"application/octet-stream": Object{}}}
	case body != nil:
		description["requestBody"] = Object{"content": params.AsJSON(body)}
	}
	return description
}

// withSelector adds the parameter that picks an instance, unless it is there.
func (o *Operation) withSelector(parameters []Object, path string) []Object {
	selector := Object{"name": string(o.Group.Kind) + "_id", "in": "query", "schema": Object{"type": "integer"}}
	if strings.Contains(path, "-{n}") {
		selector["name"], selector["in"], selector["required"] = "n", "path", true
	}
	for _, known := range parameters {
		if known["name"] == selector["name"] {
			return parameters
		}
	}
	if o.Group.Kind == "" {
		return parameters
	}
	return append(parameters, selector)
}

func (o *Operation) responses() Object {
	status, content := "200", Object{}
	switch {
	case o.Socket:
		status = "101"
	case o.Answer == reflect.TypeFor[msg.Events]():
		content["text/event-stream"] = Object{}
	case o.Answer == reflect.TypeFor[msg.Content]():
		for _, mediaType := range o.Produces {
			content[mediaType] = Object{}
		}
	default:
		content = params.AsJSON(params.AnswerSchema(o.Answer))
	}
	return Object{
		status:    Object{"description": "Success.", "content": content},
		"default": Object{"$ref": "#/components/responses/Failure"},
	}
}
