package child

import (
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
)

// children holds the processes that are not reaped yet.
var children = struct {
	sync.Mutex
	byPid map[int]*Process
	// adopting says that orphans are handed to this process.
	adopting bool
}{byPid: map[int]*Process{}, adopting: os.Getpid() == 1}

// spawner runs functions on one OS thread that never ends, because the
// parent-death signal fires when the spawning thread does.
var spawner = sync.OnceValue(func() chan<- func() {
	exits := make(chan os.Signal, 1)
	signal.Notify(exits, syscall.SIGCHLD)
	go func() {
		for range exits {
			reap()
		}
	}()
	jobs := make(chan func())
	go func() {
		runtime.LockOSThread()
		for job := range jobs {
			job()
		}
	}()
	return jobs
})

func spawn(cmd *exec.Cmd) (*Process, error) {
	if cmd.Env == nil {
		cmd.Env = Environ()
	}
	process := &Process{done: make(chan struct{})}
	started := make(chan error)
	spawner() <- func() {
		// The lock keeps the reaper from meeting a child that is not listed yet.
		children.Lock()
		defer children.Unlock()
		err := cmd.Start()
		if err == nil {
			process.Pid = cmd.Process.Pid
			children.byPid[process.Pid] = process
			_ = cmd.Process.Release()
		}
		started <- err
	}
	if err := <-started; err != nil {
		return nil, err
	}
	return process, nil
}

// AdoptOrphans has this process reap its children's orphans, where the system allows.
// An init may be slow to, and until then their process group seems to run.
func AdoptOrphans() {
	children.Lock()
	defer children.Unlock()
	children.adopting = children.adopting || becomeSubreaper()
}

// reap collects the children that have exited, and any orphans that the kernel hands over.
func reap() {
	children.Lock()
	defer children.Unlock()
	if children.adopting {
		for collect(anyChild) {
		}
		return
	}
	for pid := range children.byPid {
		collect(pid)
	}
}

const anyChild = -1

func collect(target int) (found bool) {
	var status syscall.WaitStatus
	pid, err := syscall.Wait4(target, &status, syscall.WNOHANG, nil)
	if err != nil || pid == 0 {
		return false
	}
	if process := children.byPid[pid]; process != nil {
		delete(children.byPid, pid)
		process.status = status
		close(process.done)
	}
	return true
}
