package harness

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
)

// IsAlive reports whether a process exists and is not a zombie.
func IsAlive(pid int) bool {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return err == nil && !bytes.Contains(stat, []byte(") Z "))
}

// ProcessesWith returns the processes whose command line has all of the words.
func ProcessesWith(words ...string) (pids []int) {
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range paths {
		line, _ := os.ReadFile(path)
		matches := true
		for _, word := range words {
			matches = matches && bytes.Contains(line, []byte(word))
		}
		if pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path))); matches {
			pids = append(pids, pid)
		}
	}
	return pids
}

// ZombiesOf returns the children of a process that it has not reaped.
func ZombiesOf(parent int) (stats []string) {
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		if stat, _ := os.ReadFile(path); bytes.Contains(stat, []byte(") Z "+strconv.Itoa(parent)+" ")) {
			stats = append(stats, string(stat))
		}
	}
	return stats
}
