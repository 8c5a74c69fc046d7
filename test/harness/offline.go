package harness

// offline is the environment that keeps a server's browsers on loopback.
var offline = []string{}
