package host

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
)

const (
	highestSignal = 64
	// maxSweeps bounds the search for children that were forked while their parents were being frozen.
	maxSweeps = 8
)

// Signal sends a signal to the chosen processes.
func Signal(ctx context.Context, request msg.SignalProcess) (*msg.Signalled, error) {
	signal, err := parseSignal(string(request.Signal))
	if err != nil {
		return nil, err
	}
	if request.Force {
		signal = syscall.SIGKILL
	}
	return deliver(ctx, request.ProcessChoice, signal, false)
}

// Freeze stops the chosen processes until Unfreeze.
func Freeze(ctx context.Context, request msg.FreezeProcesses) (*msg.Signalled, error) {
	return deliver(ctx, request.ProcessChoice, syscall.SIGSTOP, request.IncludeDescendants)
}

// Unfreeze lets stopped processes run again.
func Unfreeze(ctx context.Context, request msg.UnfreezeProcesses) (*msg.Signalled, error) {
	return deliver(ctx, request.ProcessChoice, syscall.SIGCONT, request.IncludeDescendants)
}

func parseSignal(text string) (syscall.Signal, error) {
	if text == "" {
		return syscall.SIGTERM, nil
	}
	if number, err := strconv.Atoi(text); err == nil && number >= 0 && number <= highestSignal {
		return syscall.Signal(number), nil
	}
	if signal := unix.SignalNum("SIG" + strings.TrimPrefix(strings.ToUpper(text), "SIG")); signal != 0 {
		return signal, nil
	}
	return 0, fault.Invalid("signal", "must be a name such as SIGTERM or HUP, or a number from 0 to %d", highestSignal)
}

// guarded names the processes that are never signalled, since nobody might be left to undo it.
func guarded() map[int]string {
	return map[int]string{os.Getppid(): "the server's parent", 1: "init", os.Getpid(): "the server"}
}

func deliver(ctx context.Context, choice msg.ProcessChoice, signal syscall.Signal, withDescendants bool) (*msg.Signalled, error) {
	if (choice.PID == 0) == (choice.Name == "") {
		return nil, fault.Invalid("pid", "or name must be given, and not both")
	}
	outcomes := map[int]error{}
	for sweep := range maxSweeps {
		readings, err := table(ctx)
		if err != nil {
			return nil, err
		}
		pids, err := choose(readings, choice, withDescendants, guarded())
		if err != nil && sweep == 0 {
			return nil, err
		}
		known := len(outcomes)
		for _, pid := range pids {
			if _, sent := outcomes[pid]; !sent {
				outcomes[pid] = syscall.Kill(pid, signal)
			}
		}
		if signal != syscall.SIGSTOP || !withDescendants || len(outcomes) == known {
			break
		}
	}
	return report(outcomes)
}

// choose returns the pids to signal, parents first. It passes over guarded ones,
// and fails if the choice names no other.
func choose(readings []reading, choice msg.ProcessChoice, withDescendants bool, guarded map[int]string) ([]int, error) {
	var pids []int
	var refusal error
	children := map[int][]int{}
	for _, r := range readings {
		named := choice.Name != "" && (r.Name == choice.Name || r.program == choice.Name)
		chosen := r.PID > 0 && (named || r.PID == choice.PID)
		switch role, isGuarded := guarded[r.PID]; {
		case chosen && isGuarded:
			refusal = fault.Forbidden.New("pid %d is %s, which cannot be signalled through the API", r.PID, role)
		case chosen:
			pids = append(pids, r.PID)
		case !isGuarded && withDescendants:
			children[r.ParentPID] = append(children[r.ParentPID], r.PID)
		}
	}
	for i := 0; i < len(pids); i++ {
		pids = append(pids, children[pids[i]]...)
	}
	switch {
	case len(pids) > 0:
		return pids, nil
	case refusal != nil:
		return nil, refusal
	case choice.Name != "":
		return nil, fault.ProcessNotFound.New("no process is named %q; the name must match whole, as /api/v1/system/processes lists it", choice.Name)
	default:
		return nil, noSuchPID(choice.PID)
	}
}

func report(outcomes map[int]error) (*msg.Signalled, error) {
	result, pids := &msg.Signalled{}, slices.Sorted(maps.Keys(outcomes))
	for _, pid := range pids {
		switch err := outcomes[pid]; {
		case err == nil:
			result.AffectedPIDs = append(result.AffectedPIDs, pid)
		case errors.Is(err, syscall.EPERM):
			result.DeniedPIDs = append(result.DeniedPIDs, pid)
		case !errors.Is(err, syscall.ESRCH):
			return nil, err
		}
	}
	result.Success = result.DeniedPIDs == nil
	switch {
	case result.AffectedPIDs != nil:
		return result, nil
	case result.Success:
		return nil, noSuchPID(pids[0])
	default:
		return nil, fault.Forbidden.New("pid %d belongs to another user; signal it as that user", result.DeniedPIDs[0]).
			With("denied_pids", result.DeniedPIDs)
	}
}
