package test

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/httpapi/client"
	"github.com/troupe-project/troupe/test/harness"
)

func TestAddressing(t *testing.T) {
	server := harness.Shared(t)
	root, browser := server.API(t), server.Browser(t)
	browser.Get("/start").OK()
	id := fmt.Sprint(browser.ID)
	at := func(host, path string, headers ...string) harness.Reply {
		return root.Do("GET", path, nil, append(headers, "Host", host)...)
	}

	for _, reply := range []harness.Reply{
		at("browser-"+id+".localhost:7700", "/metadata?browser_id=7"),
		at("Proj-Box-Browser-"+id+".example.net", "/api/v1/browser/metadata/"),
		at("browser-"+id+".localhost", "/browser-"+id+"/metadata"),
		root.Get("/metadata", "browser_id", id),
		root.Get("/metadata", "browser_port", fmt.Sprint(30000+browser.ID), "browser_id", "7"),
		root.Post("/start", JSON{"browser_id": browser.ID}),
	} {
		assert.Equal(t, id, reply.OK().Get("browser_id").Str)
	}
	at("browser-1.localhost", "/browser-2/metadata").Invalid("the host names browser-1 but the path names browser-2")
	root.Get("/browser-70000/metadata").Invalid("from 0 to 65535")
	root.Get("/metadata?browser_id=x").Invalid("browser_id")
	root.Get("/terminal-3/browse?url=about:blank").Fails(404, "NOT_FOUND")
	root.Get("/terminal-3/history").OK()
	assert.Equal(t, "POST", browser.Get("/tab/close").Fails(405, "METHOD_NOT_ALLOWED").Header.Get("Allow"))

	socketURL := func(reply harness.Reply) string { return reply.OK().Get("webSocketDebuggerUrl").Str }
	assert.Equal(t, "wss://a-cdp-"+id+".example.net", socketURL(at("a-browser-"+id+".example.net", "/metadata", "X-Forwarded-Proto", "https")))
	assert.Equal(t, "ws://box:1/cdp-"+id+"?token="+harness.Token, socketURL(at("box:1", "/browser-"+id+"/metadata?token="+harness.Token)))

	meta, err := client.Call(t.Context(), client.New(server.URL, harness.Token), api.Metadata, browser.ID, msg.GetMetadata{})
	require.NoError(t, err)
	assert.EqualValues(t, id, meta.BrowserID)
}

var pathParameter = regexp.MustCompile(`\{[^}]*\}`)

func TestEveryOperationButTheOpenOnesNeedsTheToken(t *testing.T) {
	root := harness.Shared(t).API(t)
	// The last two check a credential of their own, which their own tests try.
	open := []*api.Operation{
		api.Health.Operation, api.Ready.Operation, api.Page.Operation, api.Reference.Operation, api.PageFile.Operation,
		api.TerminalSocket.Operation, api.GetDevToolsFile.Operation,
	}
	for _, op := range api.Operations {
		if slices.Contains(open, op) {
			continue
		}
		for _, route := range op.Routes {
			for _, prefix := range op.Group.Prefixes {
				method, path := api.SplitRoute(route)
				path = prefix + pathParameter.ReplaceAllString(path, "1")
				if op.Group.Kind != "" {
					path = "/" + op.Group.Kind.Label(1) + path
				}
				root.Do(method, path+"?token=wrong", nil, "Authorization", "Bearer wrong").Fails(401, "UNAUTHORIZED")
				root.Do(method, path+"?token=", nil, "Authorization", "", "Troupe-Forwarded-For", "http://localhost").Fails(401, "UNAUTHORIZED")
			}
		}
	}
	root.Do("GET", "/no/such/route", nil, "Authorization", "").Fails(401, "UNAUTHORIZED")
	root.Do("GET", "/metrics?token="+harness.Token, nil, "Authorization", "").OK()
	assert.JSONEq(t, `{"status":"ok","service":"troupe-browser"}`, root.Do("GET", "/api/v1/browser/health", nil, "Authorization", "").OK().Text())

	preflight := root.Do("OPTIONS", "/browse", nil, "Authorization", "")
	assert.Equal(t, 204, preflight.Status)
	assert.Equal(t, "*", preflight.Header.Get("Access-Control-Allow-Origin"))
}

func TestSizeLimits(t *testing.T) {
	server := harness.Shared(t)
	browser := server.Browser(t)
	statusWithHeadOf := func(size int) string {
		conn, err := net.Dial("tcp", strings.TrimPrefix(server.URL, "http://"))
		require.NoError(t, err)
		defer conn.Close()
		const start, end = "GET /health?pad=", " HTTP/1.1\r\nHost: x\r\n\r\n"
		_, err = io.WriteString(conn, start+strings.Repeat("x", size-len(start)-len(end))+end)
		require.NoError(t, err)
		status := make([]byte, len("HTTP/1.1 200"))
		_, err = io.ReadFull(conn, status)
		require.NoError(t, err)
		return string(status)
	}
	assert.Equal(t, "HTTP/1.1 200", statusWithHeadOf(16384))
	assert.Equal(t, "HTTP/1.1 431", statusWithHeadOf(16385))

	tooLarge := bytes.Repeat([]byte("x"), 16<<20+1)
	browser.Post("/eval", bytes.NewReader(tooLarge)).Fails(413, "PAYLOAD_TOO_LARGE")
	chunked := io.MultiReader(bytes.NewReader(tooLarge))
	browser.Post("/eval", chunked).Fails(413, "PAYLOAD_TOO_LARGE")
	server.API(t).Do("GET", "/health", bytes.NewReader(tooLarge[:16<<10+1]), "Authorization", "").Fails(413, "PAYLOAD_TOO_LARGE")
	browser.Post("/browse", `{"a":`+strings.Repeat("[", 1<<20)).Invalid("not valid JSON")
	browser.Post("/cookies", `{"cookies":[{}`+strings.Repeat(",{}", 100_000)+"]}").Invalid("more than 100000 items")
	const cookie = `{"name":"a","value":"","url":"http://localhost/"}`
	browser.Post("/cookies", `{"cookies":[`+cookie+strings.Repeat(","+cookie, 10_000)+"]}").Invalid("10000")
	browser.Post("/start", JSON{"viewport": JSON{"width": 10000, "height": 10000, "deviceScaleFactor": 2}}).Invalid("device pixels")
	assert.False(t, isRunning(browser))
}

func TestBodyThatIsCutShortIsRefused(t *testing.T) {
	server := harness.Shared(t)
	browser := server.Browser(t)
	conn, err := net.Dial("tcp", strings.TrimPrefix(server.URL, "http://"))
	require.NoError(t, err)
	defer conn.Close()
	// What arrives is a valid script, and more than fasthttp reads ahead of the handler.
	fmt.Fprintf(conn, "POST /browser-%d/eval?token=%s HTTP/1.1\r\nHost: x\r\nContent-Length: 20000\r\n\r\n%10000d", browser.ID, harness.Token, 1)
	require.NoError(t, conn.(*net.TCPConn).CloseWrite())
	answer, _ := io.ReadAll(conn)
	assert.Contains(t, string(answer), "the body could not be read")
}

func TestOpenAPIDescribesEveryOperation(t *testing.T) {
	root := harness.Shared(t).API(t)
	document := root.Get("/openapi.json").OK()
	var ids []string
	for _, id := range document.Get("paths.@values.#.@values.#.operationId|@flatten").Array() {
		ids = append(ids, id.Str)
	}
	for _, op := range api.Operations {
		assert.Contains(t, ids, op.Name)
	}
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(ids))), len(ids), "operation ids repeat")
	browse := document.Get(`paths./api/v1/browser/browse.post.requestBody.content.application/json.schema`)
	assert.JSONEq(t, `[["url"],30000]`, browse.Get("[required,properties.timeoutMs.maximum]").Raw)
	assert.Contains(t, root.Get("/api/v1/terminal/openapi.yaml").OK().Text(), "openapi: 3.1.0")
}

func TestGreetingWorksAsPastedWithAGeneratedToken(t *testing.T) {
	server := harness.New(t)
	server.Env = []string{"TROUPE_TOKEN="}
	server.Serve(t)
	curl := regexp.MustCompile(`curl .*\n`)
	harness.Eventually(t, "the greeting is printed", func() bool { return curl.MatchString(server.Log()) })
	output, err := exec.Command("sh", "-c", curl.FindString(server.Log())).Output()
	require.NoError(t, err)
	assert.Contains(t, string(output), `"title":"Hello"`)

	token, err := os.ReadFile(filepath.Join(server.Home, "token"))
	require.NoError(t, err)
	assert.NotContains(t, server.Log(), strings.TrimSpace(string(token)))
	info, err := os.Stat(server.Home)
	require.NoError(t, err)
	assert.EqualValues(t, 0o700, info.Mode().Perm())
}

func TestOnlyTheUnixSocketMayShowALocalFile(t *testing.T) {
	server := harness.Shared(t)
	browser, local := server.Browser(t), client.Local(filepath.Join(server.Home, "troupe.sock"))
	file := filepath.Join(t.TempDir(), "page.html")
	require.NoError(t, os.WriteFile(file, []byte("<title>Local</title>"), 0o600))

	page, err := client.Call(t.Context(), local, api.Browse, browser.ID, msg.Browse{URL: msg.Address("file://" + file)})
	require.NoError(t, err)
	assert.Equal(t, "Local", page.Title)
	browser.Get("/browse", "url", "file://"+file).Invalid("refused")
}

// selfSigned returns a file with httptest's certificate for 127.0.0.1 and its key, and a client that trusts it.
func selfSigned(t *testing.T) (both string, client *http.Client) {
	donor := httptest.NewTLSServer(nil)
	t.Cleanup(donor.Close)
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	both = filepath.Join(t.TempDir(), "both.pem")
	require.NoError(t, os.WriteFile(both, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))
	return both, donor.Client()
}

func TestTLSAndPublicURL(t *testing.T) {
	both, client := selfSigned(t)
	server := harness.Start(t, "--tls-cert", both, "--tls-key", both, "--public-url", "https://public.example/troupe/", "--chromium", "chromium-headless-shell")
	response, err := client.Get(server.URL + "/browser-4/start?token=" + harness.Token)
	require.NoError(t, err)
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	assert.Contains(t, string(body), `"wss://public.example/troupe/cdp-4?token=`)
}
