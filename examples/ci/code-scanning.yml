# Save as .github/workflows/clinic.yml. Findings then appear on their lines in pull requests.
name: clinic
on: [push, pull_request]

permissions:
  actions: read # needed in a private repository
  contents: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      # Build the package with 'make deb', and keep it where the job can reach it.
      - name: Install clinic
        run: sudo apt-get update && sudo apt-get install -y --no-remove ./tools/clinic_*.deb python3-pyopencl python3-pytest
      # To accept the findings that the code has today, commit a baseline, and add --baseline FILE.
      - name: Run the tests
        run: clinic run --fail-tests --report clinic.sarif -- /usr/bin/python3 -m pytest
      - name: Upload the findings
        if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: clinic.sarif
          category: clinic
