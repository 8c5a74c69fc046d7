package drive

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOwnShellIsRenewedUntilItIsForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var shell OwnShell
		var uses atomic.Int64
		shell.keep(func() { uses.Add(1) })
		time.Sleep(orphanLife - time.Second)
		assert.Positive(t, uses.Swap(0))
		shell.forget()
		time.Sleep(orphanLife)
		assert.Zero(t, uses.Load())
	})
}
