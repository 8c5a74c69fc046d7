package screen

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
)

// exchange is keys to type, and text that the screen then comes to show.
type exchange struct{ keys, shows string }

// record runs a real program on a Screen, and returns its output as it was read.
func record(t *testing.T, dir, command string, exchanges []exchange) script {
	recording := script{Cols: 80, Rows: 24}
	cmd := exec.Command("sh", "-c", command+"; echo finished; read -r line")
	cmd.Dir, cmd.Env = dir, []string{"TERM=xterm-256color", "LANG=C.UTF-8", "SHELL=/bin/sh", "HOME=" + dir, "PATH=" + os.Getenv("PATH")}
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 80, Rows: 24})
	require.NoError(t, err)
	stuck := time.AfterFunc(time.Minute, func() { cmd.Process.Kill() })
	defer func() {
		stuck.Stop()
		terminal.Close()
		cmd.Process.Kill()
		cmd.Wait()
	}()
	s, buffer := New(80, 24), make([]byte, 1500)
	for _, next := range exchanges {
		terminal.WriteString(next.keys)
		for !strings.Contains(shown(s), next.shows) {
			n, err := terminal.Read(buffer)
			require.NoError(t, err, "%s never showed %q:\n%s", command, next.shows, shown(s))
			_, answers := s.Feed(buffer[:n])
			terminal.Write(answers)
			recording.Steps = append(recording.Steps, step{Output: slices.Clone(buffer[:n])})
		}
	}
	return recording
}

func TestRealProgramsAsXterm(t *testing.T) {
	dir := t.TempDir()
	var source strings.Builder
	for i := range 200 {
		fmt.Fprintf(&source, "int line%d(void) {\treturn \"漢字 cafe\u0301\"; } /* %s */\n", i, strings.Repeat("long ", i%25))
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "sample.c"), []byte(source.String()), 0o600))
	t.Cleanup(func() { exec.Command("tmux", "-S", filepath.Join(dir, "s"), "kill-server").Run() })

	requireSameAsXterm(t, []script{
		record(t, dir, "vim -N -u NONE -i NONE -n -c 'syntax on' -c 'set number mouse=a' sample.c", []exchange{
			{"", "line5("}, {"\x05\x05\x05\x19100G", "line99("}, {"ddOtyped text\x1b", "typed text"},
			{":vsplit\rG", "line199("}, {"Vkkk", "VISUAL"}, {"y:qa!\r", "finished"},
		}),
		record(t, dir, "less sample.c", []exchange{
			{"", "line5("}, {"/line150\r", "line152("}, {"kkk", "line149("}, {"G", "(END)"}, {"q", "finished"},
		}),
		record(t, dir, "top -d 0.1 -n 3", []exchange{{"", "COMMAND"}, {"", "finished"}}),
		record(t, dir, "tmux -S s -f /dev/null", []exchange{
			{"", "[0]"}, {"cat sample.c\r", "line199("}, {"\x02%", "│"}, {"seq 500 600\r", "599"},
			{"\x02\"", "├"}, {"tmux kill-server\r", "finished"},
		}),
	})
}
