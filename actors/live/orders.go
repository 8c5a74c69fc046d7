package live

import (
	"context"
	"slices"
	"time"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

const (
	// maxCommands bounds those that one viewer has running.
	maxCommands    = 8
	commandTimeout = 35 * time.Second
)

var errReadonly = fault.Forbidden.New("this view is read-only")

// obey carries out an order without waiting for the browser, or says why not.
func (v *Viewer) obey(ctx context.Context, order msg.LiveOrder) error {
	switch {
	case order.Type == "seen":
		v.unseen = max(v.unseen-1, 0)
	case order.Type == "show":
		v.instance.Choose(order.TabID)
	case v.Readonly:
		return errReadonly
	case order.Type == "mouse", order.Type == "wheel", order.Type == "key", order.Type == "text":
		return v.queueInput(order)
	default:
		return v.begin(ctx, order)
	}
	return nil
}

func (v *Viewer) begin(ctx context.Context, order msg.LiveOrder) error {
	work, err := v.commandFor(order)
	if err != nil {
		return err
	}
	if v.commands >= maxCommands {
		return fault.Capacity.New("the browser is still busy with earlier commands; try again when they end")
	}
	v.commands++
	go func() {
		ctx, cancel := context.WithTimeout(ctx, commandTimeout)
		defer cancel()
		v.outcomes <- work(ctx)
	}()
	return nil
}

func (v *Viewer) commandFor(order msg.LiveOrder) (func(context.Context) error, error) {
	// With the generation, a request starts nothing, and reaches no later browser.
	same := msg.AutoStart{Instance: msg.Instance{Generation: v.scene.Generation}}
	tab, loading := msg.OnTab{TabID: order.TabID}, msg.Loading{WaitUntil: web.Committed}
	travel := msg.Travel{OnTab: tab, Loading: loading, Instance: same.Instance}
	if same.Generation == "" || (order.TabID < 1 && order.Type != "open") {
		return nil, fault.Missing("tabId")
	}
	if order.Type != "open" && slices.Contains(v.scene.Withheld, order.TabID) {
		return nil, fault.Forbidden.New("this tab is not shared; choose another")
	}
	switch order.Type {
	case "browse":
		return v.asking(msg.Browse{URL: order.URL, OnTab: tab, Loading: loading, Active: new(false), AutoStart: same}), v.mayLoad(order.URL)
	case "back":
		return v.asking(msg.Back{Travel: travel}), nil
	case "forward":
		return v.asking(msg.Forward{Travel: travel}), nil
	case "reload":
		return v.asking(msg.Reload{Travel: travel}), nil
	case "close":
		return v.asking(msg.CloseTab{OnTab: tab, AutoStart: same}), nil
	case "open":
		return func(ctx context.Context) error { return v.openTab(ctx, same) }, nil
	case "dialog":
		page := v.scene.Page
		if page == nil || order.TabID != v.scene.State.TabID {
			return nil, fault.NotFound.New("that tab is no longer shown; choose it again")
		}
		return func(ctx context.Context) error { return page.AnswerDialog(ctx, order.Accept, order.Text) }, nil
	}
	return nil, fault.Invalid("type", "must be seen, show, mouse, wheel, key, text, browse, back, forward, reload, open, close or dialog")
}

func (v *Viewer) asking(request any) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := v.instance.Ask(ctx, request)
		return err
	}
}

func (v *Viewer) openTab(ctx context.Context, same msg.AutoStart) error {
	answer, err := v.instance.Ask(ctx, msg.Browse{URL: blank, Active: new(false), AutoStart: same})
	if opened, ok := answer.(*msg.Navigation); ok && err == nil {
		v.instance.Choose(opened.TabID)
	}
	return err
}
