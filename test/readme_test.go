package test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

// The examples run as they are written, with a loopback site in place of example.com.
func TestExamples(t *testing.T) {
	server, site := harness.New(t), harness.NewSite(t)
	require.NoError(t, os.WriteFile(filepath.Join(server.Home, "token"), []byte(harness.Token), 0o600))
	server.Env = []string{"HOME=" + t.TempDir(), "DISPLAY=", "WAYLAND_DISPLAY="}
	server.Serve(t, "--chromium", "chromium-headless-shell")
	home := site.Page("/", `<title>Example Domain</title><h1>Example</h1><a href="/more">Learn more</a>`)
	site.Page("/more", "More to learn")

	readme, err := os.ReadFile("../README.md")
	require.NoError(t, err)
	blocks := map[string]string{}
	local := strings.NewReplacer("http://127.0.0.1:7700", server.URL, "https://example.com/", home)
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(readme), -1) {
		blocks[block[1]] += local.Replace(block[2])
	}
	env := append(server.Command().Env, "PATH="+filepath.Dir(harness.Binary)+":"+os.Getenv("PATH"))
	prints := func(wanted []string, program string, args ...string) {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env = "..", env
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
		for _, words := range wanted {
			assert.Contains(t, string(output), words)
		}
	}

	prints([]string{`link \"Learn more\"`, site.URL + "/more", `"stdout":"Linux\n"`, "More to learn", "42\n"}, "bash", "-ec", blocks["sh"])

	var config struct {
		McpServers map[string]struct{ Args []string }
	}
	require.NoError(t, json.Unmarshal([]byte(blocks["json"]), &config))
	transport := &mcp.CommandTransport{Command: server.Command(config.McpServers["troupe"].Args...)}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "readme"}, nil).Connect(t.Context(), transport, nil)
	require.NoError(t, err)
	tools, err := session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	assert.NotEmpty(t, tools.Tools)
	require.NoError(t, session.Close())

	env = append(env, "HOME="+os.Getenv("HOME"), "TOKEN="+harness.Token, "TROUPE_URL="+server.URL)
	prints([]string{"Example Domain"}, "node", "--input-type=module", "--eval", blocks["js"])
	prints([]string{"Example Domain\nlink: Learn more\nLinux\n"}, "python3", "examples/browse.py", home)
	prints([]string{"# Example\n", "More to learn"}, "node", "examples/render.mjs", home, site.URL+"/more")
	prints([]string{`heading "Example"`}, "go", "run", "./examples/go", home)
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	pages, err := filepath.Glob("../docs/*.md")
	require.NoError(t, err)
	for _, page := range append(pages, "../README.md") {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+)[#)]`).FindAllSubmatch(text, -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(page), string(link[1])))
			assert.NoError(t, err, page)
		}
	}
}
