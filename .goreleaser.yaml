# Builds the archive for the platform that it runs on, in dist/. DuckDB is linked in
# with cgo, so each platform's archive is built on that platform.
#
#   goreleaser release --clean --snapshot       # of any commit
#   goreleaser release --clean --skip=publish   # of a tag
version: 2
project_name: tarn

before:
  hooks:
    - mkdir -p .release
    - sh -c 'go run . man > .release/tarn.1'
    - sh -c 'for shell in bash zsh fish; do go run . completion $shell > .release/tarn.$shell || exit; done'

builds:
  - env: [CGO_ENABLED=1]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    skip: "{{ or (ne .Os .Runtime.Goos) (ne .Arch .Runtime.Goarch) }}"
    flags: [-trimpath]
    ldflags: [-s -w]

archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    files:
      - README.md
      - CHANGELOG.md
      - LICENSE
      - docs
      - {src: .release/tarn.1, dst: man/man1/tarn.1}
      - {src: .release/tarn.bash, dst: completions/tarn.bash}
      - {src: .release/tarn.zsh, dst: completions/_tarn}
      - {src: .release/tarn.fish, dst: completions/tarn.fish}

changelog:
  disable: true
