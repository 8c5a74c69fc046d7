package browser

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cdp/chromium"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/web"
)

func (i *instance) getCookies(call *kit.Call, only *msg.Address) {
	session := i.run.lease.Session
	call.Go(func(ctx context.Context) (any, error) {
		cookies, err := session.Cookies(ctx)
		if only != nil {
			to, err := url.Parse(only.Canonical(false))
			cookies = slices.DeleteFunc(cookies, func(cookie web.Cookie) bool { return err != nil || !isSentTo(cookie, to) })
		}
		return msg.CookieList{Cookies: append([]web.Cookie{}, cookies...)}, err
	})
}

// isSentTo follows RFC 6265, section 5.4. Browsers count loopback as secure.
func isSentTo(cookie web.Cookie, to *url.URL) bool {
	host, path := to.Hostname(), to.EscapedPath()
	domain, withSubdomains := strings.CutPrefix(strings.Trim(cookie.Domain, "[]"), ".")
	isLoopback := host == "::1" || strings.HasPrefix(host, "127.") || strings.HasSuffix("."+host, ".localhost")
	return (host == domain || (withSubdomains && strings.HasSuffix(host, "."+domain))) &&
		(path == cookie.Path || strings.HasPrefix(path, strings.TrimSuffix(cookie.Path, "/")+"/")) &&
		(!cookie.Secure || to.Scheme == "https" || to.Scheme == "wss" || isLoopback)
}

func (i *instance) setCookies(call *kit.Call, cookies []web.Cookie) {
	set := i.run.setIfRoom
	if i.plan.Options.Browser == msg.Firefox {
		set = i.run.lease.Session.SetCookies
	}
	i.changeCookies(call, msg.CookiesAdded{Added: len(cookies)}, func() error { return set(call.Ctx, cookies) })
}

// setIfRoom sets no cookie that Chromium would drop, or drop another for.
func (r *run) setIfRoom(ctx context.Context, cookies []web.Cookie) error {
	done, err := r.takeCookieTurn(ctx)
	if err != nil {
		return err
	}
	defer done()
	if err := checkRoom(ctx, r.lease.Session, "cookies", cookies); err != nil {
		return err
	}
	return r.lease.Session.SetCookies(ctx, cookies)
}

func checkRoom(ctx context.Context, session driver.Session, parameter string, cookies []web.Cookie) error {
	held, err := session.Cookies(ctx)
	if err != nil {
		return err
	}
	return chromium.CheckCookies(parameter, held, cookies)
}

func (i *instance) clearCookies(call *kit.Call) {
	session := i.run.lease.Session
	i.changeCookies(call, msg.CookiesCleared{Cleared: true}, func() error { return session.ClearCookies(call.Ctx) })
}

// changeCookies answers only once the change would survive a crash.
func (i *instance) changeCookies(call *kit.Call, answer any, change func() error) {
	kit.Beside(i.self, func() (any, error) { return nil, change() }, func(_ any, err error) {
		if err != nil {
			call.Fail(err)
			return
		}
		i.copyCookies(func(err error) { call.Settle(answer, err) })
	})
}

func (i *instance) exportStorage(call *kit.Call) {
	session := i.run.lease.Session
	call.Go(func(ctx context.Context) (any, error) {
		cookies, err := session.Cookies(ctx)
		if err != nil {
			return nil, err
		}
		origins, err := session.LocalStorage(ctx)
		return web.StorageState{Cookies: append([]web.Cookie{}, cookies...), Origins: append([]web.OriginStorage{}, origins...)}, err
	})
}
