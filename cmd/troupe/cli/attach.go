package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/fasthttp/websocket"
	"golang.org/x/term"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cmd/troupe/drive"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/fault"
)

const (
	detachKey = 0x1d // Ctrl+]
	// The first bytes of ttyd's frames.
	inputFrame, resizeFrame, outputFrame = '0', '1', '0'
	// plainModes undoes what a full-screen program may have left on: another screen,
	// margins, mouse and focus reports, marked pastes, cursor keys and colours.
	plainModes = "\x1b[?1047l\x1b7\x1b[r\x1b8\x1b[?1000;1002;1003;1004;1006;2004;1l\x1b>\x1b[?25h\x1b[0m\r\n"
)

var errDetached = errors.New("detached")

type attachOptions struct {
	Terminal int  `json:"terminal" rule:"min=1,max=65535" doc:"It is opened if need be. By default a new one is."`
	Readonly bool `json:"readonly" cli:"flag" doc:"Only watch."`
	ShellOptions
}

func attach(s *drive.Session, ctx context.Context, a attachOptions) (result drive.Result, err error) {
	cols, rows, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || !isTerminal(os.Stdin) {
		return result, fault.Usage.New("attach needs a terminal; from a script, use send and screen")
	}
	ctx, stop := untilSignal(ctx)
	defer stop()
	if a.Terminal == 0 {
		if a.Terminal, err = s.FreeShell(ctx); err != nil {
			return result, err
		}
	}
	id, err := s.OpenShell(ctx, a.Terminal, msg.SessionOptions{Shell: a.Shell, Cwd: a.folder(s), Env: a.Env, Cols: cols, Rows: rows})
	if err != nil {
		return result, err
	}
	socket, err := s.Server.Client.Dial(ctx, api.TerminalSocket.Operation, id, msg.WatchTerminal{Readonly: a.Readonly}, "tty")
	if err != nil {
		return result, err
	}
	defer socket.Close()
	switch err := relay(ctx, socket); {
	case errors.Is(err, errDetached) || ctx.Err() != nil:
		note(fmt.Sprintf("Detached. Come back with: troupe terminal attach %d", id))
	case websocket.IsCloseError(err, websocket.CloseNormalClosure):
		note(fmt.Sprintf("Terminal %d has ended", id))
	default:
		return result, fault.Failed.New("the connection to terminal %d was lost (%w); attach again", id, err)
	}
	return result, nil
}

func ownSize() []byte {
	cols, rows, _ := term.GetSize(int(os.Stdout.Fd()))
	return fmt.Appendf(nil, `{"columns":%d,"rows":%d}`, cmp.Or(cols, 80), cmp.Or(rows, 24))
}

// relay joins this terminal to the socket, until either ends.
func relay(ctx context.Context, socket *websocket.Conn) error {
	cooked, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return err
	}
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	// Sending has a goroutine of its own, so that the detach key works while the server is frozen.
	frames := make(chan []byte, 1024)
	var detached atomic.Bool
	go func() { end(readKeys(frames)) }()
	go func() {
		err := socket.WriteMessage(websocket.BinaryMessage, ownSize())
		for err == nil {
			select {
			case frame := <-frames:
				if frame == nil {
					// The server answers this once it has read the keys before it.
					detached.Store(true)
					_ = socket.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseNormalClosure, ""))
					return
				}
				err = socket.WriteMessage(websocket.BinaryMessage, frame)
			case <-resized:
				err = socket.WriteMessage(websocket.BinaryMessage, append([]byte{resizeFrame}, ownSize()...))
			}
		}
	}()
	defer context.AfterFunc(ctx, func() { socket.Close() })()
	if err = showOutput(socket); detached.Load() {
		err = errDetached
	}
	_, _ = os.Stdout.WriteString(plainModes)
	_ = term.Restore(int(os.Stdin.Fd()), cooked)
	return cmp.Or(context.Cause(ctx), err)
}

// readKeys makes frames of what is typed, and at the detach key a nil one. It
// returns a moment later, in case the frames before that cannot be sent.
func readKeys(frames chan<- []byte) error {
	for buffer := make([]byte, 32<<10); ; {
		n, err := os.Stdin.Read(buffer)
		typed, _, detach := bytes.Cut(buffer[:n], []byte{detachKey})
		if len(typed) > 0 {
			frames <- append([]byte{inputFrame}, typed...)
		}
		if detach || err != nil {
			frames <- nil
			time.Sleep(time.Second)
			return errDetached
		}
	}
}

func showOutput(socket *websocket.Conn) error {
	for {
		_, frame, err := socket.ReadMessage()
		if err == nil && len(frame) > 0 && frame[0] == outputFrame {
			_, err = os.Stdout.Write(frame[1:])
		}
		if err != nil {
			return err
		}
	}
}
