package host

import (
	"context"
	"path"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"
)

// states follows p_stat in <sys/proc.h>.
var states = map[int8]string{1: "idle", 2: "running", 3: "sleeping", 4: "stopped", 5: "zombie"}

func readAll(ctx context.Context) ([]reading, error) {
	all, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	if err != nil {
		return nil, err
	}
	readings := make([]reading, len(all))
	for i, info := range all {
		r, p := &readings[i], process.Process{Pid: info.Proc.P_pid}
		r.PID, r.ParentPID, r.uid = int(p.Pid), int(info.Eproc.Ppid), int(info.Eproc.Ucred.Uid)
		r.Name, r.State = unix.ByteSliceToString(info.Proc.P_comm[:]), states[info.Proc.P_stat]
		r.StartTime = time.Unix(info.Proc.P_starttime.Sec, 0).UTC()
		r.age = time.Since(r.StartTime)

		// Of another user's process, only root may read the rest.
		if arguments, _ := p.CmdlineSliceWithContext(ctx); len(arguments) > 0 {
			command := strings.Join(arguments, " ")
			r.Command, r.program = command[:min(len(command), maxCommandLine)], path.Base(arguments[0])
		}
		if times, err := p.TimesWithContext(ctx); err == nil {
			r.cpuTime = time.Duration((times.User + times.System) * float64(time.Second))
		}
		if memory, err := p.MemoryInfoWithContext(ctx); err == nil {
			r.MemoryBytes = memory.RSS
		}
		threads, _ := p.NumThreadsWithContext(ctx)
		r.Threads = int(threads)
	}
	return readings, ctx.Err()
}
