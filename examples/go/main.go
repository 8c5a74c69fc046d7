// This program opens a page and prints its snapshot, with the Go client.
//
// Usage: TROUPE_TOKEN=... go run ./examples/go URL
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/httpapi/client"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("give one URL")
	}
	const browser = 2
	ctx := context.Background()
	server := client.New(cmp.Or(os.Getenv("TROUPE_URL"), "http://127.0.0.1:7700"), os.Getenv("TROUPE_TOKEN"))

	if _, err := client.Call(ctx, server, api.Browse, browser, msg.Browse{URL: msg.Address(os.Args[1])}); err != nil {
		log.Fatal(err)
	}
	page, err := client.Call(ctx, server, api.Snapshot, browser, msg.TakeSnapshot{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(page.Text)
}
