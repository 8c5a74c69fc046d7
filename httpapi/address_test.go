package httpapi

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/fault"
)

func FuzzAddress(f *testing.F) {
	f.Add("Proj-Browser-2.example.net:7700", "/browser-2/browse")
	f.Add("localhost", "/terminal-99999999999999999999")
	f.Add("cdp-1", "/display-1/")
	f.Add("\xff\xff-cdp-1", "/") // Lower case changes this one's length.
	f.Fuzz(func(t *testing.T, host, path string) {
		pattern := hostPattern(host)
		at, err := parseAddress(host, path)
		if err != nil {
			require.True(t, fault.Validation.Is(err), err)
			return
		}
		require.True(t, at.id >= 0 && at.id <= maxID, at)
		require.True(t, at.path == "/" || strings.HasSuffix(path, at.path), at)
		if inHost, _ := parseAddress(host, "/"); inHost.kind != "" && !strings.Contains(strings.ToLower(host), msg.LabelSlot) {
			handedOut, err := parseAddress(strings.Replace(pattern, msg.LabelSlot, "display-7", 1), "/")
			require.NoError(t, err)
			require.Equal(t, address{kind: msg.DisplayKind, id: 7, path: "/"}, handedOut)
		}
	})
}

// FuzzParameters gives every operation the same input, which reaches all of their own checks.
func FuzzParameters(f *testing.F) {
	f.Add("url=HTTP://a.test:80/?q&viewport={\"width\":1,\"height\":1}&proxyServer=socks5://u:p@a:1&locale=en-GB&timezoneId=UTC&margin=1cm&browser_port=30001", "")
	f.Add("terminal_id=1&env=A=1&pattern=a(&key=ctrl%2Bc", `{"command":"x","timeout":1,"ssh_host":"a","keys":["f2"],"events":[{"type":"click","row":0,"col":0}]}`)
	f.Add("", `{"storageState":{"cookies":[{"name":"a","value":"","domain":"a","path":"/"}],"origins":[{"origin":"http://a"}]},"geolocation":{"latitude":1,"longitude":2},"blockUrls":["*"],"extraHeaders":{"a":"b"}}`)
	f.Add("", `{"action":"press","key":"Control+a","target":{"role":"a","name":"b"},"condition":{"kind":"url","url":"*"},"steps":[{"action":"click","target":{"ref":"e1"}}]}`)
	f.Fuzz(func(t *testing.T, rawQuery, body string) {
		query, _ := url.ParseQuery(rawQuery)
		input := api.Input{Query: query, Body: []byte(body)}
		for _, op := range api.Operations {
			_, err := op.Bind(input)
			if err == nil {
				_, err = address{}.selected(op, input)
			}
			if err != nil {
				require.Less(t, fault.From(err).Code.Status, 500, "%s: %v", op.Name, err)
			}
		}
	})
}
