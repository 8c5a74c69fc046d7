package test

import (
	"bufio"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/test/harness"
)

func TestTerminalCommands(t *testing.T) {
	t.Parallel()
	c := harness.NewCLI(t)
	require.Equal(t, c.Dir, c.Terminal("run", "-t", "1", "export KEPT=yes; pwd").OK())
	require.Equal(t, "yes 1", c.Terminal("run", "--terminal=1", "--env", "ONCE=1", "echo $KEPT $ONCE").OK())
	require.Equal(t, `[a b][it's][$KEPT][\n][--json]`, c.Terminal("run", "printf", "[%s]", "a b", "it's", "$KEPT", `\n`, "--json").OK())
	require.Equal(t, "100000", c.Given(strings.Repeat("\x04\r\n\x00a", 20_000)).Terminal("run", "wc -c | tr -d ' ' # counted").OK())
	require.Equal(t, "own", c.Given("echo unread\n").Terminal("run", "echo own").OK())
	failed := c.Terminal("run", "echo ${KEPT-fresh}; exit 7")
	require.Equal(t, []any{7, "fresh\n"}, []any{failed.Code, failed.Stdout})
	require.Equal(t, "hi\n", gjson.Get(c.Terminal("run", "--json", "echo hi").OK(), "stdout").Str)
	require.Equal(t, 124, c.Terminal("run", "-t", "1", "--timeout", "0.2", "sleep 100").Code)
	require.Regexp(t, `^1 +running +\S*sh [^\n]*"sleep 100"$`, c.Terminal("ls").OK(), "throwaway terminals are gone")

	// Output comes while the command runs, and Ctrl+C reaches the command.
	running := c.Command("terminal", "run", "-t", "1", "sh -c 'echo begun; exec sleep 100'")
	output, err := running.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, running.Start())
	line, _ := bufio.NewReader(output).ReadString('\n')
	require.Equal(t, "begun\n", line)
	require.NoError(t, running.Process.Signal(os.Interrupt))
	_ = running.Wait()
	require.Equal(t, 130, running.ProcessState.ExitCode())

	c.Terminal("send", "1", "echo $((6 * 7))", "--no-enter", "--key", "enter").OK()
	require.Contains(t, c.Terminal("screen", "1", "--wait-for", "^42$").OK(), "\n42")
	require.Contains(t, runByServer(t, c, "terminal", "screen", "1"), "\n42")
	c.Terminal("screen", "1", "--wait-for", "^never$", "--timeout", "0.05").Fails(1, "42")
	c.Terminal("attach", "1").Fails(2, "needs a terminal")

	attached := c.Command("terminal", "attach", "1")
	keyboard, err := pty.StartWithSize(attached, &pty.Winsize{Cols: 100, Rows: 30})
	require.NoError(t, err)
	defer keyboard.Close()
	var shown atomic.Value
	go func() {
		all := ""
		for buffer := make([]byte, 4096); ; shown.Store(all) {
			n, err := keyboard.Read(buffer)
			if all += string(buffer[:n]); err != nil {
				return
			}
		}
	}()
	shows := func(text string) bool {
		all, _ := shown.Load().(string)
		return strings.Contains(all, text)
	}
	harness.Eventually(t, "the screen is restored", func() bool { return shows("42") })
	io.WriteString(keyboard, "stty size\r")
	harness.Eventually(t, "the shell has this size", func() bool { return shows("30 100") })
	require.NoError(t, pty.Setsize(keyboard, &pty.Winsize{Cols: 90, Rows: 20}))
	harness.Eventually(t, "the size follows", func() bool { return gjson.Get(c.Terminal("screen", "1", "--json").OK(), "cols").Int() == 90 })
	io.WriteString(keyboard, "export TYPED=last\r\x1d")
	require.NoError(t, attached.Wait())
	harness.Eventually(t, "it says how to come back", func() bool { return shows("troupe terminal attach 1") })
	c.Terminal("screen", "1", "--wait-for", "TYPED=last").OK()

	c.Terminal("kill", "1").OK()
	c.Terminal("kill", "1").Fails(3, "no terminal 1")
}
