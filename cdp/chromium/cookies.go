package chromium

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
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

func hostOf(cookie web.Cookie) string {
	host := cookie.Domain
	if at, err := url.Parse(cookie.URL); err == nil && cookie.URL != "" {
		host = at.Hostname()
	}
	return strings.ToLower(strings.Trim(host, ".[]"))
}

// CheckCookies refuses more cookies than the browser would keep of those that it
// is given. It drops the rest without a word: see net/cookies/cookie_monster.cc.
func CheckCookies(parameter string, cookies []web.Cookie) error {
	const inAll, perHost = 3300, 180
	counts, unpartitioned := map[[2]string]int{}, 0
	for _, cookie := range cookies {
		jar := [2]string{hostOf(cookie), cookie.PartitionKey}
		if counts[jar]++; counts[jar] > perHost {
			return fault.Invalid(parameter, "has more cookies for %s than the %d that Chromium keeps; leave some out", jar[0], perHost)
		}
		if cookie.PartitionKey == "" {
			unpartitioned++
		}
	}
	if unpartitioned > inAll {
		return fault.Invalid(parameter, "has %d cookies, and Chromium keeps %d; give only those of the sites that you need", unpartitioned, inAll)
	}
	return nil
}

func (s *session) ClearCookies(ctx context.Context) error {
	return s.process.call(ctx, "Storage.clearCookies", s.scoped(nil), nil)
}
