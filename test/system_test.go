package test

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

func systemAPI(t *testing.T, s *harness.Server) harness.API {
	api := s.API(t)
	api.Base += "/api/v1/system"
	return api
}

// uniqueShell runs a shell, with one sleeping child, under a name that no other
// process has. The name is longer than the kernel keeps, and awkward to parse.
func uniqueShell(t *testing.T, system harness.API) (cmd *exec.Cmd, name string, child int) {
	name = rand.Text()[:10] + ") (troupe-test"
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.Symlink("/bin/sh", path))
	cmd = exec.Command(path, "-c", "sleep 300 & wait")
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Setpgid: true}
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
	})
	harness.Eventually(t, "the child is asleep", func() bool {
		child = int(system.Get("/processes/" + strconv.Itoa(cmd.Process.Pid)).OK().Get("children.0").Int())
		return system.Get("/processes/"+strconv.Itoa(child)).Get("name").Str == "sleep"
	})
	return cmd, name, child
}

func TestSystemResources(t *testing.T) {
	s := harness.Shared(t)
	resources := systemAPI(t, s).Get("/resources").OK()
	var disk syscall.Statfs_t
	require.NoError(t, syscall.Statfs(s.Home, &disk))
	assert.Equal(t, disk.Blocks*uint64(disk.Bsize), resources.Get("disk.total_bytes").Uint())
	assert.InDelta(t, 100*resources.Get("memory.used_bytes").Num/resources.Get("memory.total_bytes").Num, resources.Get("memory.used_percent").Num, 0.1)
	assert.InDelta(t, 50, resources.Get("cpu.usage_percent").Value(), 50)
	assert.True(t, resources.Get("cpu.load_1min").Exists())
	assert.Positive(t, resources.Get(`network.#(interface%"lo*").rx_bytes`).Int())
}

func TestSystemProcesses(t *testing.T) {
	system := systemAPI(t, harness.Shared(t))
	cmd, name, _ := uniqueShell(t, system)
	me, err := user.Current()
	require.NoError(t, err)

	found := system.Get("/processes", "filter", name).OK()
	assert.JSONEq(t, fmt.Sprintf(`[1,%d,%d,%q,%q,%q,1]`, cmd.Process.Pid, os.Getpid(), name[:15], cmd.Path+" -c sleep 300 & wait", me.Username),
		found.Get("[total,processes.0.pid,processes.0.ppid,processes.0.name,processes.0.command,processes.0.user,processes.0.threads]").Raw)
	assert.WithinDuration(t, time.Now(), found.Get("processes.0.start_time").Time(), harness.Patience)
	assert.Equal(t, "/", system.Get("/processes/"+strconv.Itoa(cmd.Process.Pid)).OK().Get("cwd").Str)

	largest := system.Get("/processes", "sort", "memory", "limit", "2").OK()
	sizes := largest.Get("processes.#.memory_bytes").Array()
	require.Len(t, sizes, 2)
	assert.GreaterOrEqual(t, sizes[0].Num, sizes[1].Num)
	assert.Greater(t, sizes[1].Num, float64(1<<20))
	assert.Greater(t, largest.Get("total").Num, 2.0)

	system.Get("/processes", "sort", "size").Invalid("sort")
	system.Get("/processes/abc").Invalid("pid")
	system.Get("/processes/99999999").Fails(404, "PROCESS_NOT_FOUND")
}

func TestSystemPorts(t *testing.T) {
	system := systemAPI(t, harness.Shared(t))
	tcp, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	defer tcp.Close()
	udp, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	defer udp.Close()

	for protocol, port := range map[string]int{"tcp": tcp.Addr().(*net.TCPAddr).Port, "udp": udp.LocalAddr().(*net.UDPAddr).Port} {
		filter := []string{"port", strconv.Itoa(port), "protocol", protocol}
		assert.JSONEq(t, fmt.Sprintf(`[[%d,"127.0.0.1",%q]]`, os.Getpid(), filepath.Base(os.Args[0])),
			system.Get("/ports", filter...).OK().Get("#.[pid,ip,program]").Raw)
		assert.JSONEq(t, `[]`, system.Get("/ports", append(filter, "user", "no-such-user")...).OK().Text())
	}
}

func TestSystemFreezeAndSignal(t *testing.T) {
	s := harness.Shared(t)
	system := systemAPI(t, s)
	cmd, name, child := uniqueShell(t, system)
	pid := cmd.Process.Pid
	awaitState := func(pid int, state string) {
		harness.Eventually(t, "it is "+state, func() bool { return system.Get("/processes/"+strconv.Itoa(pid)).Get("state").Str == state })
	}

	frozen := system.Post("/processes/freeze", JSON{"name": name, "include_descendants": true}).OK()
	assert.JSONEq(t, fmt.Sprintf(`{"success":true,"affected_pids":[%d,%d]}`, min(pid, child), max(pid, child)), frozen.Text())
	awaitState(pid, "stopped")
	system.Post("/processes/unfreeze", JSON{"pid": strconv.Itoa(pid)}).OK()
	awaitState(pid, "sleeping")
	awaitState(child, "stopped")

	system.Post("/processes/unfreeze", JSON{"pid": s.Pid()}).Fails(403, "FORBIDDEN")
	system.Post("/process/signal", JSON{"name": name[:10]}).Fails(404, "PROCESS_NOT_FOUND")
	system.Post("/process/signal", JSON{"pid": pid, "name": name}).Invalid("not both")
	system.Post("/process/signal", JSON{"pid": pid, "signal": "SIGNOPE"}).Invalid("signal")

	system.Post("/process/signal", JSON{"name": name, "signal": "usr1"}).OK()
	assert.EqualError(t, cmd.Wait(), "signal: "+syscall.SIGUSR1.String())
}

func TestSystemPowerNeedsItsFlag(t *testing.T) {
	// The server's whole PATH is a folder with a stand-in.
	bin := t.TempDir()
	calls := filepath.Join(bin, "calls")
	require.NoError(t, os.WriteFile(filepath.Join(bin, "shutdown"), []byte("#!/bin/sh\necho \"$@\" >>\"$CALLS\"\n[ \"$1\" = -r ]\n"), 0o700))
	s := harness.New(t)
	s.Env = []string{"PATH=" + bin, "CALLS=" + calls}

	s.Serve(t)
	systemAPI(t, s).Post("/reboot", nil).Fails(403, "FORBIDDEN")
	systemAPI(t, s).Post("/shutdown", nil).Fails(403, "FORBIDDEN")
	assert.NoFileExists(t, calls)
	s.Signal(syscall.SIGINT)

	s.Serve(t, "--allow-power")
	systemAPI(t, s).Post("/reboot", nil).OK()
	assert.Contains(t, systemAPI(t, s).Post("/shutdown", nil).Fails(503, "UNAVAILABLE").Text(), "exited with code 1")
	made, err := os.ReadFile(calls)
	require.NoError(t, err)
	assert.Equal(t, "-r now\n-h now\n", string(made))
}

func TestSocketJoinsByPID(t *testing.T) {
	s := harness.Shared(t)
	terminal, _ := screenTerminal(t, "sh")
	other, _ := screenTerminal(t, "sh")
	unaddressed := s.API(t)
	unaddressed.Base += "/api/v1/terminal"
	// script runs its child on a terminal of its own, as sudo does.
	typeLine(terminal, `script -qc 'echo "pid=$$."; exec cat' /dev/null`)
	line := awaitOnScreen(terminal, `pid=\d+\.`).Get("snapshot.lines").Raw
	pid := regexp.MustCompile(`pid=\d+`).FindString(line)

	viewer := joinTTY(t, unaddressed, pid, 80, 24)
	assert.Equal(t, strconv.Itoa(terminal.ID), viewer.told['3'])
	viewer.sees(pid)

	const hello = `{"columns":80,"rows":24,"token":"` + harness.Token + `"}`
	dialTTY(t, other.Base, pid, hello).closesWith(4400)
	dialTTY(t, unaddressed.Base, "pid="+strconv.Itoa(os.Getpid()), hello).closesWith(4404)
	dialTTY(t, unaddressed.Base, "pid=4294967297", hello).closesWith(4404)
}
