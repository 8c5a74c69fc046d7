// Package share is the actor of share links. A share is bound to one run of its
// target, and ends with it. Shares are stored, since a shell outlives the server.
// What a share may do is the edge's to enforce.
package share

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/record"
	"github.com/troupe-project/troupe/store"
)

// Config is what the actor works with.
type Config struct {
	DB *store.DB
	// Owners are the services that answer for each kind of target.
	Owners map[msg.Kind]kit.Ref
	Events kit.Ref
}

// link is a share that is in force.
type link struct {
	msg.Grant
	end context.CancelCauseFunc
}

type shares struct {
	Config
	self   *kit.Self
	byHash map[string]*link
	// loading is true until the stored shares are back, which waiting calls need.
	loading bool
	waiting []*kit.Call
	closed  bool
}

// Produce makes the actor.
func (c Config) Produce(self *kit.Self) kit.Actor {
	s := &shares{Config: c, self: self, byHash: map[string]*link{}, loading: true}
	kit.Beside(self, func() ([]bound, error) { return c.load(self.Life()) }, s.loaded)
	return s
}

func (s *shares) loaded(stored []bound, err error) {
	if err != nil {
		s.self.Log().Error("the stored shares cannot be read", "error", err)
	}
	for _, share := range stored {
		s.add(share)
	}
	s.loading = false
	for _, call := range s.waiting {
		s.answer(call)
	}
	s.waiting = nil
}

func (s *shares) Receive(message any) {
	if call, ok := message.(*kit.Call); ok && s.loading {
		s.waiting = append(s.waiting, call)
	} else if ok {
		s.answer(call)
	}
}

func (s *shares) answer(call *kit.Call) {
	if s.closed {
		call.Fail(fault.ErrShuttingDown)
		return
	}
	switch request := call.Request.(type) {
	case msg.CheckShare:
		if found := s.byHash[hashOf(request.Token)]; found != nil && found.Lasts.Err() == nil {
			call.Reply(&found.Grant)
		} else {
			call.Reply(nil)
		}
	case msg.CreateShare:
		s.create(call, request)
	case msg.ListShares:
		call.Reply(s.list())
	case msg.DeleteShare:
		s.delete(call, request.ID)
	case msg.Shutdown:
		s.closed = true
		for _, open := range s.byHash {
			open.end(msg.ErrSharePaused)
		}
		call.Reply(nil)
	default:
		call.Refuse()
	}
}

func hashOf(token string) string {
	hash := sha256.Sum256([]byte(token))
	return hex.EncodeToString(hash[:])
}

func describe(share record.Share) msg.Share {
	return msg.Share{ID: share.ID, Target: share.Target, Readonly: share.Readonly, ExpiresAt: share.ExpiresAt}
}

// add puts a share in force, until it expires, its target ends, or it is deleted.
func (s *shares) add(share bound) {
	timed, stopTimer := context.WithDeadline(share.target, share.ExpiresAt)
	lasts, end := context.WithCancelCause(timed)
	// A share that this actor no longer knows of could not be deleted.
	detach := context.AfterFunc(s.self.Life(), func() { end(msg.ErrSharePaused) })
	s.byHash[share.TokenHash] = &link{msg.Grant{Share: describe(share.Share), Lasts: lasts, TargetLasts: share.target}, end}
	context.AfterFunc(lasts, func() {
		detach()
		stopTimer()
		s.self.Do(func() { s.forget(share.Share) })
	})
}

func (s *shares) forget(share record.Share) {
	if s.closed {
		return
	}
	delete(s.byHash, share.TokenHash)
	s.Events.Tell(msg.Event{Type: msg.EventUnshared, Target: share.Target})
	// If this fails, the next server finds that the share has ended.
	go func() { _ = s.DB.DeleteShare(share.ID) }()
}

func (s *shares) list() msg.ShareList {
	listed := []msg.Share{}
	for _, open := range s.byHash {
		if open.Lasts.Err() == nil {
			listed = append(listed, open.Share)
		}
	}
	slices.SortFunc(listed, func(a, b msg.Share) int { return cmp.Or(a.ExpiresAt.Compare(b.ExpiresAt), cmp.Compare(a.ID, b.ID)) })
	return msg.ShareList{Shares: listed}
}

// delete ends the share at once, and answers when no later server would honour it either.
func (s *shares) delete(call *kit.Call, id string) {
	for _, open := range s.byHash {
		if open.ID == id && open.Lasts.Err() == nil {
			open.end(nil)
			call.Go(func(context.Context) (any, error) { return open.Share, s.DB.DeleteShare(id) })
			return
		}
	}
	call.Fail(fault.NotFound.New("there is no share %q; it may have ended, and GET /api/v1/shares lists the others", id))
}
