// Package headroom says how much more memory this process and its children can use.
package headroom

import (
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/shirou/gopsutil/v4/mem"
)

// Memory returns the bytes left before the machine, or any control group
// that this process is in, runs out.
func Memory() (int64, error) {
	machine, err := mem.VirtualMemory()
	if err != nil {
		return 0, err
	}
	return leftInGroups(os.DirFS("/"), int64(machine.Available)), nil
}

// hierarchy names the files of one version of control groups.
type hierarchy struct{ root, limit, usage, reclaimable string }

// hierarchies are keyed by the controllers in a line of /proc/self/cgroup.
var hierarchies = map[string]hierarchy{
	"":       {"sys/fs/cgroup", "memory.max", "memory.current", "inactive_file"},
	"memory": {"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"},
}

func leftInGroups(system fs.FS, left int64) int64 {
	memberships, _ := fs.ReadFile(system, "proc/self/cgroup")
	for line := range strings.Lines(string(memberships)) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		controllers, group, _ := strings.Cut(line, ":")
		files, ok := hierarchies[controllers]
		// A limit may be set on any group up to the root.
		for group = path.Join("/", group); ok; group, ok = path.Dir(group), group != "/" {
			if inGroup, limited := files.left(system, path.Join(files.root, group)); limited {
				left = min(left, inGroup)
			}
		}
	}
	return max(left, 0)
}

func (h hierarchy) left(system fs.FS, group string) (left int64, limited bool) {
	number := func(file, key string) (int64, bool) {
		text, _ := fs.ReadFile(system, path.Join(group, file))
		_, rest, found := strings.Cut("\n"+string(text), "\n"+key)
		digits, _, _ := strings.Cut(rest, "\n")
		value, err := strconv.ParseInt(digits, 10, 64)
		return value, found && err == nil
	}
	limit, limited := number(h.limit, "")
	// Version 1 writes "no limit" as a number near the largest.
	if !limited || limit > 1<<62 {
		return 0, false
	}
	usage, _ := number(h.usage, "")
	reclaimable, _ := number("memory.stat", h.reclaimable+" ")
	return limit - usage + reclaimable, true
}
