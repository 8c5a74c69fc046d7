package browser

import "github.com/troupe-project/troupe/actors/msg"

// publish tells the event feed what has happened to this instance.
func (i *instance) publish(event msg.Event) {
	event.Target = msg.BrowserKind.Label(i.id)
	i.neighbours.Events.Tell(event)
}

// publishUp tells of a browser that is up: the instance's first, or one in place of another.
func (i *instance) publishUp() {
	event := msg.Event{Type: msg.EventStarted}
	if i.lastEnd != "" {
		event = msg.Event{Type: msg.EventRestarted, Cause: i.lastEnd}
	}
	i.publish(event)
}

// crashed notes and publishes why the browser went.
func (i *instance) crashed(cause error) {
	i.lastEnd = shownText(cause.Error())
	i.lastCrash = i.lastEnd
	i.publish(msg.Event{Type: msg.EventCrashed, Cause: i.lastCrash})
}
