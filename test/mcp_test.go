package test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

type mcpClient struct {
	*mcp.ClientSession
	t *testing.T
}

func connectMCP(t *testing.T, transport mcp.Transport) mcpClient {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	require.NoError(t, err)
	t.Cleanup(func() { session.Close() })
	return mcpClient{session, t}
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
	agent := connectMCP(t, &mcp.CommandTransport{Command: c.Command("mcp"), TerminateDuration: harness.Patience})
	require.LessOrEqual(t, len(agent.toolNames()), 25)
	require.Contains(t, agent.toolNames(), "browser_upload_file")
	require.NoFileExists(t, daemonSocket(c), "listing tools starts nothing")

	agent.text("browser_go_to", JSON{"url": site.Page("/", `<button onclick="this.after('é'.repeat(40000) + 'end')">Grow</button>`)})
	require.Contains(t, agent.text("browser_snapshot", nil), `button "Grow"`)
	agent.text("browser_click", JSON{"description": "Grow", "dialog": nil})
	first := agent.text("browser_get_text", nil)
	require.Less(t, len([]rune(first)), 30_200)
	require.Contains(t, first, "raise offset by 30000")
	require.Equal(t, 40000, strings.Count(first+agent.text("browser_get_text", JSON{"offset": 30000}), "é"))
	require.Equal(t, "image/jpeg", agent.call("browser_screenshot", nil, false)[1].(*mcp.ImageContent).MIMEType)
	require.Contains(t, agent.failure("browser_click", JSON{"selector": "button"}), `no argument "selector"`)

	require.Equal(t, "[exit code 0]", agent.text("terminal_run", JSON{"command": "KEPT=yes"}))
	require.Equal(t, "yes\n[exit code 1]", agent.text("terminal_run", JSON{"command": "echo $KEPT; false"}))
	require.Regexp(t, `(?s)^\[the first \d+ characters are left out\].*\n20000\n\[exit code 0\]$`, agent.text("terminal_run", JSON{"command": "seq 20000"}))
	agent.text("terminal_send", JSON{"text": "echo $((6 * 7))x"})
	require.Contains(t, agent.text("terminal_screen", JSON{"wait_for": "^42x"}), "42x")

	require.NoError(t, agent.Close())
	require.NoFileExists(t, daemonSocket(c), "its browser, its shell and their server leave with it")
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
	server, site := harness.Start(t, "--chromium", "chromium-headless-shell"), harness.NewSite(t)
	root, browser := server.API(t), server.At(t, "browser", 0, "")
	root.Do("POST", "/mcp", "{}", "Authorization", "").Fails(401, "UNAUTHORIZED")
	root.Post("/api/v1/server/command", "\x00get_text\x00").Fails(403, "FORBIDDEN")
	root.Post("/mcp", strings.Repeat(" ", 17<<20)).Fails(413, "PAYLOAD_TOO_LARGE")

	var agents [2]mcpClient
	for i, name := range []string{"ann", "ben"} {
		agents[i] = connectMCP(t, &mcp.StreamableClientTransport{Endpoint: server.URL + "/mcp", HTTPClient: &http.Client{Transport: withToken{}}})
		agents[i].text("browser_go_to", JSON{"url": site.Page("/"+name, name)})
		agents[i].text("terminal_run", JSON{"command": "NAME=" + name})
	}
	for i, name := range []string{"ann", "ben"} {
		require.Equal(t, name, strings.TrimSpace(agents[i].text("browser_get_text", nil)))
		require.Equal(t, name+"\n[exit code 0]", agents[i].text("terminal_run", JSON{"command": "echo $NAME"}))
	}
	// The server's own files stay out of its browser's reach.
	require.NotContains(t, agents[0].toolNames(), "browser_upload_file")
	require.Contains(t, agents[0].failure("browser_go_to", JSON{"url": " FiLe:///etc/hostname"}), "local files")

	// A caller that hangs up frees its tab.
	stalled, arrived := site.Stall("/stall")
	ctx, hangUp := context.WithCancel(t.Context())
	abandoned := harness.Async(func() harness.Reply {
		return root.Until(ctx).Do("POST", "/mcp", JSON{"jsonrpc": "2.0", "id": "x", "method": "tools/call", "params": JSON{"name": "browser_go_to", "arguments": JSON{"url": stalled}}},
			"Mcp-Session-Id", agents[0].ID(), "Content-Type", "application/json", "Accept", "application/json, text/event-stream")
	})
	<-arrived
	hangUp()
	<-abandoned
	tab := browser.Get("/tabs").Get("0.id").String()
	browser.Do("GET", "/text?inTurn&tabId="+tab, nil, "Troupe-Timeout-Ms", "25000").OK()

	require.NoError(t, agents[0].Close())
	harness.Eventually(t, "its tab and its shell are gone", func() bool {
		return browser.Get("/tabs").Get("#").Int() == 1 && root.Get("/api/v1/terminal/sessions").Get("#").Int() == 1
	})
}
