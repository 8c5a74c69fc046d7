package etcd

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// Lease keeps keys for as long as it is renewed.
type Lease int64

// Grant makes a lease that lasts at least ttl, which is whole seconds, from each renewal.
func (c *Client) Grant(ctx context.Context, ttl time.Duration) (Lease, error) {
	var answer struct {
		ID Lease `json:"ID,string"`
	}
	err := c.call(ctx, "lease/grant", object{"TTL": int64(ttl.Seconds())}, &answer)
	return answer.ID, err
}

// Renew starts a lease's time anew, or reports that it has run out.
func (c *Client) Renew(ctx context.Context, lease Lease) (alive bool, err error) {
	err = c.stream(ctx, "lease/keepalive", object{"ID": fmt.Sprint(lease)}, func(answers *json.Decoder) error {
		answer, err := next[struct {
			TTL int64 `json:"TTL,string"`
		}](answers)
		alive = err == nil && answer.TTL > 0
		return err
	})
	return alive, err
}
