package firefox

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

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
		cookies[i] = cookies[i].Located()
		sent[i] = s.setCookie(cookies[i])
	}
	err = pagestate.WaitAll(ctx, sent)
	if err == nil {
		return s.respell(ctx, cookies)
	}
	code, words := bidi.Refusal(err)
	if code == "" {
		return err
	}
	if err := s.undoCookies(ctx, cookies, before); err != nil {
		return err
	}
	return fault.Invalid("cookies", "holds one that the browser refuses (%s), so none was set; check names, values, domains and prefixes such as __Host-", words)
}

func (s *session) undoCookies(ctx context.Context, set, before []web.Cookie) error {
	type place struct{ name, domain, path string }
	touched := map[place]bool{}
	var sent []*wire.Pending
	for _, cookie := range set {
		touched[place{cookie.Name, cookie.Domain, cookie.Path}] = true
		filter := object{"name": cookie.Name, "domain": cookie.Domain, "path": cookie.Path}
		sent = append(sent, s.process.root.Send("storage.deleteCookies", object{"filter": filter, "partition": partition}))
	}
	before = slices.DeleteFunc(before, func(cookie web.Cookie) bool { return !touched[place{cookie.Name, cookie.Domain, cookie.Path}] })
	for _, cookie := range before {
		sent = append(sent, s.setCookie(cookie))
	}
	if err := pagestate.WaitAll(ctx, sent); err != nil {
		return err
	}
	return s.respell(ctx, before)
}

// respell sets again, by a made-up response, the cookies whose values are not
// ASCII: storage.setCookie encodes those as UTF-8 twice.
func (s *session) respell(ctx context.Context, cookies []web.Cookie) error {
	cookies = slices.DeleteFunc(cookies, func(cookie web.Cookie) bool { return utf8.RuneCountInString(cookie.Value) == len(cookie.Value) })
	if len(cookies) == 0 {
		return nil
	}
	errand, err := s.openErrand(ctx)
	if err != nil {
		return err
	}
	defer errand.Close(ctx)
	for _, cookie := range cookies {
		errand.(*page).setCookie.Store(new(headerFor(cookie)))
		site := url.URL{Scheme: "https", Host: net.JoinHostPort(strings.Trim(cookie.Domain, ".[]"), "443"), Path: "/"}
		if _, err := errand.Navigate(ctx, driver.Destination{URL: site.String()}, web.Committed); err != nil {
			return err
		}
	}
	return nil
}

// headerFor writes a Set-Cookie header. That of net/http drops what is not ASCII.
func headerFor(cookie web.Cookie) string {
	header := cookie.Name + "=" + cookie.Value + "; Path=" + cookie.Path
	add := func(when bool, attribute string) {
		if when {
			header += "; " + attribute
		}
	}
	add(strings.HasPrefix(cookie.Domain, "."), "Domain="+cookie.Domain)
	add(cookie.Expires > 0, "Expires="+time.Unix(int64(cookie.Expires), 0).UTC().Format(http.TimeFormat))
	add(cookie.SameSite != "", "SameSite="+cookie.SameSite)
	add(cookie.Secure, "Secure")
	add(cookie.HTTPOnly, "HttpOnly")
	return header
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
