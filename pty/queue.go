package pty

import (
	"io"
	"slices"
	"sync"

	"github.com/troupe-project/troupe/internal/fault"
)

// inputLimit bounds the input that waits for a program to read it.
const inputLimit = 32 << 20

// Piece is a size of write that is worth a system call, and that Discard can afford to miss.
const Piece = 4 << 10

// Queue writes in order to a writer that may block, without blocking its
// callers. It has a goroutine only while something waits.
type Queue struct {
	writer io.Writer

	mu       sync.Mutex
	shrunk   sync.Cond
	waiting  []step
	size     int
	draining bool
}

// step is bytes to write, or something to do in their order.
type step struct {
	bytes []byte
	do    func()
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
	q.add(step{bytes: p})
	return nil
}

// Put queues p, which it keeps, however full the queue is.
func (q *Queue) Put(p []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.add(step{bytes: p})
}

// Do queues something that must keep its place among the writes.
func (q *Queue) Do(do func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.add(step{do: do})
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

// Discard drops the bytes that wait.
func (q *Queue) Discard() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = slices.DeleteFunc(q.waiting, func(s step) bool {
		q.size -= len(s.bytes)
		return s.do == nil
	})
	q.shrunk.Broadcast()
}

func (q *Queue) add(s step) {
	q.waiting = append(q.waiting, s)
	q.size += len(s.bytes)
	if !q.draining {
		q.draining = true
		go q.drain()
	}
}

// next takes a step, with the small writes that follow it joined on.
func (q *Queue) next() step {
	s, taken := q.waiting[0], 1
	for _, more := range q.waiting[1:] {
		if s.do != nil || more.do != nil || len(s.bytes)+len(more.bytes) > Piece {
			break
		}
		if taken++; taken == 2 {
			s.bytes = slices.Clip(s.bytes)
		}
		s.bytes = append(s.bytes, more.bytes...)
	}
	clear(q.waiting[:taken])
	q.waiting = q.waiting[taken:]
	return s
}

func (q *Queue) drain() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.waiting) > 0 {
		s := q.next()
		q.mu.Unlock()
		if s.do != nil {
			s.do()
		} else {
			_, _ = q.writer.Write(s.bytes) // The reading side reports a terminal that has gone.
		}
		q.mu.Lock()
		q.size -= len(s.bytes)
		q.shrunk.Broadcast()
	}
	q.draining = false
}
