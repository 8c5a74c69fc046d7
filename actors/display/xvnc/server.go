package xvnc

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/troupe-project/troupe/actors/display/rfb"
	"github.com/troupe-project/troupe/internal/child"
	"github.com/troupe-project/troupe/internal/fault"
)

const (
	geometry     = "1920x1080"
	startTimeout = 30 * time.Second
	stopGrace    = 2 * time.Second
	logTail      = 400
)

// Server is a running X server and its desktop.
type Server struct {
	PID     int
	Desktop string
	// Stop ends both. It does not wait.
	Stop func()
	// Done is closed once both have ended, which the X server's exit also brings about.
	Done <-chan struct{}
}

// Start runs an X server on the seat until ctx ends, with the named desktop or a window manager.
func (s *Seat) Start(ctx context.Context, desktop string) (*Server, error) {
	desktop, desktopProgram, err := findDesktop(desktop)
	if err != nil {
		return nil, err
	}
	x, err := s.startX(ctx)
	if err != nil {
		return nil, fault.DisplayUnavailable.New("Xvnc did not start on display :%d (%w); it said: %s", s.number, err, s.lastWords())
	}
	processes := []*child.Process{x}
	if desktop != "" {
		cmd := exec.Command(desktopProgram)
		// On the user's own session bus, a second desktop takes itself for the first.
		cmd.Env = append(slices.DeleteFunc(child.Environ(), func(entry string) bool {
			return strings.HasPrefix(entry, "DBUS_SESSION_BUS_ADDRESS=") || strings.HasPrefix(entry, "SESSION_MANAGER=")
		}), s.Env()...)
		session, err := child.Start(cmd)
		if err != nil {
			x.Stop(syscall.SIGTERM, stopGrace)
			return nil, fault.DisplayUnavailable.New("the desktop %s did not start: %w", desktop, err)
		}
		processes = append(processes, session)
	}

	ctx, stop := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer stop()
		select {
		case <-ctx.Done():
		case <-x.Done():
		}
		for _, process := range slices.Backward(processes) {
			process.Stop(syscall.SIGTERM, stopGrace)
		}
	}()
	return &Server{PID: x.Pid, Desktop: desktop, Stop: stop, Done: done}, nil
}

// startX returns once the server takes clients.
func (s *Seat) startX(ctx context.Context) (*child.Process, error) {
	if err := errors.Join(s.writeAdmitted(), os.WriteFile(s.private(".passwords"), rfb.PasswordFile(), 0o600)); err != nil {
		return nil, err
	}
	log, err := os.Create(s.private(".log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	ready, announce, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer ready.Close()

	// LISTEN_PID must be the server's own pid, which only a shell on the way to it knows.
	cmd := exec.Command("/bin/sh", "-c", `LISTEN_PID=$$ exec "$@"`, "sh", s.program, Name(s.number),
		"-auth", s.private(".auth"), "-nolisten", "tcp", "-noreset", "-displayfd", "1", "-geometry", geometry, "-depth", "24",
		"-rfbport", "-1", "-rfbunixpath", s.VNCSocket(), "-rfbunixmode", "0600",
		"-SecurityTypes", "None,VncAuth", "-PasswordFile", s.private(".passwords"),
		"-AlwaysShared", "-SendPrimary=0", "-desktop", "display-"+strconv.Itoa(s.number), "-Log", "*:stderr:0")
	cmd.Env = append(child.Environ(), "LISTEN_FDS="+strconv.Itoa(len(s.listeners)))
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = announce, log, s.listeners
	x, err := child.Start(cmd)
	announce.Close()
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { ready.Close() })()
	_ = ready.SetReadDeadline(time.Now().Add(startTimeout))
	// The number and its newline are written apart, and the server exits if it cannot write either.
	if _, err := io.ReadFull(ready, make([]byte, len(strconv.Itoa(s.number))+1)); err != nil {
		x.Stop(syscall.SIGKILL, 0)
		return nil, err
	}
	return x, nil
}

func (s *Seat) lastWords() string {
	log, _ := os.ReadFile(s.private(".log"))
	return strings.Join(strings.Fields(string(log[max(len(log)-logTail, 0):])), " ")
}
