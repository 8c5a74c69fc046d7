package httpapi

import (
	"context"
	"encoding/json"
	"fmt"
	"image/color"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/fasthttp/websocket"

	"github.com/troupe-project/troupe/actors/terminal"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty/screen"
	"github.com/troupe-project/troupe/pty/view"
)

// The first byte of a frame from the viewer.
const (
	ttyInput = '0' + iota
	ttyResize
	ttyPause
	ttyResume
	ttyDrawn
)

// The first byte of a frame to the viewer.
const (
	ttyOutput = '0' + iota
	ttySetTitle
	ttySetPreferences
	ttyTerminalID
	ttyShellName
)

// maxOutputFrame is small enough for a pause to take effect soon.
const maxOutputFrame = 64 << 10

// ttyPreferences are options of xterm.js, which ttyd's page also takes, and news of our own.
type ttyPreferences struct {
	Theme        map[string]string `json:"theme,omitempty"`
	DisableStdin *bool             `json:"disableStdin,omitempty"`
	SessionSize  *ttySize          `json:"sessionSize,omitempty"`
	Error        string            `json:"error,omitempty"`
}

// ttyLink carries frames between a socket and a viewer: one goroutine listens, another shows.
type ttyLink struct {
	socket *websocket.Conn
	viewer *terminal.Viewer

	paused atomic.Bool
	// A viewer that names a backlog is sent no more while that much is undrawn.
	backlog int64
	undrawn atomic.Int64
	resumed chan struct{}

	frame []byte
	title string
	err   error // the first failure to send
}

func (l *ttyLink) listen() error {
	alive := func(string) error { return l.socket.SetReadDeadline(time.Now().Add(silenceLimit)) }
	l.socket.SetPongHandler(alive)
	for {
		_ = alive("")
		frame, err := readMessage(l.socket)
		if err == nil && len(frame) > 0 {
			err = l.obey(frame[0], frame[1:])
		}
		if err != nil {
			return err
		}
	}
}

func (l *ttyLink) obey(kind byte, data []byte) error {
	switch kind {
	case ttyInput:
		return l.viewer.Type(data)
	case ttyResize:
		var window ttySize
		if json.Unmarshal(data, &window) != nil {
			return fault.Validation.New(`a resize must be like 1{"columns": 80, "rows": 24}`)
		}
		l.viewer.SetWindow(window.size())
	case ttyPause, ttyResume:
		l.paused.Store(kind == ttyPause)
		l.wake()
	case ttyDrawn:
		drawn, _ := strconv.ParseInt(string(data), 10, 64)
		l.undrawn.Add(-drawn)
		l.wake()
	}
	return nil
}

func (l *ttyLink) wake() {
	select {
	case l.resumed <- struct{}{}:
	default:
	}
}

func (l *ttyLink) show(ctx context.Context, readonly bool) error {
	l.send(ttyTerminalID, []byte(l.viewer.TerminalID))
	l.send(ttyShellName, []byte(l.viewer.Shell))
	l.prefer(ttyPreferences{Theme: ttyTheme(), DisableStdin: &readonly})
	l.title = "\x00" // No title is this, so the first is always sent.
	for l.err == nil {
		update, err := l.viewer.Next(ctx)
		if err != nil {
			return err
		}
		if update.Size != (view.Size{}) {
			l.prefer(ttyPreferences{SessionSize: &ttySize{update.Size.Cols, update.Size.Rows}})
		}
		if update.Title != l.title {
			l.title = update.Title
			l.send(ttySetTitle, []byte(l.title))
		}
		for output := range slices.Chunk(update.Output, maxOutputFrame) {
			if err := l.awaitResume(ctx); err != nil {
				return err
			}
			l.undrawn.Add(int64(len(output)))
			l.send(ttyOutput, output)
		}
	}
	return l.err
}

func (l *ttyLink) awaitResume(ctx context.Context) error {
	for ctx.Err() == nil && (l.paused.Load() || (l.backlog > 0 && l.undrawn.Load() >= l.backlog)) {
		select {
		case <-l.resumed:
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

func (l *ttyLink) prefer(preferences ttyPreferences) {
	encoded, _ := json.Marshal(preferences)
	l.send(ttySetPreferences, encoded)
}

func (l *ttyLink) send(kind byte, data []byte) {
	if l.err == nil {
		l.frame = append(append(l.frame[:0], kind), data...)
		l.err = l.socket.WriteMessage(websocket.BinaryMessage, l.frame)
	}
}

// ttyTheme gives viewers the colours that programs are told and screenshots have.
func ttyTheme() map[string]string {
	hex := func(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }
	theme := map[string]string{"foreground": hex(screen.Foreground), "background": hex(screen.Background)}
	for i, name := range []string{"Black", "Red", "Green", "Yellow", "Blue", "Magenta", "Cyan", "White"} {
		theme[strings.ToLower(name)], theme["bright"+name] = hex(screen.Palette[i]), hex(screen.Palette[i+8])
	}
	return theme
}
