package pty

import (
	"io"
	"sync"

	"github.com/troupe-project/troupe/internal/fault"
)

// inputLimit bounds the input that waits for a program to read it.
const inputLimit = 32 << 20

// Queue writes in order to a writer that may block, without blocking its
// callers. It has a goroutine only while something waits.
type Queue struct {
	writer io.Writer

	mu       sync.Mutex
	shrunk   sync.Cond
	waiting  [][]byte
	size     int
	draining bool
}

// NewQueue returns a queue that feeds writer, and drops what it refuses.
func NewQueue(writer io.Writer) *Queue {
	q := &Queue{writer: writer}
	q.shrunk.L = &q.mu
	return q
}

// Offer queues p, which it keeps, unless the queue is full.
func (q *Queue) Offer(p []byte) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.size+len(p) > inputLimit {
		return fault.InputBacklog.New("the terminal's program has left %d MiB of input unread; wait for it, or abort it", q.size>>20)
	}
	q.add(p)
	return nil
}

// Put queues p, which it keeps, however full the queue is.
func (q *Queue) Put(p []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.add(p)
}

// AwaitRoom blocks while the queue is full.
func (q *Queue) AwaitRoom() { q.await(inputLimit) }

// Flush blocks until all is written.
func (q *Queue) Flush() { q.await(0) }

func (q *Queue) await(size int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.size > size {
		q.shrunk.Wait()
	}
}

// Discard drops what waits, and reports whether anything did.
func (q *Queue) Discard() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	waited := len(q.waiting) > 0
	for _, p := range q.waiting {
		q.size -= len(p)
	}
	q.waiting = nil
	q.shrunk.Broadcast()
	return waited
}

func (q *Queue) add(p []byte) {
	q.waiting = append(q.waiting, p)
	q.size += len(p)
	if !q.draining {
		q.draining = true
		go q.drain()
	}
}

func (q *Queue) drain() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.waiting) > 0 {
		p := q.waiting[0]
		q.waiting[0] = nil
		q.waiting = q.waiting[1:]
		q.mu.Unlock()
		_, _ = q.writer.Write(p) // The reading side reports a terminal that has gone.
		q.mu.Lock()
		q.size -= len(p)
		q.shrunk.Broadcast()
	}
	q.draining = false
}
