# Builds the archive for the platform that it runs on, in dist/. DuckDB is linked in
# with cgo, so each platform's archive is built on that platform.
#
#   goreleaser release --clean              # of a tag
#   goreleaser release --clean --snapshot   # of any commit
version: 2
project_name: tarn

before:
  hooks:
    - mkdir -p .release
    - sh -c 'go run . man > .release/tarn.1'
    - sh -c 'for shell in bash zsh fish; do go run . completion $shell > .release/tarn.$shell || exit; done'

builds:
  - &build
    id: linux-amd64
    targets: [linux_amd64]
    skip: '{{ ne (print .Runtime.Goos "_" .Runtime.Goarch) "linux_amd64" }}'
    env: [CGO_ENABLED=1]
    flags: [-trimpath]
    ldflags: [-s -w]
  - <<: *build
    id: linux-arm64
    targets: [linux_arm64]
    skip: '{{ ne (print .Runtime.Goos "_" .Runtime.Goarch) "linux_arm64" }}'
  - <<: *build
    id: darwin-amd64
    targets: [darwin_amd64]
    skip: '{{ ne (print .Runtime.Goos "_" .Runtime.Goarch) "darwin_amd64" }}'
  - <<: *build
    id: darwin-arm64
    targets: [darwin_arm64]
    skip: '{{ ne (print .Runtime.Goos "_" .Runtime.Goarch) "darwin_arm64" }}'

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

release:
  disable: true
