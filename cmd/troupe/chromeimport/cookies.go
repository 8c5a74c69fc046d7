package chromeimport

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cmd/troupe/chromeimport/sqlitefile"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// secondsBefore1970 is the distance from Chrome's epoch, the year 1601, to Unix's.
const secondsBefore1970 = 11_644_473_600

// Site is the cookies of one registrable domain, and what became of them.
type Site struct {
	Name     string `json:"site"`
	Cookies  int    `json:"cookies"`
	Imported int    `json:"imported"`
	Replaced int    `json:"replaced"`
	// SignedIn names the target's login cookie, if the site was left alone for it.
	SignedIn string    `json:"alreadySignedIn,omitempty"`
	Skipped  []Skipped `json:"skipped,omitempty"`

	stored []storedCookie
}

// Skipped is a cookie that was not imported.
type Skipped struct {
	Name   string `json:"name"`
	Domain string `json:"domain"`
	Reason string `json:"reason"`
}

type storedCookie struct {
	msg.Cookie
	encrypted []byte
	// hashed says that the plain text begins with a hash of the domain.
	hashed bool
}

func (s *Site) skip(cookie msg.Cookie, reason string) {
	s.Skipped = append(s.Skipped, Skipped{Name: cookie.Name, Domain: cookie.Domain, Reason: reason})
}

// Sites reads the profile's cookies for the domains and their subdomains, or
// all of them. It decrypts nothing.
func (p Profile) Sites(domains []string) ([]*Site, error) {
	database, wal, err := p.copyCookieFile()
	if err != nil {
		return nil, err
	}
	rows, err := sqlitefile.Table(database, wal, "cookies")
	if err != nil {
		return nil, fault.Failed.New("%s cannot be read (%w); quit Chrome and try again", p.cookieFile(), err)
	}
	const firstHashedVersion = 24
	hashed, sites := schemaVersion(database, wal) >= firstHashedVersion, map[string]*Site{}
	for _, row := range rows {
		cookie := cookieOf(row)
		if len(domains) > 0 && !slices.ContainsFunc(domains, func(domain string) bool { return within(cookie.Domain, domain) }) {
			continue
		}
		name := web.SiteOf(cookie.Domain)
		if sites[name] == nil {
			sites[name] = &Site{Name: name}
		}
		site := sites[name]
		site.Cookies++
		switch {
		case row.Text("top_frame_site_key") != "":
			site.skip(cookie, "partitioned (it belongs to one embedding site)")
		case cookie.Expires != -1 && cookie.Expires <= float64(time.Now().Unix()):
			site.skip(cookie, "expired")
		default:
			site.stored = append(site.stored, storedCookie{cookie, []byte(row.Text("encrypted_value")), hashed})
		}
	}
	return slices.SortedFunc(maps.Values(sites), func(a, b *Site) int { return strings.Compare(a.Name, b.Name) }), nil
}

func schemaVersion(database, wal []byte) (version int) {
	rows, _ := sqlitefile.Table(database, wal, "meta")
	for _, row := range rows {
		if row.Text("key") == "version" {
			version, _ = strconv.Atoi(row.Text("value"))
		}
	}
	return version
}

func cookieOf(row sqlitefile.Row) msg.Cookie {
	cookie := msg.Cookie{
		Name: row.Text("name"), Value: row.Text("value"), Domain: row.Text("host_key"), Path: row.Text("path"), Expires: -1,
		Secure: row.Int("is_secure") != 0, HTTPOnly: row.Int("is_httponly") != 0,
	}
	if sameSite, stated := row["samesite"].(int64); stated {
		cookie.SameSite = map[int64]string{0: "None", 1: "Lax", 2: "Strict"}[sameSite]
	}
	if expires := row.Int("expires_utc"); expires != 0 {
		cookie.Expires = float64(expires/1e6 - secondsBefore1970)
	}
	return cookie
}

func within(host, domain string) bool {
	return strings.HasSuffix("."+host, "."+strings.ToLower(strings.Trim(domain, ".")))
}
