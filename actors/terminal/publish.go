package terminal

import "github.com/troupe-project/troupe/actors/msg"

// publish tells the event feed what has happened to this terminal.
func (t *terminal) publish(event msg.Event) {
	event.Target = msg.TerminalKind.Label(t.id)
	t.Events.Tell(event)
}

// publishStart tells of a new session. A program's is a restart if its policy began it.
func (t *terminal) publishStart(byPolicy bool) {
	event := msg.Event{Type: msg.EventStarted}
	if byPolicy && t.runsProgram() && t.program.restarts > 0 {
		event = msg.Event{Type: msg.EventRestarted, Cause: "the program's restart policy"}
	}
	t.publish(event)
}

// publishEnd tells of a session's end: a crash if it was lost, or a program has failed.
func (t *terminal) publishEnd(s *session) {
	event := msg.Event{Type: msg.EventStopped, Cause: s.ending()}
	if !s.closed.Load() && (s.exit.Lost != nil || (s.Program != nil && s.exit.Code != 0)) {
		event.Type = msg.EventCrashed
	}
	t.publish(event)
}

func (t *terminal) publishCommand(c *command) {
	event := msg.Event{Type: msg.EventCommandReceived, Command: new(entryOf(c.asRecord(t.id)))}
	if c.finished() {
		event.Type = msg.EventCommandFinished
	}
	t.publish(event)
}
