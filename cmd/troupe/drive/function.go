// Package drive is what a person or a model can do with a browser or a shell,
// written once for the command line, the task agent and MCP. Each function is a
// few calls of the API.
package drive

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/troupe-project/troupe/httpapi/client"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/params"
)

const (
	// usualDeadline bounds a function, unless it is told to wait longer; then it gets spareTime more.
	usualDeadline = 120 * time.Second
	spareTime     = 15 * time.Second
	// answerGrace is how long past the deadline the server's own answer may take.
	answerGrace = 10 * time.Second
)

// Function is one thing to do. Its arguments are a struct, tagged as requests
// are in package msg, and also with:
//
//	default:"value"   the value of an argument that is left out
//	cli:"stdin"       --stdin may give the argument
//	cli:"flag"        the argument is never given by its position
type Function struct {
	Name    string
	Summary string
	// Untimed functions wait for a person, or have a limit of their own.
	Untimed bool
	// UsesFiles functions read or write files of their caller's.
	UsesFiles bool

	arguments reflect.Type
	run       func(*Session, context.Context, any) (Result, error)
}

// Result is what a function has to show.
type Result struct {
	Text string
	// Note is a remark on the text, which a script's output must not hold.
	Note string
	// Answer is the API's answer, or what stands for it.
	Answer any
	// Image is a JPEG for a model to look at.
	Image []byte
}

// Define declares a function.
func Define[Arguments any](name, summary string, run func(*Session, context.Context, Arguments) (Result, error)) *Function {
	return &Function{
		Name: name, Summary: summary, arguments: reflect.TypeFor[Arguments](),
		run: func(s *Session, ctx context.Context, arguments any) (Result, error) {
			return run(s, ctx, arguments.(Arguments))
		},
	}
}

// WithoutDeadline marks the function as Untimed.
func (f *Function) WithoutDeadline() *Function {
	f.Untimed = true
	return f
}

func (f *Function) withFiles() *Function {
	f.UsesFiles = true
	return f
}

// None is the arguments of a function that takes none.
type None struct{}

// Parameter describes one argument.
type Parameter struct {
	Name, Doc, Default string
	Required           bool
	Switch, List       bool
	Stdin, FlagOnly    bool
}

// Parameters lists the function's arguments, in the order of their positions.
func (f *Function) Parameters() (parameters []Parameter) {
	for _, field := range reflect.VisibleFields(f.arguments) {
		if field.Anonymous {
			continue
		}
		kind, cli := field.Type.Kind(), field.Tag.Get("cli")
		parameters = append(parameters, Parameter{
			Name: field.Tag.Get("json"), Doc: field.Tag.Get("doc"), Default: field.Tag.Get("default"),
			Required: strings.Contains(field.Tag.Get("rule"), "required"),
			Switch:   kind == reflect.Bool, List: kind == reflect.Slice, Stdin: cli == "stdin", FlagOnly: cli == "flag",
		})
	}
	return parameters
}

// Schema is the JSON Schema of the arguments.
func (f *Function) Schema() map[string]any { return params.RequestSchema(f.arguments) }

// Bind checks arguments that are given as words, or as a JSON object.
func (f *Function) Bind(words url.Values, object []byte) (any, error) {
	query := url.Values{}
	for _, parameter := range f.Parameters() {
		if parameter.Default != "" {
			query.Set(parameter.Name, parameter.Default)
		}
	}
	maps.Copy(query, words)
	return params.Bind(f.arguments, params.Input{Query: query, Body: object})
}

// CallWithJSON is Call for a model, whose made-up arguments must not pass unnoticed.
func (f *Function) CallWithJSON(ctx context.Context, s *Session, object []byte) (Result, error) {
	var given map[string]json.RawMessage
	if len(object) > 0 && json.Unmarshal(object, &given) != nil {
		return Result{}, fault.Usage.New("the arguments must be one JSON object")
	}
	for name, value := range given {
		if !slices.ContainsFunc(f.Parameters(), func(p Parameter) bool { return p.Name == name }) {
			return Result{}, fault.Usage.New("%s has no argument %q; see its schema", f.Name, name)
		}
		if string(value) == "null" {
			delete(given, name)
		}
	}
	if len(given) == 0 {
		object = nil
	} else {
		object, _ = json.Marshal(given)
	}
	arguments, err := f.Bind(nil, object)
	if err != nil {
		return Result{}, err
	}
	return f.Call(ctx, s, arguments)
}

// patient is implemented by arguments that say how long their function may wait.
type patient interface{ patience() time.Duration }

func seconds(count float64) time.Duration { return time.Duration(count * float64(time.Second)) }

// Call runs the function with arguments from Bind, within its deadline.
func (f *Function) Call(ctx context.Context, s *Session, arguments any) (Result, error) {
	own := *s
	own.activity = f.Name
	if f.Untimed {
		return f.run(&own, ctx, arguments)
	}
	limit := usualDeadline
	if arguments, ok := arguments.(patient); ok {
		limit = max(limit, arguments.patience()+spareTime)
	}
	deadline := time.Now().Add(limit)
	ctx, cancel := context.WithDeadline(client.WithServerDeadline(ctx, deadline), deadline.Add(answerGrace))
	defer cancel()
	result, err := f.run(&own, ctx, arguments)
	if (fault.Timeout.Is(err) || errors.Is(err, context.DeadlineExceeded)) && time.Until(deadline) < time.Second {
		err = fault.Timeout.New("%s did not finish within %.0fs (%w). It was cancelled, and its tab is free again", f.Name, limit.Seconds(), err)
	}
	return result, err
}
