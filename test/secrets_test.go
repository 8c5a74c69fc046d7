package test

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/cdp/proxy/proxytest"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/test/harness"
)

func TestSecretsReachNoLogErrorArgumentOrFile(t *testing.T) {
	// The proxy's own password has this word too.
	const secret = "s3cret"
	server, site, d := harness.Start(t, "--chromium", "chromium-headless-shell", "--log-level", "debug"), harness.NewSite(t), startSSHD(t)
	root, browser, sh := server.API(t), server.Browser(t), newShell(t, server, "sh", JSON{"env": JSON{"HOME": "/nowhere", "SESSION": secret + "-session"}})
	clean := func(where, text string) {
		t.Helper()
		for _, word := range []string{secret, sshPassword, harness.Token} {
			if at := strings.Index(text, word); at >= 0 {
				t.Errorf("%s has a secret: %q", where, text[max(0, at-100):min(len(text), at+40)])
			}
		}
	}
	withSecrets := func(url string) string {
		return strings.Replace(url, "://", "://user:"+secret+"-login@", 1) + "?token=" + secret + "-query#access_token=" + secret + "-fragment"
	}
	page := withSecrets(site.Page("/page", "<input id=field type=password><button>Go</button>"))
	site.HandleFunc("/file", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Disposition", "attachment") })
	proxy := proxytest.Start(t, "http", site.URL)
	cookie := func(name string) []JSON { return []JSON{{"name": name, "value": secret + "-cookie", "url": site.URL}} }

	typed := func(action, selector string) JSON {
		return JSON{"action": action, "target": css(selector), "value": secret + "-typed", "timeoutMs": 30000}
	}
	for _, reply := range []harness.Reply{
		browser.Post("/browse", JSON{
			"url": page, "proxyServer": proxy, "proxyUsername": proxytest.Username, "proxyPassword": proxytest.Password,
			"extraHeaders": JSON{"Authorization": secret + "-header"}, "storageState": JSON{"cookies": cookie("stored")},
		}).OK(),
		browser.Post("/cookies", JSON{"cookies": cookie("set")}).OK(),
		browser.Post("/cookies", JSON{"cookies": cookie("__Host-refused;")}),
		browser.Post("/action", typed("fill", "#field")).OK(),
		browser.Post("/action", typed("type", "button")),
		browser.Post("/action", typed("fill", "button")),
		browser.Get("/browse", "url", withSecrets(site.URL+"/file")),
		browser.Get("/browse", "url", withSecrets("ftp://localhost/")),
		browser.Get("/snapshot").OK(), browser.Get("/metadata").OK(), browser.Get("/network").OK(), browser.Get("/har").OK(),
		browser.Get("/console").OK(), browser.Get("/downloads").OK(), root.Get("/history").OK(), root.Get("/api/v1/browsers").OK(),
		root.Post("/api/v1/render", JSON{"output": "text", "url": withSecrets("http://unknown.invalid/")}),
		root.Post("/api/v1/render", JSON{"output": "text", "url": "http://only-the-proxy-knows.test/page", "proxyServer": strings.Replace(proxy, "://", "://u:"+secret+"@", 1)}),
		sh.Post("/execute", JSON{"command": `test -n "$ONCE"`, "env": JSON{"ONCE": secret + "-env"}}).OK(),
		sh.Post("/write", JSON{"input": ": " + secret + "-input"}).OK(),
		sh.Post("/paste", JSON{"text": ": " + secret + "-paste\n"}).OK(),
		server.Terminal(t).Post("/create", d.loginWith(JSON{"ssh_key": nil, "ssh_password": sshPassword})).OK(),
		server.Terminal(t).Post("/create", d.loginWith(JSON{"ssh_key": nil, "ssh_password": secret + "-ssh"})),
		server.Terminal(t).Post("/create", d.loginWith(JSON{"ssh_key": secret + "-key"})),
		sh.Get("/sessions").OK(), root.Get("/api/v1/system/processes?filter=chromium").OK(),
	} {
		clean("an answer", reply.Text())
	}

	// A secret in a request that is refused for another reason, or for the secret's own form.
	for _, op := range api.Operations {
		method, path := api.SplitRoute(op.Routes[0])
		path = "/" + op.Group.Kind.Label(harness.NewID()) + op.Group.Prefixes[0] + pathParameter.ReplaceAllString(path, "1")
		if op.Group.Kind == "" || op.Streams() {
			continue
		}
		for _, body := range []string{
			`{"value":"%s" oops`, `{"proxyPassword":["%s"]}`, `{"proxyServer":"gopher://u:%s@a"}`, `{"proxyServer":"http://u:%s@[a"}`, `{"url":"http://u:%s@[a"}`,
			`{"extraHeaders":{"A":"%s\n"}}`, `{"cookies":[{"name":"a","value":"%s"}]}`, `{"env":{"A":"%s\u0000"}}`, `{"ssh_password":{"a":"%s"}}`,
		} {
			clean(op.Name, root.Do(method, path+"?start=false&shell=/nowhere&token="+harness.Token, fmt.Sprintf(body, secret)).Text())
		}
	}

	family := server.Family()
	require.NotEmpty(t, family)
	for pid, line := range family {
		clean("a command line", line)
		env, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
		assert.NotContains(t, string(env), harness.Token, line)
	}
	// The shell is left running, with what a later server needs to take it over.
	require.Zero(t, server.Signal(syscall.SIGTERM))
	clean("the log", server.Log())
	require.NoError(t, filepath.WalkDir(server.Home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(path)
			clean(path, string(content))
		}
		return err
	}))
	server.Serve(t, terminalsOnly...)
}
