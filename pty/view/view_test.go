package view

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/pty/screen"
)

func blank() *View { return New(20, 5, func([]byte) {}) }

// watch reads a viewer to its end, pausing after each update.
func watch(viewer *Viewer, pause time.Duration) (output []byte, shown *screen.Screen) {
	shown = screen.New(2, 2)
	for {
		update, err := viewer.Next(context.Background())
		if err != nil {
			return output, shown
		}
		if update.Size != (Size{}) {
			shown.Resize(update.Size.Cols, update.Size.Rows)
		}
		shown.Feed(update.Output)
		output = append(output, update.Output...)
		time.Sleep(pause)
	}
}

func TestFloodReachesAViewerWholeAndALaggardRedrawn(t *testing.T) {
	var flood []byte
	for i := 0; len(flood) < 3*queueLimit; i++ {
		flood = fmt.Appendf(flood, "line %010d\r\n", i)
	}
	synctest.Test(t, func(t *testing.T) {
		v := blank()
		steady, stuck := v.Join(), v.Join()
		v.Write([]byte("\x1b[31m"))
		go func() {
			defer v.Close()
			v.Write(flood)
			v.Resize(30, 4)
			v.Write([]byte("end"))
		}()
		began := time.Now()
		output, shown := watch(steady, patience/200)
		assert.True(t, bytes.HasSuffix(output, append(flood, "end"...)), "a viewer that keeps up loses nothing")
		assert.Less(t, time.Since(began), 2*patience, "the laggard is waited for once")
		assert.Equal(t, v.Snapshot(0).Frame, shown.Frame(0))

		output, shown = watch(stuck, 0)
		assert.Less(t, len(output), queueLimit/10)
		assert.Equal(t, v.Snapshot(0).Frame, shown.Frame(0))
	})
}

func TestViewersOfSharedOutputEachGetEveryByte(t *testing.T) {
	v := blank()
	eager, late := v.Join(), v.Join()
	var written, seen []byte
	for i, size := range []int{sharedSize, 1, 1, sharedSize + 1, sharedSize, 1} {
		piece := bytes.Repeat([]byte{'a' + byte(i)}, size)
		v.Write(piece)
		written = append(written, piece...)
		clear(piece)
		for update, ok, _ := eager.fetch(); ok; update, ok, _ = eager.fetch() {
			seen = append(seen, update.Output...)
		}
	}
	v.Close()
	assert.True(t, bytes.HasSuffix(seen, written))
	seen, _ = watch(late, 0)
	assert.True(t, bytes.HasSuffix(seen, written))
}

func TestJoiningAtAnyByte(t *testing.T) {
	const output = "\x1b[1;32m漢字\x1b]2;title\x1b\\\x1b[?1049h\x1b[2;3Hfull"
	for cut := range len(output) {
		v := blank()
		v.Write([]byte(output[:cut]))
		viewer := v.Join()
		v.Write([]byte(output[cut:]))
		v.Close()
		_, shown := watch(viewer, 0)
		require.Equal(t, v.Snapshot(0).Frame, shown.Frame(0), "joined at byte %d", cut)
	}
}

func TestReplayIsNotAnswered(t *testing.T) {
	var answers []string
	v := New(20, 5, func(answer []byte) { answers = append(answers, string(answer)) })
	v.Replay([]byte("old\x1b[6n"))
	v.Write([]byte("new\x1b[6n"))
	assert.Equal(t, []string{"\x1b[1;7R"}, answers)
}

func TestLeftViewerIsForgotten(t *testing.T) {
	v := blank()
	viewer := v.Join()
	viewer.Leave()
	v.Write([]byte("more"))
	v.Close()
	_, err := viewer.Next(t.Context())
	assert.ErrorIs(t, err, io.EOF)
	assert.Zero(t, v.Status().Viewers)
}

func TestWait(t *testing.T) {
	const tick = 30 * time.Millisecond
	done, never := regexp.MustCompile("tick 5"), regexp.MustCompile("never")
	for name, test := range map[string]struct {
		until   Condition
		outcome Outcome
		after   time.Duration
		last    string
	}{
		"match":             {Condition{Pattern: done, Timeout: time.Second}, Matched, 5 * tick, "tick 5"},
		"quiet":             {Condition{Quiet: 2 * tick, Timeout: time.Second}, Stable, 11 * tick, "tick 9"},
		"quiet, not match":  {Condition{Pattern: never, Quiet: 2 * tick, Timeout: time.Second}, Stable, 11 * tick, "tick 9"},
		"never quiet":       {Condition{Quiet: 2 * tick, Timeout: 7*tick + 1}, TimedOut, 7*tick + 1, "tick 7"},
		"the program exits": {Condition{Pattern: never, Timeout: time.Hour}, Exited, 9*tick + time.Minute, "tick 9"},
	} {
		synctest.Test(t, func(t *testing.T) {
			v, began := blank(), time.Now()
			go func() {
				for i := 1; i <= 9; i++ {
					time.Sleep(tick)
					v.Write(fmt.Appendf(nil, "\rtick %d", i))
				}
				time.Sleep(time.Minute)
				v.Close()
			}()
			waited, err := v.Wait(t.Context(), test.until)
			assert.NoError(t, err, name)
			assert.Equal(t, test.outcome, waited.Outcome, name)
			assert.Equal(t, test.after, time.Since(began), name)
			assert.Equal(t, test.last, waited.Snapshot.Lines()[0], name)
			assert.Zero(t, v.Status().Waiters)
			time.Sleep(time.Hour)
		})
	}
}

func TestIdleViewsAreSmall(t *testing.T) {
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	views, before := make([]*View, 200), heap()
	for i := range views {
		views[i] = New(80, 24, nil)
		views[i].Write([]byte(strings.Repeat("\x1b[32muser@host\x1b[m:~$ ls\r\nsome files and folders\r\n", 12)))
	}
	each := (heap() - before) / len(views)
	t.Log(each, "bytes each")
	assert.Less(t, each, 32<<10)
	runtime.KeepAlive(views)
}

func TestSkippingKeepsAShortQueue(t *testing.T) {
	for lines, skipped := range map[int]bool{2 * screen.Scrollback: false, sliceSize: true} {
		v := blank()
		viewer := v.Join()
		v.Write([]byte("first" + strings.Repeat("y\r\n", lines)))
		viewer.SkipBacklog()
		v.Close()
		output, shown := watch(viewer, 0)
		assert.Equal(t, skipped, !bytes.Contains(output, []byte("first")))
		assert.Equal(t, v.Snapshot(0).Frame, shown.Frame(0))
	}
}
