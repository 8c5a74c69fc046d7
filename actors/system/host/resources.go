package host

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/disk"
	"github.com/shirou/gopsutil/v4/load"
	"github.com/shirou/gopsutil/v4/mem"
	"github.com/shirou/gopsutil/v4/net"

	"github.com/troupe-project/troupe/actors/msg"
)

// cpuWindow is how long CPU use is watched. The kernel counts it in hundredths of a second.
const cpuWindow = 200 * time.Millisecond

// Resources measures the machine, and the disk that holds path.
func Resources(ctx context.Context, path string) (*msg.Resources, error) {
	usage, cpuErr := cpu.PercentWithContext(ctx, cpuWindow, false)
	loads, loadErr := load.AvgWithContext(ctx)
	memory, memoryErr := mem.VirtualMemoryWithContext(ctx)
	space, diskErr := disk.UsageWithContext(ctx, path)
	interfaces, netErr := net.IOCountersWithContext(ctx, true)
	if err := errors.Join(cpuErr, loadErr, memoryErr, diskErr, netErr); err != nil {
		return nil, err
	}
	resources := &msg.Resources{
		CPU: msg.CPUUsage{
			UsagePercent: percent(usage[0], 100), Cores: runtime.NumCPU(),
			Load1: loads.Load1, Load5: loads.Load5, Load15: loads.Load15,
		},
		Memory:  spaceOf(memory.Total, memory.Total-memory.Available, memory.Available),
		Disk:    spaceOf(space.Total, space.Used, space.Free),
		Network: []msg.Traffic{},
	}
	for _, counters := range interfaces {
		resources.Network = append(resources.Network,
			msg.Traffic{Interface: counters.Name, ReceivedBytes: counters.BytesRecv, SentBytes: counters.BytesSent})
	}
	return resources, nil
}

// spaceOf leaves reserved space out of the percentage, as df does.
func spaceOf(total, used, available uint64) msg.Space {
	return msg.Space{TotalBytes: total, UsedBytes: used, AvailableBytes: available, UsedPercent: percent(float64(used), float64(used+available))}
}
