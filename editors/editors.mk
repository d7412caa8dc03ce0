# The VS Code extension, and the tests of clinic dap with Microsoft's protocol client. Packaging needs Node.js 20 or later.
EXTENSION := editors/vscode

.PHONY: vsix test-editors compile-extension

$(EXTENSION)/node_modules: $(EXTENSION)/package-lock.json
	@command -v npm >/dev/null || scripts/install-packages nodejs npm
	cd $(EXTENSION) && npm ci
	@touch $@

# This is also the type check.
compile-extension: $(EXTENSION)/node_modules
	cd $(EXTENSION) && npx --no tsc

vsix: compile-extension
	@mkdir -p $(OUT)build
	cd $(EXTENSION) && npx --no -- vsce package --no-dependencies --skip-license --allow-missing-repository --out $(abspath $(OUT)build/clinic.vsix)

test-editors: packages compile-extension
	@$(MAKE) all build/radixsort
	CLINIC=$(abspath $(OUT)bin/clinic) node --test $(EXTENSION)/out/test/dap.test.js
