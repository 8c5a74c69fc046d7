// Package tab is the actor of one tab. It holds the gate that gives a tab one
// controller at a time, and answers the page's dialogs.
package tab

import (
	"context"
	"slices"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cdp/agent"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

const (
	// maxWaiting bounds the operations that queue at one tab's gate.
	maxWaiting = 256
	// closeGrace is how long operations may outlive their page.
	closeGrace = 2 * time.Second
	// defaultBudget is how long a navigation, a script or a read may take.
	defaultBudget = 30 * time.Second
)

// Page is a tab's page, and what never changes about it. Its methods do the
// work of operations, beside the actor.
type Page struct {
	driver.Page
	ID int
	// World is where scripts run unless they choose.
	World    web.World
	Headless bool
	Agent    *agent.Agent
}

// operation is a call, and how to carry it out.
type operation struct {
	call *kit.Call
	name string
	// gate is nil for an operation that may run beside any other.
	gate *msg.Gated
	work func(ctx context.Context) (any, error)
}

type tab struct {
	self *kit.Self
	page Page

	controller *operation
	waiting    []*operation
	// running counts the operations at work, gated or not.
	running int
	// closed is set once the page has gone. The actor follows when its operations have answered.
	closed  bool
	dialogs dialogs
}

// New returns the producer of a tab's actor.
func New(page Page) func(*kit.Self) kit.Actor {
	return func(self *kit.Self) kit.Actor {
		context.AfterFunc(self.Life(), page.Agent.RemoveUploads)
		return &tab{self: self, page: page}
	}
}

func (t *tab) Receive(message any) {
	switch message := message.(type) {
	case *kit.Call:
		if op := t.operationFor(message); op != nil {
			op.call = message
			op.takeTurn()
			t.admit(op)
		} else {
			message.Refuse()
		}
	case driver.DialogOpened:
		t.dialogOpened(message.Dialog)
	case driver.DialogClosed:
		t.dialogs.open = nil
	case driver.PageClosed:
		t.closed = true
		t.stopIfDone()
		t.self.After(closeGrace, t.self.Stop)
	case Watched:
		t.dialogs.watched = bool(message)
		t.settleDialog()
	}
}

// takeTurn makes op queue for the gate, if its request asks to.
func (op *operation) takeTurn() {
	if request, ok := op.call.Request.(interface{ ChosenTab() msg.OnTab }); ok && request.ChosenTab().InTurn {
		op.gate = &msg.Gated{Queue: true}
	}
}

// admit starts op, queues it, or refuses it.
func (t *tab) admit(op *operation) {
	switch {
	case op.gate == nil || t.controller == nil:
		t.start(op)
	case !op.gate.Queue:
		op.call.Fail(fault.TabBusy.New("tab %d is busy with %s; try again when that ends, or pass queue=true", t.page.ID, t.controller.name).
			With("tabId", t.page.ID).With("operation", t.controller.name).With("outcome", "not-started"))
	case len(t.waiting) >= maxWaiting:
		op.call.Fail(fault.Capacity.New("%d requests are waiting for tab %d already; try again later", maxWaiting, t.page.ID).With(fault.RetryAfter, 1))
	default:
		t.enqueue(op)
	}
}

// enqueue holds op until its turn, or until its caller gives up.
func (t *tab) enqueue(op *operation) {
	t.waiting = append(t.waiting, op)
	t.self.WhenDone(op.call.Ctx, func() {
		if at := slices.Index(t.waiting, op); at >= 0 {
			t.waiting = slices.Delete(t.waiting, at, at+1)
			op.call.Fail(fault.Timeout.New("tab %d stayed busy until the deadline; try again", t.page.ID).
				With("phase", "queue").With("outcome", "not-started"))
		}
	})
}

// start runs op. The gate opens again only when its work has returned, even if
// its caller leaves sooner.
func (t *tab) start(op *operation) {
	if op.gate != nil {
		t.controller = op
	}
	t.running++
	t.settleDialog()
	kit.Beside(t.self, func() (any, error) {
		if err := op.call.Ctx.Err(); err != nil {
			return nil, err
		}
		return op.work(op.call.Ctx)
	}, func(answer any, err error) {
		t.running--
		op.call.Settle(t.reportDialogs(answer, err))
		if op == t.controller {
			t.openGate()
		}
		t.stopIfDone()
	})
}

// stopIfDone waits for operations, since one may have closed the page itself: on Firefox, a script's timeout does.
func (t *tab) stopIfDone() {
	if t.closed && t.running == 0 {
		t.self.Stop()
	}
}

func (t *tab) openGate() {
	t.controller = nil
	if len(t.waiting) > 0 {
		next := t.waiting[0]
		t.waiting = slices.Delete(t.waiting, 0, 1)
		t.start(next)
	}
}
