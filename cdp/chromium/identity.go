package chromium

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/evaluate"
	"github.com/troupe-project/troupe/cdp/install"
	"github.com/troupe-project/troupe/internal/web"
)

// agentOverride is the parameters of Network.setUserAgentOverride.
type agentOverride struct {
	UserAgent      string       `json:"userAgent"`
	AcceptLanguage string       `json:"acceptLanguage,omitempty"`
	Platform       string       `json:"platform,omitempty"`
	Hints          *clientHints `json:"userAgentMetadata,omitempty"`
}

func hidesHeadless(launch driver.Launch) bool { return launch.Stealth && launch.Headless }

// versions remembers the version of each executable, since asking takes a run of it.
var versions sync.Map

// launchAgent returns the string for --user-agent, if any. Only that flag reaches
// shared and service workers and the browser's own requests. It empties the
// client hints, which each target's override fills again.
func launchAgent(ctx context.Context, launch driver.Launch) string {
	if agent := launch.Settings.Identity.UserAgent; agent != "" || !hidesHeadless(launch) {
		return agent
	}
	known, _ := versions.Load(launch.Executable)
	version, _ := known.(string)
	if version == "" {
		version = install.VersionOf(ctx, launch.Executable)
	}
	if version == "" {
		return ""
	}
	// All but the major version is frozen: https://www.chromium.org/updates/ua-reduction/
	platform := "X11; Linux x86_64"
	if runtime.GOOS == "darwin" {
		platform = "Macintosh; Intel Mac OS X 10_15_7"
	}
	return fmt.Sprintf("Mozilla/5.0 (%s) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%s.0.0.0 Safari/537.36", platform, majorOf(version))
}

// agentFor returns the override for an identity, or nil if it needs none.
func (p *Process) agentFor(identity web.Identity) *agentOverride {
	agent := p.nativeIdentity().UserAgent
	if hidesHeadless(p.launch) {
		agent = strings.Replace(agent, "HeadlessChrome/", "Chrome/", 1)
	} else if identity.UserAgent == "" && identity.Locale == "" && p.launch.Settings.Identity.UserAgent == "" {
		return nil
	}
	agent = cmp.Or(identity.UserAgent, agent)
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
func (s *session) learnNativeIdentity(ctx context.Context, blank driver.Page) error {
	known := s.Identity()
	if known.Locale != "" && known.TimezoneID != "" {
		return nil
	}
	seen, err := evaluate.Clock(ctx, blank)
	if err != nil {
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
