// Package display holds the X displays: a supervisor, and an actor for each number in use.
package display

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/troupe-project/troupe/actors/cluster"
	"github.com/troupe-project/troupe/actors/display/xvnc"
	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
)

// Pair asks for the environment, a []string, in which programs draw on a display.
type Pair struct {
	// Lease ends when the asker no longer needs the display.
	Lease context.Context
	// Keep leaves a display that has started running after the lease.
	Keep bool
	// Start starts the X server now, or fails. Otherwise it starts with its first
	// client, and a display that troupe cannot run is just named in DISPLAY.
	Start   bool
	Desktop string
}

// Invite asks for the content, a []byte, of an Xauthority file with which another
// user can draw on a display that has been paired.
type Invite struct{}

// Name is the value of DISPLAY for a display's number.
func Name(number int) string { return xvnc.Name(number) }

// describe asks one display for its msg.Display.
type describe struct{}

// Config says where displays keep their private files, and whom they tell of their events.
type Config struct {
	Dir     string
	Events  kit.Ref
	Cluster *cluster.Node
}

type displays struct {
	Config
	self     *kit.Self
	byNumber map[int]kit.Ref
	numbers  map[kit.Ref]int
	closing  bool
}

// Produce makes the supervisor.
func (c Config) Produce(self *kit.Self) kit.Actor {
	return &displays{Config: c, self: self, byNumber: map[int]kit.Ref{}, numbers: map[kit.Ref]int{}}
}

func (d *displays) Receive(message any) {
	switch message := message.(type) {
	case kit.ChildStopped:
		delete(d.byNumber, d.numbers[message.Child])
		delete(d.numbers, message.Child)
	case msg.Surrender:
		if child := d.byNumber[message.ID]; child != nil {
			go func() { _, _ = kit.Ask[any](d.self.Life(), child, message.ID, msg.Shutdown{}) }()
		}
	case *kit.Call:
		d.route(message)
	}
}

func (d *displays) route(call *kit.Call) {
	switch request := call.Request.(type) {
	case Pair:
		d.open(call, request.Desktop)
	case msg.ViewDisplay:
		if request.Start == nil || *request.Start {
			d.open(call, request.Desktop)
		} else {
			d.forward(call, call.ID)
		}
	case msg.GetLife:
		d.forward(call, call.ID)
	case Invite:
		call.Go(func(context.Context) (any, error) { return xvnc.GuestAuthority(d.Dir, call.ID) })
	case msg.StopDisplay:
		d.forward(call, request.Number)
	case msg.ListDisplays:
		d.askAll(call, describe{})
	case msg.Shutdown:
		d.closing = true
		d.askAll(call, request)
	default:
		call.Refuse()
	}
}

func (d *displays) open(call *kit.Call, desktop string) {
	if err := xvnc.CheckDesktop(desktop); err != nil {
		call.Fail(err)
		return
	}
	if number := call.ID; d.byNumber[number] == nil && !d.closing {
		var latest *display
		child := d.self.Spawn(kit.Spec{
			Name: msg.DisplayKind.Label(number),
			Produce: func(self *kit.Self) kit.Actor {
				d.Cluster.Hold(self.Life(), msg.DisplayKind, number)
				former := latest
				if latest = newDisplay(self, d.Config, number); former != nil {
					latest.succeed(former)
				}
				return latest
			},
		})
		d.byNumber[number], d.numbers[child] = child, number
	}
	d.forward(call, call.ID)
}

func (d *displays) forward(call *kit.Call, number int) {
	if child := d.byNumber[number]; child != nil {
		call.Forward(child)
	} else {
		call.Fail(notRunning(number))
	}
}

// askAll answers with the displays that answer with a description, in order.
func (d *displays) askAll(call *kit.Call, request any) {
	children := maps.Clone(d.byNumber)
	call.Go(func(ctx context.Context) (any, error) {
		numbers := slices.Sorted(maps.Keys(children))
		answers := make([]msg.Display, len(numbers))
		var asking sync.WaitGroup
		for i, number := range numbers {
			asking.Go(func() { answers[i], _ = kit.Ask[msg.Display](ctx, children[number], number, request) })
		}
		asking.Wait()
		return slices.DeleteFunc(answers, func(answer msg.Display) bool { return answer.Name == "" }), ctx.Err()
	})
}

func notRunning(number int) error {
	return fault.NotFound.New("display-%d is not running; start it, or run a program on it", number)
}
