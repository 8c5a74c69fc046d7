package keeper

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/troupe-project/troupe/internal/child"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty"
)

// Command is the argument with which this binary calls Run.
const Command = "keeper"

// answerTimeout bounds the wait for a keeper that is stopped or starved.
const answerTimeout = 30 * time.Second

// refusal is an error that the keeper answered with.
type refusal string

const errNotHeld = refusal("the keeper holds no such terminal")

func (r refusal) Error() string { return string(r) }

// Client reaches the keeper of one home folder, and starts it when needed.
type Client struct {
	socket string

	mu       sync.Mutex
	presence net.Conn // Tells the keeper that it has a server.
}

// NewClient starts nothing.
func NewClient(home string) *Client {
	return &Client{socket: filepath.Join(home, "keeper.sock")}
}

// List returns the numbers of the terminals that the keeper holds.
func (c *Client) List() ([]int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	numbers, err := c.hello()
	if absent(err) {
		return nil, nil
	}
	return numbers, err
}

// Attach takes over a terminal. It returns nil if there is none of that number.
func (c *Client) Attach(number int) (*Terminal, error) {
	terminal, err := c.open(request{Operation: opAttach, Number: number})
	if absent(err) || errors.Is(err, errNotHeld) {
		return nil, nil
	}
	return terminal, err
}

// Spawn runs program on a new terminal, which replaces any of that number.
func (c *Client) Spawn(number int, program pty.Program, notes map[string][]byte) (*Terminal, error) {
	spawn := request{Operation: opSpawn, Number: number, Program: &program, Notes: notes}
	terminal, err := c.open(spawn)
	if absent(err) {
		if err = c.start(); err == nil {
			terminal, err = c.open(spawn)
		}
	}
	if err != nil {
		return nil, fault.TerminalStart.New("%s could not be started: %w", program.Path, err)
	}
	return terminal, nil
}

// Close lets the keeper exit once it holds no terminal.
func (c *Client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.presence != nil {
		c.presence.Close()
	}
}

// absent reports whether err means that no keeper runs, or that one was leaving.
func absent(err error) bool {
	_, refused := errors.AsType[refusal](err)
	return err != nil && !refused &&
		!errors.Is(err, os.ErrDeadlineExceeded) && !errors.Is(err, syscall.EMFILE) && !errors.Is(err, syscall.EAGAIN)
}

func (c *Client) hello() ([]int, error) {
	conn, reply, err := c.call(request{Operation: opHello})
	if err != nil {
		return nil, err
	}
	if c.presence != nil {
		c.presence.Close()
	}
	c.presence = conn
	return reply.Numbers, nil
}

func (c *Client) start() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, err := c.hello(); !absent(err) {
		return err
	}
	// The socket is made here and handed over, so there is nothing to wait for.
	socket, err := c.listen()
	if err != nil {
		return err
	}
	binary, err := os.Executable()
	if err == nil {
		cmd := exec.Command(binary, Command)
		cmd.Dir, cmd.ExtraFiles = "/", []*os.File{socket}
		_, err = child.StartDetached(cmd)
	}
	socket.Close()
	if err != nil {
		return fmt.Errorf("starting the terminals' keeper: %w", err)
	}
	_, err = c.hello()
	return err
}

func (c *Client) listen() (*os.File, error) {
	_ = os.Remove(c.socket)
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: c.socket, Net: "unix"})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	defer listener.Close()
	if err := os.Chmod(c.socket, 0o600); err != nil {
		return nil, err
	}
	return listener.File()
}

// call sends one request, and returns its connection still open.
func (c *Client) call(req request) (net.Conn, answer, error) {
	var reply answer
	conn, err := net.Dial("unix", c.socket)
	if err != nil {
		return nil, reply, err
	}
	req.Version = version
	_ = conn.SetDeadline(time.Now().Add(answerTimeout))
	if err = writeJSON(conn, req); err == nil {
		err = readJSON(conn, &reply)
	}
	if err == nil && reply.Error != "" {
		err = refusal(reply.Error)
	}
	if err != nil {
		conn.Close()
		return nil, reply, err
	}
	_ = conn.SetDeadline(time.Time{})
	return conn, reply, nil
}

func (c *Client) open(req request) (*Terminal, error) {
	conn, reply, err := c.call(req)
	if err != nil {
		return nil, err
	}
	return &Terminal{State: reply.State, client: c, conn: conn, frames: pty.NewQueue(conn)}, nil
}
