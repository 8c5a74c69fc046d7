package chromium

import (
	"strconv"
	"strings"
)

// clientHints is the protocol's UserAgentMetadata.
type clientHints struct {
	Brands          []brand `json:"brands"`
	FullVersionList []brand `json:"fullVersionList"`
	FullVersion     string  `json:"fullVersion"`
	Platform        string  `json:"platform"`
	PlatformVersion string  `json:"platformVersion"`
	Architecture    string  `json:"architecture"`
	Bitness         string  `json:"bitness"`
	Model           string  `json:"model"`
	Mobile          bool    `json:"mobile"`
}

type brand struct {
	Brand   string `json:"brand"`
	Version string `json:"version"`
}

// system is an operating system as browsers describe it.
type system struct {
	// mark is how a user-agent string shows it.
	mark                        string
	navigatorPlatform           string
	name, version, architecture string
}

var systems = []system{
	{"Android", "Linux armv81", "Android", "10.0.0", ""},
	{"iPhone", "iPhone", "iOS", "", ""},
	{"iPad", "iPad", "iOS", "", ""},
	{"Windows", "Win32", "Windows", "10.0.0", "x86"},
	{"Macintosh", "MacIntel", "macOS", "15.0.0", "arm"},
	{"CrOS", "Linux x86_64", "Chrome OS", "", "x86"},
	{"aarch64", "Linux aarch64", "Linux", "", "arm"},
	{"Linux", "Linux x86_64", "Linux", "", "x86"},
}

func systemOf(agent string) system {
	for _, system := range systems {
		if strings.Contains(agent, system.mark) {
			return system
		}
	}
	return system{}
}

// hintsFor returns the client hints that go with a user-agent string, or nil if
// it is not of the Chrome family, and so would send none.
func hintsFor(agent string, system system, browserVersion string) *clientHints {
	version := versionAfter(agent, "Chrome/")
	major, err := strconv.Atoi(majorOf(version))
	if err != nil || major < 0 {
		return nil
	}
	// The string hides all but the major version; the hints do not.
	if version == majorOf(browserVersion)+".0.0.0" {
		version = browserVersion
	}
	product := brand{"Google Chrome", version}
	if edge := versionAfter(agent, "Edg/"); edge != "" {
		product = brand{"Microsoft Edge", edge}
	}
	hints := &clientHints{
		FullVersionList: brandList(major, brand{"Chromium", version}, product),
		FullVersion:     product.Version,
		Platform:        system.name,
		PlatformVersion: system.version,
		Architecture:    system.architecture,
		Mobile:          strings.Contains(agent, " Mobile"),
	}
	if system.architecture != "" {
		hints.Bitness = "64"
	}
	for _, full := range hints.FullVersionList {
		hints.Brands = append(hints.Brands, brand{full.Brand, majorOf(full.Version)})
	}
	return hints
}

// brandList adds the made-up brand, and orders the three, as that major version
// of Chrome does: https://wicg.github.io/ua-client-hints/#grease
func brandList(major int, engine, product brand) []brand {
	const marks = " (:-./);=?_"
	madeUp := brand{
		Brand:   "Not" + string(marks[major%len(marks)]) + "A" + string(marks[(major%len(marks)+1)%len(marks)]) + "Brand",
		Version: []string{"8", "99", "24"}[major%3] + ".0.0.0",
	}
	places := [6][3]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}}[major%6]
	list := make([]brand, 3)
	list[places[0]], list[places[1]], list[places[2]] = madeUp, engine, product
	return list
}

func versionAfter(agent, product string) string {
	_, rest, _ := strings.Cut(agent, product)
	version, _, _ := strings.Cut(rest, " ")
	return version
}

func majorOf(version string) string {
	major, _, _ := strings.Cut(version, ".")
	return major
}
