# Save as .github/workflows/clinic.yml. Findings then appear on their lines in pull requests.
name: clinic
on: [push, pull_request]

permissions:
  contents: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      # Build the package with 'make deb', and keep it where the job can reach it.
      - name: Install clinic
        run: sudo apt-get update && sudo apt-get install -y --no-remove ./tools/clinic_*.deb python3-pyopencl python3-pytest
      - name: Run the tests
        run: clinic run --report clinic.sarif -- /usr/bin/python3 -m pytest
      - name: Upload the findings
        if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: clinic.sarif
          category: clinic
