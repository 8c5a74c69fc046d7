// Package etcd calls etcd 3.4 or later through its JSON gateway. etcd's own
// client would bring gRPC, whose start-up every command would pay for.
package etcd

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
)

// Client calls one endpoint, and moves on to the next after a failure. It never repeats a call.
type Client struct {
	endpoints []string
	transport http.RoundTripper
	current   atomic.Int64
}

// New returns a client of the members at these URLs.
func New(endpoints []string, transport http.RoundTripper) *Client {
	return &Client{endpoints: endpoints, transport: transport}
}

// KeyValue is a stored key. The gateway writes 64-bit numbers as strings, and leaves out zeros.
type KeyValue struct {
	Key      []byte `json:"key"`
	Value    []byte `json:"value"`
	Created  int64  `json:"create_revision,string"`
	Modified int64  `json:"mod_revision,string"`
}

type header struct {
	Revision int64 `json:"revision,string"`
}

type object = map[string]any

// under selects the keys that start with a prefix.
func under(prefix string) object {
	end := []byte(prefix)
	end[len(end)-1]++
	return object{"key": []byte(prefix), "range_end": end}
}

// List returns the keys under a prefix, and the revision at which they were read.
func (c *Client) List(ctx context.Context, prefix string) ([]KeyValue, int64, error) {
	var answer struct {
		Header header
		Kvs    []KeyValue
	}
	err := c.call(ctx, "kv/range", under(prefix), &answer)
	return answer.Kvs, answer.Header.Revision, err
}

// Condition is a test in a transaction.
type Condition object

// CreatedAt holds if the key was created at this revision, or with 0, if it is absent.
func CreatedAt(key string, revision int64) Condition {
	return Condition{"key": []byte(key), "result": "EQUAL", "target": "CREATE", "create_revision": revision}
}

// ModifiedAt holds if the key was last written at this revision, or with 0, if it is absent.
func ModifiedAt(key string, revision int64) Condition {
	return Condition{"key": []byte(key), "result": "EQUAL", "target": "MOD", "mod_revision": revision}
}

// Change is a write in a transaction.
type Change object

// Put writes a key. Unless lease is 0, the key ends with it.
func Put(key string, value []byte, lease Lease) Change {
	return Change{"request_put": object{"key": []byte(key), "value": value, "lease": fmt.Sprint(lease)}}
}

// Delete removes a key.
func Delete(key string) Change { return Change{"request_delete_range": object{"key": []byte(key)}} }

// MaxChanges is how many conditions, and how many changes, etcd allows a transaction by default.
const MaxChanges = 128

// Commit makes the changes if all the conditions hold. After an error it may or may not have.
func (c *Client) Commit(ctx context.Context, conditions []Condition, changes ...Change) (held bool, revision int64, err error) {
	var answer struct {
		Header    header
		Succeeded bool
	}
	err = c.call(ctx, "kv/txn", object{"compare": conditions, "success": changes}, &answer)
	return answer.Succeeded, answer.Header.Revision, err
}

func (c *Client) call(ctx context.Context, method string, request, answer any) error {
	return c.stream(ctx, method, request, func(answers *json.Decoder) error { return answers.Decode(answer) })
}

func (c *Client) stream(ctx context.Context, method string, request any, read func(*json.Decoder) error) error {
	turn := c.current.Load()
	endpoint := c.endpoints[turn%int64(len(c.endpoints))]
	err := c.post(ctx, strings.TrimRight(endpoint, "/")+"/v3/"+method, request, read)
	if err == nil {
		return nil
	}
	if !errors.Is(ctx.Err(), context.Canceled) {
		c.current.CompareAndSwap(turn, turn+1)
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return fmt.Errorf("etcd at %s: %w", endpoint, err)
}

func (c *Client) post(ctx context.Context, link string, request any, read func(*json.Decoder) error) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	outgoing, err := http.NewRequestWithContext(ctx, http.MethodPost, link, bytes.NewReader(body))
	if err != nil {
		return err
	}
	// A member that has lost its quorum then fails calls and watches, rather than keeping silent.
	outgoing.Header.Set("Grpc-Metadata-Hasleader", "true")
	response, err := c.transport.RoundTrip(outgoing)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answers := json.NewDecoder(response.Body)
	if response.StatusCode != http.StatusOK {
		var refusal failure
		_ = answers.Decode(&refusal)
		return fmt.Errorf("it answered %s %s", response.Status, refusal.Message)
	}
	if err = read(answers); err == nil {
		answers.More() // Reading to the end keeps the connection.
	}
	return err
}

type failure struct{ Message string }

// next reads one answer of a streaming method.
func next[T any](answers *json.Decoder) (*T, error) {
	var answer struct {
		Result *T
		Error  failure
	}
	if err := answers.Decode(&answer); err != nil {
		return nil, err
	}
	if answer.Result == nil {
		return nil, fmt.Errorf("it ended the stream: %s", answer.Error.Message)
	}
	return answer.Result, nil
}
