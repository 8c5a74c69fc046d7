package chromium

import (
	"github.com/troupe-project/troupe/cdp/wire"
)

// networkBuffers bounds the response bodies that a renderer keeps for ResponseBody.
var networkBuffers = object{"maxTotalBufferSize": 64 << 20, "maxResourceBufferSize": 32 << 20, "maxPostDataSize": 1}

// configure sends a held page, frame or worker the session's settings. It
// returns the replies that are worth a look.
func (s *session) configure(target attachment) []*wire.Pending {
	var sent []*wire.Pending
	send := func(method string, params any) { sent = append(sent, target.wire.Send(method, params)) }
	document := target.kind == "page" || target.kind == "iframe"

	send("Network.enable", networkBuffers)
	if document {
		send("Page.enable", nil)
	}
	if document || target.kind == "worker" {
		send("Target.setAutoAttach", autoAttach)
		send("Log.enable", nil)
		// A page can tell when Runtime is enabled.
		if s.process.launch.Stealth {
			send("Console.enable", nil)
		} else {
			send("Runtime.enable", nil)
		}
	}
	if s.agent != nil {
		send("Network.setUserAgentOverride", s.agent)
	}
	if document {
		sent = append(sent, s.setPosition(target.wire)...)
	}
	if headers := s.settings.Rules.ExtraHeaders; len(headers) > 0 {
		send("Network.setExtraHTTPHeaders", object{"headers": headers})
	}
	// A dedicated worker's requests are paused in its page.
	patterns := pausePatterns(s.settings.Rules)
	if s.correctsScriptRequest(target) {
		patterns = append(patterns, urlPattern(target.url))
	}
	if len(patterns) > 0 && target.kind != "worker" {
		send("Fetch.enable", object{"patterns": patterns})
	}
	s.blockSockets(target.wire)
	s.setClock(target.wire)
	return sent
}

func (s *session) setPosition(target *wire.Session) []*wire.Pending {
	position := s.settings.Identity.Geolocation
	if position == nil {
		return nil
	}
	params := object{"latitude": position.Latitude, "longitude": position.Longitude, "accuracy": position.Accuracy}
	return []*wire.Pending{target.Send("Emulation.setGeolocationOverride", params)}
}

// setClock sets the locale and time zone. They hold for a whole renderer, which
// refuses a second override, so the replies say nothing.
func (s *session) setClock(target *wire.Session) {
	identity := s.settings.Identity
	if identity.Locale != "" {
		target.Send("Emulation.setLocaleOverride", object{"locale": identity.Locale})
	}
	// The profile's own zone is in the browser's environment.
	if identity.TimezoneID != "" && s.contextID != "" {
		target.Send("Emulation.setTimezoneOverride", object{"timezoneId": identity.TimezoneID})
	}
}

// reassertClock follows a page's closing, which takes with it the overrides
// that it held for a renderer that other pages may share.
func (s *session) reassertClock() {
	if identity := s.settings.Identity; identity.Locale == "" && identity.TimezoneID == "" {
		return
	}
	for _, page := range s.process.pagesOf(s) {
		for _, target := range page.sessions() {
			s.setClock(target)
		}
	}
}
