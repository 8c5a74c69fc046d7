// Package msg holds the requests that actors take and the answers they give.
// They are also the API's wire shapes, so their tags declare its parameters:
//
//	json:"name"    from the JSON body, else from the query
//	query:"name"   from the query alone (with json:"-")
//	path:"name"    from the route's {name} (with json:"-")
//	body:"only"    from the JSON body alone
//	body:"stream"  an io.Reader that takes the body as it arrives (with json:"-")
//	body:"text"    a string that takes a body that is not a JSON object
//	rule:"..."     required, min=N, max=N, enum=a|b; min and max bound a number, or a length
//	doc:"..."      the description in the OpenAPI document
//
// A struct with a method Validate() error is checked by it too. Requests are
// passed by value.
package msg

import (
	"context"
	"encoding/json"
	"io"
)

// Service is a top-level actor.
type Service string

// The services.
const (
	Server    Service = "server"
	Browsers  Service = "browsers"
	Terminals Service = "terminals"
	Displays  Service = "displays"
	History   Service = "history"
	System    Service = "system"
)

// ID is an identifier that is given as a string or a number, and shown as a string.
type ID string

// Nullable is a parameter whose null means something else than its absence.
// Tag it omitzero.
type Nullable[T any] struct {
	Set   bool
	Value *T
}

// Slot marks the parameter as given, and returns where its value goes.
func (n *Nullable[T]) Slot() any {
	n.Set = true
	return &n.Value
}

// MarshalJSON writes the value, or null.
func (n Nullable[T]) MarshalJSON() ([]byte, error) { return json.Marshal(n.Value) }

// UnmarshalJSON reads a value, or null.
func (n *Nullable[T]) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, n.Slot()) }

// Content is an answer that is sent as it is, in a way that browsers will not run.
type Content struct {
	Type  string
	Bytes []byte
	// Reader, of Size bytes, is sent in place of Bytes, and then closed.
	Reader io.ReadCloser
	Size   int64
	// Filename makes the content an attachment.
	Filename string
	Headers  map[string]string
}

// Events is an answer that is sent as server-sent events with JSON data. It runs
// outside the actor, until it returns; ctx ends when the caller leaves.
type Events func(ctx context.Context, emit func(name string, data any) error) error

// UnmarshalJSON reads a string or a number.
func (id *ID) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, new(float64)) == nil && string(data) != "null" {
		*id = ID(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(id))
}
