package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/troupe-project/troupe/internal/bom"
	"github.com/troupe-project/troupe/internal/home"
)

// claimHome makes this process the one server of a home folder. The claim also
// ends when the process dies.
func claimHome(dir home.Dir) (release func(), err error) {
	if err := dir.Create(); err != nil {
		return nil, err
	}
	lock := flock.New(dir.Lock())
	// A command that looks whether the folder is claimed holds the lock for an instant.
	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	claimed, err := lock.TryLockContext(ctx, 5*time.Millisecond)
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	if !claimed {
		pid, _ := os.ReadFile(dir.Lock())
		return nil, fmt.Errorf("another server (pid %s) is using %s; end it with `troupe stop`, or set TROUPE_HOME to another folder", pid, dir)
	}
	return func() { _ = lock.Unlock() }, os.WriteFile(dir.Lock(), []byte(strconv.Itoa(os.Getpid())), 0o600)
}

// keptToken returns the token in the home folder, and makes one if there is none.
func keptToken(dir home.Dir) (string, error) {
	saved, err := os.ReadFile(dir.Path("token"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if token := strings.TrimSpace(string(bom.Decode(saved))); token != "" {
		return token, nil
	}
	token := rand.Text()
	return token, os.WriteFile(dir.Path("token"), []byte(token+"\n"), 0o600)
}
