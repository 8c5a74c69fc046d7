package test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

// These tests mostly wait for leases to run out, so they run side by side.
const shortLease = 4 * time.Second

func startFragileCluster(t *testing.T, size int) *testCluster {
	t.Parallel()
	return startCluster(t, size, "--node-lease", shortLease.String())
}

func TestClusterOutlivesANode(t *testing.T) {
	c := startFragileCluster(t, 2)
	doomed, survivor := c.nodes[0], c.nodes[1]
	lostID, lostPid := c.shellOn(doomed)
	safeID, safePid := c.shellOn(survivor)
	generationVia := func(n node) string {
		return patiently(func() harness.Reply { return n.API(t).Get("/browser-7/start") }).OK().Get("instanceGeneration").Str
	}
	var generation string
	c.only(doomed, func() { generation = generationVia(survivor) })
	progress, check := c.keepBusy([]node{survivor}, lostID, safeID)

	newcomer := c.add(harness.New(t))
	progress()
	assert.Equal(t, lostPid, newcomer.shellPid(t, lostID), "a node that joins moves nothing")
	assert.Equal(t, newcomer.URL, servedBy(survivor.mustRun(t, harness.NewID(), "true")))
	next := followEvents(t, survivor.Server, "")

	// A GET that is under way is the kind that HTTP clients repeat.
	site, arrived := harness.NewSite(t), make(chan struct{}, 2)
	site.HandleFunc("/hangs", func(_ http.ResponseWriter, r *http.Request) {
		arrived <- struct{}{}
		<-r.Context().Done()
	})
	underWay := harness.Async(func() harness.Reply { return survivor.API(t).Get("/browser-7/browse", "url", site.URL+"/hangs") })
	<-arrived
	doomed.Signal(syscall.SIGKILL)
	assert.Equal(t, "unknown", (<-underWay).Fails(503, "NODE_LOST").Get("details.outcome").Str)
	assert.Equal(t, doomed.URL, newcomer.API(t).Get("/browser-7/tabs").Fails(503, "NODE_LOST").Get("details.node").Str)
	assert.Equal(t, doomed.URL, newcomer.API(t).Get("/api/v1/terminal/sessions").OK().Header.Get("Troupe-Missing-Nodes"))
	newcomer.API(t).Delete(fmt.Sprint("/api/v1/terminal/", lostID)).Fails(503, "NODE_LOST")
	for range 3 {
		patiently(func() harness.Reply {
			reply := survivor.API(t).Post("/api/v1/terminal/execute?ephemeral=true&shell=sh", JSON{"command": "true"})
			assert.NotEqual(t, "NODE_LOST", reply.Get("code").Str, "new work goes around a dead node")
			return reply
		}).OK()
	}
	assert.Equal(t, doomed.URL, next("nodeLost").Get("node").Str)

	c.await(newcomer, doomed, "")
	progress()
	check()
	assert.NotEqual(t, generation, generationVia(newcomer))
	assert.Equal(t, safePid, newcomer.shellPid(t, safeID))

	// Its kept shell has a successor by now.
	successor := survivor.shellPid(t, lostID)
	require.True(t, harness.IsAlive(lostPid))
	c.serve(doomed)
	assert.Equal(t, successor, doomed.shellPid(t, lostID))
	harness.Eventually(t, "the old shell is ended", func() bool { return !harness.IsAlive(lostPid) })
}

func TestPausedNodeNeverServesATakenID(t *testing.T) {
	c := startFragileCluster(t, 3)
	sleeper, other := c.nodes[0], c.nodes[1]
	takenID, takenPid := c.shellOn(sleeper)
	sparedID, sparedPid := c.shellOn(sleeper)
	viewer := joinTTY(t, sleeper.terminal(t, takenID), "", 80, 24)
	progress, check := c.keepBusy(c.nodes[1:], takenID)
	progress()

	require.NoError(t, syscall.Kill(sleeper.Pid(), syscall.SIGSTOP))
	t.Cleanup(func() { syscall.Kill(sleeper.Pid(), syscall.SIGCONT) })
	sleeper.cable.Cut()
	c.await(other, sleeper, "")
	progress()
	successor := other.shellPid(t, takenID)
	assert.NotEqual(t, takenPid, successor)

	// It wakes to a request, and with no word from etcd.
	waiting := harness.Async(func() harness.Reply { return sleeper.run(t, takenID, "echo $$") })
	require.NoError(t, syscall.Kill(sleeper.Pid(), syscall.SIGCONT))
	(<-waiting).Fails(503, "CLUSTER_UNAVAILABLE")
	viewer.closesWith(1001)
	sleeper.API(t).Get("/ready").Fails(503, "UNAVAILABLE")

	sleeper.cable.Mend()
	assert.Equal(t, successor, sleeper.shellPid(t, takenID))
	harness.Eventually(t, "the old shell is ended", func() bool { return !harness.IsAlive(takenPid) })
	harness.Eventually(t, "the other id is claimed again", func() bool {
		return other.API(t).Get("/api/v1/cluster").Get(fmt.Sprintf("nodes.#(url==%q).ids", sleeper.URL)).Int() == 1
	})
	assert.Equal(t, sparedPid, other.shellPid(t, sparedID))
	check()
}

func TestWorkGoesOnWithoutEtcd(t *testing.T) {
	c := startFragileCluster(t, 3)
	first, second, third := c.nodes[0], c.nodes[1], c.nodes[2]
	id, pid := c.shellOn(first)
	otherID, _ := c.shellOn(second)
	progress, check := c.keepBusy(c.nodes, id, otherID)

	c.etcd.Kill()
	for began := time.Now(); time.Since(began) < shortLease*3/2; {
		progress()
	}
	assert.False(t, first.API(t).Get("/api/v1/cluster").OK().Get("etcd").Bool())
	assert.Len(t, patiently(func() harness.Reply { return third.API(t).Get("/api/v1/terminal/sessions") }).OK().Get("@this").Array(), 2)
	assert.Equal(t, "Rendered", third.API(t).Post("/api/v1/render", JSON{"html": "Rendered", "output": "text"}).OK().Text(), "a job needs no etcd")
	third.run(t, harness.NewID(), "true").Fails(503, "CLUSTER_UNAVAILABLE")

	// Now only the first node is without etcd, for longer than an eviction takes.
	first.cable.Cut()
	c.etcd.Start()
	third.mustRun(t, harness.NewID(), "true")
	c.await(third, first, "cut-off")
	for began := time.Now(); time.Since(began) < shortLease*3/2; {
		progress()
	}
	assert.Equal(t, pid, third.shellPid(t, id))
	first.cable.Mend()
	c.await(third, first, "up")
	progress()
	check()
}

func TestRestartedNodeKeepsItsShells(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 0, "--node-lease", "60s")
	awaitProgram := func(seer node) {
		t.Helper()
		harness.Eventually(t, "the program runs on one node", func() bool {
			return seer.API(t).Get("/api/v1/system/daemon").OK().Get("programs.#.state").Raw == `["running"]`
		})
	}
	for range 2 {
		server := harness.New(t)
		program := "[[program]]\nname = \"one\"\ncommand = \"sleep 600\"\nterminal_id = 90\n"
		require.NoError(t, os.WriteFile(filepath.Join(server.Home, "config.toml"), []byte(program), 0o600))
		awaitProgram(c.add(server))
	}
	restarting, other := c.nodes[0], c.nodes[1]
	id, pid := c.shellOn(restarting)
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		restarting.Signal(signal)
		other.run(t, id, "true").Fails(503, "NODE_LOST")
		c.serve(restarting)
		c.await(other, restarting, "up")
		assert.Equal(t, pid, other.shellPid(t, id))
		awaitProgram(other)
	}

	restarting.Signal(syscall.SIGINT)
	c.await(other, restarting, "")
	assert.Equal(t, other.URL, servedBy(other.mustRun(t, id, "true")), "a node that ends its shells frees their ids at once")
	other.terminal(t, 90).Post("/create", nil).OK()
	awaitProgram(other)
}

func TestNodesSpeakTLSAndTryEachEtcd(t *testing.T) {
	t.Parallel()
	certificate, client := selfSigned(t)
	oneDown := "http://" + harness.FreeAddress(t) + "," + harness.StartEtcd(t).URL
	flags := []string{"--etcd", oneDown, "--tls-cert", certificate, "--tls-key", certificate, "--cluster-ca", certificate}
	post := func(server *harness.Server, path, body string) *http.Response {
		response, err := client.Post(server.URL+path+"?token="+harness.Token, "", strings.NewReader(body))
		require.NoError(t, err)
		defer response.Body.Close()
		answer, _ := io.ReadAll(response.Body)
		require.Equal(t, 200, response.StatusCode, "%s", answer)
		return response
	}
	const execute, command = "/terminal-1/api/v1/terminal/execute", `{"command": "true", "shell": "sh"}`
	owner := harness.Start(t, flags...)
	post(owner, execute, command)
	assert.Equal(t, owner.URL, post(harness.Start(t, flags...), execute, command).Header.Get("Troupe-Node"))
}
