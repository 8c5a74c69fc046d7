package browser

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"

	"github.com/troupe-project/troupe/actors/engine"
	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

const (
	// copyPause is the least time between copies that no caller waits for.
	copyPause = 250 * time.Millisecond
	// saveTimeout is how long a browser that is stopping has to hand over its cookies.
	saveTimeout = 3 * time.Second
	// cookieFile, in a named profile, holds what the browser itself does not
	// keep: session cookies, and those it had not written when it was killed.
	cookieFile = "troupe-cookies.json"
)

// jar keeps a recent copy of a browser's cookies, for the browser that follows a crash.
type jar struct {
	// pausing is true from the start of a copy until the pause after it is over.
	pausing bool
	stale   bool
	// begun and kept number the copies, so that an older one never replaces a newer.
	begun, kept int
}

// cookiesMayHaveChanged copies the cookies now, or once the pause is over.
func (i *instance) cookiesMayHaveChanged() {
	if i.phase != phaseRunning || i.throwaway {
		return
	}
	run, started := i.run, time.Now()
	run.jar.stale = run.jar.pausing
	if run.jar.pausing {
		return
	}
	run.jar.pausing = true
	i.copyCookies(func(error) {
		// The pause grows with the jar, so copying takes a bounded share of the browser's time.
		i.self.After(max(copyPause, 10*time.Since(started)), func() {
			run.jar.pausing = false
			if run.jar.stale && run == i.run {
				i.cookiesMayHaveChanged()
			}
		})
	})
}

func (i *instance) copyCookies(then func(error)) {
	if i.phase != phaseRunning {
		then(errDisconnected)
		return
	}
	run := i.run
	run.jar.begun++
	number := run.jar.begun
	kit.Beside(i.self, func() ([]web.Cookie, error) { return run.readCookies(run.life) }, func(cookies []web.Cookie, err error) {
		if run != i.run {
			err = errDisconnected
		}
		if err == nil && number > run.jar.kept {
			run.jar.kept, i.cookies = number, cookies
		}
		then(err)
	})
}

// takeCookieTurn lets one at a time act on a reading of the cookies, so that the
// file ends up with the newest, and no two requests count on the same room.
func (r *run) takeCookieTurn(ctx context.Context) (done func(), err error) {
	select {
	case r.readingCookies <- struct{}{}:
		return func() { <-r.readingCookies }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// readCookies returns the cookies, never nil. A named profile gets them on disk.
func (r *run) readCookies(ctx context.Context) ([]web.Cookie, error) {
	done, err := r.takeCookieTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	cookies, err := r.lease.Session.Cookies(ctx)
	cookies = append([]web.Cookie{}, cookies...)
	if err != nil || r.lease.KeptDir == "" || (r.savedCookies != nil && slices.Equal(cookies, r.savedCookies)) {
		return cookies, err
	}
	data, err := json.Marshal(cookies)
	if err == nil {
		err = renameio.WriteFile(filepath.Join(r.lease.KeptDir, cookieFile), data, 0o600)
	}
	if err != nil {
		return nil, fault.Storage.New("the profile's cookies could not be saved (%w); free some space in troupe's home", err)
	}
	r.savedCookies = cookies
	return cookies, nil
}

// saveCookies saves a stopping browser's cookies, and reports whether it still answers.
func (r *run) saveCookies(ctx context.Context) (responsive bool) {
	ctx, cancel := context.WithTimeout(ctx, saveTimeout)
	defer cancel()
	_, err := r.readCookies(ctx)
	if err != nil {
		slog.Warn("cookies were not saved at stop", "error", err)
	}
	return ctx.Err() == nil
}

// restoreStorage fills a new browser: from its profile's cookie file, then from
// the storage state it was started with, and after a crash with exactly the
// cookies that its forerunner had.
func restoreStorage(ctx context.Context, lease *engine.Lease, options msg.StartOptions, forerunner []web.Cookie) error {
	session, state := lease.Session, options.StorageState
	if lease.KeptDir != "" && forerunner == nil {
		// The profile's own cookies are still there, so a bad file must not make it unusable.
		if err := restoreCookieFile(ctx, lease); err != nil && !errors.Is(err, fs.ErrNotExist) {
			slog.Warn("session cookies were not restored", "profile", lease.KeptDir, "error", err)
		}
	}
	if state != nil && lease.KeptDir != "" && options.Browser != msg.Firefox {
		// The profile's own cookies would be dropped to make room.
		if err := checkRoom(ctx, session, "storageState", state.Cookies); err != nil {
			return err
		}
	}
	if state != nil {
		if err := errors.Join(session.SetCookies(ctx, unexpired(state.Cookies)), session.SetLocalStorage(ctx, state.Origins)); err != nil {
			return err
		}
	}
	if forerunner == nil {
		return nil
	}
	return errors.Join(session.ClearCookies(ctx), session.SetCookies(ctx, unexpired(forerunner)))
}

func restoreCookieFile(ctx context.Context, lease *engine.Lease) error {
	data, err := os.ReadFile(filepath.Join(lease.KeptDir, cookieFile))
	if err != nil {
		return err
	}
	var cookies []web.Cookie
	if err := json.Unmarshal(data, &cookies); err != nil {
		return err
	}
	// Those that the browser has are left alone: it drops first what it was given, when it is full.
	held, err := lease.Session.Cookies(ctx)
	if err != nil {
		return err
	}
	has := map[web.Cookie]bool{}
	for _, cookie := range held {
		has[cookie] = true
	}
	return lease.Session.SetCookies(ctx, slices.DeleteFunc(unexpired(cookies), func(cookie web.Cookie) bool { return has[cookie] }))
}

func unexpired(cookies []web.Cookie) []web.Cookie {
	return slices.DeleteFunc(slices.Clone(cookies), web.Cookie.Expired)
}
