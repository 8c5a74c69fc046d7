package child_test

import (
	"context"
	"os/exec"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/internal/child"
)

func TestEachOfManyChildrenKeepsItsOwnExitCode(t *testing.T) {
	var group sync.WaitGroup
	for code := range 50 {
		group.Go(func() {
			process, err := child.Start(exec.Command("sh", "-c", "exit "+strconv.Itoa(code)))
			if assert.NoError(t, err) {
				assert.Equal(t, code, process.ExitCode())
			}
		})
	}
	group.Wait()
}

func TestChildOutlivesTheThreadThatAskedForIt(t *testing.T) {
	started := make(chan *child.Process)
	go func() {
		runtime.LockOSThread() // Never unlocked, so the thread ends with the goroutine.
		process, err := child.Start(exec.Command("sh", "-c", "sleep 0.3; exit 7"))
		assert.NoError(t, err)
		started <- process
	}()
	assert.Equal(t, 7, (<-started).ExitCode())
}

func TestStopKillsAChildThatOutstaysItsGrace(t *testing.T) {
	process, err := child.Start(exec.Command("sleep", "60"))
	require.NoError(t, err)
	process.Stop(syscall.SIGCONT, time.Millisecond)
	assert.Equal(t, 128+9, process.ExitCode())
}

func TestOutputEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := child.Output(ctx, exec.Command("sleep", "60"))
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestChildrenDoNotInheritTheToken(t *testing.T) {
	t.Setenv("TROUPE_TOKEN", "secret")
	t.Setenv("TROUPE_HOME", "kept")
	output, err := child.Output(t.Context(), exec.Command("sh", "-c", `echo "$TROUPE_TOKEN/$TROUPE_HOME"`))
	require.NoError(t, err)
	assert.Equal(t, "/kept\n", string(output))
}
