package wire

import (
	"context"
	"encoding/json"
	"fmt"
)

// Pending is the reply to a command that has been sent.
type Pending struct {
	conn   *Conn
	id     int
	method string
	done   chan struct{}
	result []byte
	err    error
}

func (p *Pending) complete(result []byte, err error) {
	p.result, p.err = result, err
	close(p.done)
}

// Done is closed once Wait would not block.
func (p *Pending) Done() <-chan struct{} { return p.done }

// Wait decodes the reply into result, which may be nil. A *json.RawMessage gets
// the bytes as they were read, without a parse or a copy. If ctx ends first,
// the reply is given up for good.
func (p *Pending) Wait(ctx context.Context, result any) error {
	select {
	case <-p.done:
	case <-ctx.Done():
		if _, ok := p.conn.take(p.id); ok {
			p.complete(nil, ctx.Err())
		}
		<-p.done
	}
	if p.err != nil || result == nil {
		return p.err
	}
	if raw, ok := result.(*json.RawMessage); ok {
		*raw = p.result
		return nil
	}
	if err := json.Unmarshal(p.result, result); err != nil {
		return fmt.Errorf("decode the reply to %s: %w", p.method, err)
	}
	return nil
}
