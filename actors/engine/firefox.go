package engine

import (
	"cmp"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cdp/firefox"
	"github.com/troupe-project/troupe/cdp/install"
)

func (c Config) planFirefox(plan *Plan) (err error) {
	if err := firefox.CheckArguments(plan.Options.LaunchArguments); err != nil {
		return err
	}
	plan.browser, plan.launcher = msg.Firefox, firefox.Launch
	plan.Launch.Arguments, plan.Launch.Preferences = plan.Options.LaunchArguments, c.FirefoxPreferences
	plan.Launch.Executable, err = install.Firefox(cmp.Or(plan.Options.ExecutablePath, c.Firefox))
	return err
}
