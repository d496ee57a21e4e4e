# `packaging/release` runs this. CONTINUO_TARGETS lists the archives to make.
version: 2
project_name: continuo

before:
  hooks:
    - packaging/completions

builds:
  - id: linux
    skip: '{{ not (contains .Env.CONTINUO_TARGETS "linux") }}'
    main: &main ./cmd/continuo
    ldflags: &ldflags ["-s -w -X main.version={{ .Version }}"]
    env: [CGO_ENABLED=0]
    targets: [linux_amd64, linux_arm64]
  - id: gpu
    skip: '{{ not (contains .Env.CONTINUO_TARGETS "gpu") }}'
    main: *main
    ldflags: *ldflags
    tags: [gpu]
    env: [CGO_ENABLED=1, 'CGO_CFLAGS={{ envOrDefault "GPU_CFLAGS" "" }}', 'CGO_LDFLAGS={{ envOrDefault "GPU_LDFLAGS" "" }}']
    targets: [linux_amd64]
  - id: windows
    skip: '{{ not (contains .Env.CONTINUO_TARGETS "windows") }}'
    main: *main
    ldflags: ["-s -w -X main.version={{ .Version }} -extldflags -static"] # or it would need two MinGW DLLs
    env: [CGO_ENABLED=1, CC=x86_64-w64-mingw32-gcc-posix, CXX=x86_64-w64-mingw32-g++-posix]
    targets: [windows_amd64]
  - id: macos
    skip: '{{ not (contains .Env.CONTINUO_TARGETS "macos") }}'
    main: *main
    ldflags: *ldflags
    env: [CGO_ENABLED=1]
    targets: [darwin_amd64, darwin_arm64]

archives:
  - id: linux
    ids: [linux]
    name_template: &name "continuo_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files: &linux-files
      - &manual README.md
      - LICENSE
      - docs/*
      - &completions { src: packaging/completion/*, dst: completion, strip_parent: true }
      - { src: packaging/continuo.service, strip_parent: true }
  - id: gpu
    ids: [gpu]
    name_template: "continuo_{{ .Version }}_{{ .Os }}_{{ .Arch }}_gpu"
    files: *linux-files
  - id: windows
    ids: [windows]
    name_template: *name
    formats: [zip]
    files: [*manual, LICENSE, docs/*, *completions]
  - id: macos
    ids: [macos]
    name_template: *name
    files: [*manual, LICENSE, docs/*, *completions, { src: packaging/continuo.plist, strip_parent: true }]

nfpms:
  - ids: [linux]
    formats: [deb]
    maintainer: The Continuo contributors
    description: Plays along with a musician over MIDI and OSC
    license: MIT
    section: sound
    dependencies: [libc6]
    suggests: [jackd]
    contents:
      - { src: packaging/continuo.service, dst: /usr/lib/systemd/user/continuo.service }
      - { src: packaging/completion/continuo.bash, dst: /usr/share/bash-completion/completions/continuo }
      - { src: packaging/completion/continuo.zsh, dst: /usr/share/zsh/vendor-completions/_continuo }
      - { src: packaging/completion/continuo.fish, dst: /usr/share/fish/vendor_completions.d/continuo.fish }
      - { src: README.md, dst: /usr/share/doc/continuo/README.md }
      - { src: LICENSE, dst: /usr/share/doc/continuo/copyright }
      - { src: docs/*, dst: /usr/share/doc/continuo/docs/ }

changelog:
  disable: true

release:
  disable: true # the workflow uploads what both of its runners made
