// Package evaluate runs callers' scripts the same way on every engine.
package evaluate

import (
	_ "embed"
	"encoding/json"
	"strings"

	"github.com/troupe-project/troupe/internal/fault"
)

// Function is the source of an async function that takes a script, and returns
// a string for Decode. It never rejects.
//
//go:embed run.js
var Function string

// Late is Function's answer when the Unix time in milliseconds that is its
// optional second argument has passed. The script has not been run.
const Late = "L"

// Decode turns Function's answer into the script's value, which is nil for
// undefined, or into an Eval or ResultNotSerializable fault.
func Decode(answer string) (json.RawMessage, error) {
	if value, ok := strings.CutPrefix(answer, "V"); ok {
		return decodeValue([]byte(value))
	}
	var thrown struct{ Name, Message string }
	if answer == "" || json.Unmarshal([]byte(answer[1:]), &thrown) != nil {
		return nil, errTampered
	}
	if answer[0] == 'S' {
		return nil, fault.ResultNotSerializable.New("the script's result cannot be held in JSON (%s); return plain data", thrown.Message)
	}
	return nil, Thrown(thrown.Name, thrown.Message)
}

var errTampered = fault.ResultNotSerializable.New("the page has replaced JSON or Promise, so the result was lost; use world=isolated")

func decodeValue(value []byte) (json.RawMessage, error) {
	switch {
	case len(value) == 0:
		return nil, nil
	case !json.Valid(value):
		return nil, errTampered
	}
	return value, nil
}

// Thrown is the fault of a script that threw.
func Thrown(name, message string) error {
	return fault.Eval.New("Script error: %s: %s", name, message).With("name", name).With("message", message)
}

// Stopped is the fault of a script that outlived its context, whose error is
// cause. The detail named how is set to true.
func Stopped(cause error, how string) error {
	return fault.From(cause).With("phase", "evaluate").With(how, true)
}
