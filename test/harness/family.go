package harness

import (
	"slices"

	"github.com/shirou/gopsutil/v4/process"
)

// Family returns the command line, by pid, of each process that this server or
// an earlier one on its home has started, however indirectly.
func (s *Server) Family() map[int]string {
	all, _ := process.Processes()
	parents, marked := map[int32]int32{}, map[int32]bool{}
	for _, p := range all {
		env, _ := p.Environ()
		parents[p.Pid], _ = p.Ppid()
		marked[p.Pid] = slices.Contains(env, "TROUPE_HOME="+s.Home)
	}
	family := map[int]string{}
	for _, p := range all {
		// A browser's helpers overwrite their environment.
		ancestor := p.Pid
		for ancestor != 0 && !marked[ancestor] {
			ancestor = parents[ancestor]
		}
		if line, _ := p.Cmdline(); ancestor != 0 && line != "" && int(p.Pid) != s.Pid() {
			family[int(p.Pid)] = line
		}
	}
	return family
}
