package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cmd/troupe/chromeimport"
	"github.com/troupe-project/troupe/cmd/troupe/drive"
	"github.com/troupe-project/troupe/cmd/troupe/link"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/fault"
)

var importFunction = drive.Define("import", "Copy logins, as cookies, from a Chrome profile on this machine.", importLogins).WithoutDeadline()

type importOptions struct {
	Profile string   `json:"profile" default:"Default" doc:"Chrome's folder name for the profile, the name that it shows, or a path."`
	Domains []string `json:"domain" cli:"flag" doc:"Only this site and its subdomains; may be repeated."`
	DryRun  bool     `json:"dry_run" cli:"flag" doc:"List sites and counts, and do no more."`
	Yes     bool     `json:"yes" cli:"flag" doc:"Do not ask first."`
	Replace bool     `json:"replace" cli:"flag" doc:"Import even where the browser is signed in already."`
}

func importLogins(s *drive.Session, ctx context.Context, a importOptions) (drive.Result, error) {
	profile, err := chromeimport.FindProfile(a.Profile)
	if err != nil {
		return drive.Result{}, err
	}
	sites, err := profile.Sites(a.Domains)
	switch {
	case err != nil:
		return drive.Result{}, err
	case len(sites) == 0:
		return drive.Result{}, fault.Failed.New("%s has no such cookies; --dry-run without --domain lists its sites", profile.Dir)
	case a.DryRun:
		return drive.Result{Text: chromeimport.Preview(sites) + "Dry run: nothing was imported from " + profile.Dir, Answer: sites}, nil
	case !a.Yes:
		if err := confirm(chromeimport.Preview(sites) + "Import these from " + profile.Dir + "?"); err != nil {
			return drive.Result{}, err
		}
	}
	if err := profile.Decrypt(ctx, sites); err != nil {
		return drive.Result{}, err
	}
	if err := s.Start(ctx); err != nil {
		return drive.Result{}, err
	}
	running := msg.AutoStart{Start: new(false)}
	held, err := link.Call(ctx, s.Server, api.GetCookies, s.BrowserID, msg.GetCookies{AutoStart: running})
	if err != nil {
		return drive.Result{}, err
	}
	err = chromeimport.Carry(sites, held.Cookies, a.Replace, func(cookies []msg.Cookie) error {
		_, err := link.Call(ctx, s.Server, api.SetCookies, s.BrowserID, msg.SetCookies{Cookies: cookies, AutoStart: running})
		return err
	})
	if err != nil {
		err = fmt.Errorf("%sThe import stopped there: %w", chromeimport.Report(sites), err)
	}
	return drive.Result{Text: chromeimport.Report(sites), Answer: sites}, err
}

func confirm(question string) error {
	if !isTerminal(os.Stdin) {
		return fault.Usage.New("there is no terminal to ask on; pass --yes to import, or --dry-run to look first")
	}
	note(question + " [y/N]")
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return fault.Failed.New("Nothing was imported")
	}
	return nil
}
