package etcd

import (
	"context"
	"encoding/json"
	"errors"
)

// Event is one change of a key. Its Modified is the revision of the change.
type Event struct {
	KeyValue `json:"kv"`
	Type     string `json:"type"`
}

// Deleted reports whether the key is gone.
func (e Event) Deleted() bool { return e.Type == "DELETE" }

// Watch passes on the changes under a prefix after a revision, in order, and
// those of one revision together. It returns only with an error.
func (c *Client) Watch(ctx context.Context, prefix string, after int64, changed func([]Event)) error {
	request := under(prefix)
	request["start_revision"] = after + 1
	return c.stream(ctx, "watch", object{"create_request": request}, func(answers *json.Decoder) error {
		for {
			answer, err := next[struct {
				Canceled bool
				Events   []Event
			}](answers)
			if err != nil {
				return err
			}
			if answer.Canceled {
				return errors.New("it cancelled the watch, as after a compaction")
			}
			changed(answer.Events)
		}
	})
}
