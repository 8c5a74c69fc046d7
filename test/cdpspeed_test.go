package test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/fasthttp/websocket"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

// BenchmarkCDPRoundTrip times the relay against the same Chromium's own port,
// turn by turn, and reports the medians.
func BenchmarkCDPRoundTrip(b *testing.B) {
	server := harness.Shared(b)
	browser := server.Browser(b)
	direct := directChromium(b, browser.Get("/start").OK().Get("browserExecutablePath").Str)
	var clients []*cdpClient
	for _, endpoint := range []harness.API{cdpOf(server, browser), direct} {
		page := endpoint.Do(http.MethodPut, "/json/new?about:blank", nil).OK()
		clients = append(clients, dialCDP(b, page.Get("webSocketDebuggerUrl").Str))
	}
	for name, command := range map[string]string{
		"version":  `{"id":1,"method":"Browser.getVersion"}`,
		"evaluate": `{"id":1,"method":"Runtime.evaluate","params":{"expression":"1 + 1"}}`,
		"1MB":      `{"id":1,"method":"Runtime.evaluate","params":{"expression":"'x'.repeat(1e6)"}}`,
	} {
		b.Run(name, func(b *testing.B) {
			var took [2][]time.Duration
			for b.Loop() {
				for at, client := range clients {
					began := time.Now()
					client.WriteMessage(websocket.TextMessage, []byte(command))
					_, reply, err := client.ReadMessage()
					took[at] = append(took[at], time.Since(began))
					require.NoError(b, err)
					require.Contains(b, string(reply[:20]), "result")
				}
			}
			median := func(all []time.Duration) float64 {
				slices.Sort(all)
				return float64(all[len(all)/2].Microseconds())
			}
			b.ReportMetric(median(took[0]), "relay-µs")
			b.ReportMetric(median(took[1]), "direct-µs")
			b.ReportMetric(median(took[0])/median(took[1]), "ratio")
		})
	}
}

func directChromium(b *testing.B, executable string) harness.API {
	profile := b.TempDir()
	cmd := exec.Command(executable, append([]string{"--headless", "--no-sandbox", "--remote-debugging-port=0", "--user-data-dir=" + profile}, harness.OfflineFlags...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	require.NoError(b, cmd.Start())
	b.Cleanup(func() {
		syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		cmd.Wait()
	})
	var port string
	harness.Eventually(b, "Chromium listens", func() (listening bool) {
		announced, _ := os.ReadFile(filepath.Join(profile, "DevToolsActivePort"))
		port, _, listening = strings.Cut(string(announced), "\n")
		return listening
	})
	return (&harness.Server{URL: "http://127.0.0.1:" + port}).API(b)
}
