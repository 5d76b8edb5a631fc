package store

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAFollowerGetsEachLineThatIsStillOnDiskOnceAndInOrder(t *testing.T) {
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir, _ := os.MkdirTemp(root, "")
		log := &Log{path: filepath.Join(dir, "log"), limit: 40}
		reader := log.Reader()
		defer log.Close()
		defer reader.Close()
		var got strings.Builder
		written := 0
		for _, burst := range rapid.SliceOfN(rapid.IntRange(0, 15), 1, 6).Draw(t, "bursts") {
			for range burst {
				written++
				fmt.Fprintf(log, "%04d\n", written)
			}
			if _, err := reader.WriteTo(&got); err != nil {
				t.Fatal(err)
			}
			older, _ := os.ReadFile(log.older())
			newest, _ := os.ReadFile(log.path)
			if onDisk := string(older) + string(newest); !strings.HasSuffix(got.String(), onDisk) {
				t.Fatalf("read %q, while the disk has %q", got.String(), onDisk)
			}
		}
		last := ""
		for line := range strings.Lines(got.String()) {
			if line <= last {
				t.Fatalf("read %q", got.String())
			}
			last = line
		}
	})
}
