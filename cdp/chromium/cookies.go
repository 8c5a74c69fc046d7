package chromium

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// cookie is a cookie as the protocol has it.
type cookie struct {
	web.Cookie
	Expires   float64    `json:"expires,omitempty"`
	Partition *partition `json:"partitionKey,omitempty"`
}

type partition struct {
	TopLevelSite         string `json:"topLevelSite"`
	HasCrossSiteAncestor bool   `json:"hasCrossSiteAncestor"`
}

func (s *session) Cookies(ctx context.Context) ([]web.Cookie, error) {
	var reply struct{ Cookies []cookie }
	if err := s.process.call(ctx, "Storage.getCookies", s.scoped(nil), &reply); err != nil {
		return nil, err
	}
	cookies := make([]web.Cookie, len(reply.Cookies))
	for i, stored := range reply.Cookies {
		cookies[i] = stored.Cookie
		cookies[i].Expires = stored.Expires
		cookies[i].SameSite = cmp.Or(stored.SameSite, "Lax")
		if stored.Partition != nil {
			cookies[i].PartitionKey = stored.Partition.TopLevelSite
		}
	}
	return cookies, nil
}

func (s *session) SetCookies(ctx context.Context, cookies []web.Cookie) error {
	params := make([]cookie, len(cookies))
	for i, given := range cookies {
		// The browser would drop such a cookie without a word, and set the rest.
		if given.SameSite == "None" && !given.Secure && !strings.HasPrefix(strings.ToLower(given.URL), "https:") {
			return fault.Invalid(fmt.Sprintf("cookies[%d].sameSite", i), "may be None only when secure is true")
		}
		params[i] = cookie{Cookie: given, Expires: max(0, given.Expires)}
		if given.PartitionKey != "" {
			params[i].Partition = &partition{TopLevelSite: given.PartitionKey, HasCrossSiteAncestor: !isOfSite(given, given.PartitionKey)}
		}
	}
	err := s.process.call(ctx, "Storage.setCookies", s.scoped(object{"cookies": params}), nil)
	if words, refused := refusal(err); refused {
		return fault.Invalid("cookies", "holds one that the browser refuses (%s), so none was set; check names, values, domains and prefixes such as __Host-", words)
	}
	return err
}

// isOfSite tells a partitioned cookie of the top page from one of a frame in it, which the browser keeps apart.
func isOfSite(cookie web.Cookie, site string) bool {
	top, err := url.Parse(site)
	return err == nil && strings.HasSuffix("."+hostOf(cookie), "."+strings.ToLower(top.Hostname()))
}

func hostOf(cookie web.Cookie) string { return strings.Trim(cookie.Located().Domain, ".[]") }

// What Chromium keeps. It drops the rest without a word: see net/cookies/cookie_monster.cc.
const maxCookies, maxSiteCookies, maxPartitionBytes = 3300, 180, 10240

// CheckCookies refuses cookies that the browser would not keep beside those that it holds.
func CheckCookies(parameter string, held, given []web.Cookie) error {
	type jar struct{ site, partition string }
	counts, sizes, unpartitioned := map[jar]int{}, map[jar]int{}, 0
	for _, cookie := range afterSetting(held, given) {
		in := jar{web.SiteOf(cookie.Domain), cookie.PartitionKey}
		counts[in]++
		sizes[in] += len(cookie.Name) + len(cookie.Value)
		if in.partition == "" {
			unpartitioned++
		}
	}
	noRoom := func(amount int, what string, limit int) error {
		return fault.Invalid(parameter, "would leave Chromium with %d %s, and it keeps %d; leave some out, or clear those that it has", amount, what, limit).With("limit", limit)
	}
	for i, cookie := range given {
		switch in := (jar{web.SiteOf(hostOf(cookie)), cookie.PartitionKey}); {
		case strings.Contains(cookie.Name+cookie.Value, "\t"):
			return fault.Invalid(parameter, "has a tab in cookie %d, which only Firefox keeps; percent-encode it", i)
		case cookie.Expired():
		case counts[in] > maxSiteCookies:
			return noRoom(counts[in], "cookies for "+in.site, maxSiteCookies)
		case in.partition == "" && unpartitioned > maxCookies:
			return noRoom(unpartitioned, "cookies", maxCookies)
		case in.partition != "" && sizes[in] > maxPartitionBytes:
			return noRoom(sizes[in], "bytes of cookies in one partition of "+in.site, maxPartitionBytes)
		}
	}
	return nil
}

type cookiePlace struct{ name, domain, path, partition string }

// afterSetting is what a browser without limits would hold.
func afterSetting(held, given []web.Cookie) map[cookiePlace]web.Cookie {
	all := map[cookiePlace]web.Cookie{}
	for _, cookie := range slices.Concat(held, given) {
		cookie = cookie.Located()
		at := cookiePlace{cookie.Name, strings.Trim(cookie.Domain, "[]"), cookie.Path, cookie.PartitionKey}
		if all[at] = cookie; cookie.Expired() {
			delete(all, at)
		}
	}
	return all
}

func (s *session) ClearCookies(ctx context.Context) error {
	return s.process.call(ctx, "Storage.clearCookies", s.scoped(nil), nil)
}
