package chromium

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/troupe-project/troupe/internal/web"
)

// agentOverride is the parameters of Network.setUserAgentOverride.
type agentOverride struct {
	UserAgent      string       `json:"userAgent"`
	AcceptLanguage string       `json:"acceptLanguage,omitempty"`
	Platform       string       `json:"platform,omitempty"`
	Hints          *clientHints `json:"userAgentMetadata,omitempty"`
}

// agentFor returns the override for an identity, or nil if it needs none.
func (p *Process) agentFor(identity web.Identity) *agentOverride {
	native := p.nativeIdentity().UserAgent
	agent := native
	if p.launch.Stealth {
		agent = strings.Replace(native, "HeadlessChrome/", "Chrome/", 1)
	}
	agent = cmp.Or(identity.UserAgent, agent)
	if agent == native && identity.Locale == "" {
		return nil
	}
	system := systemOf(agent)
	return &agentOverride{
		UserAgent:      agent,
		AcceptLanguage: acceptLanguages(identity.Locale),
		Platform:       system.navigatorPlatform,
		Hints:          hintsFor(agent, system, p.info.Version),
	}
}

// acceptLanguages lists a locale and then its language, as browsers do.
func acceptLanguages(locale string) string {
	if language, _, regional := strings.Cut(locale, "-"); regional {
		return locale + "," + language
	}
	return locale
}

func (p *Process) nativeIdentity() web.Identity {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.native
}

func (s *session) Identity() web.Identity {
	identity, native := s.settings.Identity, s.process.nativeIdentity()
	identity.UserAgent = native.UserAgent
	if s.agent != nil {
		identity.UserAgent = s.agent.UserAgent
	}
	identity.Locale = cmp.Or(identity.Locale, native.Locale)
	identity.TimezoneID = cmp.Or(identity.TimezoneID, native.TimezoneID)
	return identity
}

// learnNativeIdentity asks a blank page for the browser's own locale and time
// zone, unless the session overrides them or an earlier one has asked.
func (s *session) learnNativeIdentity(ctx context.Context, blank *page) error {
	known := s.Identity()
	if known.Locale != "" && known.TimezoneID != "" {
		return nil
	}
	const script = `({locale: navigator.language, timezoneId: Intl.DateTimeFormat().resolvedOptions().timeZone})`
	value, err := blank.Evaluate(ctx, script, web.MainWorld)
	if err != nil {
		return err
	}
	var seen web.Identity
	if err := json.Unmarshal(value, &seen); err != nil {
		return err
	}
	p := s.process
	p.mu.Lock()
	defer p.mu.Unlock()
	if known.Locale == "" {
		p.native.Locale = seen.Locale
	}
	if known.TimezoneID == "" {
		p.native.TimezoneID = seen.TimezoneID
	}
	return nil
}
