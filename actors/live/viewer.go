// Package live is one person's view of a browser instance. The instance says
// which tab is shown; pictures and input go around its mailbox. What the address
// bar and the tab strip do are ordinary requests, under the ordinary rules.
package live

import (
	"context"
	"errors"
	"reflect"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/screencast"
)

// picturesAhead is how many pictures may be on their way to a viewer.
const picturesAhead = 2

// ErrInstanceGone ends a view whose instance was stopped or restarted.
var ErrInstanceGone = errors.New("the browser has stopped")

// Join asks a running instance for a *Viewer.
type Join struct {
	msg.WatchBrowser
	// Guest says that the viewer came by a share, and is kept to web pages.
	Guest bool
	// The viewer leaves when Stay ends.
	Stay context.Context
}

// Instance is what a viewer needs of its instance. All of it is safe on any goroutine.
type Instance struct {
	// The view ends with either.
	Life, Session context.Context
	Ask           func(ctx context.Context, request any) (any, error)
	// Choose asks to be shown a tab, or with 0 whichever is active.
	Choose func(tabID int)
}

// Scene is what the instance wants shown. Page and Feed are nil if there is no page.
type Scene struct {
	State      msg.LiveState
	Generation string
	// Withheld are the ids of the tabs that a guest may neither see nor command.
	Withheld []int
	Page     driver.Page
	Feed     *screencast.Feed
}

// Screen is the person's end of the view.
type Screen interface {
	ShowState(state msg.LiveState) error
	ShowPicture(tabID int, picture driver.Picture) error
	// ShowOutcome says that a command has finished, and how it failed, if it did.
	ShowOutcome(err error) error
}

// Viewer is one view. Show is for the instance, and Run for whoever holds the socket.
type Viewer struct {
	Join
	instance Instance
	scenes   chan Scene
	outcomes chan error

	// The rest belongs to Run.
	scene     Scene
	pictures  <-chan driver.Picture
	input     chan driver.Input
	leavePage context.CancelFunc
	unseen    int
	commands  int
}

// NewViewer returns a viewer that waits for its first scene.
func NewViewer(join Join, instance Instance) *Viewer {
	return &Viewer{Join: join, instance: instance, scenes: make(chan Scene, 1), outcomes: make(chan error, maxCommands), leavePage: func() {}}
}

// Show replaces a scene that has not been shown yet. It never blocks.
func (v *Viewer) Show(scene Scene) {
	select {
	case <-v.scenes:
	default:
	}
	v.scenes <- scene
}

// Run serves the view until ctx or the instance ends, or the screen fails.
func (v *Viewer) Run(ctx context.Context, orders <-chan msg.LiveOrder, screen Screen) (err error) {
	defer func() { v.leavePage() }()
	for err == nil {
		pictures := v.pictures
		if v.unseen >= picturesAhead {
			pictures = nil
		}
		select {
		case scene := <-v.scenes:
			err = v.change(ctx, scene, screen)
		case picture := <-pictures:
			v.scene.Feed.Taken()
			if v.mayUse(v.scene.Page) {
				v.unseen++
				err = screen.ShowPicture(v.scene.State.TabID, picture)
			}
		case order := <-orders:
			if refusal := v.obey(ctx, order); refusal != nil {
				err = screen.ShowOutcome(refusal)
			}
		case outcome := <-v.outcomes:
			v.commands--
			err = screen.ShowOutcome(v.mayHear(outcome))
		case <-v.instance.Session.Done():
			err = ErrInstanceGone
		case <-v.instance.Life.Done():
			err = ErrInstanceGone
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	}
	return err
}

func (v *Viewer) change(ctx context.Context, scene Scene, screen Screen) error {
	scene.State.Readonly = v.Readonly
	before := v.scene
	v.scene = scene
	if scene.Page != before.Page {
		v.turnTo(ctx, scene)
	}
	if reflect.DeepEqual(scene.State, before.State) {
		return nil
	}
	return screen.ShowState(scene.State)
}

func (v *Viewer) turnTo(ctx context.Context, scene Scene) {
	v.leavePage()
	v.pictures, v.input = nil, nil
	if scene.Page != nil {
		ctx, v.leavePage = context.WithCancel(ctx)
		v.pictures, v.input = scene.Feed.Watch(ctx), make(chan driver.Input, maxInput)
		go v.dispatch(ctx, scene.Page, v.input)
	}
}
