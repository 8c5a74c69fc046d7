package test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/troupe-project/troupe/test/harness"
)

// node is a server of a cluster, with a cable of its own to etcd.
type node struct {
	*harness.Server
	cable *harness.Cable
}

type testCluster struct {
	t     *testing.T
	etcd  *harness.Etcd
	flags []string
	nodes []node
}

func startCluster(t *testing.T, size int, flags ...string) *testCluster {
	c := &testCluster{t: t, etcd: harness.StartEtcd(t), flags: append(flags, "--chromium", "chromium-headless-shell", "--min-free-memory", "0")}
	for range size {
		c.add(harness.New(t))
	}
	// This returns once a node's card says whom it has seen, without which they could not evict it.
	for _, n := range c.nodes {
		patiently(func() harness.Reply { return n.API(t).Post("/api/v1/cluster/drain", JSON{"draining": false}) }).OK()
	}
	return c
}

func (c *testCluster) add(server *harness.Server) node {
	added := node{server, harness.NewCable(c.t, c.etcd.URL)}
	c.nodes = append(c.nodes, added)
	c.serve(added)
	for _, n := range c.nodes {
		c.await(n, added, "up")
	}
	return added
}

func (c *testCluster) serve(n node) {
	n.Serve(c.t, slices.Concat(c.flags, []string{"--etcd", n.cable.URL})...)
}

// await waits until one node sees another in a state, which is empty once that is gone.
func (c *testCluster) await(seer, seen node, state string) {
	c.t.Helper()
	harness.Eventually(c.t, fmt.Sprintf("%s is %q", seen.URL, state), func() bool {
		return seer.API(c.t).Get("/api/v1/cluster").OK().Get(fmt.Sprintf(`nodes.#(url==%q).state`, seen.URL)).Str == state
	})
}

// only has the ids that start takes go to one node, by draining the others meanwhile.
func (c *testCluster) only(chosen node, start func()) {
	drainOthers := func(draining bool, state string) {
		for _, other := range c.nodes {
			if other != chosen {
				patiently(func() harness.Reply { return other.API(c.t).Post("/api/v1/cluster/drain", JSON{"draining": draining}) }).OK()
				for _, seer := range c.nodes {
					c.await(seer, other, state)
				}
			}
		}
	}
	drainOthers(true, "draining")
	start()
	drainOthers(false, "up")
}

// shellOn starts a terminal on a node, and returns its id and its shell's pid.
func (c *testCluster) shellOn(n node) (id, pid int) {
	id = harness.NewID()
	c.only(n, func() { pid = n.shellPid(c.t, id) })
	return id, pid
}

func (n node) terminal(t *testing.T, id int) harness.API {
	return n.At(t, "terminal", id, "/api/v1/terminal")
}

func (n node) run(t *testing.T, id int, command string) harness.Reply {
	return n.terminal(t, id).Post("/execute", JSON{"command": command, "shell": "sh"})
}

// mustRun is run for a command that has to succeed, even if etcd or a node is slow for a moment.
func (n node) mustRun(t *testing.T, id int, command string) harness.Reply {
	t.Helper()
	return patiently(func() harness.Reply { return n.run(t, id, command) }).OK()
}

func (n node) shellPid(t *testing.T, id int) int {
	t.Helper()
	return printedPid(t, n.mustRun(t, id, "echo $$"))
}

func servedBy(reply harness.Reply) string { return reply.Header.Get("Troupe-Node") }

// patiently repeats a request that was not started, as a client would.
func patiently(send func() harness.Reply) harness.Reply {
	reply := send()
	for began := time.Now(); reply.Get("details.outcome").Str == "not-started" && time.Since(began) < harness.Patience; reply = send() {
		time.Sleep(50 * time.Millisecond)
	}
	return reply
}

// keepBusy runs numbered commands in terminals, through each of some nodes in
// turn. Its result ends that, and checks that each answer told the truth: a
// command ran once if it succeeded, never if it was not started, and else at most once.
func (c *testCluster) keepBusy(through []node, terminals ...int) (progress func(), check func()) {
	ledger := filepath.Join(c.t.TempDir(), "ledger")
	var stop atomic.Bool
	var callers sync.WaitGroup
	var replies sync.Map
	succeeded := make([]atomic.Int64, len(terminals))
	for i, id := range terminals {
		callers.Go(func() {
			for turn := 0; !stop.Load(); turn++ {
				mark := fmt.Sprintf("<%d.%d>", id, turn)
				reply := through[turn%len(through)].run(c.t, id, fmt.Sprintf("echo '%s' >> %s", mark, ledger))
				if replies.Store(mark, reply); reply.Status == 200 {
					succeeded[i].Add(1)
				}
				time.Sleep(15 * time.Millisecond)
			}
		})
	}
	c.t.Cleanup(func() { stop.Store(true) })
	progress = func() {
		c.t.Helper()
		for i := range succeeded {
			before := succeeded[i].Load()
			harness.Eventually(c.t, "commands succeed", func() bool { return succeeded[i].Load() > before+5 })
		}
	}
	return progress, func() {
		stop.Store(true)
		callers.Wait()
		written, _ := os.ReadFile(ledger)
		for mark, value := range replies.Range {
			reply, runs := value.(harness.Reply), strings.Count(string(written), mark.(string))
			switch {
			case reply.Get("status").Str == "completed":
				assert.Equal(c.t, 1, runs, "%s: %s", mark, reply.Body)
			case reply.Get("details.outcome").Str == "not-started":
				assert.Zero(c.t, runs, "%s: %s", mark, reply.Body)
			default:
				assert.Equal(c.t, "unknown", reply.Get("details.outcome").Str, "%s: %v %s", mark, reply.Err, reply.Body)
				assert.LessOrEqual(c.t, runs, 1, mark)
			}
		}
	}
}
