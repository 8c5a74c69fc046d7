package test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

var (
	soakFor  = flag.Duration("soak", 10*time.Second, "how long TestSoak keeps up its load")
	soakSeed = flag.Uint64("seed", 1, "chooses TestSoak's jobs and faults")
)

// isLongSoak reports whether there is time for what is too slow for every run of the tests.
func isLongSoak() bool { return *soakFor > time.Minute }

// soak is a server under mixed load, whose processes are killed and frozen.
type soak struct {
	t      *testing.T
	server *harness.Server
	flags  []string
	site   *harness.Site
	temp   string
	jobs   map[string]soakJob
	// sshd is nil in a short run.
	sshd *sshd
	// headful is the number of a browser, which has a window in a long run, and display that of a display.
	headful, display int
	long             bool
	marks            atomic.Int64
	thaws            sync.WaitGroup

	// up is locked while the server is down. It guards root, and lives, which counts the server's starts.
	up    sync.RWMutex
	root  harness.API
	lives int

	mu sync.Mutex
	// visited has the marks that each life of the server has answered for, and tally counts answers and faults.
	visited map[int][]string
	tally   map[string]int
	// written has the marks that killed servers are known to have stored.
	written []string
}

// TestSoak is `make soak`. The same seed gives each caller the same jobs, and the
// same faults; how they interleave is up to the machine.
func TestSoak(t *testing.T) {
	s := newSoak(t)
	before := s.usage()
	ctx, cancel := context.WithTimeout(t.Context(), *soakFor)
	defer cancel()
	var callers sync.WaitGroup
	defer callers.Wait()
	for number, name := range slices.Sorted(maps.Keys(s.jobs)) {
		callers.Go(func() {
			c := &soakCaller{soak: s, random: rand.New(rand.NewPCG(*soakSeed, uint64(number+1))), fickle: true}
			for ctx.Err() == nil && !t.Failed() {
				if s.jobs[name](c) {
					s.count("done: " + name)
				}
				time.Sleep(time.Duration(c.random.IntN(300)) * time.Millisecond)
			}
		})
	}
	s.injectFaults(ctx, rand.New(rand.NewPCG(*soakSeed, 0)))
	callers.Wait()
	s.thaws.Wait()
	t.Log("seed", *soakSeed, "for", *soakFor, "\n"+s.report())
	if t.Failed() {
		return
	}

	calm := &soakCaller{soak: s, random: rand.New(rand.NewPCG(*soakSeed, 0))}
	// In this order, there is a browser to stop.
	for _, name := range slices.Sorted(maps.Keys(s.jobs)) {
		harness.Eventually(t, name+" works again", func() bool { return s.jobs[name](calm) })
	}
	s.checkHistory()
	s.endEverything()
	s.awaitReturnTo(before)
}

func newSoak(t *testing.T) *soak {
	s := &soak{
		t: t, server: harness.New(t), site: harness.NewSite(t), temp: openDir(t), tally: map[string]int{}, visited: map[int][]string{},
		headful: rareNumber(), display: rareNumber(), long: isLongSoak(), jobs: maps.Clone(soakJobs),
	}
	s.flags = []string{"--chromium", "chromium-headless-shell", "--process-max-age", "5s", "--hang-timeout", "5s", "--max-instances", "5"}
	if s.long {
		s.flags = append(s.flags, "--chromium", "chromium", "--process-max-age", min(*soakFor/8, 45*time.Second).String(), "--max-instances", "6")
		s.sshd = startSSHD(t)
		maps.Copy(s.jobs, longSoakJobs)
	}
	s.server.Env = []string{"TMPDIR=" + s.temp, "HOME=" + openDir(t)}
	s.site.HandleFunc("/page/{mark}", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<!doctype html><title>%[1]s</title><button onclick="this.remove()">Go</button>%[1]s<script>console.log(document.cookie = "last=%[1]s")</script>`, r.PathValue("mark"))
	})
	s.site.HandleFunc("/file/{mark}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Disposition", "attachment")
		fmt.Fprint(w, r.PathValue("mark"))
	})
	s.serve()
	return s
}

func (s *soak) serve() {
	s.server.Serve(s.t, s.flags...)
	s.root = s.server.API(s.t)
	s.lives++
}

// current waits until the server is up.
func (s *soak) current() (root harness.API, life int) {
	s.up.RLock()
	defer s.up.RUnlock()
	return s.root, s.lives
}

func (s *soak) count(what string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tally[what]++
}

func (s *soak) report() string {
	var lines []string
	for _, what := range slices.Sorted(maps.Keys(s.tally)) {
		lines = append(lines, fmt.Sprintf("%7d %s", s.tally[what], what))
	}
	return strings.Join(lines, "\n")
}

func (s *soak) checkHistory() {
	stored := map[string]bool{}
	for offset, more := 0, true; more; offset += 500 {
		page := s.root.Get("/history", "limit", "500", "offset", strconv.Itoa(offset)).OK()
		for _, visit := range page.Get("entries").Array() {
			_, mark, _ := strings.Cut(visit.Get("url").Str, "/page/")
			if title := visit.Get("title").Str; strings.HasPrefix(title, "mark") {
				require.Equal(s.t, mark, title, "a visit has another's title: %s", visit.Raw)
			}
			stored[mark] = true
		}
		more = page.Get("has_more").Bool()
	}
	assert.Empty(s.t, slices.DeleteFunc(append(s.written, s.visited[s.lives]...), func(mark string) bool { return stored[mark] }), "visits are missing from history")
	s.checkCommands(1)
	if s.long {
		s.checkCommands(soakRemote)
	}
}

func (s *soak) checkCommands(terminal int) {
	commands := s.root.Get(fmt.Sprint("/api/v1/terminal/history/", terminal)).OK().Get(`commands.#(status=="completed")#`).Array()
	assert.NotEmpty(s.t, commands)
	for _, command := range commands {
		// A status over 128 is that of a shell or a program that was killed.
		if status := command.Get("exit_code"); status.Int() <= 128 {
			assert.True(s.t, strings.HasSuffix(command.Get("command").Str, "(exit "+status.Raw+")"), command.Raw)
		}
	}
}

func (s *soak) endEverything() {
	for _, id := range []int{1, 2, soakFirefox, s.headful} {
		s.server.At(s.t, "browser", id, "").Get("/stop")
	}
	for _, id := range s.root.Get("/api/v1/terminal/sessions").OK().Get("#.terminal_id").Array() {
		s.root.Delete("/api/v1/terminal/" + id.Str)
	}
	s.root.Delete("/api/v1/system/displays/" + strconv.Itoa(s.display))
}

// soakAllowances are what the server may keep, over what it had before its first
// request: idle workers of the HTTP server, the link to the keeper, caches.
var soakAllowances = map[string]float64{"go_goroutines": 25, "process_open_fds": 6, "go_memstats_next_gc_bytes": 64 << 20, "troupe_instances": 0, "troupe_queue_length": 0}

func (s *soak) usage() map[string]float64 {
	http.DefaultClient.CloseIdleConnections()
	exposed, usage := s.root.Get("/metrics/prometheus").OK().Text(), map[string]float64{}
	for series := range soakAllowances {
		line := regexp.MustCompile(`(?m)^` + series + ` (.*)`).FindStringSubmatch(exposed)
		require.NotNil(s.t, line, series)
		usage[series], _ = strconv.ParseFloat(line[1], 64)
	}
	return usage
}

func (s *soak) awaitReturnTo(before map[string]float64) {
	require.EventuallyWithT(s.t, func(t *assert.CollectT) {
		for series, now := range s.usage() {
			assert.LessOrEqual(t, now, before[series]+soakAllowances[series], series)
		}
		processes := s.server.Family()
		maps.DeleteFunc(processes, func(_ int, line string) bool { return isKeeper(line) })
		assert.Empty(t, processes)
		if s.sshd != nil {
			assert.Zero(t, s.sshd.openLinks.Load(), "connections to sshd")
		}
		assert.Empty(t, harness.ZombiesOf(s.server.Pid()))
		scratch, _ := filepath.Glob(filepath.Join(s.server.Home, "scratch", "*", "*"))
		assert.Empty(t, scratch)
		temp, _ := filepath.Glob(filepath.Join(s.temp, "*"))
		assert.Empty(t, temp)
	}, harness.Patience, 250*time.Millisecond)
	s.t.Log("before", before, "after", s.usage())
}
