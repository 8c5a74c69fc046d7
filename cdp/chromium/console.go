package chromium

import (
	"cmp"
	"context"
	_ "embed"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/clip"
)

const (
	// maxLine is the most bytes that are kept of a console line.
	maxLine = 64 << 10
	// maxWaitingLines bounds the lines that wait for objects to be described.
	maxWaitingLines = 1000
	// describeTime is how long a line waits for that, before it settles for a preview.
	describeTime = time.Second
)

//go:embed describe.js
var describeFunction string

// line is a console line whose objects the page may still be describing.
type line struct {
	time  time.Time
	kind  string
	parts []string
	// described holds the replies that will improve on parts, by index.
	described map[int]*wire.Pending
}

// consoleQueue keeps lines in order while some wait.
type consoleQueue struct {
	mu      sync.Mutex
	waiting []line

	// lent counts the logged objects that the page has yet to describe and release.
	// It does neither while it is busy, as in an endless loop of logging.
	lent atomic.Int32
	// overflowed is set once objects have been left to be released all together.
	overflowed atomic.Bool
}

func (p *page) consoleEvent(from *wire.Session, method string, event gjson.Result) {
	switch method {
	case "Console.messageAdded":
		p.logText(wire.Text(event, "message.level"), event.Get("message.text").Str)
	case "Log.entryAdded":
		// A worker's lines come from the worker itself too.
		if entry := event.Get("entry"); entry.Get("source").Str != "worker" {
			p.logText(strings.Replace(wire.Text(entry, "level"), "verbose", "debug", 1), entry.Get("text").Str)
		}
	case "Runtime.exceptionThrown":
		p.logText("pageerror", describeException(event.Get("exceptionDetails")))
		if thrown := event.Get("exceptionDetails.exception"); thrown.Get("objectId").Exists() {
			p.console.release(from, thrown)
		}
	case "Runtime.consoleAPICalled":
		p.log(p.lineOf(from, event))
	}
}

func (p *page) logText(kind, text string) {
	p.log(line{time: time.Now(), kind: kind, parts: []string{text}})
}

func (p *page) lineOf(from *wire.Session, call gjson.Result) line {
	l := line{time: time.Now(), kind: wire.Text(call, "type"), described: map[int]*wire.Pending{}}
	for i, argument := range call.Get("args").Array() {
		shown, whole := preview(argument)
		l.parts = append(l.parts, shown)
		handle := argument.Get("objectId").Str
		if handle == "" {
			continue
		}
		if p.console.lent.Load() >= maxWaitingLines {
			p.console.overflowed.Store(true)
			continue
		}
		if !whole {
			l.described[i] = from.Send("Runtime.callFunctionOn", object{
				"objectId": handle, "functionDeclaration": describeFunction, "returnByValue": true, "silent": true,
			})
		}
		p.console.release(from, argument)
	}
	return l
}

func (q *consoleQueue) release(from *wire.Session, value gjson.Result) {
	q.lent.Add(1)
	from.Forward("Runtime.releaseObject", []byte(`{"objectId":`+value.Get("objectId").Raw+`}`), func([]byte, error) {
		if q.lent.Add(-1) == 0 && q.overflowed.Swap(false) {
			from.Send("Runtime.releaseObjectGroup", object{"objectGroup": "console"})
		}
	})
}

// preview shows a RemoteObject as far as its event does, and reports whether that is all of it.
func preview(value gjson.Result) (shown string, whole bool) {
	if plain := value.Get("value"); plain.Exists() {
		if plain.Type == gjson.String {
			return plain.Str, true
		}
		return plain.Raw, true
	}
	description, subtype := value.Get("description").Str, value.Get("subtype").Str
	if kind := value.Get("type").Str; kind != "object" {
		return cmp.Or(description, kind), true
	}
	if subtype != "" && subtype != "array" {
		return description, subtype != "map" && subtype != "set"
	}
	var items []string
	for _, property := range value.Get("preview.properties").Array() {
		item := property.Get("value").Str
		if subtype == "" {
			item = property.Get("name").Str + ": " + item
		}
		items = append(items, item)
	}
	if subtype == "array" {
		return "[" + strings.Join(items, ", ") + "]", false
	}
	return "{" + strings.Join(items, ", ") + "}", false
}

// describeException shows the protocol's ExceptionDetails, with the stack if there is one.
func describeException(details gjson.Result) string {
	if thrown := details.Get("exception"); thrown.Exists() {
		shown, _ := preview(thrown)
		return shown
	}
	return details.Get("text").Str
}

func (p *page) log(l line) {
	q := &p.console
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == 0 && len(l.described) == 0 || len(q.waiting) >= maxWaitingLines {
		p.emitLine(l)
		return
	}
	if q.waiting = append(q.waiting, l); len(q.waiting) == 1 {
		go p.drainConsole(l)
	}
}

// drainConsole emits the waiting lines, from next, which is the first of them.
func (p *page) drainConsole(next line) {
	q := &p.console
	for more := true; more; {
		next.complete()
		q.mu.Lock()
		p.emitLine(next)
		q.waiting = q.waiting[1:]
		if more = len(q.waiting) > 0; more {
			next = q.waiting[0]
		} else {
			q.waiting = nil
		}
		q.mu.Unlock()
	}
}

func (l line) complete() {
	ctx, cancel := context.WithDeadline(context.Background(), l.time.Add(describeTime))
	defer cancel()
	for i, pending := range l.described {
		var reply struct{ Result struct{ Value string } }
		if pending.Wait(ctx, &reply) == nil {
			l.parts[i] = cmp.Or(reply.Result.Value, l.parts[i])
		}
	}
}

func (p *page) emitLine(l line) {
	text := clip.Text(strings.Join(l.parts, " "), maxLine)
	p.emit(driver.Logged{Time: l.time, Type: l.kind, Text: strings.Clone(text)})
}
