package web

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // Zone names are checked even on a machine without a zone database.

	"golang.org/x/net/http/httpguts"
	"golang.org/x/text/language"

	"github.com/troupe-project/troupe/internal/fault"
)

// Validate refuses an identity that a browser cannot present.
func (i Identity) Validate() error {
	if _, err := language.Parse(i.Locale); i.Locale != "" && (err != nil || strings.Contains(i.Locale, "_")) {
		return fault.Invalid("locale", "must be a BCP 47 language tag, like en-GB")
	}
	if _, err := time.LoadLocation(i.TimezoneID); err != nil || i.TimezoneID == "Local" {
		return fault.Invalid("timezoneId", "must be an IANA time zone, like Europe/London")
	}
	if !httpguts.ValidHeaderFieldValue(i.UserAgent) {
		return fault.Invalid("userAgent", "must be one line of text")
	}
	return nil
}

// Validate refuses headers that cannot be sent, and domains that are URLs.
func (r RequestRules) Validate() error {
	for name, value := range r.ExtraHeaders {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return fault.Invalid("extraHeaders", "has a name or a value that HTTP does not allow, at %q", name)
		}
	}
	for _, domain := range r.AllowDomains {
		if domain == "" || strings.ContainsAny(domain, "/ ,") {
			return fault.Invalid("allowDomains", "must list domains one by one, like example.com; %q is not one", domain)
		}
	}
	return nil
}

// maxCookie is the most that browsers keep of a cookie's name and value together.
const maxCookie = 4096

// Validate refuses a cookie that cannot be sent, or does not say where it belongs.
func (c Cookie) Validate() error {
	breaksHeader := func(r rune) bool { return r == ';' || (r < ' ' && r != '\t') || r == 0x7f } // Firefox keeps tabs.
	switch {
	case strings.ContainsFunc(c.Name, breaksHeader) || strings.Contains(c.Name, "="):
		return fault.Invalid("name", "cannot hold =, ; or a control character")
	case strings.ContainsFunc(c.Value, breaksHeader):
		return fault.Invalid("value", "cannot hold ; or a control character; percent-encode it")
	case len(c.Name)+len(c.Value) > maxCookie:
		return fault.Invalid("value", "is over the %d bytes that browsers keep, with the name", maxCookie)
	case c.URL != "" && !HasScheme(c.URL, "http", "https"):
		return fault.Invalid("url", "must be an absolute http or https URL")
	case c.URL != "" && (c.Domain != "" || c.Path != ""):
		return fault.Invalid("url", "cannot go with domain or path; give one or the other")
	case c.URL == "" && c.Domain == "":
		return fault.Invalid("url", "is needed, or else a domain with a path")
	case c.URL == "" && !strings.HasPrefix(c.Path, "/"):
		return fault.Invalid("path", "must go with domain, and start with /")
	}
	return nil
}

// Validate refuses an origin that has no local storage.
func (o OriginStorage) Validate() error {
	if !HasScheme(o.Origin, "http", "https") {
		return fault.Invalid("origin", "must be like https://example.com")
	}
	return nil
}

// HasScheme reports whether link is an absolute URL with a host and one of the schemes.
func HasScheme(link string, schemes ...string) bool {
	parsed, err := url.Parse(link)
	return err == nil && parsed.Hostname() != "" && slices.Contains(schemes, parsed.Scheme)
}

// maxPixels is above an 8K screen at twice the scale. Drawing far more crashes the whole browser.
const maxPixels = 1 << 27

// Validate refuses a viewport that is too large to draw.
func (v Viewport) Validate() error {
	scale := cmp.Or(v.DeviceScaleFactor, 1)
	if pixels := float64(v.Width*v.Height) * scale * scale; pixels > maxPixels {
		return fault.Validation.New("the viewport has %.0f device pixels, over the limit of %d; make it smaller, or lower deviceScaleFactor", pixels, maxPixels)
	}
	return nil
}
