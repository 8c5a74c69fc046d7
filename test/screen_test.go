package test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"image"
	_ "image/gif"
	_ "image/jpeg"
	_ "image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

// screenTerminal returns a terminal with a plain shell at its prompt, in an empty folder.
func screenTerminal(t *testing.T, shell string) (terminal harness.API, dir string) {
	terminal, dir = harness.Shared(t).Terminal(t), t.TempDir()
	terminal.Post("/create", harness.JSON{"terminal_id": terminal.ID, "shell": shell, "cwd": dir, "env": harness.JSON{"HOME": dir}, "cols": 80, "rows": 24}).OK()
	terminal.Post("/execute", harness.JSON{"command": "true", "timeout": 60}).OK()
	return terminal, dir
}

func typeLine(terminal harness.API, line string) {
	terminal.T.Helper()
	terminal.Post("/write", harness.JSON{"input": line, "enter": true}).OK()
}

func awaitOnScreen(terminal harness.API, pattern string) harness.Reply {
	terminal.T.Helper()
	reply := terminal.Post("/wait", harness.JSON{"pattern": pattern, "timeout_ms": 60_000}).OK()
	require.Equal(terminal.T, "matched", reply.Get("status").Str, "%s is not in %s", pattern, reply.Get("snapshot.lines"))
	return reply
}

func automationOf(terminal harness.API) harness.Reply {
	return terminal.Get(fmt.Sprintf("/%d/automation", terminal.ID)).OK()
}

func TestScreenIsReadAndSearched(t *testing.T) {
	terminal, _ := screenTerminal(t, "sh")
	typeLine(terminal, `printf '\033[H\033[2J'; seq 101 140; printf '\033]2;menu\007漢 \033[7mChosen\033[m \033[31mred\033[m\n'; read -r x`)
	assert.JSONEq(t, `{"row":22,"col":3,"length":6,"text":"Chosen"}`, awaitOnScreen(terminal, `Chosen`+` red\n`).Get("snapshot.highlights.0").Raw)

	screen := terminal.Get("/snapshot", "include_colors", "true").OK()
	assert.JSONEq(t, `[80,24,24,"漢 Chosen red","menu",false,{"row":23,"col":0,"visible":true}]`,
		screen.Get("[cols,rows,lines.#,lines.22,title,is_fullscreen,cursor]").Raw)
	assert.Contains(t, screen.Get("colored_lines.22").Str, "31mred")
	assert.JSONEq(t, `["116",[]]`, terminal.Get("/snapshot", "scroll_offset", "3", "include_highlights", "false").OK().Get("[lines.0,highlights]").Raw)

	assert.JSONEq(t, `{"hits":[{"row":22,"col":3,"length":6,"text":"Chosen"}],"total":1,"truncated":false}`,
		terminal.Get("/find", "pattern", "chosen", "case_insensitive", "true").OK().Text())
	assert.JSONEq(t, `{"hits":[{"row":-18,"col":0,"length":3,"text":"101"}],"total":18,"truncated":true}`,
		terminal.Get("/find", "pattern", `^1\d\d$`, "scope", "scrollback", "limit", "1").OK().Text())
	assert.JSONEq(t, `{"hits":[],"total":0,"truncated":false}`, terminal.Get("/find", "pattern", "^101$").OK().Text())
	terminal.Get("/find", "pattern", "(").Invalid("pattern")
	assert.Positive(t, terminal.Get("/automation/metrics").OK().Get("memory_bytes").Int())

	unknown := harness.Shared(t).Terminal(t)
	unknown.Get("/snapshot").Fails(404, "TERMINAL_NOT_FOUND")
	unknown.Post("/press", harness.JSON{"key": "enter"}).Fails(404, "TERMINAL_NOT_FOUND")
}

func TestVimIsDrivenByKeysPasteAndMouse(t *testing.T) {
	terminal, dir := screenTerminal(t, "bash")
	assert.Zero(t, terminal.Post("/mouse", harness.JSON{"event": harness.JSON{"type": "click"}}).OK().Get("bytes_written").Int())
	typeLine(terminal, `vim -N -u NONE -i NONE -n -c 'set autoindent mouse=a ttymouse=sgr' note.txt`)
	assert.True(t, awaitOnScreen(terminal, `"note.txt" \[New`).Get("snapshot.is_fullscreen").Bool())

	terminal.Post("/press", harness.JSON{"keys": []string{"i", "X", "hyper+x"}}).Invalid("keys[2]")
	terminal.Post("/press", harness.JSON{"key": "i"}).OK()
	terminal.Post("/paste", harness.JSON{"text": "  first\nsecond\nthird"}).OK()
	awaitOnScreen(terminal, "^third")
	terminal.Post("/mouse", harness.JSON{"event": harness.JSON{"type": "click", "row": 24}}).Invalid("row")
	terminal.Post("/mouse", harness.JSON{"events": []harness.JSON{{"type": "click", "row": 1, "col": 3}}}).OK()
	terminal.Post("/press", harness.JSON{"keys": []string{"!", "Down", "HOME", "delete", "ctrl+o", "Z", "Z"}}).OK()
	harness.Eventually(t, "vim has left", func() bool { return !automationOf(terminal).Get("is_fullscreen").Bool() })
	saved, _ := os.ReadFile(filepath.Join(dir, "note.txt"))
	assert.Equal(t, "  first\nsec!ond\nhird\n", string(saved))
	assert.Contains(t, terminal.Get("/keys").OK().Get("keys").Raw, `"arrow_up"`)
}

func TestMegabytePastedIntoCat(t *testing.T) {
	var text strings.Builder
	for i := 0; text.Len() < 1<<20; i++ {
		fmt.Fprintf(&text, "line %d, %s\n", i, strings.Repeat("é and 漢 ", 40))
	}
	terminal, _ := screenTerminal(t, "bash")
	typeLine(terminal, `stty -echo; echo ready$((1+1)); cat | sha256sum`)
	awaitOnScreen(terminal, "ready2")
	terminal.Post("/paste", harness.JSON{"text": text.String()}).OK()
	terminal.Post("/press", harness.JSON{"key": "ctrl+d"}).OK()
	assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256([]byte(text.String()))), awaitOnScreen(terminal, "[0-9a-f]{64}").Get("match.text").Str)
}

func TestWaitOnScreen(t *testing.T) {
	t.Parallel()
	terminal, _ := screenTerminal(t, "sh")
	assert.Equal(t, "stable", terminal.Post("/wait", harness.JSON{"mode": "either", "pattern": "absent", "timeout_ms": 60_000}).OK().Get("status").Str)
	terminal.Post("/wait", harness.JSON{"mode": "regex"}).Invalid("pattern")

	typeLine(terminal, `i=0; while :; do printf '\rspin %d' $((i+=1)); sleep 0.02; done`)
	awaitOnScreen(terminal, `spin \d`)
	var spinning harness.Reply
	harness.Eventually(t, "a wait times out", func() bool { // A busy machine may stall the spinner.
		spinning = terminal.Post("/wait", harness.JSON{"debounce_ms": 300, "timeout_ms": 600}).OK()
		return spinning.Get("status").Str == "timeout"
	})
	assert.Regexp(t, `spin \d`, spinning.Get("snapshot.lines").Raw)

	waiters := func(n int64) {
		harness.Eventually(t, "the waiters are counted", func() bool { return automationOf(terminal).Get("active_waiters").Int() == n })
	}
	ctx, hangUp := context.WithCancel(t.Context())
	forever := harness.JSON{"pattern": "absent", "timeout_ms": 600_000}
	harness.Async(func() harness.Reply { return terminal.Until(ctx).Post("/wait", forever) })
	patient := harness.Async(func() harness.Reply { return terminal.Post("/wait", forever) })
	waiters(2)
	hangUp()
	waiters(1)
	terminal.Delete(fmt.Sprint("/", terminal.ID)).OK()
	assert.Equal(t, "exited", (<-patient).OK().Get("status").Str)
}

func TestLastScreenOutlivesItsShell(t *testing.T) {
	terminal, _ := screenTerminal(t, "sh")
	typeLine(terminal, "echo last$((1+1)); exit")
	ended := terminal.Post("/wait", harness.JSON{"pattern": "absent", "timeout_ms": 60_000}).OK()
	assert.Equal(t, "exited", ended.Get("status").Str)
	assert.Contains(t, terminal.Get("/snapshot").OK().Get("lines").Raw, "last2")
	terminal.Post("/press", harness.JSON{"key": "enter"}).Fails(409, "TERMINAL_ENDED")
}

func TestTerminalIsResized(t *testing.T) {
	terminal, _ := screenTerminal(t, "sh")
	terminal.Post("/resize", harness.JSON{"cols": 1001, "rows": 5}).Invalid("cols")
	terminal.Post("/resize", harness.JSON{"cols": 100, "rows": 30}).OK()
	typeLine(terminal, "stty size")
	assert.JSONEq(t, "[100,30]", awaitOnScreen(terminal, "30 100$").Get("snapshot.[cols,rows]").Raw)
}

func TestTerminalScreenshot(t *testing.T) {
	terminal, _ := screenTerminal(t, "sh")
	for _, format := range []string{"png", "jpeg", "gif"} {
		reply := terminal.Get("/screenshot", "format", format, "background", "navy", "fontsize", "10").OK()
		assert.Equal(t, "image/"+format, reply.Header.Get("Content-Type"))
		picture, decoded, err := image.Decode(bytes.NewReader(reply.Body))
		require.NoError(t, err)
		assert.Equal(t, format, decoded)
		assert.Equal(t, 80*6+10, picture.Bounds().Dx())
		r, _, b, _ := picture.At(300, 200).RGBA()
		assert.InDeltaSlice(t, []uint32{0, 128}, []uint32{r >> 8, b >> 8}, 4)
	}
	terminal.Get("/screenshot", "foreground", "blurple").Invalid("foreground")

	picture := terminal.Get("/screenshot", "save", "true").OK().Body
	files, _ := filepath.Glob(filepath.Join(harness.Shared(t).Home, "screenshots", fmt.Sprintf("terminal-%d-*.png", terminal.ID)))
	require.Len(t, files, 1)
	saved, _ := os.ReadFile(files[0])
	assert.Equal(t, picture, saved)
}
