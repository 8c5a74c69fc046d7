package web

import (
	"cmp"
	"net"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"
)

// Cookie is a cookie in Playwright's format.
type Cookie struct {
	Name         string  `json:"name" rule:"required"`
	Value        string  `json:"value" rule:"required"`
	URL          string  `json:"url,omitempty" doc:"When setting: an http or https URL, in place of domain and path."`
	Domain       string  `json:"domain,omitempty"`
	Path         string  `json:"path,omitempty"`
	Expires      float64 `json:"expires" rule:"min=-1,max=253402300799" doc:"Unix time in seconds; -1 or absent for a session cookie."`
	HTTPOnly     bool    `json:"httpOnly"`
	Secure       bool    `json:"secure"`
	SameSite     string  `json:"sameSite,omitempty" rule:"enum=Strict|Lax|None"`
	PartitionKey string  `json:"partitionKey,omitempty" doc:"Top-level site of a partitioned cookie."`
}

// Located gives a cookie the domain and the path that its URL stands for.
func (c Cookie) Located() Cookie {
	if at, err := url.Parse(Address(c.URL).Canonical(false)); err == nil && c.URL != "" {
		path := at.EscapedPath()
		c.Domain, c.Path = at.Hostname(), cmp.Or(path[:max(0, strings.LastIndexByte(path, '/'))], "/")
		c.Secure = c.Secure || at.Scheme == "https"
	}
	c.Domain = strings.ToLower(c.Domain)
	return c
}

// Expired reports whether the cookie's time has passed, so that setting it deletes it.
func (c Cookie) Expired() bool { return c.Expires > 0 && c.Expires <= float64(time.Now().Unix()) }

// SiteOf returns the registrable domain of a cookie's domain, or else its host.
func SiteOf(domain string) string {
	host := strings.ToLower(strings.Trim(domain, ".[]"))
	if site, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil && net.ParseIP(host) == nil {
		return site
	}
	return host
}

// StorageState is a browser's cookies and local storage in Playwright's format.
type StorageState struct {
	Cookies []Cookie        `json:"cookies" rule:"max=10000"`
	Origins []OriginStorage `json:"origins"`
}

// OriginStorage is the local storage of one origin.
type OriginStorage struct {
	Origin       string        `json:"origin" rule:"required"`
	LocalStorage []StorageItem `json:"localStorage"`
}

// StorageItem is one key of local storage.
type StorageItem struct {
	Name  string `json:"name" rule:"required"`
	Value string `json:"value" rule:"required"`
}
