package test

import (
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

// refusedStart runs a server that must not start, and returns what it said.
func refusedStart(t *testing.T, s *harness.Server, flags ...string) string {
	t.Helper()
	output, err := s.Command(append([]string{"serve"}, flags...)...).CombinedOutput()
	require.Error(t, err, "%s", output)
	return string(output)
}

func TestStatusAndStopCommands(t *testing.T) {
	s := harness.Start(t)
	status, err := s.Command("status").Output()
	require.NoError(t, err)
	assert.Contains(t, string(status), s.URL)
	assert.Contains(t, string(status), strconv.Itoa(s.Pid()))

	second := refusedStart(t, s)
	assert.Contains(t, second, "pid "+strconv.Itoa(s.Pid()))
	assert.Contains(t, second, "troupe stop")

	require.NoError(t, s.Command("stop").Run())
	assert.Zero(t, s.Wait())
	assert.NoFileExists(t, filepath.Join(s.Home, "troupe.sock"))
	status, err = s.Command("status").CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(status), "no server is running")
}

func TestPortInUseIsNamed(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()
	assert.Contains(t, refusedStart(t, harness.New(t), "--listen", taken.Addr().String()), taken.Addr().String()+" is in use")
}

func TestFlagBeatsEnvironmentBeatsConfigFile(t *testing.T) {
	s := harness.New(t)
	config := "\uFEFFtoken = \"from-file\"\r\nLog_Level = \"debug\"\r\nservices = [\"terminal\"]\r\n"
	require.NoError(t, os.WriteFile(filepath.Join(s.Home, "config.toml"), []byte(config), 0o600))
	s.Env = []string{"TROUPE_SERVICES=terminal"}
	s.Serve(t, "--services", "browser")

	services := s.API(t).Get("/api/v1/server").OK().Get("services").Raw
	assert.NotContains(t, services, "terminals")
	harness.Eventually(t, "the request is logged", func() bool { return strings.Contains(s.Log(), "op=status") })
	assert.NotContains(t, s.Log(), harness.Token)
}

func TestBadSettingsAreNamed(t *testing.T) {
	for config, want := range map[string]string{
		"lisen = \"x\"":              `"lisen" is not a setting`,
		"\nlisten = 127.0.0.1:1":     "line 2",
		"request-timeout = 30":       "missing unit",
		"services = [\"desktop\"]":   "browser, terminal or both",
		"max-tabs = 1\nmax_tabs = 2": "one setting",
		"tls-key = \"key.pem\"":      "give both or neither",
	} {
		s := harness.New(t)
		require.NoError(t, os.WriteFile(filepath.Join(s.Home, "config.toml"), []byte(config), 0o600))
		assert.Contains(t, refusedStart(t, s), want)
	}
}
