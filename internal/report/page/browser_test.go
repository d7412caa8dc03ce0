package page

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"clinic/internal/dev/testshort"
)

// inChromium returns a page as the browser has understood it.
func inChromium(t *testing.T, page string) string {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, "report.html")
	if err := os.WriteFile(path, []byte(page), 0o600); err != nil {
		t.Fatal(err)
	}
	limited, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	// The sandbox does not start as root, as in a container.
	browser := exec.CommandContext(limited, "chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
		"--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir="+dir, "--dump-dom", "file://"+path)
	browser.Env = append(os.Environ(), "HOME="+dir, "XDG_CONFIG_HOME="+dir, "XDG_CACHE_HOME="+dir)
	document, err := browser.Output()
	if err != nil {
		t.Fatalf("running chromium, from the package of that name: %v", err)
	}
	return string(document)
}

func TestChromiumFindsOnlyThePagesOwnElements(t *testing.T) {
	testshort.Skip(t, "it starts a browser")
	elements := func(page string) []string {
		names := regexp.MustCompile(`<[a-z0-9]+`).FindAllString(page, -1)
		return slices.DeleteFunc(names, func(name string) bool { return name == "<tbody" }) // which a browser adds
	}
	document := inChromium(t, pageOf(t, runNamed(t, hostileText)))
	if got, want := elements(document), elements(pageOf(t, runNamed(t, "plain"))); !slices.Equal(got, want) {
		t.Errorf("the browser has the elements %v, want %v", got, want)
	}
	expect(t, document, "&lt;script&gt;alert(1)&lt;/script&gt;")
}
