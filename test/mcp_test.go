package test

import (
	"context"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

type mcpClient struct {
	*mcp.ClientSession
	t *testing.T
	// progress has the token of a report.
	progress <-chan any
}

func connectMCP(t *testing.T, transport mcp.Transport) mcpClient {
	progress := make(chan any, 1)
	options := &mcp.ClientOptions{ProgressNotificationHandler: func(_ context.Context, report *mcp.ProgressNotificationClientRequest) {
		select {
		case progress <- report.Params.ProgressToken:
		default:
		}
	}}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, options).Connect(t.Context(), transport, nil)
	require.NoError(t, err)
	t.Cleanup(func() { session.Close() })
	return mcpClient{session, t, progress}
}

func (c mcpClient) call(tool string, arguments JSON, fails bool) []mcp.Content {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	require.NoError(c.t, err)
	require.Equal(c.t, fails, result.IsError, result.Content[0].(*mcp.TextContent).Text)
	return result.Content
}

func (c mcpClient) text(tool string, arguments JSON) string {
	c.t.Helper()
	return c.call(tool, arguments, false)[0].(*mcp.TextContent).Text
}

func (c mcpClient) failure(tool string, arguments JSON) string {
	c.t.Helper()
	return c.call(tool, arguments, true)[0].(*mcp.TextContent).Text
}

func (c mcpClient) toolNames() (names []string) {
	for tool, err := range c.Tools(c.t.Context(), nil) {
		require.NoError(c.t, err)
		require.NotEmpty(c.t, tool.Description)
		names = append(names, tool.Name)
	}
	return names
}

func TestMCPOnStandardStreams(t *testing.T) {
	t.Parallel()
	c, site := harness.NewCLI(t), harness.NewSite(t)
	agent := connectMCP(t, &mcp.CommandTransport{Command: c.Command("mcp", "--no-stealth"), TerminateDuration: harness.Patience})
	require.LessOrEqual(t, len(agent.toolNames()), 25)
	require.Contains(t, agent.toolNames(), "browser_upload_file")
	require.NoFileExists(t, daemonSocket(c), "listing tools starts nothing")

	agent.text("browser_go_to", JSON{"url": site.Page("/", `<button onclick="this.after('é'.repeat(40000) + 'end')">Grow</button><script>missing()</script>`)})
	require.Contains(t, agent.text("browser_snapshot", nil), `button "Grow"`)
	require.Contains(t, agent.text("browser_get_console_logs", nil), "missing is not defined")
	require.Contains(t, agent.text("browser_eval", JSON{"script": "alert('Hello')"}), `(alert): "Hello"`)
	agent.text("browser_click", JSON{"description": "Grow", "dialog": nil})
	first := agent.text("browser_get_text", nil)
	require.Less(t, len([]rune(first)), 30_200)
	require.Contains(t, first, "raise offset by 30000")
	require.Equal(t, 40000, strings.Count(first+agent.text("browser_get_text", JSON{"offset": 30000}), "é"))
	require.Equal(t, "image/jpeg", agent.call("browser_screenshot", nil, false)[1].(*mcp.ImageContent).MIMEType)
	require.Contains(t, agent.failure("browser_click", JSON{"selector": "button"}), `no argument "selector"`)

	require.Equal(t, "[exit code 0]", agent.text("terminal_run", JSON{"command": "KEPT=yes"}))
	require.Equal(t, "yes\n[exit code 1]", agent.text("terminal_run", JSON{"command": "echo $KEPT; false"}))
	require.Regexp(t, `(?s)^\[the first 560895 characters are left out\].*\n100000\n\[exit code 0\]$`, agent.text("terminal_run", JSON{"command": "seq 100000"}))
	require.Contains(t, agent.text("terminal_send", JSON{"text": "echo $((6 * 7))x"}), "100000")
	require.Contains(t, agent.text("terminal_screen", JSON{"wait_for": "^42x"}), "42x")

	// A long call reports progress, and cancelling it interrupts its command.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go agent.CallTool(ctx, &mcp.CallToolParams{Meta: mcp.Meta{"progressToken": "long"}, Name: "terminal_run", Arguments: JSON{"command": "sleep 1000", "timeout": 1000}})
	harness.Eventually(t, "it runs, and has reported", func() bool {
		return len(agent.progress) > 0 && strings.Contains(c.Terminal("ls").OK(), "sleep 1000")
	})
	require.Equal(t, "long", <-agent.progress)
	cancel()
	require.Equal(t, "yes\n[exit code 0]", agent.text("terminal_run", JSON{"command": "echo $KEPT"}))

	require.NoError(t, agent.Close())
	require.NoFileExists(t, daemonSocket(c), "its browser, its shell and their server leave with it")
}

func TestTabsOfAKilledMCPServerAreClosed(t *testing.T) {
	t.Parallel()
	server, site := harness.Start(t, "--chromium", "chromium-headless-shell", "--instance-max-age", "4s", "--cleanup-interval", "100ms"), harness.NewSite(t)
	browser := server.At(t, "browser", 0, "")
	// An unanswered call keeps the browser in use meanwhile.
	never, arrived := site.Stall("/never")
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	harness.Async(func() harness.Reply { return browser.Until(ctx).Get("/browse", "url", never) })
	<-arrived
	browser.Post("/tab/open", JSON{"name": "lasting", "who": "other"}).OK()
	before := browser.Get("/tabs").Get("#.id").Raw

	command := server.CLI(t).Command("mcp")
	agent := connectMCP(t, &mcp.CommandTransport{Command: command})
	agent.text("browser_go_to", JSON{"url": site.Page("/", `<button onclick="window.open('about:blank#popup')">Open</button>`)})
	agent.text("browser_click", JSON{"description": "Open"})
	harness.Eventually(t, "it has a popup", func() bool { return strings.Contains(agent.text("browser_list_pages", nil), "#popup") })
	require.NoError(t, command.Process.Kill())
	harness.Eventually(t, "only the others' tabs are left", func() bool { return browser.Get("/tabs").Get("#.id").Raw == before })
}

// withToken is an HTTP transport that adds the token.
type withToken struct{}

func (withToken) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+harness.Token)
	return http.DefaultTransport.RoundTrip(request)
}

func TestMCPOverHTTP(t *testing.T) {
	t.Parallel()
	server, site := harness.Start(t, "--chromium", "chromium-headless-shell", "--terminal-cwd", "/usr"), harness.NewSite(t)
	root, browser := server.API(t), server.At(t, "browser", 0, "")
	root.Do("POST", "/mcp", "{}", "Authorization", "").Fails(401, "UNAUTHORIZED")
	root.Post("/api/v1/server/command", "\x00get_text\x00").Fails(403, "FORBIDDEN")

	var agents [2]mcpClient
	for i, name := range []string{"ann", "ben"} {
		agents[i] = connectMCP(t, &mcp.StreamableClientTransport{Endpoint: server.URL + "/mcp", HTTPClient: &http.Client{Transport: withToken{}}})
		agents[i].text("browser_go_to", JSON{"url": site.Page("/"+name, name)})
		agents[i].text("terminal_run", JSON{"command": "NAME=" + name})
	}
	for i, name := range []string{"ann", "ben"} {
		require.Equal(t, name, strings.TrimSpace(agents[i].text("browser_get_text", nil)))
		require.Equal(t, name+" /usr\n[exit code 0]", agents[i].text("terminal_run", JSON{"command": "echo $NAME $PWD"}))
	}
	require.Equal(t, "[3600,3600]", root.Get("/api/v1/terminal/sessions").Get("#.idle_timeout").Raw)
	// The server's own files stay out of its browser's reach.
	require.NotContains(t, agents[0].toolNames(), "browser_upload_file")
	require.Contains(t, agents[0].failure("browser_go_to", JSON{"url": " FiLe:///etc/hostname"}), "local files")

	// A caller that hangs up frees its tab.
	stalled, arrived := site.Stall("/stall")
	ctx, hangUp := context.WithCancel(t.Context())
	begin := func(ctx context.Context, tool string, arguments JSON) <-chan harness.Reply {
		return harness.Async(func() harness.Reply {
			return root.Until(ctx).Do("POST", "/mcp", JSON{"jsonrpc": "2.0", "id": tool, "method": "tools/call", "params": JSON{"name": tool, "arguments": arguments}},
				"Mcp-Session-Id", agents[0].ID(), "Content-Type", "application/json", "Accept", "application/json, text/event-stream")
		})
	}
	abandoned := begin(ctx, "browser_go_to", JSON{"url": stalled})
	<-arrived
	hangUp()
	<-abandoned
	tab := browser.Get("/tabs").Get("0.id").String()
	browser.Do("GET", "/text?inTurn&tabId="+tab, nil, "Troupe-Timeout-Ms", "25000").OK()

	// A client may leave in the middle of a call.
	unfinished := begin(t.Context(), "terminal_run", JSON{"command": "sleep 1000", "timeout": 1000})
	harness.Eventually(t, "it runs", func() bool {
		return strings.Contains(root.Get("/api/v1/terminal/sessions").Get("@this").Raw, "sleep 1000")
	})
	root.Do("DELETE", "/mcp", nil, "Mcp-Session-Id", agents[0].ID())
	<-unfinished
	harness.Eventually(t, "its tab and its shell are gone", func() bool {
		return browser.Get("/tabs").Get("#").Int() == 1 && root.Get("/api/v1/terminal/sessions").Get("#").Int() == 1
	})

	// Shells outlive a server, but sessions do not.
	require.Equal(t, 0, server.Signal(syscall.SIGTERM))
	server.Serve(t)
	require.Empty(t, server.API(t).Get("/api/v1/terminal/sessions").OK().Get("@this").Array())
}
