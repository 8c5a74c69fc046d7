package shell

import (
	"bytes"
	"regexp"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/troupe-project/troupe/internal/clip"
)

const (
	// heldLimit bounds what is held back in case it is a loader's echo.
	heldLimit = 16 << 10
	// shownLimit bounds how much of a command's text watchers are shown.
	shownLimit = 2 << 10
)

// modeChange matches what a line editor tells the terminal as it takes a line.
var modeChange = regexp.MustCompile(`\x1b(?:\[\?[0-9;]+[hl]|[=>])`)

// echo shows watchers the real command in place of the loader that was typed.
// It holds output back from when a loader is typed until its marker comes.
type echo struct {
	show    func([]byte)
	textOf  func(id int64) string
	holding atomic.Bool
	held    []byte
	// replaying is set for old output, in which any prompt may have had a loader.
	replaying bool
}

func (e *echo) text(p []byte) {
	if e.holding.Load() && len(e.held)+len(p) <= heldLimit {
		e.held = append(e.held, p...)
		return
	}
	e.release()
	e.show(p)
}

func (e *echo) marker(m marker) {
	switch m.kind {
	case markArmed:
		e.replace(armLoaderStart, "\r\x1b[K") // The prompt is drawn anew, over itself.
	case markStart:
		e.replace(commandLoader, displayed(e.textOf(m.id))+"\r\n")
	case markPrompt:
		if e.replaying {
			e.release()
			e.holding.Store(true)
		}
	}
}

func (e *echo) replay(on bool) {
	e.release()
	e.replaying = on
	e.holding.Store(on)
}

func (e *echo) release() {
	e.holding.Store(false)
	if held := e.held; len(held) > 0 {
		e.held = nil
		e.show(held)
	}
}

// replace drops the echo of a loader, but not what came before it. A shell that
// colours its input leaves no loader to find, and then all that is held goes.
func (e *echo) replace(loader, shown string) {
	echoed, _, _ := bytes.Cut(e.held, []byte("\x1b]0;"+loader)) // fish names its window after the line.
	at := max(0, bytes.Index(echoed, []byte(loader)))
	modes := bytes.Join(modeChange.FindAll(e.held[at:], -1), nil)
	e.held = append(append(e.held[:at], modes...), shown...)
	e.release()
}

// displayed makes a command's text safe to print.
func displayed(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, strings.TrimRight(clip.Text(text, shownLimit), "\n"))
	return strings.ReplaceAll(text, "\n", "\r\n")
}

// Display turns a terminal's retained output into what its watchers saw.
func Display(output []byte, nonce string, textOf func(id int64) string) []byte {
	shown := make([]byte, 0, len(output))
	e := &echo{textOf: textOf, show: func(p []byte) { shown = append(shown, p...) }}
	e.replay(true)
	s := scanner{prefix: markerPrefix(nonce), text: e.text, marker: e.marker}
	s.scan(output)
	e.release()
	return shown
}
