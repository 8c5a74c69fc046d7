package terminal

import (
	"cmp"
	"context"
	"regexp"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty/screen"
	"github.com/troupe-project/troupe/pty/view"
)

const (
	defaultHits       = 100
	defaultDebounceMs = 100
	defaultWaitMs     = 5000
)

// peek asks a terminal for its *session, which is nil if it has none.
type peek struct{}

var scopes = map[string]screen.Scope{"scrollback": screen.History, "all": screen.Everything}

// serveScreen serves the requests about seeing and driving a terminal.
func (t *terminal) serveScreen(call *kit.Call) {
	switch request := call.Request.(type) {
	case peek:
		call.Reply(t.session)
	case Join:
		t.join(call, request)
	case msg.ReadScreen:
		beside(t, call, request, (*session).read)
	case msg.FindOnScreen:
		beside(t, call, request, (*session).find)
	case msg.AwaitScreen:
		beside(t, call, request, (*session).await)
	case msg.DrawScreen:
		t.screenshot(call, request)
	case msg.GetAutomation:
		beside(t, call, t.label(), (*session).automation)
	case msg.PressKeys:
		send(t, call, request, encodeKeys)
	case msg.PasteText:
		send(t, call, request, encodePaste)
	case msg.UseMouse:
		send(t, call, request, encodeMouse)
	case msg.TerminalSize:
		if s := t.existing(call); s != nil {
			s.resize(request.Cols, request.Rows)
			call.Reply(msg.TerminalResized{Status: "ok", TerminalSize: request})
		}
	default:
		t.serveDrop(call)
	}
}

// beside answers a call from the session, live or ended, outside the actor.
func beside[Request any](t *terminal, call *kit.Call, request Request, work func(*session, context.Context, Request) (any, error)) {
	if s := t.existing(call); s != nil {
		call.Go(func(ctx context.Context) (any, error) { return work(s, ctx, request) })
	}
}

func (s *session) read(_ context.Context, request msg.ReadScreen) (any, error) {
	return screenOf(s.view.Snapshot(request.ScrollOffset), request), nil
}

func screenOf(snapshot view.Snapshot, request msg.ReadScreen) msg.Screen {
	shown := msg.Screen{
		Cols: snapshot.Cols, Rows: len(snapshot.Rows), Lines: snapshot.Lines(), Highlights: []msg.ScreenText{},
		Cursor: msg.ScreenCursor(snapshot.Cursor), Title: snapshot.Title, IsFullscreen: snapshot.Alternate,
		ScrollbackLines: snapshot.Scrollback, Seq: snapshot.Seq,
	}
	if request.IncludeColors {
		shown.ColoredLines = snapshot.ColoredLines()
	}
	if request.IncludeHighlights == nil || *request.IncludeHighlights {
		shown.Highlights = textsOf(snapshot.Highlights())
	}
	return shown
}

func textsOf(spans []screen.Span) []msg.ScreenText {
	texts := make([]msg.ScreenText, len(spans))
	for i, span := range spans {
		texts[i] = msg.ScreenText(span)
	}
	return texts
}

func compilePattern(pattern string, anyCase bool) (*regexp.Regexp, error) {
	if _, err := regexp.Compile(pattern); err != nil {
		return nil, fault.Invalid("pattern", "is not an RE2 expression (%v); put \\ before a character that is meant as it is", err)
	}
	if anyCase {
		pattern = "(?i)" + pattern
	}
	return regexp.Compile("(?m)" + pattern)
}

func (s *session) find(_ context.Context, request msg.FindOnScreen) (any, error) {
	pattern, err := compilePattern(request.Pattern, request.CaseInsensitive)
	if err != nil {
		return nil, err
	}
	hits, total := s.view.Text(scopes[request.Scope]).Find(pattern, cmp.Or(request.Limit, defaultHits))
	return msg.ScreenHits{Hits: textsOf(hits), Total: total, Truncated: total > len(hits)}, nil
}

func conditionOf(request msg.AwaitScreen) (until view.Condition, err error) {
	until.Scope = scopes[request.SearchScope]
	until.Timeout = time.Duration(cmp.Or(request.TimeoutMs, defaultWaitMs)) * time.Millisecond
	mode := cmp.Or(request.Mode, "regex")
	if request.Mode == "" && request.Pattern == "" {
		mode = "stable"
	}
	if mode != "regex" {
		until.Quiet = time.Duration(cmp.Or(request.DebounceMs, defaultDebounceMs)) * time.Millisecond
	}
	if mode != "stable" {
		if request.Pattern == "" {
			return until, fault.Missing("pattern")
		}
		until.Pattern, err = compilePattern(request.Pattern, request.CaseInsensitive)
	}
	return until, err
}

func (s *session) await(ctx context.Context, request msg.AwaitScreen) (any, error) {
	until, err := conditionOf(request)
	if err != nil {
		return nil, err
	}
	began := time.Now()
	waited, err := s.view.Wait(ctx, until)
	if waited.Outcome == view.Exited && s.left.Load() {
		return nil, fault.ErrShuttingDown // The shell itself runs on.
	}
	return msg.ScreenAwaited{
		Status: string(waited.Outcome), Match: (*msg.ScreenText)(waited.Match), ElapsedMs: time.Since(began).Milliseconds(),
		Snapshot: screenOf(waited.Snapshot, msg.ReadScreen{ScreenDetail: request.ScreenDetail}),
	}, err
}

func (s *session) automation(_ context.Context, id msg.ID) (any, error) {
	status := s.view.Status()
	return msg.Automation{
		TerminalID: id, TerminalSize: msg.TerminalSize(status.Size), Title: status.Title, IsFullscreen: status.Alternate,
		BracketedPaste: status.Modes.BracketedPaste(), MouseTracking: status.Modes.TracksMouse(),
		ScrollbackLines: status.Scrollback, Seq: status.Seq, ChangedAt: status.ChangedAt.UTC(),
		Viewers: status.Viewers, ActiveWaiters: status.Waiters, MemoryBytes: s.view.Bytes(),
	}, nil
}

func (s *terminals) automationMetrics(call *kit.Call) {
	children := s.children()
	call.Go(func(ctx context.Context) (any, error) {
		sessions, err := askAll[*session](ctx, children, peek{})
		var sum msg.AutomationMetrics
		for _, session := range without(sessions, nil) {
			status := session.view.Status()
			sum.Screens++
			sum.Viewers += status.Viewers
			sum.ActiveWaiters += status.Waiters
			sum.ScrollbackLines += status.Scrollback
			sum.MemoryBytes += session.view.Bytes()
		}
		return sum, err
	})
}
