// Package host reads the state of the machine, and signals its processes.
package host

import (
	"cmp"
	"context"
	"math"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/mem"
	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
)

// maxCommandLine bounds a listed command line. The kernel allows megabytes.
const maxCommandLine = 4096

// reading is a process as the platform reports it, before shares and names are worked out.
type reading struct {
	msg.Process
	uid     int
	program string // the base name of its first argument; the kernel cuts Name at 15 bytes
	cpuTime time.Duration
	age     time.Duration
}

// table returns every process, by rising pid.
func table(ctx context.Context) ([]reading, error) {
	readings, err := readAll(ctx)
	if err != nil {
		return nil, err
	}
	memory, err := mem.VirtualMemoryWithContext(ctx)
	if err != nil {
		return nil, err
	}
	users := map[int]string{}
	for i := range readings {
		r := &readings[i]
		if users[r.uid] == "" {
			users[r.uid] = userName(r.uid)
		}
		r.User = users[r.uid]
		r.CPUPercent = percent(r.cpuTime.Seconds(), r.age.Seconds())
		r.MemoryPercent = percent(float64(r.MemoryBytes), float64(memory.Total))
	}
	slices.SortFunc(readings, func(a, b reading) int { return cmp.Compare(a.PID, b.PID) })
	return readings, nil
}

func userName(uid int) string {
	if account, err := user.LookupId(strconv.Itoa(uid)); err == nil {
		return account.Username
	}
	return strconv.Itoa(uid)
}

func percent(part, whole float64) float64 {
	if whole <= 0 {
		return 0
	}
	return math.Round(part/whole*1000) / 10
}

var orders = map[string]func(a, b msg.Process) int{
	"cpu":    func(a, b msg.Process) int { return cmp.Compare(b.CPUPercent, a.CPUPercent) },
	"memory": func(a, b msg.Process) int { return cmp.Compare(b.MemoryBytes, a.MemoryBytes) },
	"name":   func(a, b msg.Process) int { return cmp.Compare(a.Name, b.Name) },
}

// Processes lists the processes that match.
func Processes(ctx context.Context, query msg.ListProcesses) (*msg.Processes, error) {
	readings, err := table(ctx)
	if err != nil {
		return nil, err
	}
	matches, filter := make([]msg.Process, 0, len(readings)), strings.ToLower(query.Filter)
	for _, r := range readings {
		if filter == "" || strings.Contains(strings.ToLower(r.Name+"\x00"+r.Command), filter) {
			matches = append(matches, r.Process)
		}
	}
	if order := orders[query.Sort]; order != nil {
		slices.SortStableFunc(matches, order)
	}
	total := len(matches)
	return &msg.Processes{Processes: matches[:min(cmp.Or(query.Limit, total), total)], Total: total}, nil
}

// Process describes one process. What this user may not read of it is left out.
func Process(ctx context.Context, pid int) (*msg.ProcessDetail, error) {
	readings, err := table(ctx)
	if err != nil {
		return nil, err
	}
	detail := &msg.ProcessDetail{Children: []int{}}
	for _, r := range readings {
		if r.PID == pid {
			detail.Process = r.Process
		} else if r.ParentPID == pid {
			detail.Children = append(detail.Children, r.PID)
		}
	}
	if detail.PID == 0 {
		return nil, noSuchPID(pid)
	}
	p := process.Process{Pid: int32(pid)}
	detail.Executable, _ = p.ExeWithContext(ctx)
	detail.Cwd, _ = p.CwdWithContext(ctx)
	detail.OpenFiles, _ = p.NumFDsWithContext(ctx)
	return detail, nil
}

// Sessions returns the leader of a process's session, and then those of its
// ancestors: a program such as sudo runs its child in a session of its own.
func Sessions(ctx context.Context, pid int) ([]int, error) {
	var leaders []int
	for ancestor := int32(min(pid, math.MaxInt32)); ancestor > 0; {
		leader, err := unix.Getsid(int(ancestor))
		if err != nil {
			break
		}
		leaders = append(leaders, leader)
		ancestor, _ = (&process.Process{Pid: ancestor}).PpidWithContext(ctx)
	}
	if leaders == nil {
		return nil, noSuchPID(pid)
	}
	return leaders, nil
}

func noSuchPID(pid int) error {
	return fault.ProcessNotFound.New("no process has pid %d; GET /api/v1/system/processes lists them", pid)
}
