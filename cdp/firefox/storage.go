package firefox

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/troupe-project/troupe/cdp/bidi"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/pagestate"
	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

var partition = object{"type": "storageKey", "userContext": ownContext}

// sameSites has no name for a cookie without the attribute, which Firefox treats in a way of its own.
var sameSites = map[string]string{"strict": "Strict", "lax": "Lax", "none": "None"}

func (s *session) Cookies(ctx context.Context) ([]web.Cookie, error) {
	var reply struct {
		Cookies []struct {
			web.Cookie
			Value  struct{ Value string } `json:"value"`
			Expiry float64
		}
	}
	if err := s.process.call(ctx, "storage.getCookies", object{"partition": partition}, &reply); err != nil {
		return nil, err
	}
	cookies := make([]web.Cookie, len(reply.Cookies))
	for i, stored := range reply.Cookies {
		cookies[i] = stored.Cookie
		cookies[i].Value, cookies[i].Expires, cookies[i].SameSite = stored.Value.Value, cmp.Or(stored.Expiry, -1), sameSites[stored.SameSite]
	}
	return cookies, nil
}

// SetCookies undoes its work if one is refused: the protocol sets them one by one.
func (s *session) SetCookies(ctx context.Context, cookies []web.Cookie) error {
	if len(cookies) == 0 {
		return nil
	}
	before, err := s.Cookies(ctx)
	if err != nil {
		return err
	}
	cookies = slices.Clone(cookies)
	sent := make([]*wire.Pending, len(cookies))
	for i := range cookies {
		cookies[i] = located(cookies[i])
		sent[i] = s.setCookie(cookies[i])
	}
	err = pagestate.WaitAll(ctx, sent)
	code, words := bidi.Refusal(err)
	if code == "" {
		return err
	}
	if err := pagestate.WaitAll(ctx, s.undoCookies(cookies, before)); err != nil {
		return err
	}
	return fault.Invalid("cookies", "holds one that the browser refuses (%s), so none was set; check names, values, domains and prefixes such as __Host-", words)
}

func (s *session) undoCookies(set, before []web.Cookie) (sent []*wire.Pending) {
	type place struct{ name, domain, path string }
	touched := map[place]bool{}
	for _, cookie := range set {
		touched[place{cookie.Name, cookie.Domain, cookie.Path}] = true
		filter := object{"name": cookie.Name, "domain": cookie.Domain, "path": cookie.Path}
		sent = append(sent, s.process.root.Send("storage.deleteCookies", object{"filter": filter, "partition": partition}))
	}
	for _, cookie := range before {
		if touched[place{cookie.Name, cookie.Domain, cookie.Path}] {
			sent = append(sent, s.setCookie(cookie))
		}
	}
	return sent
}

// located gives a cookie the domain and the path that its URL stands for.
func located(cookie web.Cookie) web.Cookie {
	if at, err := url.Parse(web.Address(cookie.URL).Canonical(false)); err == nil && cookie.URL != "" {
		path := at.EscapedPath()
		cookie.Domain, cookie.Path = at.Hostname(), cmp.Or(path[:max(0, strings.LastIndexByte(path, '/'))], "/")
		cookie.Secure = cookie.Secure || at.Scheme == "https"
	}
	cookie.Domain = strings.ToLower(cookie.Domain)
	return cookie
}

func (s *session) setCookie(cookie web.Cookie) *wire.Pending {
	fields := object{
		"name": cookie.Name, "value": bytesValue(cookie.Value), "domain": cookie.Domain, "path": cookie.Path,
		"httpOnly": cookie.HTTPOnly, "secure": cookie.Secure,
	}
	if cookie.Expires > 0 {
		fields["expiry"] = int64(cookie.Expires)
	}
	if cookie.SameSite != "" {
		fields["sameSite"] = strings.ToLower(cookie.SameSite)
	}
	return s.process.root.Send("storage.setCookie", object{"cookie": fields, "partition": partition})
}

func (s *session) ClearCookies(ctx context.Context) error {
	return s.process.call(ctx, "storage.deleteCookies", object{"partition": partition}, nil)
}

func (s *session) LocalStorage(ctx context.Context) ([]web.OriginStorage, error) {
	return s.visited.Read(ctx, s.openErrand)
}

func (s *session) SetLocalStorage(ctx context.Context, stored []web.OriginStorage) error {
	return s.visited.Write(ctx, s.openErrand, stored)
}

// openErrand is an origins.Errand.
func (s *session) openErrand(ctx context.Context) (driver.Page, error) {
	opened, err := s.newPage(ctx, object{"type": "tab", "background": true}, true)
	if err != nil {
		return nil, err
	}
	errand := opened.(*page)
	intercept, err := s.process.intercept(ctx, errand.id)
	if err != nil {
		_ = errand.Close(ctx)
		return nil, err
	}
	go func() {
		<-errand.state.Ended()
		errand.root.Send("network.removeIntercept", object{"intercept": intercept})
	}()
	return errand, nil
}
