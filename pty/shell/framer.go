package shell

import (
	"strings"
	"time"
)

// framer takes a session's output apart into markers, jobs' output and display.
// One goroutine feeds it.
type framer struct {
	*Session
	scanner scanner
	end     int64 // The offset after the piece that is being fed.
	capture *Capture
	// table collects the job table that comes before a start marker.
	table   []byte
	listing bool
	notices notices
}

func (s *Session) newFramer(show func([]byte)) *framer {
	f := &framer{Session: s, capture: s.unclaimed}
	f.scanner = scanner{prefix: markerPrefix(s.Nonce), text: f.text, marker: f.marker}
	if s.current != nil {
		f.capture = s.current.Output
	}
	s.echo.show = show
	return f
}

func (f *framer) feed(offset int64, p []byte) {
	f.lastOutput.Store(time.Now().UnixNano())
	f.end = offset + int64(len(p))
	f.scanner.scan(p)
}

func (f *framer) text(p []byte) {
	switch {
	case f.listing && len(f.table) < heldLimit:
		f.table = append(f.table, p...)
	case f.capture != nil:
		_, _ = f.capture.Write(f.notices.remove(p))
	}
	f.echo.text(p)
}

func (f *framer) marker(m marker) {
	// The screen is ahead of the result, so that a caller finds it there.
	f.echo.marker(m)
	if len(f.notices.held) > 0 {
		_, _ = f.capture.Write(f.notices.held)
	}
	table := f.table
	f.table, f.listing = nil, m.kind == markJobs
	f.update(func() {
		f.mark(m, f.end-int64(m.rest))
		f.capture, f.notices = nil, notices{}
		if f.current == nil {
			return
		}
		if f.capture = f.current.Output; !strings.Contains(f.current.Text, "jobs") {
			f.notices = noticesOf(table)
		}
	})
}

// mark changes the session's state. It is called with the lock held.
func (s *Session) mark(m marker, offset int64) {
	unclaimed := s.unclaimed
	s.unclaimed = nil
	switch m.kind {
	case markStart:
		s.prompted, s.current = false, s.jobs[m.id]
		if s.current == nil {
			s.current = &Job{ID: m.id, Output: &Capture{sealed: true}}
		}
		s.current.started, s.current.startedAt = true, time.Now()
		s.Started(m.id, offset)
	case markEnd:
		if s.current == nil { // Its start may be older than the retained output.
			if s.current = s.jobs[m.id]; s.current != nil && unclaimed != nil {
				output, _ := unclaimed.Since(0)
				_, _ = s.current.Output.Write(output)
			}
		}
		if s.current != nil && s.current.ID == m.id {
			s.endJob(m.status)
		}
	case markBack:
		s.endJob(m.status)
	case markArmed, markPrompt:
		if s.current != nil { // A shell that the job left, or started, is asking for input.
			s.current.Output.sealBeforePrompt()
			s.endJob(s.current.assumedStatus())
		}
		if m.kind == markArmed {
			s.arming = false
		} else if !s.arming {
			s.prompted, s.entered, s.dialect = true, false, m.dialect
		}
	}
}

// assumedStatus is that of a job after which a shell waits for input without
// having given one: it has started a shell, or has lost the hooks and been interrupted.
func (j *Job) assumedStatus() int {
	if j.interrupted {
		return 130
	}
	return 0
}

func (s *Session) endJob(status int) {
	job := s.current
	if job == nil {
		return
	}
	job.ended, s.current = true, nil
	delete(s.jobs, job.ID)
	if !s.touched {
		s.settled = time.Now().Add(replyTime)
	}
	job.Output.Seal()
	s.Ended(job.ID, status)
}
