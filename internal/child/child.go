// Package child spawns and reaps every child process. Nothing else may call
// exec.Cmd's Start, Run or Wait: two reapers steal each other's exit codes.
package child

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Process is a child that leads its own process group.
type Process struct {
	Pid    int
	done   chan struct{}
	status syscall.WaitStatus
}

// Start runs cmd in a process group of its own, and has it killed if this
// process dies. Its standard streams must be files or nil. Its environment
// defaults to Environ.
func Start(cmd *exec.Cmd) (*Process, error) {
	attributes := attributesOf(cmd)
	attributes.Setpgid = !attributes.Setsid
	dieWithParent(attributes)
	return spawn(cmd)
}

// niceness gives a thread a third of the usual share of a busy core.
const niceness = 5

// StartYielding is Start for a child with many busy threads, behind which this process must not queue for
// a core. Linux shares time out among sessions if it can, and in a control group, by priority among threads.
func StartYielding(cmd *exec.Cmd) (*Process, error) {
	attributesOf(cmd).Setsid = true
	process, err := Start(cmd)
	if err == nil {
		_ = syscall.Setpriority(syscall.PRIO_PGRP, process.Pid, niceness)
	}
	return process, err
}

// StartDetached is Start for a child that outlives this process, in a session
// of its own.
func StartDetached(cmd *exec.Cmd) (*Process, error) {
	attributesOf(cmd).Setsid = true
	return spawn(cmd)
}

func attributesOf(cmd *exec.Cmd) *syscall.SysProcAttr {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	return cmd.SysProcAttr
}

// Environ is this process's environment without troupe's secrets.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "TROUPE_") && (strings.HasSuffix(name, "TOKEN") || strings.HasSuffix(name, "KEY"))
	})
}

// Output runs cmd to its end and returns its standard output. The process
// group is killed if ctx ends first.
func Output(ctx context.Context, cmd *exec.Cmd) ([]byte, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	cmd.Stdout = writer
	process, err := Start(cmd)
	writer.Close()
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() {
		process.SignalGroup(syscall.SIGKILL)
		reader.Close()
	})()
	var output bytes.Buffer
	_, err = io.Copy(&output, reader)
	code := process.ExitCode()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case code != 0:
		return output.Bytes(), fmt.Errorf("%s exited with code %d", cmd.Path, code)
	}
	return output.Bytes(), err
}

// Done is closed once the process has exited and been reaped.
func (p *Process) Done() <-chan struct{} { return p.done }

// ExitCode waits for the process, and reports its end as a shell would: 128
// plus the number of the signal that killed it.
func (p *Process) ExitCode() int {
	<-p.done
	if p.status.Signaled() {
		return 128 + int(p.status.Signal())
	}
	return p.status.ExitStatus()
}

// Signal signals the process alone. It does nothing once the process is reaped,
// when its pid may be another's.
func (p *Process) Signal(signal syscall.Signal) {
	children.Lock()
	defer children.Unlock()
	if children.byPid[p.Pid] == p {
		_ = syscall.Kill(p.Pid, signal)
	}
}

// SignalGroup signals every process that is still in the child's group.
func (p *Process) SignalGroup(signal syscall.Signal) {
	_ = syscall.Kill(-p.Pid, signal)
}

// Stop sends the group a signal, gives the process grace to exit, kills what is
// left of the group, and returns once the process is reaped.
func (p *Process) Stop(signal syscall.Signal, grace time.Duration) {
	p.SignalGroup(signal)
	select {
	case <-p.done:
	case <-time.After(grace):
	}
	p.SignalGroup(syscall.SIGKILL)
	<-p.done
}
