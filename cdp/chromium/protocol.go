package chromium

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"

	brotli "github.com/molecule-man/go-brrr"
	"github.com/shirou/gopsutil/v4/process"
	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/internal/fault"
)

// packPlaces are where resource packs lie, from the executable's folder, on Linux and macOS.
var packPlaces = []string{"resources.pak", "headless_lib*.pak", "../Frameworks/*.framework/Resources/resources.pak"}

// Protocol returns the browser's description of CDP, as JSON. Chromium serves it
// only on a debugging port, so it is read from where that would read it.
func (p *Process) Protocol(ctx context.Context) ([]byte, error) {
	executable, err := (&process.Process{Pid: int32(p.info.Pid)}).ExeWithContext(ctx)
	if err != nil {
		return nil, fault.NotSupported.New("the browser's program cannot be found (%w); use the client's own copy of the protocol", err)
	}
	for _, place := range packPlaces {
		paths, _ := filepath.Glob(filepath.Join(filepath.Dir(executable), place))
		for _, path := range paths {
			pack, _ := os.ReadFile(path)
			if protocol := protocolIn(pack); protocol != nil {
				return protocol, nil
			}
		}
	}
	return nil, fault.NotSupported.New("no description of the protocol lies beside %s; use the client's own copy", executable)
}

// protocolIn knows the description by its content, since its id changes with each build.
func protocolIn(pack []byte) []byte {
	// A compressed resource begins with a mark, and its full size in six bytes.
	const mark, headLength, smallest = "\x1e\x9b", 8, 50 << 10
	for resource := range resources(pack) {
		if len(resource) < smallest || !bytes.HasPrefix(resource, []byte(mark)) {
			continue
		}
		content, first := brotli.NewReader(bytes.NewReader(resource[headLength:])), make([]byte, 1)
		if _, err := io.ReadFull(content, first); err != nil || first[0] != '{' {
			continue
		}
		rest, err := io.ReadAll(content)
		if whole := slices.Concat(first, rest); err == nil && gjson.GetBytes(whole, "domains.0.domain").Exists() {
			return whole
		}
	}
	return nil
}

// resources reads version 5 of the format in Chromium's ui/base/resource/data_pack.cc:
// a header, then an id and an offset for each resource, and one more for the end.
func resources(pack []byte) iter.Seq[[]byte] {
	const headerLength, countOffset, entryLength, idLength = 12, 8, 6, 2
	return func(yield func([]byte) bool) {
		if len(pack) < headerLength || binary.LittleEndian.Uint32(pack) != 5 {
			return
		}
		entries := pack[headerLength:]
		for n := binary.LittleEndian.Uint16(pack[countOffset:]); n > 0 && len(entries) >= 2*entryLength; n-- {
			start, end := binary.LittleEndian.Uint32(entries[idLength:]), binary.LittleEndian.Uint32(entries[entryLength+idLength:])
			if start > end || int(end) > len(pack) || !yield(pack[start:end]) {
				return
			}
			entries = entries[entryLength:]
		}
	}
}
