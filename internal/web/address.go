package web

import (
	"sync"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"github.com/troupe-project/troupe/internal/fault"
)

var urlParser = sync.OnceValue(func() whatwg.Parser { return whatwg.NewParser() })

// Address is a URL to load.
type Address string

// Scheme reads the address as a browser would, whatever its spelling. It is
// empty if the address is not an absolute URL.
func (a Address) Scheme() string {
	if a.isData() {
		return "data"
	}
	parsed, err := urlParser().Parse(string(a))
	if err != nil {
		return ""
	}
	return parsed.Scheme()
}

// isData spares a data URL of megabytes from being parsed.
func (a Address) isData() bool { return len(a) > 5 && a[:5] == "data:" }

// Canonical is the same for all spellings of one URL.
func (a Address) Canonical(withQuery bool) string {
	parsed, err := urlParser().Parse(string(a))
	if err != nil {
		return string(a)
	}
	if !withQuery {
		parsed.SetSearch("")
	}
	return parsed.Href(false)
}

// maxAddress is the longest URL that Chromium loads.
const maxAddress = 2 << 20

// Check refuses an address that is not for loading, and a local file unless allowFile.
func (a Address) Check(allowFile bool) error {
	if len(a) > maxAddress {
		return fault.Invalid("url", "is over the limit of %d bytes; serve the content over HTTP", maxAddress)
	}
	switch scheme := a.Scheme(); {
	case scheme == "":
		return fault.Invalid("url", "must be an absolute URL, like https://example.com/")
	case scheme == "http", scheme == "https", scheme == "data", scheme == "chrome":
	case scheme == "about" && a.Canonical(true) == "about:blank":
	case scheme == "file" && allowFile:
	default:
		return ErrRefusedScheme
	}
	return nil
}

// ErrRefusedScheme answers an address that could show the server's own files.
var ErrRefusedScheme = fault.Invalid("url",
	"must be an http, https or data URL, about:blank, or a chrome URL on Chromium; file and other local schemes are refused")
