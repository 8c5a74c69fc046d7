package host

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
)

func TestChooseNeverPicksAGuardedProcess(t *testing.T) {
	var readings []reading
	for _, p := range []msg.Process{
		{PID: 0, Name: "kernel"}, {PID: 1, Name: "init"}, {PID: 5, ParentPID: 1, Name: "tmux"},
		{PID: 6, ParentPID: 5, Name: "bash"}, {PID: 7, ParentPID: 6, Name: "troupe"},
		{PID: 8, ParentPID: 5, Name: "bash"}, {PID: 9, ParentPID: 8, Name: "bash"}, {PID: 10, ParentPID: 9, Name: "vim"},
	} {
		readings = append(readings, reading{Process: p})
	}
	guards := map[int]string{1: "init", 6: "the server's parent", 7: "the server"}

	for _, choice := range []msg.ProcessChoice{{PID: 1}, {PID: 6}, {Name: "troupe"}} {
		_, err := choose(readings, choice, true, guards)
		assert.True(t, fault.Forbidden.Is(err), "%v", choice)
	}
	// To kill(2), pid 0 is the server's own process group.
	_, err := choose(readings, msg.ProcessChoice{Name: "kernel"}, false, guards)
	assert.True(t, fault.ProcessNotFound.Is(err))

	for choice, want := range map[msg.ProcessChoice][]int{{Name: "bash"}: {8, 9, 10}, {PID: 5}: {5, 8, 9, 10}} {
		pids, err := choose(readings, choice, true, guards)
		require.NoError(t, err)
		assert.Equal(t, want, pids)
	}
}

func TestReportTellsOfDeniedProcesses(t *testing.T) {
	result, err := report(map[int]error{4: nil, 5: syscall.EPERM, 6: syscall.ESRCH})
	require.NoError(t, err)
	assert.Equal(t, &msg.Signalled{AffectedPIDs: []int{4}, DeniedPIDs: []int{5}}, result)
	_, err = report(map[int]error{5: syscall.EPERM})
	assert.True(t, fault.Forbidden.Is(err))
}

func TestParseSignal(t *testing.T) {
	for text, want := range map[string]syscall.Signal{"": syscall.SIGTERM, "SIGHUP": syscall.SIGHUP, "int": syscall.SIGINT, "9": syscall.SIGKILL} {
		signal, err := parseSignal(text)
		require.NoError(t, err)
		assert.Equal(t, want, signal)
	}
	for _, text := range []string{"-9", "65", "SIG"} {
		_, err := parseSignal(text)
		assert.True(t, fault.Validation.Is(err), text)
	}
}
