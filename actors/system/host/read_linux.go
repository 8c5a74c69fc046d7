package host

import (
	"bytes"
	"context"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// tick is the unit of times in /proc, on every architecture that Go runs on.
const tick = 10 * time.Millisecond

var states = map[string]string{
	"R": "running", "S": "sleeping", "D": "blocked", "I": "idle", "T": "stopped", "t": "stopped", "Z": "zombie", "X": "zombie",
}

// readAll reads each file once. gopsutil reads them again for every field, which
// takes several times as long as ps.
func readAll(ctx context.Context) ([]reading, error) {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return nil, err
	}
	var clock unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_BOOTTIME, &clock); err != nil {
		return nil, err
	}
	now, uptime := time.Now().UTC(), time.Duration(clock.Nano())
	readings, buffer := make([]reading, 0, len(entries)), make([]byte, maxCommandLine)
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		dir := "/proc/" + entry.Name()
		r, ok := parseStat(string(readFile(dir+"/stat", buffer)))
		_, owners, hasOwner := bytes.Cut(readFile(dir+"/status", buffer), []byte("\nUid:"))
		if !ok || !hasOwner { // it has just gone
			continue
		}
		r.PID = pid
		r.uid, _ = strconv.Atoi(string(bytes.SplitN(owners, []byte("\t"), 4)[2])) // the effective one
		r.age = uptime - time.Duration(r.StartTimeTicks)*tick
		r.StartTime = now.Add(-r.age).Truncate(time.Second)

		arguments := string(bytes.TrimRight(readFile(dir+"/cmdline", buffer), "\x00"))
		first, _, _ := strings.Cut(arguments, "\x00")
		_, r.program = path.Split(first)
		r.Command = strings.ReplaceAll(arguments, "\x00", " ")
		readings = append(readings, r)
	}
	return readings, ctx.Err()
}

// readFile returns the start of a file in /proc, or nothing.
func readFile(name string, buffer []byte) []byte {
	fd, err := unix.Open(name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	n, _ := unix.Read(fd, buffer)
	return buffer[:max(n, 0)]
}

// parseStat reads proc_pid_stat(5). The name, in brackets, may hold any character.
func parseStat(stat string) (r reading, ok bool) {
	open, end := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	fields := strings.Fields(stat[end+1:])
	if open < 0 || end < open || len(fields) < 22 {
		return r, false
	}
	field := func(position int) int64 { // as the manual counts them
		n, _ := strconv.ParseInt(fields[position-3], 10, 64)
		return n
	}
	r.Name, r.State = stat[open+1:end], states[fields[0]]
	r.ParentPID, r.Threads, r.StartTimeTicks = int(field(4)), int(field(20)), field(22)
	r.cpuTime = time.Duration(field(14)+field(15)) * tick
	r.MemoryBytes = uint64(field(24)) * uint64(os.Getpagesize())
	return r, true
}
