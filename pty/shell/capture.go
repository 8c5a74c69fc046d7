package shell

import (
	"bytes"
	"sync"

	"github.com/troupe-project/troupe/pty"
)

// Capture holds the newest pty.OutputLimit bytes of a command's output. The zero
// Capture is empty, and any goroutine may use it.
type Capture struct {
	mu      sync.Mutex
	log     pty.Log
	sealed  bool
	end     int64 // Of a sealed capture.
	changed chan struct{}
}

// Write never fails. Past the end of a sealed capture it does nothing.
func (c *Capture) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sealed {
		c.log.Append(p[:min(int64(len(p)), max(0, c.end-c.log.End()))])
	} else {
		c.log.Append(p)
	}
	c.wake()
	return len(p), nil
}

// Seal ends the capture where it is, and returns its length.
func (c *Capture) Seal() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.sealed {
		c.sealed, c.end = true, c.log.End()
	}
	return c.end
}

// SealAt makes a capture that is being rebuilt end where the first one did.
func (c *Capture) SealAt(end int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sealed, c.end = true, end
}

// sealBeforePrompt ends the capture before its unfinished last line.
func (c *Capture) sealBeforePrompt() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.sealed {
		tail := bytes.Join(c.log.Since(c.log.End()-heldLimit), nil)
		c.sealed, c.end = true, c.log.End()-int64(len(tail)-bytes.LastIndexByte(tail, '\n')-1)
	}
}

func (c *Capture) isSealed() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.sealed
}

// Size is the memory that the capture takes.
func (c *Capture) Size() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.log.End() - c.log.Start()
}

// Since returns what is kept from offset on, and the offset at which that begins.
func (c *Capture) Since(offset int64) (output []byte, start int64) {
	c.mu.Lock()
	start = max(offset, c.log.Start())
	pieces, sealed, end := c.log.Since(start), c.sealed, c.end
	c.mu.Unlock()
	output = bytes.Join(pieces, nil) // Empty, not nil.
	if sealed {
		output = output[:min(int64(len(output)), max(0, end-start))]
	}
	return output, start
}

// Changed returns a channel that the next Write closes.
func (c *Capture) Changed() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.changed == nil {
		c.changed = make(chan struct{})
	}
	return c.changed
}

func (c *Capture) wake() {
	if c.changed != nil {
		close(c.changed)
		c.changed = nil
	}
}
