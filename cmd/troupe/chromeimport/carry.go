package chromeimport

import (
	"fmt"
	"slices"
	"strings"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// loginCookies are the cookies that mean "signed in" on well-known sites.
var loginCookies = map[string][]string{
	"airbnb.com": {"_aat"}, "facebook.com": {"c_user"}, "github.com": {"user_session"},
	"google.com": {"SID", "__Secure-1PSID"}, "linkedin.com": {"li_at"}, "x.com": {"auth_token"},
}

// Carry writes each site's cookies with set. held are those that the target has
// already: unless replace, a site that it is signed in to is left alone.
func Carry(sites []*Site, held []msg.Cookie, replace bool, set func([]msg.Cookie) error) error {
	heldBySite := map[string][]msg.Cookie{}
	for _, cookie := range held {
		site := web.SiteOf(cookie.Domain)
		heldBySite[site] = append(heldBySite[site], cookie)
	}
	for _, site := range sites {
		held := heldBySite[site.Name]
		if login := slices.IndexFunc(held, site.isLogin); login >= 0 && !replace {
			site.SignedIn = held[login].Name
			continue
		}
		cookies := make([]msg.Cookie, len(site.stored))
		for i, stored := range site.stored {
			cookies[i] = stored.Cookie
		}
		if err := site.write(cookies, held, set); err != nil {
			return err
		}
	}
	return nil
}

func (s *Site) isLogin(held msg.Cookie) bool {
	if names, known := loginCookies[s.Name]; known {
		return slices.Contains(names, held.Name)
	}
	named := func(word string) bool { return strings.Contains(strings.ToLower(held.Name), word) }
	return held.Secure && held.HTTPOnly && slices.ContainsFunc([]string{"session", "auth", "token", "sid"}, named) &&
		slices.ContainsFunc(s.stored, func(stored storedCookie) bool { return stored.Name == held.Name })
}

// write halves a refused batch until the cookies at fault stand alone.
func (s *Site) write(cookies, held []msg.Cookie, set func([]msg.Cookie) error) error {
	if len(cookies) == 0 {
		return nil
	}
	switch err := set(cookies); {
	case err == nil:
		for _, cookie := range cookies {
			s.Imported++
			if slices.ContainsFunc(held, func(c msg.Cookie) bool {
				return c.Name == cookie.Name && c.Domain == cookie.Domain && c.Path == cookie.Path
			}) {
				s.Replaced++
			}
		}
		return nil
	case !fault.Validation.Is(err):
		return err
	case fault.From(err).Details["limit"] != nil:
		for _, cookie := range cookies {
			s.skip(cookie, "the target browser has no room for this site's cookies")
		}
		return nil
	case len(cookies) == 1:
		s.skip(cookies[0], "rejected by the target browser")
		return nil
	}
	half := len(cookies) / 2
	if err := s.write(cookies[:half], held, set); err != nil {
		return err
	}
	return s.write(cookies[half:], held, set)
}

// Preview lists the sites before anything is written.
func Preview(sites []*Site) string {
	var report strings.Builder
	for _, site := range sites {
		fmt.Fprintf(&report, "%s: %d cookies\n", site.Name, site.Cookies)
	}
	return report.String()
}

// Report says what became of each site. It holds no cookie's value.
func Report(sites []*Site) string {
	var report strings.Builder
	for _, site := range sites {
		if site.SignedIn != "" {
			fmt.Fprintf(&report, "%s: already signed in in the target (cookie %s); left alone, unless you pass --replace\n", site.Name, site.SignedIn)
			continue
		}
		fmt.Fprintf(&report, "%s: imported %d of %d cookies, replaced %d\n", site.Name, site.Imported, site.Cookies, site.Replaced)
		for _, skipped := range site.Skipped {
			fmt.Fprintf(&report, "  skipped %q on %s: %s\n", skipped.Name, skipped.Domain, skipped.Reason)
		}
	}
	return report.String()
}
