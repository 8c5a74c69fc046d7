package pagestate

import (
	"context"
	"errors"

	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/fault"
)

// Usable returns why nothing should be sent to the page, or nil.
func (t *Tracker) Usable(ctx context.Context) error {
	if err := t.Err(); err != nil {
		return err
	}
	return ctx.Err()
}

// Reply waits for a reply, but no longer than the page lives.
func (t *Tracker) Reply(ctx context.Context, pending *wire.Pending, result any) error {
	select {
	case <-pending.Done():
	case <-ctx.Done():
	case <-t.ended:
		return t.Err()
	}
	err := pending.Wait(ctx, result)
	if ended := t.Err(); err != nil && ended != nil {
		return ended
	}
	return Translate(err)
}

// Replies is WaitAll, for no longer than the page lives.
func (t *Tracker) Replies(ctx context.Context, sent []*wire.Pending) error {
	for _, pending := range sent {
		if err := t.Reply(ctx, pending, nil); err != nil {
			return err
		}
	}
	return nil
}

// WaitAll waits for pipelined commands, and returns the first failure.
func WaitAll(ctx context.Context, sent []*wire.Pending) error {
	for _, pending := range sent {
		if err := pending.Wait(ctx, nil); err != nil {
			return Translate(err)
		}
	}
	return nil
}

// Create sends a command that makes something, and returns the id under key in
// its reply. If ctx ends first, the thing is undone as soon as it exists.
func Create(ctx context.Context, root *wire.Session, method string, params any, key, undo string) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	pending := root.Send(method, params)
	made := func() (string, error) {
		var reply map[string]any
		err := pending.Wait(context.WithoutCancel(ctx), &reply)
		id, _ := reply[key].(string)
		return id, Translate(err)
	}
	select {
	case <-pending.Done():
		return made()
	case <-ctx.Done():
		go func() {
			if id, err := made(); err == nil {
				root.Send(undo, map[string]string{key: id})
			}
		}()
		return "", ctx.Err()
	}
}

// Translate turns the transport's failures into faults.
func Translate(err error) error {
	switch {
	case errors.Is(err, wire.ErrClosed), errors.Is(err, wire.ErrDetached):
		return fault.BrowserDisconnected.New("%s (%w)", ErrClosed.Message, err)
	case errors.Is(err, wire.ErrTooLarge):
		return fault.TooLarge.New("%w; send less at once", err)
	case errors.Is(err, wire.ErrBacklog):
		return fault.Unavailable.New("%w; try again, or restart it", err)
	}
	return err
}

// ErrNoHistory is the failure of a step past either end of a page's history.
var ErrNoHistory = fault.Navigation.New("the tab's history has no page in that direction; browse to a URL instead").With("reason", "no-history")

// IsDownload is the failure of a navigation that became a download.
func IsDownload(id string) error {
	return fault.NavigationIsDownload.New("the URL is a file download, not a page; get the file from /downloads/%s", id).With("downloadId", id)
}
