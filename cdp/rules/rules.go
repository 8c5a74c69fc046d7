// Package rules decides which requests a session's pages may make.
package rules

import (
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/idna"

	"github.com/troupe-project/troupe/internal/web"
)

// Matcher applies web.RequestRules.
type Matcher struct {
	resources []string
	// patterns holds each URL pattern's texts between stars.
	patterns [][]string
	domains  []string
}

// New prepares the rules for matching.
func New(rules web.RequestRules) *Matcher {
	m := &Matcher{resources: rules.BlockResources}
	for _, pattern := range rules.BlockURLs {
		m.patterns = append(m.patterns, strings.Split(pattern, "*"))
	}
	for _, domain := range rules.AllowDomains {
		m.domains = append(m.domains, canonicalHost(strings.TrimPrefix(strings.TrimSpace(domain), "*.")))
	}
	return m
}

// Domains returns the allowed domains as browsers spell hosts. It is empty when all are allowed.
func (m *Matcher) Domains() []string { return m.domains }

// Blocks reports whether a request is refused. The resource type is in lower case.
func (m *Matcher) Blocks(address, resourceType string) bool {
	if slices.Contains(m.resources, resourceType) {
		return true
	}
	if slices.ContainsFunc(m.patterns, func(parts []string) bool { return matches(parts, address) }) {
		return true
	}
	return len(m.domains) > 0 && !m.allowsURL(address)
}

func (m *Matcher) allowsURL(address string) bool {
	scheme, rest, _ := strings.Cut(address, "://")
	if !slices.Contains([]string{"http", "https", "ws", "wss"}, scheme) {
		return true
	}
	// Browsers send paths that net/url refuses, so it gets the authority alone.
	authority, _, _ := strings.Cut(rest, "/")
	parsed, err := url.Parse("//" + authority[strings.LastIndexByte(authority, '@')+1:])
	return err == nil && m.AllowsHost(parsed.Hostname())
}

// AllowsHost reports whether a host, without a port, may be reached.
func (m *Matcher) AllowsHost(host string) bool {
	host = canonicalHost(host)
	return len(m.domains) == 0 || slices.ContainsFunc(m.domains, func(domain string) bool {
		return host == domain || strings.HasSuffix(host, "."+domain)
	})
}

func canonicalHost(host string) string {
	host = strings.ToLower(strings.Trim(host, ".[]"))
	if ascii, err := idna.ToASCII(host); err == nil {
		return ascii
	}
	return host
}

// matches reports whether text is the parts, in order, with anything between them.
func matches(parts []string, text string) bool {
	text, ok := strings.CutPrefix(text, parts[0])
	if !ok || len(parts) == 1 {
		return ok && text == ""
	}
	last := len(parts) - 1
	for _, part := range parts[1:last] {
		if _, text, ok = strings.Cut(text, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(text, parts[last])
}
