package relay

import (
	"context"
	_ "embed"
	"fmt"
	"io/fs"
	"regexp"
	"sync"
	"time"

	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/fault"
)

// A browser without a port serves the front end to its own pages alone, so a
// hidden page reads the files for us. That needs no network, and the front end
// always matches the browser.
const (
	bundled = "devtools://devtools/bundled/"
	// readerPage is a document of the right origin that runs nothing.
	readerPage = bundled + "application_tokens.css"
	readerLife = 30 * time.Second
)

//go:embed frontend.js
var readFileScript string

var plainPath = regexp.MustCompile(`^[\w./@-]+$`)

// frontEnd holds the hidden page while files are being asked for.
type frontEnd struct {
	mu     sync.Mutex
	open   func() (*wire.Session, error)
	expiry *time.Timer
}

// FrontEndFile returns a file of the DevTools front end, such as inspector.html.
func (r *Relay) FrontEndFile(ctx context.Context, path string) ([]byte, error) {
	missing := fault.NotFound.New("the DevTools front end of this browser has no file %q", path)
	if !fs.ValidPath(path) || !plainPath.MatchString(path) {
		return nil, missing
	}
	page, err := r.reader()()
	if err != nil {
		return nil, err
	}
	var reply struct{ Result struct{ Value []byte } }
	script := fmt.Sprintf("(%s)(%q)", readFileScript, bundled+path)
	if err := page.Call(ctx, "Runtime.evaluate", object{"expression": script, "awaitPromise": true}, &reply); err != nil {
		return nil, explain(err)
	}
	if reply.Result.Value == nil {
		return nil, missing
	}
	return reply.Result.Value, nil
}

// reader returns a function that waits for the hidden page, and extends its life.
func (r *Relay) reader() func() (*wire.Session, error) {
	f := &r.frontEnd
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.expiry != nil && f.expiry.Stop() {
		f.expiry.Reset(readerLife)
		return f.open
	}
	life, end := context.WithCancel(context.Background())
	expiry := time.AfterFunc(readerLife, end)
	f.expiry = expiry
	f.open = sync.OnceValues(func() (*wire.Session, error) {
		page, err := r.openReader(life)
		if err != nil {
			expiry.Stop()
			end()
		}
		return page, err
	})
	return f.open
}

func (r *Relay) openReader(life context.Context) (*wire.Session, error) {
	ctx, cancel := context.WithTimeout(life, readerLife)
	defer cancel()
	owner, err := r.openBrowserSession(ctx)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(life, func() { r.detach(owner) })
	var target Target
	if err := owner.Call(ctx, "Target.createTarget", object{"url": readerPage, "hidden": true, "background": true}, &target); err != nil {
		return nil, explain(err)
	}
	page, err := r.attach(ctx, owner, target.TargetID)
	if err != nil {
		return nil, err
	}
	// The page was made with its URL to keep clients from it; this waits for it to load.
	var arrival struct{ ErrorText string }
	if err := page.Call(ctx, "Page.navigate", object{"url": readerPage}, &arrival); err != nil {
		return nil, explain(err)
	}
	if arrival.ErrorText != "" {
		return nil, fault.NotSupported.New("this browser has no DevTools front end (%s); use a full build of Chromium", arrival.ErrorText)
	}
	return page, nil
}
