package adapter

import "testing"

func TestPathMap(t *testing.T) {
	paths := pathMap{"/mnt/c": `C:\`, "/home/me/": "/Users/me", "/": `\\wsl$\Debian`}
	for here, there := range map[string]string{
		"/mnt/c/src/a.cl": `C:\src\a.cl`,
		"/mnt/cd/a.cl":    `\\wsl$\Debian\mnt\cd\a.cl`,
		"/home/me/x/a.cl": "/Users/me/x/a.cl",
	} {
		if out, in := paths.toEditor(here), paths.fromEditor(there); out != there || in != here {
			t.Errorf("%s and %s became %s and %s", here, there, out, in)
		}
	}
	if path := paths.fromEditor(`c:\src\A.cl`); path != "/mnt/c/src/A.cl" {
		t.Errorf("a drive in lower case gave %s", path)
	}
}
