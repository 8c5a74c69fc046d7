package share

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/record"
)

const (
	maxShares  = 10000
	defaultTTL = time.Hour
)

// bound is a share, and the life of its target.
type bound struct {
	record.Share
	target context.Context
}

func (c Config) lifeOf(ctx context.Context, target string) (msg.Life, error) {
	kind, id, err := msg.ParseTarget(target)
	if err != nil {
		return msg.Life{}, err
	}
	if c.Owners[kind] == nil {
		return msg.Life{}, fault.NotFound.New("this server runs no %ss; see its --services flag", kind)
	}
	return kit.Ask[msg.Life](ctx, c.Owners[kind], id, msg.GetLife{})
}

// load returns the stored shares whose targets still run, and deletes the rest.
func (c Config) load(ctx context.Context) (alive []bound, err error) {
	stored, err := c.DB.Shares()
	for _, share := range stored {
		if life, gone := c.lifeOf(ctx, share.Target); gone == nil && life.Identity == share.Identity {
			alive = append(alive, bound{share, life.Lasts})
		} else if ctx.Err() == nil {
			err = cmp.Or(err, c.DB.DeleteShare(share.ID))
		}
	}
	return alive, err
}

func (s *shares) create(call *kit.Call, request msg.CreateShare) {
	if len(s.byHash) >= maxShares {
		call.Fail(fault.Capacity.New("there are %d shares already; delete some", maxShares))
		return
	}
	token := msg.SharePrefix + rand.Text()
	share := bound{Share: record.Share{
		ID: strings.ToLower(rand.Text()[:12]), TokenHash: hashOf(token), Target: request.Target, Readonly: msg.Or(request.Readonly, true),
	}}
	kit.Beside(s.self, func() (any, error) {
		life, err := s.lifeOf(call.Ctx, share.Target)
		if err != nil {
			return nil, err
		}
		share.Identity, share.target = life.Identity, life.Lasts
		share.ExpiresAt = time.Now().UTC().Add(cmp.Or(time.Duration(request.TTLSeconds)*time.Second, defaultTTL))
		return nil, s.DB.PutShare(share.Share)
	}, func(_ any, err error) {
		if err != nil {
			call.Fail(err)
			return
		}
		s.add(share)
		s.Events.Tell(msg.Event{Type: msg.EventShared, Target: share.Target})
		if !call.Reply(msg.NewShare{Share: describe(share.Share), Token: token, URL: linkTo(share.Share, msg.CallerOf(call.Ctx), token)}) {
			s.byHash[share.TokenHash].end(nil)
		}
	})
}

// linkTo returns the share's URL, which has its token in place of the caller's.
func linkTo(share record.Share, caller msg.Caller, token string) string {
	kind, id, _ := msg.ParseTarget(share.Target)
	caller.Token = token
	if share.Readonly {
		return caller.URL(kind, id, "/?readonly=true")
	}
	return caller.URL(kind, id, "/")
}
