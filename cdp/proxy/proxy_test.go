package proxy

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"github.com/troupe-project/troupe/cdp/proxy/proxytest"
	"github.com/troupe-project/troupe/cdp/rules"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func start(t *testing.T, settings web.Proxy, allowDomains ...string) *Forwarder {
	forwarder, err := Start(settings, allowDomains...)
	require.NoError(t, err)
	t.Cleanup(forwarder.Close)
	return forwarder
}

// echoSite answers with the request's host and body, and any credentials that reached it.
func echoSite(t *testing.T, serve func(http.Handler) *httptest.Server) *httptest.Server {
	site := serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, r.Host, r.Header.Get("Proxy-Authorization"), string(body))
	}))
	t.Cleanup(site.Close)
	return site
}

func post(site *httptest.Server, through *Forwarder, body string) (string, error) {
	scheme := map[bool]string{true: "socks5", false: "http"}[through.SOCKS]
	site.Client().Transport.(*http.Transport).Proxy = http.ProxyURL(&url.URL{Scheme: scheme, Host: through.Address.String()})
	response, err := site.Client().Post(site.URL, "text/plain", strings.NewReader(body))
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	return string(answer), err
}

func TestEveryKindOfProxyCarriesEveryKindOfSite(t *testing.T) {
	t.Setenv("SSL_CERT_FILE", proxytest.CertificateFile(t))
	for _, scheme := range []string{"http", "https", "socks5"} {
		for _, serve := range []func(http.Handler) *httptest.Server{httptest.NewServer, httptest.NewTLSServer} {
			site := echoSite(t, serve)
			server := proxytest.Start(t, scheme, site.URL)
			settings := web.Proxy{Server: server, Username: proxytest.Username, Password: proxytest.Password}
			_, err := post(site, start(t, settings, "elsewhere.test"), "")
			require.Error(t, err, "the site is not an allowed domain")

			forwarder := start(t, settings, "127.0.0.1")
			for _, body := range []string{"", strings.Repeat("GET / HTTP/1.1\r\n\r\n", 50_000), "again"} {
				answer, err := post(site, forwarder, body)
				require.NoError(t, err, scheme)
				require.True(t, answer == site.Listener.Addr().String()+body, scheme)
			}
			assert.NoError(t, forwarder.FailureSince(time.Time{}))

			for _, password := range []string{"wrong-secret", ""} {
				forwarder := start(t, web.Proxy{Server: server, Password: password})
				_, err := post(site, forwarder, "")
				require.Error(t, err)
				failure := forwarder.FailureSince(time.Time{})
				require.True(t, fault.ProxyAuth.Is(failure), "%s: %v", scheme, failure)
				assert.NotContains(t, failure.Error(), "secret")
				assert.NoError(t, forwarder.FailureSince(time.Now().Add(time.Second)))
			}
		}
	}
}

func TestAProxyThatIsDownIsNamed(t *testing.T) {
	site, down := echoSite(t, httptest.NewServer), httptest.NewServer(nil)
	down.Close()
	forwarder := start(t, web.Proxy{Server: down.URL})
	_, err := post(site, forwarder, "")
	require.Error(t, err)
	assert.ErrorContains(t, forwarder.FailureSince(time.Time{}), "the proxy "+down.URL+" cannot be used")
}

func TestHeadsPassUnchangedButForTheCredentials(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var in, want, got strings.Builder
		for _, body := range rapid.SliceOf(rapid.StringMatching(`(\r\n|x)*`)).Draw(t, "bodies") {
			head := fmt.Sprintf("POST http://a.test/a|b;c HTTP/1.1\r\nzz: %s\r\nContent-Length: %d\r\n",
				strings.Repeat("z", rapid.IntRange(1, 9000).Draw(t, "size")), len(body))
			in.WriteString(head + "\r\n" + body)
			want.WriteString(head + "Proxy-Authorization: Basic YTpi\r\n\r\n" + body)
		}
		in.WriteString("GET /as-a-site HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
		forwarder := Forwarder{upstream: upstream{Username: "a", Password: "b"}, rules: rules.New(web.RequestRules{})}
		err := forwarder.sendRequests(&got, bufio.NewReader(strings.NewReader(in.String())))
		require.ErrorContains(t, err, "not a browser's request")
		require.Equal(t, want.String(), got.String())
	})
}

func TestOnlyAllowedDomainsMayBypassTheProxy(t *testing.T) {
	for bypass, accepted := range map[string]bool{"*.a.test, a.test:8080;.a.test": true, "a.test,b.test": false, "*": false, "*a.test": false} {
		forwarder, err := Start(web.Proxy{Server: "http://127.0.0.1:1", Bypass: bypass}, "a.test")
		forwarder.Close()
		assert.Equal(t, !accepted, fault.Validation.Is(err), "%s: %v", bypass, err)
	}
}
