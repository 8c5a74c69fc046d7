package record

import "time"

// Share is one share link. Its token is kept only as a hash.
type Share struct {
	ID        string `json:"id"`
	TokenHash string `json:"tokenHash"`
	Target    string `json:"target"`
	// Identity is that of the target's run, which the share must not outlast.
	Identity  string    `json:"identity"`
	Readonly  bool      `json:"readonly"`
	ExpiresAt time.Time `json:"expiresAt"`
}
