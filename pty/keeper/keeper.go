package keeper

import (
	"bufio"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/troupe-project/troupe/internal/child"
)

const (
	// listenerFd is the socket that the server made for the keeper.
	listenerFd = 3
	// patrolInterval is how often a keeper checks that it is still of use.
	patrolInterval = 2 * time.Second
)

type keeper struct {
	mu        sync.Mutex
	terminals map[int]*held
	callers   int
	idle      chan struct{}
}

// Run is the keeper process. It returns once it holds nothing and has no
// server, its socket is deleted, or it is told to terminate.
func Run() error {
	socket := os.NewFile(listenerFd, "socket")
	listener, err := net.FileListener(socket)
	if err != nil {
		return fmt.Errorf("the keeper is started by troupe serve, not by hand: %w", err)
	}
	socket.Close()
	defer listener.Close()

	// Catching these also keeps shells from inheriting them as ignored.
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)

	child.AdoptOrphans()
	k := &keeper{terminals: map[int]*held{}, idle: make(chan struct{}, 1)}
	defer k.closeAll()
	go k.accept(listener)
	for {
		select {
		case <-stop:
			return nil
		case <-k.idle:
		case <-time.After(patrolInterval):
		}
		if k.useless(listener.Addr().String()) {
			return nil
		}
	}
}

func (k *keeper) useless(socket string) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.callers > 0 {
		return false
	}
	_, err := os.Stat(socket)
	return len(k.terminals) == 0 || errors.Is(err, os.ErrNotExist)
}

func (k *keeper) closeAll() {
	k.mu.Lock()
	defer k.mu.Unlock()
	var closing sync.WaitGroup
	for _, terminal := range k.terminals {
		closing.Go(terminal.close)
	}
	closing.Wait()
}

func (k *keeper) accept(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // Out of descriptors, until some terminal closes.
			time.Sleep(50 * time.Millisecond)
			continue
		}
		k.countCallers(+1)
		go func() {
			defer k.countCallers(-1)
			defer conn.Close()
			if err := k.serve(conn); err != nil {
				_ = writeJSON(conn, answer{Error: err.Error()})
			}
		}()
	}
}

func (k *keeper) countCallers(change int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.callers += change; k.callers == 0 {
		select {
		case k.idle <- struct{}{}:
		default:
		}
	}
}

// serve returns an error only while the request is unanswered.
func (k *keeper) serve(conn net.Conn) error {
	reader := bufio.NewReaderSize(conn, 1024)
	var req request
	if err := readJSON(reader, &req); err != nil {
		return err
	}
	if req.Version != version {
		return fmt.Errorf("the terminals' keeper speaks protocol %d, not %d; finish with them under the troupe that started them, or end them with: kill %d",
			version, req.Version, os.Getpid())
	}
	if req.Operation == opHello {
		_ = writeJSON(conn, answer{Numbers: k.list()})
		_, _ = reader.ReadByte()
		return nil
	}
	terminal, err := k.terminalFor(req)
	if err != nil {
		return err
	}
	switch req.Operation {
	case opSpawn, opAttach:
		terminal.attach(conn, reader)
		return nil
	case opRetained:
		_ = writeJSON(conn, answer{})
		output := net.Buffers(terminal.retained())
		_, _ = output.WriteTo(conn)
		return nil
	case opDiscard:
		terminal.discard(req.Written)
	case opSignal:
		terminal.signal(req.Target, req.Signal)
	case opClose:
		k.forget(terminal)
		terminal.close()
	default:
		return fmt.Errorf("the keeper has no operation %q", req.Operation)
	}
	_ = writeJSON(conn, answer{})
	return nil
}

func (k *keeper) list() []int {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Sorted(maps.Keys(k.terminals))
}

func (k *keeper) terminalFor(req request) (*held, error) {
	if req.Operation == opSpawn {
		return k.spawn(req)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	terminal := k.terminals[req.Number]
	if terminal == nil || (req.Operation != opAttach && terminal.process.Pid != req.Pid) {
		return nil, errNotHeld
	}
	return terminal, nil
}

func (k *keeper) spawn(req request) (*held, error) {
	if req.Program == nil {
		return nil, errors.New("the request names no program")
	}
	terminal, err := spawn(req.Number, *req.Program)
	if err != nil {
		return nil, err
	}
	maps.Copy(terminal.notes, req.Notes)
	k.mu.Lock()
	defer k.mu.Unlock()
	if replaced := k.terminals[req.Number]; replaced != nil {
		go replaced.close()
	}
	k.terminals[req.Number] = terminal
	return terminal, nil
}

func (k *keeper) forget(terminal *held) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.terminals[terminal.number] == terminal {
		delete(k.terminals, terminal.number)
	}
}
