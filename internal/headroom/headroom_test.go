package headroom

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
)

func system(files map[string]string) fstest.MapFS {
	system := fstest.MapFS{}
	for name, text := range files {
		system[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return system
}

func TestTheTightestGroupDecides(t *testing.T) {
	nested := system(map[string]string{
		"proc/self/cgroup":                     "0::/pod/app\n",
		"sys/fs/cgroup/pod/app/memory.max":     "max\n",
		"sys/fs/cgroup/pod/app/memory.current": "100\n",
		"sys/fs/cgroup/pod/memory.max":         "1000\n",
		"sys/fs/cgroup/pod/memory.current":     "900\n",
		"sys/fs/cgroup/pod/memory.stat":        "active_file 7\ninactive_file 50\n",
	})
	assert.EqualValues(t, 150, leftInGroups(nested, 5000))
	assert.EqualValues(t, 20, leftInGroups(nested, 20))

	// In a container the group's own folder is mounted as the root.
	versionOne := system(map[string]string{
		"proc/self/cgroup":                           "5:cpu,cpuacct:/docker/abc\n4:memory:/docker/abc\n",
		"sys/fs/cgroup/memory/memory.limit_in_bytes": "1000\n",
		"sys/fs/cgroup/memory/memory.usage_in_bytes": "400\n",
		"sys/fs/cgroup/memory/memory.stat":           "inactive_file 1\ntotal_inactive_file 100\n",
	})
	assert.EqualValues(t, 700, leftInGroups(versionOne, 5000))
	assert.EqualValues(t, 5000, leftInGroups(system(nil), 5000))
}
